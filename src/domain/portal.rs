//! What holds for a customer, whether in the portal's pages or with a token for the API.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    error::{Code, Error, Result},
    ids::TenantKey,
    input::{self, by_name},
    quota::Quota,
    time::{DAY, HOUR, Time},
};

/// Tells a portal token from an API key.
pub const TOKEN_PREFIX: &str = "hwp_";

/// Short, because Hookwell is not told when a customer's employee leaves.
pub const PORTAL_SESSION_LIFE: Duration = Duration::from_hours(12);

/// Room for the longest template with all of an endpoint's other fields, or for a test's data.
pub const MAX_BODY_BYTES: usize = 256 * 1024;

/// How many changes a tenant's customers can ask for. Tests and redrives take room on a disk that all tenants share.
pub fn allowance() -> Quota<TenantKey> {
    Quota::new(100, Duration::from_secs(10))
}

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
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Theme {
    Light,
    Dark,
    /// As the customer's system is set.
    #[default]
    Auto,
}

by_name!(Theme);

/// How a link's pages look, and where they lead back to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Presentation {
    pub return_url: Option<String>,
    pub theme: Theme,
}

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PortalLinkInput {
    /// How long the link can wait to be opened. The sign-in then lasts 12 hours.
    #[schema(minimum = 1, maximum = 604_800, default = 3600)]
    pub expires_in_seconds: Option<u64>,
    /// The customer can look, but change nothing.
    pub read_only: Option<bool>,
    /// The page of your product that the portal leads back to, also once the link or the session has ended.
    #[schema(max_length = 2048)]
    pub return_url: Option<String>,
    pub theme: Option<Theme>,
    /// Who will open it, such as their email. The portal shows it, and the audit trail records it.
    #[schema(max_length = 254)]
    pub actor: Option<String>,
    /// Also returns a `token` for the API, with the link's rights.
    pub with_token: Option<bool>,
    /// Lets the token last as long as the link can wait, for a door whose clients count on that.
    #[serde(skip)]
    pub has_lasting_token: bool,
}

impl PortalLinkInput {
    pub fn presentation(&self) -> Result<Presentation> {
        let return_url = input::web_address("returnUrl", self.return_url.as_deref())?;
        Ok(Presentation { return_url, theme: self.theme.unwrap_or_default() })
    }

    pub fn actor(&self) -> Result<Option<String>> {
        input::one_line("actor", self.actor.as_deref(), 254)
    }

    /// `None` if no token is wanted.
    pub fn token_life(&self) -> Result<Option<Duration>> {
        let life = if self.has_lasting_token { self.life()? } else { self.life()?.min(PORTAL_SESSION_LIFE) };
        Ok((self.with_token == Some(true)).then_some(life))
    }

    pub fn life(&self) -> Result<Duration> {
        let seconds = self.expires_in_seconds.unwrap_or(HOUR.as_secs());
        input::within("expiresInSeconds", seconds, 1..=7 * DAY.as_secs()).map(Duration::from_secs)
    }
}

/// A link that works once.
// Not `Debug`, so that it cannot reach a log.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Link)]
pub struct PortalLink {
    /// Signs in whoever opens it first.
    pub url: String,
    /// It must be opened before this time.
    pub expires_at: Time,
    /// With `withToken`: it stands in for an API key, with the link's rights. It works whether or not the link is opened.
    pub token: Option<String>,
    /// When the link expires, or after 12 hours if that is sooner.
    pub token_expires_at: Option<Time>,
}

/// Replaces advice that only whoever runs the server could follow.
pub fn for_customer(error: Error) -> Error {
    let detail = match error.code {
        Code::HttpsRequired => "must start with https://. Plain HTTP is not allowed.".to_owned(),
        Code::AddressNotAllowed => "must lead to a public address. For a receiver on your own machine or network, \
                                    put a tunnel or a public proxy in front of it."
            .to_owned(),
        Code::UnknownEventType => format!("{} Check its spelling against the catalog.", before_flag(&error.detail)),
        Code::PayloadTooLarge => {
            format!("{}. Make it smaller.", error.detail.split(". ").next().unwrap_or_default().trim_end_matches('.'))
        }
        Code::Overloaded | Code::StorageFailing => {
            "The service has a problem of its own just now. Try again in a few minutes.".to_owned()
        }
        _ => return error,
    };
    Error { detail, ..error }
}

/// Hookwell's own text, up to the clause that names one of the server's flags.
pub fn before_flag(text: &str) -> String {
    let Some((before, _)) = text.split_once(" --") else { return text.to_owned() };
    let clause = [". ", ", or ", ", and", ", which "].iter().filter_map(|joint| before.rfind(joint)).max();
    format!("{}.", &before[..clause.unwrap_or(before.len())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clause_with_a_flag_goes() {
        for (text, kept) in [
            ("It is private. To permit it, start Hookwell with --allow-network x", "It is private."),
            ("No plain HTTP. Use https://, or start Hookwell with --allow-http", "No plain HTTP. Use https://."),
            ("a.b is not in the catalog, and --strict-catalog is on. Declare it.", "a.b is not in the catalog."),
            ("connection refused", "connection refused"),
        ] {
            assert_eq!(before_flag(text), kept);
        }
    }
}
