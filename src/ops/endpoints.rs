//! Creating, reading, editing and deleting endpoints.

use std::sync::Arc;

use ::url::Url;

use super::{
    Permit, TenantPermit,
    permit::{Inspect, ManageWebhooks, ReadWebhooks},
    precondition::Observation,
};
use crate::{
    domain::{
        access::Identity,
        catalog::{Catalog, Rules},
        endpoint::{
            Credentials, Endpoint, EndpointInput, EndpointRecord, EndpointStatus, Health, Provenance, Secret, Settings,
            Signing, url,
        },
        error::{Code, Error, Result},
        ids::{EndpointId, EndpointKey},
        input::Object,
        page::{List, Page, PageQuery},
        profile::{Profile, ProfileDefinition},
        retry::Policy,
    },
    egress,
    ledger::alert,
    ledger::mask,
    sharing::{Claim, prepayment},
    store::{
        Db, Tx,
        settings::{certificate_warnings, endpoints, profiles, tenants},
    },
};

const MAX_PER_TENANT: u64 = 1000;

pub async fn create(permit: &TenantPermit<ManageWebhooks>, input: EndpointInput) -> Result<Endpoint> {
    let (admitted, catalog) = prepare(permit, Some(&input.url)).await?;
    let admitted = admitted.and(admit_token_url(permit, &input).await);
    let create = permit.change(move |tx, permit| {
        admitted?;
        let (endpoint, secret) = insert(tx, permit, permit.rules(&catalog), input, Provenance::default())?;
        Ok(endpoint.view(tx.now).revealing(Some(secret)))
    });
    create.await
}

/// Refuses only before it writes.
pub(super) fn insert(
    tx: &mut Tx,
    permit: &TenantPermit<ManageWebhooks>,
    rules: Rules,
    input: EndpointInput,
    provenance: Provenance,
) -> Result<(EndpointRecord, Secret)> {
    let TenantPermit { app, tenant, .. } = permit;
    let profile_name = input.profile_name(None, &app.config.default_profile);
    let profile = profile(tx, permit, &profile_name, None)?;
    let (settings, credentials) = input.apply(None, &profile, rules, tx.now)?;
    let (active, paused) = endpoints::count(tx, tenant.key)?;
    if active + paused >= MAX_PER_TENANT {
        let detail = format!("This tenant has {MAX_PER_TENANT} endpoints, which is the limit. Delete one first.");
        return Err(Error::new(Code::Conflict, detail));
    }
    let id = EndpointId(tx.clock.uuid());
    check_uid_is_free(tx, permit, id, &settings)?;
    if provenance
        .imported_id
        .as_ref()
        .map(|name| endpoints::named(tx, tenant.key, name))
        .transpose()?
        .flatten()
        .is_some()
    {
        return Err(name_taken().at("id"));
    }
    let endpoint = EndpointRecord {
        key: EndpointKey::default(),
        id,
        tenant: tenant.clone(),
        profile_name,
        profile,
        settings,
        sealed_credentials: app.master_key().seal_credentials(id, &credentials)?,
        previous_secret_expires_at: None,
        paused_at: None,
        paused_reason: None,
        is_skipping: false,
        default_rate_limit: None,
        provenance,
        created_at: tx.now,
        updated_at: tx.now,
        deleted: false,
        health: Health::default(),
    };
    let key = endpoints::insert(tx, &endpoint)?;
    certificate_warnings::schedule(tx, key, None, endpoint.settings.tls.as_deref())?;
    tenants::routing_changed(tx, tenant)?;
    permit.audit(tx, "endpoint.create", &endpoint.label())?;
    Ok((endpoints::find(tx, tenant.key, id)?, credentials.secret))
}

pub async fn update(permit: &TenantPermit<ManageWebhooks>, id: EndpointId, input: EndpointInput) -> Result<Endpoint> {
    let (admitted, catalog) = prepare(permit, Some(&input.url)).await?;
    let admitted = admitted.and(admit_token_url(permit, &input).await);
    let update = permit.change(move |tx, permit| {
        let old = endpoints::find(tx, permit.tenant.key, id)?;
        admitted?;
        Ok(edit(tx, permit, permit.rules(&catalog), old, input)?.view(tx.now))
    });
    update.await
}

