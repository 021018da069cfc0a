//! What this door's handlers ask for and answer with. Unlike Hookwell's own routes, they pass over what they do not know.

use std::sync::Arc;

use actix_web::{HttpResponse, http::StatusCode};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use utoipa::{IntoParams, ToSchema};

use super::errors::QUERY;
use crate::{
    api::{
        input::{Input, Path, Raw},
        operation::Operation,
        reply::{Json, Reply},
        request::Authorize,
    },
    app::App,
    domain::{
        access::{Caller, Right},
        error::{Error, Result},
        svix::application::ApplicationIn,
    },
    ops::{
        IdempotencyKey, Permit, TenantPermit,
        named::{
            Saved,
            tenants::{self, IfUidIsTaken},
        },
        permit::{ManageTenants, Need},
    },
    sharing::Party,
};

/// One of the path's names. actix leaves `%`, `/` and `+` encoded, and an external id may have them.
pub fn name(path: &Path, parameter: &str) -> String {
    percent_decode_str(path.get(parameter).unwrap_or_default()).decode_utf8_lossy().into_owned()
}

/// A permit for the path's application.
pub struct Application<N>(pub TenantPermit<N>);

impl<N: Need> Authorize for Application<N> {
    const RIGHT: Right = N::RIGHT;

    async fn authorize(app: &App, caller: Arc<Caller>, path: &Path) -> Result<Self> {
        let permit = tenants::permit(app, caller, path.get("app_id").unwrap_or_default()).await?;
        permit.map(Self).ok_or_else(no_application)
    }

    fn party(&self) -> Party {
        self.0.party()
    }

    fn with(self, idempotency_key: Option<IdempotencyKey>) -> Self {
        Self(self.0.idempotency_key(idempotency_key))
    }
}

fn no_application() -> Error {
    Error::not_found("application")
}

/// The same, for a route that can create the application.
pub enum MaybeApplication<N> {
    Found(TenantPermit<N>),
    Missing(Missing),
}

pub struct Missing {
    app: App,
    caller: Arc<Caller>,
    pub name: String,
    idempotency_key: Option<IdempotencyKey>,
}

impl Missing {
    pub fn creator(&self) -> Result<Permit<ManageTenants>> {
        Permit::for_instance(&self.app, self.caller.clone())
    }
}

impl<N: Need> MaybeApplication<N> {
    /// `application` is the body's field of that name, which is looked at only if the path's does not exist.
    pub async fn or_create(self, application: Option<ApplicationIn>) -> Result<TenantPermit<N>> {
        let missing = match self {
            Self::Found(permit) => return Ok(permit),
            Self::Missing(missing) => missing,
        };
        let (application, creator) = (application.ok_or_else(no_application)?, missing.creator()?);
        let create = async {
            let mut input = application.whole()?;
            if input.uid.replace(Some(missing.name.clone())).flatten().is_some_and(|uid| uid.trim() != missing.name) {
                return Err(Error::invalid("uid", "differs from the application in the path. Give the same in both."));
            }
            tenants::create(&creator, input, IfUidIsTaken::Get).await
        };
        let id = create.await.map_err(|error| error.at("application"))?.subject.id;
        Ok(TenantPermit::for_tenant(&missing.app, missing.caller, &id).await?.idempotency_key(missing.idempotency_key))
    }
}

impl<N: Need> Authorize for MaybeApplication<N> {
    const RIGHT: Right = N::RIGHT;

    async fn authorize(app: &App, caller: Arc<Caller>, path: &Path) -> Result<Self> {
        let name = path.get("app_id").unwrap_or_default();
        Ok(match tenants::permit(app, caller.clone(), name).await? {
            Some(permit) => Self::Found(permit),
            None => Self::Missing(Missing { app: app.clone(), caller, name: name.to_owned(), idempotency_key: None }),
        })
    }

    fn party(&self) -> Party {
        match self {
            Self::Found(permit) => permit.party(),
            Self::Missing(_) => Party::Instance,
        }
    }

    fn with(self, idempotency_key: Option<IdempotencyKey>) -> Self {
        match self {
            Self::Found(permit) => Self::Found(permit.idempotency_key(idempotency_key)),
            Self::Missing(missing) => Self::Missing(Missing { idempotency_key, ..missing }),
        }
    }
}

pub struct NoInput;

impl Input for NoInput {
    fn parse(_: Raw) -> Result<Self> {
        Ok(Self)
    }

    fn describe(_: &mut Operation) {}
}

pub struct Query<Q>(pub Q);

impl<Q: DeserializeOwned + IntoParams + Send + 'static> Input for Query<Q> {
    fn parse(raw: Raw) -> Result<Self> {
        raw.query().map(Self).map_err(|error| error.at(QUERY))
    }

    fn describe(operation: &mut Operation) {
        operation.query::<Q>();
    }
}

pub struct Body<B>(pub B);

impl<B: DeserializeOwned + ToSchema + Send + 'static> Input for Body<B> {
    fn parse(raw: Raw) -> Result<Self> {
        raw.body().map(Self)
    }

    fn describe(operation: &mut Operation) {
        operation.body::<B>();
    }
}

/// Each passes over what is the other's.
impl<A: Input, B: Input> Input for (A, B) {
    fn parse(raw: Raw) -> Result<Self> {
        Ok((A::parse(raw)?, B::parse(raw)?))
    }

    fn describe(operation: &mut Operation) {
        A::describe(operation);
        B::describe(operation);
    }
}

/// For `#[serde(default, deserialize_with)]`: a query's boolean, which some languages write with a capital.
pub fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    let text = String::deserialize(deserializer)?.to_ascii_lowercase();
    text.parse().map(Some).map_err(|_| serde::de::Error::custom("must be true or false"))
}

#[derive(Deserialize, IntoParams)]
pub struct ContentQuery {
    /// With false, payloads and responses are left empty.
    #[serde(default, deserialize_with = "flag")]
    #[param(default = true)]
    with_content: Option<bool>,
}

impl ContentQuery {
    pub fn is_wanted(&self) -> bool {
        self.with_content != Some(false)
    }
}

/// 201 for what is new, and 200 otherwise.
impl<T: Serialize + ToSchema + 'static> Reply for Saved<T> {
    fn respond(self) -> HttpResponse {
        HttpResponse::build(if self.is_new { StatusCode::CREATED } else { StatusCode::OK }).json(self.subject)
    }

    fn describe(operation: &mut Operation) {
        Json::<T, 200>::describe(operation);
        Json::<T, 201>::describe(operation);
    }
}

pub fn saved<T, U: From<T>>(Saved { subject, is_new }: Saved<T>) -> Saved<U> {
    Saved { subject: subject.into(), is_new }
}
