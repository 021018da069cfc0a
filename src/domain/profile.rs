//! Profiles: a named wire format and retry policy. The built-in ones are rows like any other.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    error::{Error, Result},
    header::{self, HeaderCase, Slot},
    input::{self, Object, present},
    retry::{self, OnExhausted},
    shaping::envelope::Envelope,
    signature::BodySignature,
};

/// The built-in profile of endpoints that are made through Svix's API, or imported from it.
pub const SVIX: &str = "svix.v1";
/// Every delivery carries the Standard Webhooks headers under this prefix.
const STANDARD_PREFIX: &str = "webhook";

/// In each of a profile's lists.
pub const MAX_NAMES: usize = 5;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub name: String,
    pub built_in: bool,
    /// Whether customers can choose it, in the portal or with a portal token.
    #[serde(default = "is_offered_unless_stated")]
    pub portal: bool,
    #[serde(flatten)]
    pub definition: ProfileDefinition,
}

/// For a reply that was remembered before profiles had the field.
fn is_offered_unless_stated() -> bool {
    true
}

impl Profile {
    /// A customer can always have the default, and keep what their endpoint has.
    pub fn is_open_to_customers(&self, default: &str, current: Option<&str>) -> bool {
        self.portal || self.name == default || current == Some(&self.name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProfileDefinition {
    pub envelope: Envelope,
    pub signature_headers: Vec<String>,
    pub id_headers: Vec<String>,
    pub type_headers: Vec<String>,
    pub standard_header_prefixes: Vec<String>,
    pub retry_delays_seconds: Vec<u32>,
    pub timeout_seconds: u32,
    pub on_exhausted: OnExhausted,
    pub pause_on_gone: bool,
    #[serde(default)]
    pub body_signatures: Vec<BodySignature>,
    /// Null is Hookwell's own.
    pub user_agent: Option<String>,
    /// Null is the envelope's own.
    pub content_type: Option<String>,
    #[serde(default)]
    pub header_case: HeaderCase,
}

/// A field that is left out keeps its value. A new profile starts as the default one without its own headers.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProfileInput {
    pub envelope: Option<Envelope>,
    /// Each carries `t=…,v1=…`.
    pub signature_headers: Option<Vec<String>>,
    pub id_headers: Option<Vec<String>>,
    pub type_headers: Option<Vec<String>>,
    /// `webhook` is always among them. Add `svix` for `svix-id` and the rest.
    pub standard_header_prefixes: Option<Vec<String>>,
    pub retry_delays_seconds: Option<Vec<u32>>,
    #[schema(minimum = 1, maximum = 60)]
    pub timeout_seconds: Option<u32>,
    pub on_exhausted: Option<OnExhausted>,
    pub pause_on_gone: Option<bool>,
    /// Each carries an HMAC of the body alone.
    #[schema(value_type = Option<Vec<BodySignature>>, max_items = 5)]
    pub body_signatures: Option<Vec<Object<BodySignature>>>,
    /// In place of Hookwell's, which `null` brings back.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, max_length = 256)]
    pub user_agent: Option<Option<String>>,
    /// In place of the envelope's media type, which `null` brings back. The body is JSON whatever this says.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>, max_length = 256)]
    pub content_type: Option<Option<String>>,
    pub header_case: Option<HeaderCase>,
    /// Whether customers can choose it. A new profile is not offered unless stated. This alone can be set on a built-in one.
    pub portal: Option<bool>,
}

pub fn check_name(name: &str) -> Result<()> {
    if (1..=64).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    {
        return Ok(());
    }
    Err(Error::invalid("name", "must be 1 to 64 letters, digits, _ and -."))
}

impl ProfileDefinition {
    /// The same envelope and policy, with only the headers that every delivery has.
    pub fn without_own_headers(self) -> Self {
        Self {
            signature_headers: Vec::new(),
            id_headers: Vec::new(),
            type_headers: Vec::new(),
            standard_header_prefixes: Vec::new(),
            body_signatures: Vec::new(),
            ..self
        }
    }

    pub fn edited(self, input: ProfileInput) -> Result<Self> {
        let names = |field: &str, given: Option<Vec<String>>, kept: Vec<String>| {
            let names: Vec<_> = given.unwrap_or(kept).iter().map(|name| name.trim().to_owned()).collect();
            input::count(field, names.len(), 0..=MAX_NAMES, "names")?;
            names.iter().try_for_each(|name| header::check_name(name)).map_err(|error| error.at(field))?;
            Ok::<_, Error>(names)
        };
        let mut prefixes =
            names("standardHeaderPrefixes", input.standard_header_prefixes, self.standard_header_prefixes)?;
        if !prefixes.iter().any(|prefix| prefix.eq_ignore_ascii_case(STANDARD_PREFIX)) {
            input::count("standardHeaderPrefixes", prefixes.len(), 0..=MAX_NAMES - 1, "names besides `webhook`")?;
            prefixes.insert(0, STANDARD_PREFIX.to_owned());
        }
        let content_type = header_value("contentType", input.content_type.unwrap_or(self.content_type).as_deref())?;
        if content_type.as_deref().is_some_and(|text| !is_media_type(text)) {
            return Err(Error::invalid(
                "contentType",
                "must be a media type, such as application/json; charset=utf-8.",
            ));
        }
        let edited = Self {
            envelope: input.envelope.unwrap_or(self.envelope),
            signature_headers: names("signatureHeaders", input.signature_headers, self.signature_headers)?,
            id_headers: names("idHeaders", input.id_headers, self.id_headers)?,
            type_headers: names("typeHeaders", input.type_headers, self.type_headers)?,
            standard_header_prefixes: prefixes,
            retry_delays_seconds: retry::check_delays(input.retry_delays_seconds.unwrap_or(self.retry_delays_seconds))?,
            timeout_seconds: retry::check_timeout(input.timeout_seconds.unwrap_or(self.timeout_seconds))?,
            on_exhausted: input.on_exhausted.unwrap_or(self.on_exhausted),
            pause_on_gone: input.pause_on_gone.unwrap_or(self.pause_on_gone),
            body_signatures: input.body_signatures.map_or(Ok(self.body_signatures), body_signatures)?,
            user_agent: header_value("userAgent", input.user_agent.unwrap_or(self.user_agent).as_deref())?,
            content_type,
            header_case: input.header_case.unwrap_or(self.header_case),
        };
        let headers = edited.headers();
        let Some(name) = header::repeated(headers.iter().map(|(name, _)| name.as_str()).chain(["authorization"]))
        else {
            return Ok(edited);
        };
        let of_bodies = Vec::from_iter(edited.body_signatures.iter().map(|form| form.header.clone()));
        let fields = [
            ("bodySignatures", &of_bodies),
            ("typeHeaders", &edited.type_headers),
            ("idHeaders", &edited.id_headers),
            ("signatureHeaders", &edited.signature_headers),
        ];
        let field = fields.iter().find(|(_, names)| names.iter().any(|other| other.eq_ignore_ascii_case(name)));
        let field = field.map_or("standardHeaderPrefixes", |(field, _)| field);
        Err(Error::invalid(field, format_args!("\"{name}\" already carries something else. Choose another name.")))
    }

    /// The field that gives it an HMAC header of its own, if one does.
    pub fn hmac_field(&self) -> Option<&'static str> {
        let timestamped = (!self.signature_headers.is_empty()).then_some("signatureHeaders");
        timestamped.or((!self.body_signatures.is_empty()).then_some("bodySignatures"))
    }

    /// The headers that this profile adds to a request, and what each carries.
    pub fn headers(&self) -> Vec<(String, Slot)> {
        let standard = [("id", Slot::EventId), ("timestamp", Slot::Timestamp), ("signature", Slot::StandardSignature)];
        let own = [
            (&self.signature_headers, Slot::TimestampedSignature),
            (&self.id_headers, Slot::EventId),
            (&self.type_headers, Slot::EventType),
        ];
        let mut headers = Vec::new();
        for prefix in &self.standard_header_prefixes {
            headers.extend(standard.iter().map(|(name, slot)| (format!("{prefix}-{name}"), slot.clone())));
        }
        for (names, slot) in own {
            headers.extend(names.iter().map(|name| (name.clone(), slot.clone())));
        }
        headers
            .extend(self.body_signatures.iter().map(|form| (form.header.clone(), Slot::BodySignature(form.clone()))));
        headers
    }
}

fn body_signatures(given: Vec<Object<BodySignature>>) -> Result<Vec<BodySignature>> {
    input::count("bodySignatures", given.len(), 0..=MAX_NAMES, "signatures")?;
    given.into_iter().enumerate().map(|(index, Object(form))| body_signature(index, &form)).collect()
}

/// Checks the one at `index` of its list. A space at the end of a prefix is part of it, as in `HMAC <signature>`.
pub fn body_signature(index: usize, form: &BodySignature) -> Result<BodySignature> {
    let field = |part| format!("bodySignatures[{index}].{part}");
    let (name, prefix) = (form.header.trim().to_owned(), form.prefix.as_deref().unwrap_or_default().trim_start());
    header::check_name(&name).map_err(|error| error.at(field("header")))?;
    if prefix.len() > 64 || header::check_value(prefix).is_err() {
        return Err(Error::invalid(field("prefix"), "must be up to 64 printable ASCII characters."));
    }
    Ok(BodySignature { header: name, prefix: (!prefix.is_empty()).then(|| prefix.to_owned()), ..*form })
}

fn header_value(field: &str, given: Option<&str>) -> Result<Option<String>> {
    let value = given.unwrap_or_default().trim();
    input::length(field, value, 0..=256)?;
    header::check_value(value).map_err(|_| Error::invalid(field, "must be printable ASCII, with no line break."))?;
    Ok((!value.is_empty()).then(|| value.to_owned()))
}

fn is_media_type(text: &str) -> bool {
    let essence = text.split(';').next().unwrap_or_default().trim_end();
    // A header's name is a token too.
    let is_token = |part| hyper::header::HeaderName::try_from(part).is_ok();
    essence.split_once('/').is_some_and(|(kind, subtype)| is_token(kind) && is_token(subtype))
}
