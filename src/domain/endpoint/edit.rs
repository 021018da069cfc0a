//! Creating and editing an endpoint: from what was sent and what was stored to what will be.

use indexmap::IndexMap;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Credentials, MASK, OAuth2, Secret, Settings, Signing, TlsInput, client::ClientInput, url};
use crate::domain::{
    catalog::Rules,
    error::{Error, Result},
    header,
    input::{self, Object, present},
    mail,
    names::{self, Metadata},
    profile::ProfileDefinition,
    retry::{self, OnExhausted},
    shaping::{condition::Condition, template::Template},
    time::Time,
    version::ApiVersion,
};

pub const DEFAULT_MAX_CONCURRENCY: u32 = 32;
const MAX_CHANNELS: usize = 10;

/// An option that is left out keeps its value, and `null` resets it.
#[derive(Clone, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EndpointInput {
    #[schema(max_length = 2048, example = "https://example.com/webhooks")]
    pub url: String,
    /// Exact types, families such as `booking.*`, or `*`.
    #[schema(min_items = 1, max_items = 100, example = json!(["booking.*"]))]
    pub event_filters: Vec<String>,
    #[schema(max_length = 1000)]
    pub description: Option<String>,
    /// A secret that the receiver already has or, with `ed25519`, a `whsk_` key. At creation only.
    #[schema(min_length = 16, max_length = 256)]
    pub secret: Option<String>,
    /// `hmac`, unless stated. `ed25519` needs a profile with no HMAC headers of its own. At creation only.
    pub signing: Option<Signing>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub profile: Option<Option<String>>,
    /// The shape of data that it gets. The current version, unless stated.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<ApiVersion>)]
    pub api_version: Option<Option<ApiVersion>>,
    /// Overrides the profile's. Each is 1 to 86400.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Vec<u32>>, max_items = 25)]
    pub retry_delays_seconds: Option<Option<Vec<u32>>>,
    /// Overrides the profile's.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 60)]
    pub timeout_seconds: Option<Option<u32>>,
    /// Overrides the profile's. With `continue`, an event that the receiver always rejects does not pause the endpoint.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<OnExhausted>)]
    pub on_exhausted: Option<Option<OnExhausted>>,
    /// 32, unless stated.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 256)]
    pub max_concurrency: Option<Option<u32>>,
    /// Up to 20 fixed request headers. The value `***` keeps what is stored.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub headers: Option<Option<IndexMap<String, String>>>,
    /// An RFC 9535 filter on the data, such as `@.decision == 'REVIEW'`. No match, no delivery.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, max_length = 1024)]
    pub condition: Option<Option<String>>,
    /// Treats the URL's path and query as a credential.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<bool>)]
    pub secret_url: Option<Option<bool>>,
    /// Attempts are spread evenly. 0.5 is one every two seconds.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<f64>, exclusive_minimum = 0)]
    pub rate_limit_per_second: Option<Option<f64>>,
    /// Sends events with the same `orderingKey` one at a time, in accepted order.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<bool>)]
    pub ordered: Option<Option<bool>>,
    /// A MiniJinja template that makes the JSON body from the `snapshot` envelope's fields.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub body_template: Option<Option<String>>,
    /// Who gets a mail when it starts failing, is paused and recovers, if the server has mail set up.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Vec<String>>, max_items = 5)]
    pub notify_emails: Option<Option<Vec<String>>>,
    /// A name of your own, unique within the tenant.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, pattern = "^[A-Za-z0-9_.:-]{1,256}$")]
    pub uid: Option<Option<String>>,
    /// Notes of your own, up to 4 KiB.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub metadata: Option<Option<Metadata>>,
    /// If it names any, it gets only events that share one.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Vec<String>>, max_items = 10)]
    pub channels: Option<Option<Vec<String>>>,
    /// Sends a bearer token, which it gets with these client credentials.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<OAuth2>)]
    pub oauth2: Option<Option<Object<OAuth2>>>,
    /// A client certificate, and authorities to trust. Both hold for the token server too.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<TlsInput>)]
    pub tls: Option<Option<Object<TlsInput>>>,
}

impl EndpointInput {
    pub fn profile_name(&self, stored: Option<&str>, default: &str) -> String {
        let name = self.profile.as_ref().map_or(stored, Option::as_deref);
        name.unwrap_or(default).trim().to_owned()
    }

