//! The name and looks that customers see.

use super::{
    Permit,
    permit::{Administer, Inspect},
};
use crate::{
    app::App,
    domain::{
        branding::{Brand, Branding, BrandingInput, Logo},
        error::Result,
    },
    store::settings::branding,
};

pub async fn get(permit: &Permit<Inspect>) -> Result<Branding> {
    permit.read(|db, _| branding::get(db)).await
}

pub async fn put(permit: &Permit<Administer>, input: BrandingInput) -> Result<Branding> {
    let put = permit.change(move |tx, permit| {
        let stored = branding::get(tx)?;
        let edited = stored.clone().edited(input)?;
        branding::put(tx, &edited)?;
        permit.audit_put(tx, "branding.put", edited.name.as_deref().unwrap_or("no name"), Some(&stored), &edited)?;
        Ok(edited)
    });
    put.await
}

/// Like the logo, it takes no permit: it is shown to people who are not signed in.
pub async fn brand(app: &App) -> Result<Brand> {
    app.store.read(branding::brand).await
}

pub async fn logo(app: &App) -> Result<Option<Logo>> {
    app.store.read(|db| branding::get(db)?.logo.as_deref().map(Logo::parse).transpose()).await
}
