//! The endpoint form's fields for OAuth and for certificates.

use crate::{
    console::form::Form,
    domain::{
        endpoint::{Endpoint, OAuth2, TlsInput},
        error::Result,
    },
};

/// Without its select, which always has a value.
pub const OAUTH2: &[&str] =
    &["oauth2.tokenUrl", "oauth2.clientId", "oauth2.clientSecret", "oauth2.scope", "oauth2.audience"];
pub const TLS: &[&str] = &["tls.clientCertificate", "tls.clientKey", "tls.caCertificate"];

pub fn fill(form: &mut Form, endpoint: &Endpoint) {
    let (oauth2, tls) = (endpoint.oauth2.as_ref(), endpoint.tls.clone().unwrap_or_default());
    form.set_all("oauth2.tokenUrl", oauth2.map(|it| &it.token_url));
    form.set_all("oauth2.clientId", oauth2.map(|it| &it.client_id));
    form.set_all("oauth2.clientSecret", oauth2.and_then(|it| it.client_secret.as_ref()));
    form.set_all("oauth2.scope", oauth2.and_then(|it| it.scope.as_ref()));
    form.set_all("oauth2.audience", oauth2.and_then(|it| it.audience.as_ref()));
    form.set("oauth2.authMethod", oauth2.and_then(|it| it.auth_method).unwrap_or_default());
    for (name, text) in TLS.iter().zip([tls.client_certificate, tls.client_key, tls.ca_certificate]) {
        // As the form will give it back.
        form.set_all(name, text.map(|text| text.replace("\r\n", "\n")));
    }
}

pub fn oauth2(form: &Form) -> Result<Option<OAuth2>> {
    let oauth2 = OAuth2 {
        token_url: form.value("oauth2.tokenUrl").to_owned(),
        client_id: form.value("oauth2.clientId").to_owned(),
        client_secret: Some(form.value("oauth2.clientSecret").to_owned()),
        scope: form.text("oauth2.scope"),
        audience: form.text("oauth2.audience"),
        auth_method: form.choice("oauth2.authMethod")?,
    };
    Ok(form.uses(OAUTH2).then_some(oauth2))
}

pub fn tls(form: &Form) -> TlsInput {
    let pem = |name| Some(form.value(name).to_owned());
    TlsInput {
        client_certificate: pem("tls.clientCertificate"),
        client_key: pem("tls.clientKey"),
        ca_certificate: pem("tls.caCertificate"),
        ..TlsInput::default()
    }
}