/// Refuses only before it writes.
pub(super) fn edit(
    tx: &mut Tx,
    permit: &TenantPermit<ManageWebhooks>,
    rules: Rules,
    old: EndpointRecord,
    input: EndpointInput,
) -> Result<EndpointRecord> {
    let (TenantPermit { app, tenant, .. }, id) = (permit, old.id);
    let profile_name = input.profile_name(Some(&old.profile_name), &app.config.default_profile);
    let profile = profile(tx, permit, &profile_name, Some(&old.profile_name))?;
    let before = Observation::of_endpoint(&old, app.master_key())?;
    let stored = (&old.settings, app.master_key().open_credentials(&old)?);
    check_move(permit, &input, &stored.1)?;
    let old_url = Url::parse(&stored.1.url);
    let (settings, credentials) = input.apply(Some(stored), &profile, rules, tx.now)?;
    check_uid_is_free(tx, permit, id, &settings)?;
    if Url::parse(&credentials.url) != old_url {
        endpoints::note_new_url(tx, old.key)?;
    }
    if old.settings.ordered && !settings.ordered {
        endpoints::set_needs_sweep(tx, old.key, true)?;
    }
    certificate_warnings::schedule(tx, old.key, old.settings.tls.as_deref(), settings.tls.as_deref())?;
    let hides_url = settings.secret_url && !old.settings.secret_url;
    let sealed_credentials = app.master_key().seal_credentials(id, &credentials)?;
    let endpoint = EndpointRecord { profile_name, profile, settings, sealed_credentials, updated_at: tx.now, ..old };
    endpoints::update(tx, &endpoint)?;
    if hides_url {
        mask::begin(tx, app.master_key(), endpoint.key)?;
    }
    tenants::routing_changed(tx, tenant)?;
    let changed = before.changed_fields(&Observation::of_endpoint(&endpoint, app.master_key())?);
    permit.audit_edit(tx, "endpoint.update", &endpoint.label(), &changed)?;
    Ok(endpoint)
}

/// A person who may edit an endpoint must not read its headers by sending them to a host of their own. Programs are
/// trusted with that, and rely on it to move an endpoint.
fn check_move(permit: &TenantPermit<ManageWebhooks>, input: &EndpointInput, stored: &Credentials) -> Result<()> {
    match permit.caller.identity {
        Identity::User(_) | Identity::Portal { .. } => input.check_headers_stay_with_their_host(stored),
        _ => Ok(()),
    }
}

/// Refuses settings that saving them would refuse, for a new endpoint or for `id`, and saves nothing. An empty URL and
/// an empty list of filters pass, since they may be filled in last.
pub async fn check_draft(
    permit: &TenantPermit<ManageWebhooks>,
    id: Option<EndpointId>,
    mut input: EndpointInput,
) -> Result<()> {
    let has_url = !input.url.trim().is_empty();
    let (admitted, catalog) = prepare(permit, has_url.then_some(&input.url)).await?;
    admitted?;
    if !has_url {
        "https://example.com/".clone_into(&mut input.url);
    }
    if input.event_filters.is_empty() {
        input.event_filters.push("*".to_owned());
    }
    let check = permit.read(move |db, permit| {
        let old = id.map(|id| endpoints::find(db, permit.tenant.key, id)).transpose()?;
        let current = old.as_ref().map(|old| old.profile_name.as_str());
        let profile = profile(db, permit, &input.profile_name(current, &permit.app.config.default_profile), current)?;
        let stored =
            old.as_ref().map(|old| permit.app.master_key().open_credentials(old).map(|it| (&old.settings, it)));
        let stored = stored.transpose()?;
        if let Some((_, credentials)) = stored.as_ref().filter(|_| has_url) {
            check_move(permit, &input, credentials)?;
        }
        input.apply(stored, &profile, permit.rules(&catalog), permit.app.clock.now()).map(drop)
    });
    check.await
}

fn check_uid_is_free(
    db: &Db,
    permit: &TenantPermit<ManageWebhooks>,
    id: EndpointId,
    settings: &Settings,
) -> Result<()> {
    let holder = settings.uid.as_ref().map(|uid| endpoints::named(db, permit.tenant.key, uid)).transpose()?.flatten();
    if holder.is_some_and(|holder| holder.id != id) { Err(name_taken().at("uid")) } else { Ok(()) }
}

fn name_taken() -> Error {
    Error::new(Code::Conflict, "is the id or the uid of another endpoint of this tenant. Choose another.")
}

/// What saving an endpoint needs from outside the writer: the verdict on its URL, if one is given, and the catalog.
pub(super) async fn prepare(
    permit: &TenantPermit<ManageWebhooks>,
    url: Option<&str>,
) -> Result<(Result<()>, Arc<Catalog>)> {
    let admitted = match url {
        Some(url) => admit(permit, url).await,
        None => Ok(()),
    };
    permit.app.heed_commands().await?;
    Ok((admitted, permit.app.catalog().await?))
}

/// The guard's verdict. It needs a lookup, so it is reached before the writer; it is heeded inside, so that a
/// repeat gets its first reply whatever the name resolves to now.
pub(super) async fn admit(permit: &TenantPermit<ManageWebhooks>, typed_url: &str) -> Result<()> {
    permit.check_allowance()?;
    egress::admit(&permit.app.config, &url::parse(typed_url.trim())?, "url").await
}

async fn admit_token_url(permit: &TenantPermit<ManageWebhooks>, input: &EndpointInput) -> Result<()> {
    let Some(Some(Object(oauth2))) = &input.oauth2 else { return Ok(()) };
    let admitted = async { egress::admit(&permit.app.config, &oauth2.parsed_token_url()?, "tokenUrl").await };
    admitted.await.map_err(|error| error.at("oauth2"))
}

