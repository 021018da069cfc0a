//! Endpoints by id, uid or imported id, and the credentials of those that were made to be read back.

use indexmap::IndexMap;

use super::Saved;
use crate::{
    domain::{
        endpoint::{Endpoint, EndpointInput, EndpointRecord, Provenance, Secret, change::EndpointChange},
        error::{Code, Error, Result},
        ids::EndpointId,
        page::{Haul, Paging},
        profile,
        svix::endpoint::is_sensitive,
    },
    ops::{
        self, TenantPermit,
        controls::{self, PauseInput, ResumeInput},
        permit::{ManageWebhooks, Need, ReadWebhooks},
    },
    store::{Db, settings::endpoints},
};

type Manager = TenantPermit<ManageWebhooks>;

pub(in crate::ops) fn find<N: Need>(db: &Db, permit: &TenantPermit<N>, name: &str) -> Result<EndpointRecord> {
    endpoints::named(db, permit.tenant.key, name)?.ok_or_else(|| Error::not_found("endpoint"))
}

pub async fn get(permit: &TenantPermit<ReadWebhooks>, name: String) -> Result<Endpoint> {
    permit.read(move |db, permit| Ok(find(db, permit, &name)?.view(permit.app.clock.now()))).await
}

/// For the operations that take an id.
pub async fn id(permit: &Manager, name: String) -> Result<EndpointId> {
    permit.read(move |db, permit| Ok(find(db, permit, &name)?.id)).await
}

pub async fn list(permit: &TenantPermit<ReadWebhooks>, paging: Paging) -> Result<Haul<Endpoint>> {
    let list = permit.read(move |db, permit| {
        let keys = endpoints::keys_of_tenant(db, permit.tenant.key)?.into_iter().filter(|(_, is_deleted)| !is_deleted);
        let mut rows = Vec::new();
        for (position, key) in paging.select(keys.map(|(key, _)| ((key.0, 0), key))) {
            rows.extend(endpoints::get(db, key)?.map(|endpoint| (position, endpoint.view(permit.app.clock.now()))));
        }
        Ok(Haul { rows, stopped_at: None })
    });
    list.await
}

/// Which endpoint to save.
pub enum Target {
    New,
    Existing(String),
    /// Made if there is none.
    Either(String),
}

pub async fn save(permit: &Manager, target: Target, mut change: EndpointChange) -> Result<Saved<Endpoint>> {
    let (admitted, catalog) = ops::endpoints::prepare(permit, change.url.as_deref()).await?;
    let save = permit.change(move |tx, permit| {
        let stored = match &target {
            Target::New => None,
            Target::Existing(name) => Some(find(tx, permit, name)?),
            Target::Either(name) => endpoints::named(tx, permit.tenant.key, name)?,
        };
        admitted?;
        // The name becomes the uid, so that the same request, sent again, finds the endpoint and does not make another.
        if let (Target::Either(name), None | Some(None)) = (target, &change.options.uid)
            && stored.as_ref().is_none_or(|stored| stored.settings.uid.as_ref() == Some(&name))
        {
            change.options.uid = Some(Some(name));
        }
        let (is_new, is_disabled, rules) = (stored.is_none(), change.is_disabled, permit.rules(&catalog));
        let input = change.into_input(stored.as_ref().map(|stored| &stored.settings));
        let endpoint = match stored {
            Some(stored) => ops::endpoints::edit(tx, permit, rules, stored, input)?,
            None => {
                let provenance = Provenance { is_readable: true, imported_id: None };
                ops::endpoints::insert(tx, permit, rules, with_svix_profile(input), provenance)?.0
            }
        };
        match is_disabled {
            // It reads as disabled already, and a pause that holds its messages must not begin to drop them.
            Some(true) if endpoint.is_paused() => {}
            Some(true) => controls::begin_pause(tx, permit, &endpoint, PauseInput { skip: Some(true) })?,
            Some(false) => controls::end_pause(tx, permit, &endpoint, ResumeInput::default())?,
            None => {}
        }
        Ok(Saved { subject: endpoints::find(tx, permit.tenant.key, endpoint.id)?.view(tx.now), is_new })
    });
    save.await
}

pub(in crate::ops) fn with_svix_profile(input: EndpointInput) -> EndpointInput {
    EndpointInput { profile: Some(Some(profile::SVIX.to_owned())), ..input }
}

pub async fn secret(permit: &Manager, name: String) -> Result<Secret> {
    let read = permit.read(move |db, permit| {
        let endpoint = find(db, permit, &name)?;
        if !endpoint.provenance.is_readable {
            let detail =
                "This endpoint was not made through Svix's API, so its secret was shown once. To get one, rotate it.";
            return Err(Error::new(Code::Forbidden, detail));
        }
        Ok(permit.app.master_key().open_credentials(&endpoint)?.secret)
    });
    read.await
}

/// Each with its value, if that may be shown.
pub async fn headers(permit: &Manager, name: String) -> Result<IndexMap<String, Option<String>>> {
    let read = permit.read(move |db, permit| {
        let endpoint = find(db, permit, &name)?;
        let shown = |(name, value): (String, String)| {
            let value = Some(value).filter(|_| endpoint.provenance.is_readable && !is_sensitive(&name));
            (name, value)
        };
        Ok(permit.app.master_key().open_credentials(&endpoint)?.headers.into_iter().map(shown).collect())
    });
    read.await
}
