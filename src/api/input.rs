//! What a handler can ask for: its path's parameters, and a query, a body or nothing.

use std::str::FromStr;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};

use super::operation::Operation;
use crate::domain::{
    error::{Error, Result},
    input,
};

/// The parameters in a request's path, by name.
pub struct Path(pub Vec<(&'static str, String)>);

impl Path {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| *own == name).map(|(_, value)| value.as_str())
    }

    pub fn text(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().to_owned()
    }

    /// The `{id}` of the route.
    pub fn id<T: FromStr<Err = Error>>(&self) -> Result<T> {
        self.text("id").parse()
    }
}

#[derive(Clone, Copy)]
pub struct Raw<'a> {
    pub query: &'a str,
    pub body: &'a str,
    /// The body with the space around it, which YAML needs.
    pub untrimmed: &'a str,
    pub read_only: &'a [&'a str],
    pub user_agent: &'a str,
}

impl Raw<'_> {
    pub fn query<Q: DeserializeOwned>(self) -> Result<Q> {
        let reader = serde_html_form::Deserializer::from_bytes(self.query.as_bytes());
        serde_path_to_error::deserialize(reader).map_err(|error| input::misread(&error))
    }

    /// An empty body is an empty object, which does for an action whose fields are all optional.
    pub fn body<B: DeserializeOwned>(self) -> Result<B> {
        input::parse_ignoring(if self.body.is_empty() { "{}" } else { self.body }, self.read_only)
    }
}

/// Reading this refuses any parameter or field, by name.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

pub trait Input: Sized + Send + 'static {
    fn parse(raw: Raw) -> Result<Self>;

    fn describe(operation: &mut Operation);
}

impl Input for () {
    fn parse(raw: Raw) -> Result<Self> {
        raw.query::<Nothing>().and_then(|_| raw.body::<Nothing>()).map(drop)
    }

    fn describe(_: &mut Operation) {}
}

pub struct Query<Q>(pub Q);

impl<Q: DeserializeOwned + IntoParams + Send + 'static> Input for Query<Q> {
    fn parse(raw: Raw) -> Result<Self> {
        raw.body::<Nothing>().and_then(|_| raw.query()).map(Self)
    }

    fn describe(operation: &mut Operation) {
        operation.query::<Q>();
    }
}

pub struct Body<B>(pub B);

impl<B: DeserializeOwned + ToSchema + Send + 'static> Input for Body<B> {
    fn parse(raw: Raw) -> Result<Self> {
        raw.query::<Nothing>().and_then(|_| raw.body()).map(Self)
    }

    fn describe(operation: &mut Operation) {
        operation.body::<B>();
    }
}

/// A query, and a body that is somebody's file, in JSON or YAML. The operation reads it.
pub struct File<Q> {
    pub query: Q,
    pub text: String,
}

impl<Q: DeserializeOwned + IntoParams + Send + 'static> Input for File<Q> {
    fn parse(raw: Raw) -> Result<Self> {
        Ok(Self { query: raw.query()?, text: raw.untrimmed.to_owned() })
    }

    fn describe(operation: &mut Operation) {
        operation.query::<Q>();
        let any = json!({"schema": {"type": "object"}});
        let content = json!({"application/json": any, "application/yaml": any});
        operation.body = Some(json!({"required": true, "content": content}));
    }
}
