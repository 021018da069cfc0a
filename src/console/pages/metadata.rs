//! The metadata field of a tenant's or an endpoint's form. It is JSON, so that any name and value come back unchanged.

use crate::{
    console::form::Form,
    domain::{
        error::{Error, Result},
        names::Metadata,
    },
};

pub fn fill(form: &mut Form, metadata: &Metadata) {
    form.set_all("metadata", serde_json::to_string_pretty(metadata).ok().filter(|_| !metadata.is_empty()));
}

pub fn read(form: &Form) -> Result<Option<Metadata>> {
    let metadata = form.json("metadata")?.map(|json| serde_json::from_str(json.get())).transpose();
    metadata.map_err(|_| Error::invalid("metadata", r#"must be an object of strings, such as {"plan": "pro"}."#))
}
