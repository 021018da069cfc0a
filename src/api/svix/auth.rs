//! Portal links and their tokens.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::request::{Application, Body, MaybeApplication, NoInput};
use crate::{
    api::{input::Path, reply::Json, router::Router},
    domain::{
        error::{Error, Result},
        input::Object,
        portal::PortalLinkInput,
        svix::application::ApplicationIn,
    },
    ops::{
        Permit,
        permit::{ManageWebhooks, ReadWebhooks},
        portal,
    },
};

const WEEK_SECONDS: u64 = 7 * 24 * 3600;

pub fn routes(router: &mut Router) {
    router.add(
        "POST /api/v1/auth/app-portal-access/{app_id}",
        "createPortalAccess",
        "Make a portal link and a token",
        access,
    );
    router.add("POST /api/v1/auth/logout", "logOut", "End the portal token that this is sent with", log_out);
    router.add(
        "POST /api/v1/auth/app/{app_id}/expire-all",
        "expireAll",
        "End all portal links, tokens and sessions",
        expire_all,
    );
}

/// `featureFlags` and `sessionId` are accepted, and have no effect.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct AppPortalAccessIn {
    /// Creates the path's application if it does not exist, which needs the scope `tenant:manage`.
    #[schema(value_type = Option<ApplicationIn>)]
    application: Option<Object<ApplicationIn>>,
    read_only: Option<bool>,
    /// A list that lacks `ManageEndpoint` means read-only.
    capabilities: Option<Vec<String>>,
    /// Seconds for which the token works, and the link can be opened.
    #[schema(maximum = 604800, default = 604800)]
    expiry: Option<u64>,
}

#[derive(Serialize, ToSchema)]
struct AppPortalAccessOut {
    /// Signs in whoever opens it first.
    url: String,
    /// Stands in for an API key, with the link's rights.
    #[schema(value_type = String)]
    token: Option<String>,
}

async fn access(
    target: MaybeApplication<ManageWebhooks>,
    _: Path,
    Body(input): Body<AppPortalAccessIn>,
) -> Result<Json<AppPortalAccessOut>> {
    let may_manage = input.capabilities.is_none_or(|all| all.iter().any(|name| name == "ManageEndpoint"));
    let link = PortalLinkInput {
        read_only: Some(input.read_only == Some(true) || !may_manage),
        expires_in_seconds: input.expiry.or(Some(WEEK_SECONDS)),
        with_token: Some(true),
        has_lasting_token: true,
        ..PortalLinkInput::default()
    };
    let permit = target.or_create(input.application.map(|Object(application)| application)).await?;
    let link = portal::create_link(&permit, link).await?;
    Ok(Json(AppPortalAccessOut { url: link.url, token: link.token }))
}

async fn log_out(permit: Permit<ReadWebhooks>, _: Path, _: NoInput) -> Result<()> {
    portal::end_own_token(&permit).await
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ApplicationTokenExpireIn {
    /// Refused, unless it is 0.
    expiry: Option<u32>,
    /// Refused, unless it is empty.
    session_ids: Option<Vec<String>>,
}

async fn expire_all(
    Application(permit): Application<ManageWebhooks>,
    _: Path,
    Body(input): Body<ApplicationTokenExpireIn>,
) -> Result<()> {
    for (field, is_asked) in
        [("expiry", input.expiry > Some(0)), ("sessionIds", input.session_ids.is_some_and(|ids| !ids.is_empty()))]
    {
        if is_asked {
            return Err(Error::invalid(
                field,
                "is not supported. Leave it out, and all of the application's end at once.",
            ));
        }
    }
    portal::end_all(&permit).await
}