/// To a customer, one that is not offered does not exist. `current` is the one that the endpoint has.
fn profile(
    db: &Db,
    permit: &TenantPermit<ManageWebhooks>,
    name: &str,
    current: Option<&str>,
) -> Result<ProfileDefinition> {
    let is_choice = |profile: &Profile| permit.may_choose(profile, current);
    if let Some(profile) = profiles::get(db, name)?.filter(is_choice) {
        return Ok(profile.definition);
    }
    let known: Vec<_> = profiles::all(db)?.into_iter().filter(is_choice).map(|profile| profile.name).collect();
    Err(Error::invalid("profile", format_args!("\"{name:.80}\" does not exist. Use one of: {}.", known.join(", "))))
}

/// Cancels what waits, and keeps the ledger.
pub async fn delete(permit: &TenantPermit<ManageWebhooks>, id: EndpointId) -> Result<()> {
    let delete = permit.change(move |tx, permit| {
        let endpoint = endpoints::find(tx, permit.tenant.key, id)?;
        remove(tx, permit, &endpoint)
    });
    delete.await
}

pub(super) fn remove(tx: &mut Tx, permit: &TenantPermit<ManageWebhooks>, endpoint: &EndpointRecord) -> Result<()> {
    alert::about_deletion(tx, &permit.app.config, endpoint.key)?;
    endpoints::mark_deleted(tx, endpoint.key)?;
    tenants::routing_changed(tx, &permit.tenant)?;
    permit.audit(tx, "endpoint.delete", &endpoint.label())
}

pub async fn get(permit: &TenantPermit<ReadWebhooks>, id: EndpointId) -> Result<Endpoint> {
    let endpoint = permit.read(move |db, permit| endpoints::find(db, permit.tenant.key, id)).await?;
    Ok(endpoint.view(permit.app.clock.now()))
}

/// An endpoint with what follows from its profile.
pub struct Configured {
    pub endpoint: Endpoint,
    pub profile: ProfileDefinition,
    pub policy: Policy,
    /// Whether a `whsk_` or `whpk_` key serves as its HMAC secret, which is seldom what was meant.
    pub mistakes_key: bool,
}

pub async fn configured(permit: &TenantPermit<ReadWebhooks>, id: EndpointId) -> Result<Configured> {
    let record = permit.read(move |db, permit| endpoints::find(db, permit.tenant.key, id)).await?;
    let credentials = permit.app.master_key().open_credentials(&record);
    Ok(Configured {
        mistakes_key: record.settings.signing == Signing::Hmac
            && credentials.is_ok_and(|it| it.secret.looks_like_a_key()),
        policy: record.policy(),
        profile: record.profile.clone(),
        endpoint: record.view(permit.app.clock.now()),
    })
}

/// Comes before loading all of a tenant's endpoints, which can take tens of megabytes.
pub(super) async fn pay_for_all(permit: &TenantPermit<ReadWebhooks>) -> Result<()> {
    let bytes = permit.read(|db, permit| endpoints::bytes_of_tenant(db, permit.tenant.key)).await?;
    prepayment::make(&permit.app.budgets.replies, Claim::new(permit.party(), bytes)).await
}

/// Newest first.
pub async fn list(permit: &TenantPermit<ReadWebhooks>) -> Result<Vec<Endpoint>> {
    pay_for_all(permit).await?;
    let endpoints = permit.read(|db, permit| endpoints::of_tenant(db, permit.tenant.key)).await?;
    let now = permit.app.clock.now();
    Ok(endpoints.into_iter().map(|endpoint| endpoint.view(now)).collect())
}

#[derive(Debug, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TenantEndpoint {
    pub tenant_id: String,
    #[serde(flatten)]
    pub endpoint: Endpoint,
}

pub(super) fn with_tenant(permit: &Permit<Inspect>, endpoint: EndpointRecord) -> TenantEndpoint {
    TenantEndpoint { tenant_id: endpoint.tenant.id.to_string(), endpoint: endpoint.view(permit.app.clock.now()) }
}

pub async fn list_all(
    permit: &Permit<Inspect>,
    status: Option<EndpointStatus>,
    page: &PageQuery,
) -> Result<Page<TenantEndpoint>> {
    let (paused, paging) = (status.map(|status| status == EndpointStatus::Paused), page.paging(List::Endpoints)?);
    let endpoints = permit.read(move |db, _| endpoints::of_all_tenants(db, paused, paging)).await?;
    Ok(endpoints.map(|endpoint| with_tenant(permit, endpoint)))
}

/// Paused and failing endpoints of all tenants, the most pressing first.
pub async fn in_trouble(permit: &Permit<Inspect>, limit: usize) -> Result<Vec<TenantEndpoint>> {
    let endpoints = permit.read(move |db, _| endpoints::in_trouble(db, limit)).await?;
    Ok(endpoints.into_iter().map(|endpoint| with_tenant(permit, endpoint)).collect())
}