    /// Refuses to take a stored header value, whether masked or left out, to another scheme, host or port.
    pub fn check_headers_stay_with_their_host(&self, stored: &Credentials) -> Result<()> {
        let is_kept = |name: &&String| match &self.headers {
            None => true,
            Some(typed) => typed
                .iter()
                .flatten()
                .any(|(typed_name, value)| typed_name.trim().eq_ignore_ascii_case(name) && value.trim() == MASK),
        };
        let kept: Vec<_> = stored.headers.keys().filter(is_kept).map(String::as_str).collect();
        let origin = url::parse(self.url.trim())?.origin();
        if kept.is_empty() || url::parse(&stored.url).is_ok_and(|stored| stored.origin() == origin) {
            return Ok(());
        }
        let detail = format!(
            "must be typed again, because the URL's host, port or scheme has changed. Type the value of {}, or remove it.",
            kept.join(" and of ")
        );
        Err(Error::invalid("headers", detail))
    }

    /// Checks the input and lays it over what is stored, if anything is.
    pub fn apply(
        self,
        stored: Option<(&Settings, Credentials)>,
        profile: &ProfileDefinition,
        rules: Rules<'_>,
        now: Time,
    ) -> Result<(Settings, Credentials)> {
        let (old, old_credentials) = stored.unzip();
        let secret_url = option(self.secret_url, old.map(|old| old.secret_url)).unwrap_or(false);
        let stored_url = old_credentials.as_ref().map(|credentials| credentials.url.as_str());
        let real_url = url::unmasked(self.url.trim(), stored_url, secret_url)?;

        let stored_headers = old_credentials.as_ref().map(|credentials| &credentials.headers);
        let headers = match self.headers {
            Some(typed) => unmasked_headers(typed.unwrap_or_default(), stored_headers)?,
            None => stored_headers.cloned().unwrap_or_default(),
        };
        let parsed_url = url::parse(&real_url)?;
        check_headers_are_free(&headers, profile, url::has_userinfo(&parsed_url))?;

        let client = ClientInput {
            oauth2: self.oauth2.map(|typed| typed.map(|Object(oauth2)| oauth2)),
            tls: self.tls.map(|typed| typed.map(|Object(tls)| tls)),
        };
        let has_authorization = headers.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
        let client = client.apply(old.zip(old_credentials.as_ref()), &parsed_url, has_authorization, now)?;

        let api_version = option(self.api_version, old.map(|old| old.api_version));
        let delays = option(self.retry_delays_seconds, old.and_then(|old| old.retry_delays_seconds.clone()));
        let timeout = option(self.timeout_seconds, old.and_then(|old| old.timeout_seconds));
        let concurrency = option(self.max_concurrency, old.map(|old| old.max_concurrency));
        let uid = option(self.uid, old.and_then(|old| old.uid.clone()));
        let channels = option(self.channels, old.map(|old| old.channels.clone())).unwrap_or_default();
        let notify_emails = option(self.notify_emails, old.map(|old| old.notify_emails.clone()));
        let mut settings = Settings {
            url: url::masked(&real_url, secret_url),
            description: self.description,
            event_filters: filters(&self.event_filters, old.map_or(&[], |old| &old.event_filters), rules)?,
            api_version: rules.catalog.version_or_current(api_version)?,
            retry_delays_seconds: delays.map(retry::check_delays).transpose()?,
            timeout_seconds: timeout.map(retry::check_timeout).transpose()?,
            on_exhausted: option(self.on_exhausted, old.and_then(|old| old.on_exhausted)),
            max_concurrency: input::within("maxConcurrency", concurrency.unwrap_or(DEFAULT_MAX_CONCURRENCY), 1..=256)?,
            header_names: headers.keys().cloned().collect(),
            condition: option(self.condition, old.and_then(|old| old.condition.clone())),
            secret_url,
            rate_limit_per_second: option(self.rate_limit_per_second, old.and_then(|old| old.rate_limit_per_second)),
            ordered: option(self.ordered, old.map(|old| old.ordered)).unwrap_or(false),
            body_template: option(self.body_template, old.and_then(|old| old.body_template.clone())),
            notify_emails: mail::check_addresses(&notify_emails.unwrap_or_default())?,
            uid: uid.map(|uid| names::uid("uid", &uid)).transpose()?,
            metadata: option(self.metadata, old.map(|old| old.metadata.clone())).unwrap_or_default(),
            channels: names::channels(&channels, MAX_CHANNELS)?,
            signing: signing(self.signing, old, profile)?,
            public_key: None,
            oauth2: client.oauth2,
            tls: client.tls,
        };
        settings.check()?;

        let (secret, previous_secret) = match (old_credentials, self.secret) {
            (None, typed) => (Secret::imported_or_new(typed.as_deref(), settings.signing)?, None),
            (Some(stored), Some(typed)) if typed.trim() != stored.secret.expose() && typed != MASK => {
                return Err(Error::invalid("secret", "is set at creation only. Use rotate-secret to change it."));
            }
            (Some(stored), _) => (stored.secret, stored.previous_secret),
        };
        settings.note_secret(&secret);
        let (client_secret, client_key) = (client.secret, client.key);
        Ok((settings, Credentials { url: real_url, headers, secret, previous_secret, client_secret, client_key }))
    }
}

