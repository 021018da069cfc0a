//! Applications, which are tenants.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    errors::QUERY,
    lists::{ListResponse, OrderQuery, Ordering, PagerQuery},
    request::{Application, Body, MaybeApplication, NoInput, Query, flag, saved},
};
use crate::{
    api::{input::Path, reply::Json, router::Router},
    domain::{
        error::{Error, Result},
        names::Metadata,
        page::List,
        svix::{application::ApplicationIn, whole_rate},
        tenant::Tenant,
        time::Time,
    },
    ops::{
        Permit,
        named::{
            Saved,
            tenants::{self, IfUidIsTaken},
        },
        permit::{ManageTenants, ReadTenants},
    },
};

pub fn routes(router: &mut Router) {
    router.add("GET /api/v1/app", "listApplications", "List applications, oldest first", list);
    router.add("POST /api/v1/app", "createApplication", "Create an application", create);
    router.add("GET A", "getApplication", "Get an application", get);
    router.add("PUT A", "putApplication", "Create or replace an application", put);
    router.add("PATCH A", "patchApplication", "Change some fields of an application", patch);
    router.add("DELETE A", "deleteApplication", "Delete an application, and erase all that it owns", delete);
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ApplicationOut {
    id: String,
    uid: Option<String>,
    name: String,
    #[schema(value_type = HashMap<String, String>)]
    metadata: Metadata,
    throttle_rate: Option<u16>,
    /// The older name of `throttleRate`.
    rate_limit: Option<u16>,
    created_at: Time,
    updated_at: Time,
}

impl From<Tenant> for ApplicationOut {
    fn from(tenant: Tenant) -> Self {
        let rate = whole_rate(tenant.rate_limit_per_second);
        Self {
            name: tenant.display_name.unwrap_or_else(|| tenant.id.clone()),
            id: tenant.id,
            uid: tenant.uid,
            metadata: tenant.metadata,
            throttle_rate: rate,
            rate_limit: rate,
            created_at: tenant.created_at,
            updated_at: tenant.updated_at,
        }
    }
}

/// The hosted service's filters. Each is refused if it is true.
#[derive(Deserialize, IntoParams)]
struct Exclusions {
    #[serde(default, deserialize_with = "flag")]
    #[param(ignore)]
    exclude_apps_with_no_endpoints: Option<bool>,
    #[serde(default, deserialize_with = "flag")]
    #[param(ignore)]
    exclude_apps_with_disabled_endpoints: Option<bool>,
}

async fn list(
    permit: Permit<ReadTenants>,
    _: Path,
    (Query(page), (Query(order), Query(exclusions))): (Query<PagerQuery>, (Query<OrderQuery>, Query<Exclusions>)),
) -> Result<Json<ListResponse<ApplicationOut>>> {
    for (name, asked) in [
        ("exclude_apps_with_no_endpoints", exclusions.exclude_apps_with_no_endpoints),
        ("exclude_apps_with_disabled_endpoints", exclusions.exclude_apps_with_disabled_endpoints),
    ] {
        if asked == Some(true) {
            return Err(Error::invalid(name, "is not supported. Leave it out.").at(QUERY));
        }
    }
    let pager = page.of(List::Tenants, order.order.unwrap_or(Ordering::Ascending))?;
    let found = tenants::list(&permit, pager.paging).await?;
    Ok(Json(pager.reply(found, ApplicationOut::from)))
}

#[derive(Deserialize, IntoParams)]
struct CreateQuery {
    /// If the uid is taken, returns the application that has it.
    #[serde(default, deserialize_with = "flag")]
    get_if_exists: Option<bool>,
}

async fn create(
    permit: Permit<ManageTenants>,
    _: Path,
    (Query(query), Body(application)): (Query<CreateQuery>, Body<ApplicationIn>),
) -> Result<Saved<ApplicationOut>> {
    let if_taken = if query.get_if_exists == Some(true) { IfUidIsTaken::Get } else { IfUidIsTaken::Refuse };
    tenants::create(&permit, application.whole()?, if_taken).await.map(saved)
}

async fn get(Application(permit): Application<ReadTenants>, _: Path, _: NoInput) -> Result<Json<ApplicationOut>> {
    Ok(Json(tenants::get(&permit).await?.into()))
}

/// The path's name is the uid unless another is given, so that the same request finds the same application again.
async fn put(
    target: MaybeApplication<ManageTenants>,
    path: Path,
    Body(application): Body<ApplicationIn>,
) -> Result<Saved<ApplicationOut>> {
    let (mut input, name) = (application.whole()?, path.text("app_id"));
    let is_id = matches!(&target, MaybeApplication::Found(permit) if *permit.tenant().id == name);
    input.uid = Some(input.uid.flatten().or((!is_id).then_some(name)));
    match target {
        MaybeApplication::Found(permit) => {
            Ok(Saved { subject: tenants::update(&permit, input).await?.into(), is_new: false })
        }
        MaybeApplication::Missing(missing) => {
            tenants::create(&missing.creator()?, input, IfUidIsTaken::Refuse).await.map(saved)
        }
    }
}

async fn patch(
    Application(permit): Application<ManageTenants>,
    _: Path,
    Body(application): Body<ApplicationIn>,
) -> Result<Json<ApplicationOut>> {
    Ok(Json(tenants::update(&permit, application.patch()?).await?.into()))
}

async fn delete(Application(permit): Application<ManageTenants>, _: Path, _: NoInput) -> Result<()> {
    tenants::delete(&permit).await
}
