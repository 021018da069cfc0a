//! An endpoint's own TLS: the certificate that Hookwell presents to it, and further authorities that may vouch for it.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::IgnoredAny};
use utoipa::ToSchema;

use super::{MASK, secret::StoredSecret};
use crate::domain::{
    error::{Error, Result},
    input,
    pem::{self, Certificate},
    time::Time,
};

/// How long before a certificate expires people are warned.
pub const EXPIRY_NOTICE: Duration = Duration::from_hours(30 * 24);

const MAX_PEM_CHARS: usize = 32 << 10;

#[derive(Clone, Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TlsInput {
    /// PEM: the certificate to present, followed by any intermediates.
    #[schema(max_length = 32768)]
    pub client_certificate: Option<String>,
    /// PEM, unencrypted. `***` keeps what is stored, unless the origin of the URL or of `tokenUrl` changes.
    #[schema(max_length = 32768)]
    pub client_key: Option<String>,
    /// PEM: authorities, or a self-signed certificate, to trust besides those that the server trusts.
    #[schema(max_length = 32768)]
    pub ca_certificate: Option<String>,
    // What a GET adds, so that a PUT can send it back.
    #[schema(ignore, value_type = Option<String>)]
    pub subject: Option<IgnoredAny>,
    #[schema(ignore, value_type = Option<String>)]
    pub expires_at: Option<IgnoredAny>,
    #[schema(ignore, value_type = Option<String>)]
    pub ca_subject: Option<IgnoredAny>,
    #[schema(ignore, value_type = Option<String>)]
    pub ca_expires_at: Option<IgnoredAny>,
    #[schema(ignore, value_type = Option<String>)]
    pub warning: Option<IgnoredAny>,
}

/// An endpoint's certificates, and what they say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tls {
    pub client_certificate: Option<String>,
    /// Masked.
    pub client_key: Option<String>,
    pub ca_certificate: Option<String>,
    /// Of the client certificate.
    pub subject: Option<String>,
    /// Of the client certificate.
    pub expires_at: Option<Time>,
    /// Of the one in `caCertificate` that lasts longest.
    pub ca_subject: Option<String>,
    pub ca_expires_at: Option<Time>,
    /// Null until 30 days before either expires.
    pub warning: Option<String>,
}

impl Tls {
    /// Each certificate's name for people, and its expiry.
    pub fn expiries(&self) -> impl Iterator<Item = (&'static str, Time)> {
        let both = [("client certificate", self.expires_at), ("CA certificate", self.ca_expires_at)];
        both.into_iter().filter_map(|(which, expiry)| Some((which, expiry?)))
    }

    /// Those of them that people should hear of, each with words such as "expires on 2027-01-31".
    pub fn due_for_renewal(&self, now: Time) -> Vec<(&'static str, String)> {
        let when = |at: Time| format!("{} on {:.10}", if at < now { "expired" } else { "expires" }, at.to_string());
        self.expiries().filter(|(_, at)| *at <= now + EXPIRY_NOTICE).map(|(which, at)| (which, when(at))).collect()
    }

    pub(super) fn warning_at(&self, now: Time) -> Option<String> {
        let due = self.due_for_renewal(now).into_iter();
        due.map(|(which, when)| format!("The {which} {when}.")).reduce(|first, second| format!("{first} {second}"))
    }
}

impl From<&Tls> for TlsInput {
    fn from(tls: &Tls) -> Self {
        let Tls { client_certificate, client_key, ca_certificate, .. } = tls.clone();
        Self { client_certificate, client_key, ca_certificate, ..Self::default() }
    }
}

impl TlsInput {
    /// What is shown, and the key. `None` if it says nothing.
    pub(super) fn check(
        self,
        stored: Option<&Tls>,
        stored_key: StoredSecret<'_>,
        now: Time,
    ) -> Result<Option<(Tls, Option<String>)>> {
        let [client_certificate, client_key, ca_certificate] =
            [self.client_certificate, self.client_key, self.ca_certificate]
                .map(|text| text.filter(|text| !text.trim().is_empty()));
        let (mut tls, mut key) = (Tls::default(), None);
        if let Some(text) = client_certificate {
            let (field, chain) = ("clientCertificate", read("clientCertificate", &text)?);
            let first = &chain[0];
            check_is_current(field, first, stored.and_then(|tls| tls.client_certificate.as_deref()), now)?;
            key = Some(check_key(stored_key.unless_typed("clientKey", client_key)?, &chain)?);
            (tls.subject, tls.expires_at) = (Some(first.subject.clone()), Some(first.expires_at));
            (tls.client_certificate, tls.client_key) = (Some(text), Some(MASK.to_owned()));
        } else if client_key.is_some() {
            return Err(Error::invalid(
                "clientCertificate",
                "is missing. Give it with its key, or remove the key too.",
            ));
        }
        if let Some(text) = ca_certificate {
            let (field, authorities) = ("caCertificate", read("caCertificate", &text)?);
            pem::roots(&authorities).map_err(|why| Error::invalid(field, why))?;
            // A bundle often keeps an authority that has been replaced.
            let longest = authorities.iter().max_by_key(|it| it.expires_at).expect("there is at least one");
            check_is_current(field, longest, stored.and_then(|tls| tls.ca_certificate.as_deref()), now)?;
            (tls.ca_subject, tls.ca_expires_at) = (Some(longest.subject.clone()), Some(longest.expires_at));
            tls.ca_certificate = Some(text);
        }
        Ok((tls != Tls::default()).then_some((tls, key)))
    }
}

fn read(field: &str, text: &str) -> Result<Vec<Certificate>> {
    input::length(field, text, 0..=MAX_PEM_CHARS)?;
    pem::certificates(text).map_err(|why| Error::invalid(field, why))
}

/// One that is stored stays acceptable, so that its expiry does not stand in the way of other edits.
fn check_is_current(field: &str, certificate: &Certificate, stored: Option<&str>, now: Time) -> Result<()> {
    let mut stored = stored.into_iter().flat_map(pem::certificates).flatten();
    if now <= certificate.expires_at || stored.any(|stored| stored.der == certificate.der) {
        return Ok(());
    }
    Err(Error::invalid(field, format_args!("expired at {}. Give a current one.", certificate.expires_at)))
}

fn check_key(text: String, chain: &[Certificate]) -> Result<String> {
    input::length("clientKey", &text, 0..=MAX_PEM_CHARS)?;
    let key = pem::private_key(&text).map_err(|why| Error::invalid("clientKey", why))?;
    let mismatch = "does not match the client certificate. Give that certificate's key, and put it first in a chain.";
    pem::certified_key(chain, key).map(|_| text).ok_or_else(|| Error::invalid("clientKey", mismatch))
}
