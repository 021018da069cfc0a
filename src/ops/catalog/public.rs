//! The catalog as anyone may read it, once `--public-catalog` says so. That flag stands in for a permit here.

use std::sync::Arc;

use crate::{
    app::App,
    domain::{
        branding::Brand,
        catalog::Catalog,
        error::{Code, Error, Result},
        profile::ProfileDefinition,
    },
    sharing::Party,
    store::settings::{branding, profiles},
};

/// Declared types and versions. It holds nothing of any tenant, and nothing of what has been published.
pub struct PublicCatalog {
    pub catalog: Arc<Catalog>,
    /// The default one, in whose format samples are shown.
    pub profile: ProfileDefinition,
    pub brand: Brand,
}

/// Makes a page or a document of it. Schemas can be large, and strangers take their turn like anybody else.
pub async fn present<T: Send + 'static>(
    app: &App,
    draw: impl FnOnce(&PublicCatalog) -> Result<T> + Send + 'static,
) -> Result<T> {
    if !app.config.public_catalog {
        return Err(Error::new(Code::NotFound, "There is no page at this address."));
    }
    let name = app.config.default_profile.clone();
    let read = app.store.read_for(Party::Anonymous, move |db| Ok((profiles::get(db, &name)?, branding::brand(db)?)));
    let (profile, brand) = read.await?;
    let profile = profile.ok_or_else(|| Error::internal("the default profile is gone"))?.definition;
    let public = PublicCatalog { catalog: app.catalog().await?, profile, brand };
    app.heavy(Party::Anonymous, app.config.max_payload_bytes, move || draw(&public)).await?
}