impl Settings {
    fn check(&self) -> Result<()> {
        input::length("description", self.description.as_deref().unwrap_or_default(), 0..=1000)?;
        input::rate_limit(self.rate_limit_per_second)?;
        names::check_metadata(&self.metadata)?;
        self.parsed_condition()?;
        self.parsed_template()?;
        Ok(())
    }

    pub fn parsed_condition(&self) -> Result<Option<Condition>> {
        self.condition.as_deref().map(Condition::parse).transpose().map_err(|why| Error::invalid("condition", why))
    }

    pub fn parsed_template(&self) -> Result<Option<Template>> {
        let template = self.body_template.as_deref().map(Template::parse);
        template.transpose().map_err(|why| Error::invalid("bodyTemplate", why))
    }
}

/// What an option becomes: what was typed, `None` if it was reset, or else what it was.
fn option<T>(typed: Option<Option<T>>, stored: Option<T>) -> Option<T> {
    typed.unwrap_or(stored)
}

fn signing(typed: Option<Signing>, stored: Option<&Settings>, profile: &ProfileDefinition) -> Result<Signing> {
    let signing = stored.map(|stored| stored.signing).or(typed).unwrap_or_default();
    if typed.is_some_and(|typed| typed != signing) {
        return Err(Error::invalid("signing", "is set at creation only. Add another endpoint to change it."));
    }
    if signing == Signing::Ed25519 && profile.hmac_field().is_some() {
        let detail = "has HMAC headers of its own, and ed25519 signing sends no HMAC. Use the profile standard, or \
                      another without them.";
        return Err(Error::invalid("profile", detail));
    }
    Ok(signing)
}

fn filters(typed: &[String], stored: &[String], rules: Rules<'_>) -> Result<Vec<String>> {
    input::count("eventFilters", typed.len(), 1..=100, "filters")?;
    let filters: Vec<_> = typed.iter().map(|filter| filter.trim().to_owned()).collect();
    // One that is stored stays acceptable, whatever has happened to the catalog since.
    for (index, filter) in filters.iter().enumerate().filter(|(_, filter)| !stored.contains(filter)) {
        rules.check_filter(filter).map_err(|error| error.at(format_args!("eventFilters[{index}]")))?;
    }
    Ok(filters)
}

fn unmasked_headers(
    typed: IndexMap<String, String>,
    stored: Option<&IndexMap<String, String>>,
) -> Result<IndexMap<String, String>> {
    input::count("headers", typed.len(), 0..=20, "headers")?;
    if let Some(name) = header::repeated(typed.keys().map(|name| name.trim())) {
        return Err(Error::invalid("headers", format_args!("\"{name:.140}\" is given twice. Keep one.")));
    }
    let unmask = |(name, value): (String, String)| {
        let name = name.trim_matches(' ');
        header::check_name(name).map_err(|error| error.at("headers"))?;
        let field = format!("headers.{name}");
        let value = value.trim_matches(' ');
        header::check_value(value).map_err(|error| error.at(&field))?;
        let kept = stored.into_iter().flatten().find(|(stored, _)| stored.eq_ignore_ascii_case(name));
        match (value, kept) {
            (MASK, Some((_, kept))) => Ok((name.to_owned(), kept.clone())),
            (MASK, None) => Err(Error::invalid(field, "is the mask ***, but no value is stored. Type the value.")),
            _ if value.split(' ').any(|word| word == MASK) => {
                Err(Error::invalid(field, "mixes the mask *** with other text. Type the value in full."))
            }
            _ => Ok((name.to_owned(), value.to_owned())),
        }
    };
    typed.into_iter().map(unmask).collect()
}

fn check_headers_are_free(fixed: &IndexMap<String, String>, profile: &ProfileDefinition, userinfo: bool) -> Result<()> {
    let own = profile.headers();
    let own = own.iter().map(|(name, _)| name.as_str()).chain(userinfo.then_some("authorization"));
    match header::repeated(own.chain(fixed.keys().map(String::as_str))) {
        Some(name) => {
            let detail = format!("\"{name}\" is set already, by the profile or from the URL. Choose another name.");
            Err(Error::invalid("headers", detail))
        }
        None => Ok(()),
    }
}
