//! Endpoints, with their secrets and their headers.

use actix_web::HttpResponse;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    lists::{ListResponse, OrderQuery, Ordering, PagerQuery},
    request::{Application, Body, NoInput, Query, name, saved},
};
use crate::{
    api::{
        input::{Input, Path, Raw},
        operation::Operation,
        reply::{Created, Json, Reply},
        router::Router,
    },
    domain::{
        endpoint::{Endpoint, EndpointInput, Secret, change::EndpointChange},
        error::{Error, Result},
        names::Metadata,
        page::List,
        svix::{
            self,
            endpoint::{EVERYTHING, EndpointIn},
        },
        time::Time,
    },
    ops::{
        self,
        controls::{self, RotateInput},
        named::{
            Saved,
            endpoints::{self, Target},
        },
        permit::{ManageWebhooks, ReadWebhooks},
    },
};

type Reader = Application<ReadWebhooks>;
type Manager = Application<ManageWebhooks>;

pub fn routes(router: &mut Router) {
    router.add("GET A/endpoint", "listEndpoints", "List endpoints, newest first", list);
    router.add("POST A/endpoint", "createEndpoint", "Create an endpoint with the svix.v1 profile", create);
    router.add("GET A/endpoint/{endpoint_id}", "getEndpoint", "Get an endpoint", get);
    router.add("PUT A/endpoint/{endpoint_id}", "putEndpoint", "Create or replace an endpoint", put);
    router.add("PATCH A/endpoint/{endpoint_id}", "patchEndpoint", "Change some fields of an endpoint", patch);
    router.add("DELETE A/endpoint/{endpoint_id}", "deleteEndpoint", "Delete an endpoint", delete);
    router.add("GET A/endpoint/{endpoint_id}/secret", "getSecret", "Get the secret of an endpoint made here", secret);
    router.add("POST A/endpoint/{endpoint_id}/secret/rotate", "rotateSecret", "Change the secret", rotate);
    router.add("GET A/endpoint/{endpoint_id}/headers", "getHeaders", "Get the fixed headers", headers);
    router.add("PUT A/endpoint/{endpoint_id}/headers", "putHeaders", "Replace the fixed headers", put_headers);
    router.add("PATCH A/endpoint/{endpoint_id}/headers", "patchHeaders", "Set or remove some headers", patch_headers);
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EndpointOut {
    /// For one that was imported, the id that it had before.
    id: String,
    uid: Option<String>,
    url: String,
    description: String,
    /// Whether it is paused, for any reason.
    disabled: bool,
    event_types: Option<Vec<String>>,
    /// The older name of `eventTypes`.
    filter_types: Option<Vec<String>>,
    channels: Option<Vec<String>>,
    #[schema(value_type = HashMap<String, String>)]
    metadata: Metadata,
    throttle_rate: Option<u16>,
    /// The older name of `throttleRate`.
    rate_limit: Option<u16>,
    /// Always 1. Older SDKs need it.
    version: u8,
    created_at: Time,
    updated_at: Time,
}

impl From<Endpoint> for EndpointOut {
    fn from(endpoint: Endpoint) -> Self {
        let types = Some(endpoint.event_filters).filter(|filters| *filters != [EVERYTHING]);
        let rate = svix::whole_rate(endpoint.rate_limit_per_second);
        Self {
            id: endpoint.imported_id.unwrap_or_else(|| endpoint.id.to_string()),
            uid: endpoint.uid,
            url: endpoint.url,
            description: endpoint.description.unwrap_or_default(),
            disabled: endpoint.paused_at.is_some(),
            event_types: types.clone(),
            filter_types: types,
            channels: Some(endpoint.channels).filter(|channels| !channels.is_empty()),
            metadata: endpoint.metadata,
            throttle_rate: rate,
            rate_limit: rate,
            version: 1,
            created_at: endpoint.created_at,
            updated_at: endpoint.updated_at,
        }
    }
}

async fn list(
    Application(permit): Reader,
    _: Path,
    (Query(page), Query(order)): (Query<PagerQuery>, Query<OrderQuery>),
) -> Result<Json<ListResponse<EndpointOut>>> {
    let pager = page.of(List::Endpoints, order.order.unwrap_or(Ordering::Descending))?;
    let found = endpoints::list(&permit, pager.paging).await?;
    Ok(Json(pager.reply(found, EndpointOut::from)))
}

async fn create(
    Application(permit): Manager,
    _: Path,
    Body(endpoint): Body<EndpointIn>,
) -> Result<Created<EndpointOut>> {
    Ok(Json(endpoints::save(&permit, Target::New, endpoint.whole()?).await?.subject.into()))
}

async fn get(Application(permit): Reader, path: Path, _: NoInput) -> Result<Json<EndpointOut>> {
    Ok(Json(endpoints::get(&permit, name(&path, "endpoint_id")).await?.into()))
}

async fn put(Application(permit): Manager, path: Path, Body(endpoint): Body<EndpointIn>) -> Result<Saved<EndpointOut>> {
    endpoints::save(&permit, Target::Either(name(&path, "endpoint_id")), endpoint.whole()?).await.map(saved)
}

async fn change(Application(permit): Manager, path: &Path, change: EndpointChange) -> Result<Endpoint> {
    Ok(endpoints::save(&permit, Target::Existing(name(path, "endpoint_id")), change).await?.subject)
}

async fn patch(manager: Manager, path: Path, Body(endpoint): Body<EndpointIn>) -> Result<Json<EndpointOut>> {
    Ok(Json(change(manager, &path, endpoint.patch()?).await?.into()))
}

async fn delete(Application(permit): Manager, path: Path, _: NoInput) -> Result<()> {
    ops::endpoints::delete(&permit, endpoints::id(&permit, name(&path, "endpoint_id")).await?).await
}

#[derive(Serialize, ToSchema)]
struct EndpointSecretOut {
    #[schema(value_type = String)]
    key: Secret,
}

async fn secret(Application(permit): Manager, path: Path, _: NoInput) -> Result<Json<EndpointSecretOut>> {
    Ok(Json(EndpointSecretOut { key: endpoints::secret(&permit, name(&path, "endpoint_id")).await? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct EndpointSecretRotateIn {
    /// Made for you, if left out.
    key: Option<String>,
    #[schema(maximum = 604800, default = 86400)]
    grace_period_seconds: Option<u32>,
}

/// Svix's server answers a rotation with 204, but from 2.7 its SDKs parse the new secret out of the reply, and fail
/// without one. Those of the 2.x line before that accept either.
struct ReadsNewSecret(bool);

impl Input for ReadsNewSecret {
    fn parse(raw: Raw) -> Result<Self> {
        let major =
            raw.user_agent.strip_prefix("svix-libs/").and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
        Ok(Self(major >= Some(2)))
    }

    fn describe(_: &mut Operation) {}
}

impl Reply for Option<EndpointSecretOut> {
    fn respond(self) -> HttpResponse {
        self.map_or_else(|| ().respond(), |secret| Json::<_, 200>(secret).respond())
    }

    fn describe(operation: &mut Operation) {
        Json::<EndpointSecretOut, 200>::describe(operation);
        <() as Reply>::describe(operation);
    }
}

async fn rotate(
    Application(permit): Manager,
    path: Path,
    (Body(input), ReadsNewSecret(reads_it)): (Body<EndpointSecretRotateIn>, ReadsNewSecret),
) -> Result<Option<EndpointSecretOut>> {
    let (name, secret) =
        (name(&path, "endpoint_id"), input.key.map(|key| svix::endpoint::secret("key", &key)).transpose()?);
    let id = endpoints::id(&permit, name.clone()).await?;
    if secret.is_none() && !reads_it && endpoints::secret(&permit, name).await.is_err() {
        return Err(Error::invalid("key", "is needed for this endpoint, whose secret cannot be read back."));
    }
    let rotated =
        controls::rotate_secret(&permit, id, RotateInput { grace_seconds: input.grace_period_seconds, secret }).await?;
    Ok(rotated.secret.filter(|_| reads_it).map(|key| EndpointSecretOut { key }))
}

#[derive(Default, Serialize, ToSchema)]
struct EndpointHeadersOut {
    #[schema(value_type = HashMap<String, String>)]
    headers: IndexMap<String, String>,
    /// The names of those whose values are not shown.
    sensitive: Vec<String>,
}

async fn headers(Application(permit): Manager, path: Path, _: NoInput) -> Result<Json<EndpointHeadersOut>> {
    let mut out = EndpointHeadersOut::default();
    for (name, value) in endpoints::headers(&permit, name(&path, "endpoint_id")).await? {
        match value {
            Some(value) => drop(out.headers.insert(name, value)),
            None => out.sensitive.push(name),
        }
    }
    Ok(Json(out))
}

#[derive(Deserialize, ToSchema)]
struct EndpointHeadersIn {
    #[schema(value_type = HashMap<String, String>)]
    headers: IndexMap<String, String>,
}

async fn put_headers(manager: Manager, path: Path, Body(input): Body<EndpointHeadersIn>) -> Result<()> {
    let options = EndpointInput { headers: Some(Some(input.headers)), ..EndpointInput::default() };
    change(manager, &path, EndpointChange { options, ..EndpointChange::default() }).await.map(drop)
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct EndpointHeadersPatchIn {
    /// Null removes one.
    #[schema(value_type = HashMap<String, Option<String>>)]
    headers: IndexMap<String, Option<String>>,
    delete_headers: Option<Vec<String>>,
}

async fn patch_headers(manager: Manager, path: Path, Body(input): Body<EndpointHeadersPatchIn>) -> Result<()> {
    let deleted = input.delete_headers.into_iter().flatten().map(|name| (name, None));
    let header_changes = deleted.chain(input.headers).collect();
    change(manager, &path, EndpointChange { header_changes, ..EndpointChange::default() }).await.map(drop)
}
