//! Raising `hookwell.endpoint.certificate_expiring` while there is still time to renew.

use super::Pass;
use crate::{
    app::App,
    domain::{alert::Alert, error::Result},
    ledger::alert,
    store::settings::certificate_warnings,
};

pub async fn pass(app: &App) -> Result<Pass> {
    let now = app.clock.now();
    let is_due = app.store.read(move |db| certificate_warnings::next_due(db, now)).await?.is_some();
    // A clock that is wrongly ahead would spend the one warning that each certificate gets.
    if !is_due || app.store.clock_jumped_from().is_some() {
        return Ok(Pass::Done);
    }
    let shared = app.clone();
    let warn = app.store.write(move |tx| {
        let Some(endpoint) = certificate_warnings::next_due(tx, tx.now)? else { return Ok(Pass::Done) };
        certificate_warnings::remove_due(tx, endpoint)?;
        alert::about_endpoint(tx, &shared.config, Alert::CertificateExpiring, endpoint, None, None).map(|()| Pass::More)
    });
    warn.await
}
