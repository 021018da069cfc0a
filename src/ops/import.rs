//! Bringing in what another sender holds, under the ids that it has there. Doing it again changes only what differs.
//!
//! This runs in a command, beside a server or without one, and so leaves the server a note.

use tokio::sync::oneshot;

use super::{
    Permit, TenantPermit,
    controls::{self, PauseInput, ResumeInput},
    named::{self, event_types::Expected},
    permit::{Administer, ManageTenants, ManageWebhooks},
};
use crate::{
    domain::{
        catalog::{Catalog, Rules},
        endpoint::{EndpointRecord, MASK, Provenance, Secret, change::EndpointChange},
        error::{Code, Error, Result},
        ids::TenantKey,
        svix::event_type::EventTypeIn,
        tenant::{ALERT_TENANT, TenantInput, TenantRef},
        time::DAY,
    },
    store::{
        Tx,
        settings::{commands, endpoints, tenants},
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Run {
    Real,
    /// Judges everything as a real run would, and keeps nothing.
    Dry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    New,
    Changed,
    Same,
}

pub async fn event_type(permit: &Permit<Administer>, name: String, fields: EventTypeIn, run: Run) -> Result<Arrival> {
    let (stored, input, annotations) = named::event_types::prepare(permit, name.clone(), fields.clone()).await?;
    let arrival = match stored {
        None => Arrival::New,
        Some(stored) => {
            let after = (input.apply(name.clone(), Some(stored.entry.clone())), annotations);
            let [before, after] = [(stored.entry, stored.annotations), after].map(|it| serde_json::to_string(&it).ok());
            if before == after { Arrival::Same } else { Arrival::Changed }
        }
    };
    if arrival != Arrival::Same && run == Run::Real {
        named::event_types::save(permit, name, fields, Expected::Either).await?;
        permit.change(|tx, _| commands::leave_note(tx)).await?;
    }
    Ok(arrival)
}

pub struct ForeignTenant {
    pub id: String,
    pub input: TenantInput,
    /// All that it has there, by id. One that could not be read has the reason instead.
    pub endpoints: Vec<(String, Result<ForeignEndpoint>)>,
}

pub struct ForeignEndpoint {
    /// With its secret, and the headers whose values are known.
    pub change: EndpointChange,
    pub hidden_headers: Vec<String>,
    /// Whether the other sender reshapes its requests in a way that cannot be brought.
    pub is_transformed: bool,
}

pub struct TenantArrival {
    pub tenant: Arrival,
    pub endpoints: Vec<(String, Result<EndpointArrival>)>,
    /// Endpoints that an earlier import brought, and that have since been deleted there.
    pub deleted: usize,
}

pub struct EndpointArrival {
    pub arrival: Arrival,
    /// Hidden headers that nobody has typed in here.
    pub missing_headers: Vec<String>,
    /// It is paused, since it has no body template to stand in for its transformation.
    pub is_held: bool,
    /// It was paused here, by a person, by its failures or by an earlier import, while the other sender still sends to it.
    pub stays_paused: bool,
}

/// One commit. An endpoint that is refused stays as it was, and does not keep the others out.
pub async fn tenant(permit: &Permit<Administer>, mut foreign: ForeignTenant, run: Run) -> Result<TenantArrival> {
    let (creator, catalog) = (permit.to::<ManageTenants>()?, permit.app.catalog().await?);
    super::tenants::check(&creator, &foreign.id, &foreign.input)?;
    if foreign.id == ALERT_TENANT {
        return Err(Error::new(Code::Conflict, "is that of the built-in tenant which gets alerts.").at("id"));
    }
    // The tenant may not exist yet, and the guard asks nothing of it.
    let manager = creator.within(TenantRef { key: TenantKey::default(), id: foreign.id.as_str().into() })?;
    for (_, endpoint) in &mut foreign.endpoints {
        if let Ok(ForeignEndpoint { change: EndpointChange { url: Some(url), .. }, .. }) = endpoint
            && let Err(refusal) = super::endpoints::admit(&manager, url).await
        {
            *endpoint = Err(refusal);
        }
    }
    let (tell, told) = oneshot::channel();
    let written = permit.change(move |tx, _| {
        drop(tell.send(save_tenant(tx, &creator, &catalog, foreign)?));
        // A change that fails is rolled back.
        if run == Run::Dry { Err(Error::new(Code::Conflict, "This is a dry run.")) } else { Ok(()) }
    });
    match (written.await, told.await) {
        (Ok(()), Ok(arrival)) => Ok(arrival),
        (Err(_), Ok(arrival)) if run == Run::Dry => Ok(arrival),
        (written, _) => Err(written.err().unwrap_or_else(|| Error::internal("an import had no result"))),
    }
}

fn save_tenant(
    tx: &mut Tx,
    creator: &Permit<ManageTenants>,
    catalog: &Catalog,
    foreign: ForeignTenant,
) -> Result<TenantArrival> {
    let ForeignTenant { id, input, endpoints: foreign_endpoints } = foreign;
    let tenant = match tenants::get(tx, &id)? {
        None => Arrival::New,
        Some(stored) if input.clone().apply(stored.clone())? == stored => Arrival::Same,
        Some(_) => Arrival::Changed,
    };
    if tenant != Arrival::Same {
        super::tenants::save(tx, creator, id.clone(), input)?;
    }
    let permit = creator.within::<ManageWebhooks>(tenants::find(tx, &id)?)?;
    let mut arrival = TenantArrival { tenant, endpoints: Vec::new(), deleted: 0 };
    let mut stored = endpoints::of_tenant(tx, permit.tenant.key)?;
    stored.retain(|endpoint| endpoint.provenance.imported_id.is_some());
    let is_listed =
        |it: &EndpointRecord| foreign_endpoints.iter().any(|(id, _)| it.provenance.imported_id.as_ref() == Some(id));
    // These go first, since a new one may have taken a uid over.
    for gone in stored.iter().filter(|endpoint| !is_listed(endpoint)) {
        super::endpoints::remove(tx, &permit, gone)?;
        arrival.deleted += 1;
    }
    let rules = Rules { admits_archived: true, ..permit.rules(catalog) };
    for (id, endpoint) in foreign_endpoints {
        let earlier = stored.iter().find(|it| it.provenance.imported_id.as_ref() == Some(&id)).cloned();
        let was_brought = earlier.is_some();
        match endpoint.and_then(|endpoint| save_endpoint(tx, &permit, rules, &id, endpoint, earlier)) {
            Err(error) if error.code.status() >= 500 => return Err(error),
            Err(error) if was_brought => {
                let detail = format!("{} What an earlier import brought of it stays in use.", error.detail);
                arrival.endpoints.push((id, Err(Error { detail, ..error })));
            }
            saved => arrival.endpoints.push((id, saved)),
        }
    }
    let changed_endpoints =
        arrival.endpoints.iter().any(|(_, it)| it.as_ref().is_ok_and(|it| it.arrival != Arrival::Same));
    if tenant != Arrival::Same || arrival.deleted > 0 || changed_endpoints {
        // The server's next publish finds the routing changed, and so looks for the note.
        tenants::routing_changed(tx, &permit.tenant)?;
        commands::leave_note(tx)?;
    }
    Ok(arrival)
}

/// Refuses only before it writes.
fn save_endpoint(
    tx: &mut Tx,
    permit: &TenantPermit<ManageWebhooks>,
    rules: Rules,
    id: &str,
    ForeignEndpoint { mut change, hidden_headers, is_transformed }: ForeignEndpoint,
    stored: Option<EndpointRecord>,
) -> Result<EndpointArrival> {
    let names = stored.as_ref().map_or(&[][..], |stored| &stored.settings.header_names);
    let (kept, missing_headers): (Vec<_>, Vec<_>) =
        hidden_headers.into_iter().partition(|hidden| names.iter().any(|name| name.eq_ignore_ascii_case(hidden)));
    let headers = change.options.headers.get_or_insert_default().get_or_insert_default();
    headers.extend(kept.into_iter().map(|name| (name, MASK.to_owned())));
    let is_disabled = change.is_disabled == Some(true);
    let (endpoint, mut arrival) = match stored {
        Some(stored) => update(tx, permit, rules, stored, change)?,
        None => {
            let input = named::endpoints::with_svix_profile(change.into_input(None));
            let provenance = Provenance { is_readable: true, imported_id: Some(id.to_owned()) };
            (super::endpoints::insert(tx, permit, rules, input, provenance)?.0, Arrival::New)
        }
    };
    let is_held = is_transformed && endpoint.settings.body_template.is_none();
    // A pause that holds deliveries was begun here, by Hookwell or by a person, and is not the import's to end.
    if is_disabled != endpoint.is_skipping || (is_held && !endpoint.is_paused()) {
        match is_disabled || is_held {
            true => controls::begin_pause(tx, permit, &endpoint, PauseInput { skip: Some(is_disabled) })?,
            false => controls::end_pause(tx, permit, &endpoint, ResumeInput::default())?,
        }
        arrival = if arrival == Arrival::New { arrival } else { Arrival::Changed };
    }
    let stays_paused = endpoint.is_paused() && !endpoint.is_skipping && !is_disabled && !is_held;
    Ok(EndpointArrival { arrival, missing_headers, is_held, stays_paused })
}

/// A secret that differs is rotated in, with the overlap that the other sender is giving it too.
fn update(
    tx: &mut Tx,
    permit: &TenantPermit<ManageWebhooks>,
    rules: Rules,
    mut endpoint: EndpointRecord,
    mut change: EndpointChange,
) -> Result<(EndpointRecord, Arrival)> {
    let before = permit.app.master_key().open_credentials(&endpoint)?;
    let secret =
        change.options.secret.take().map(|text| Secret::imported_or_new(Some(&text), endpoint.settings.signing));
    let secret = secret.transpose()?;
    let input = change.into_input(Some(&endpoint.settings));
    let (settings, after) =
        input.clone().apply(Some((&endpoint.settings, before.clone())), &endpoint.profile, rules, tx.now)?;
    let mut arrival = Arrival::Same;
    if settings != endpoint.settings || after.url != before.url || after.headers != before.headers {
        (endpoint, arrival) = (super::endpoints::edit(tx, permit, rules, endpoint, input)?, Arrival::Changed);
    }
    if secret.as_ref().is_some_and(|secret| *secret != before.secret) {
        controls::replace_secret(tx, permit, &mut endpoint, secret, DAY)?;
        permit.audit(tx, "endpoint.rotate_secret", &endpoint.label())?;
        arrival = Arrival::Changed;
    }
    Ok((endpoint, arrival))
}
