//! The catalog's documents on their way into a form and out of it.

use crate::{
    console::{context::RequestContext, form::Form},
    domain::{
        error::{Error, Result},
        json,
    },
};

/// What the path names, or `None` while adding one.
pub fn editing(context: &RequestContext, param: &str) -> Option<String> {
    context.request.match_info().get(param).map(str::to_owned)
}

pub fn indented(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map(|text| json::pretty(&text)).map_err(Error::internal)
}

/// A field that holds a JSON object, with its lines where they were typed.
pub fn object(form: &Form, name: &str) -> Result<Option<String>> {
    match form.json(name)? {
        Some(json) if !json.get().starts_with('{') => Err(Error::invalid(name, "must be an object, starting with {.")),
        _ => Ok(form.document(name)),
    }
}
