//! An endpoint's OAuth 2.0 client, for the client credentials grant (RFC 6749, 4.4).

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{MASK, secret::StoredSecret, url};
use crate::domain::{
    error::{Error, Result},
    input,
};

const MAX_CHARS: usize = 2048;

/// How the token server is given the client's id and secret: as HTTP Basic, or in the form.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AuthMethod {
    #[default]
    Basic,
    Post,
}

input::by_name!(AuthMethod);

/// The client that gets an endpoint's bearer tokens.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OAuth2 {
    #[schema(max_length = 2048, example = "https://auth.example.com/oauth/token")]
    pub token_url: String,
    #[schema(max_length = 2048)]
    pub client_id: String,
    /// Masked when read. `***` keeps what is stored, unless the origin of the URL or of `tokenUrl` changes.
    #[schema(max_length = 2048)]
    pub client_secret: Option<String>,
    /// Several are set apart by spaces.
    #[schema(max_length = 2048)]
    pub scope: Option<String>,
    #[schema(max_length = 2048)]
    pub audience: Option<String>,
    /// `basic`, unless stated.
    pub auth_method: Option<AuthMethod>,
}

/// As input, it holds the secret.
impl std::fmt::Debug for OAuth2 {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OAuth2").field("client_id", &self.client_id).finish_non_exhaustive()
    }
}

impl OAuth2 {
    pub fn parsed_token_url(&self) -> Result<::url::Url> {
        let parsed = url::parse(self.token_url.trim()).map_err(|error| Error::invalid("tokenUrl", error.detail))?;
        if url::has_userinfo(&parsed) {
            let detail = "holds a user name or password. Give those as the client's id and secret.";
            return Err(Error::invalid("tokenUrl", detail));
        }
        Ok(parsed)
    }

    /// What is shown, and the secret.
    pub(super) fn check(self, stored_secret: StoredSecret<'_>) -> Result<(Self, String)> {
        let optional = |field, text: Option<String>| {
            text.filter(|text| !text.trim().is_empty()).map(|text| line(field, &text)).transpose()
        };
        let shown = Self {
            token_url: self.token_url.trim().to_owned(),
            client_id: line("clientId", &self.client_id)?,
            client_secret: Some(MASK.to_owned()),
            scope: optional("scope", self.scope)?,
            audience: optional("audience", self.audience)?,
            auth_method: Some(self.auth_method.unwrap_or_default()),
        };
        Ok((shown, line("clientSecret", &stored_secret.unless_typed("clientSecret", self.client_secret)?)?))
    }
}

fn line(field: &str, text: &str) -> Result<String> {
    let text = text.trim_start_matches('\u{feff}').trim();
    input::length(field, text, 1..=MAX_CHARS)?;
    if text.contains(char::is_control) {
        return Err(Error::invalid(field, "holds a line break or another control character. Write it on one line."));
    }
    Ok(text.to_owned())
}
