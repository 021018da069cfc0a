//! Certificates and private keys, as people save and paste them. An `Err` says what is wrong with the text.

use std::sync::Arc;

use rustls::{
    RootCertStore,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    sign::{CertifiedKey, SigningKey},
};
use x509_cert::der::{Decode, Encode};

use super::time::Time;

const DAMAGED: &str = "is damaged. Paste it again in whole, from its BEGIN line to its END line, with its line breaks.";

pub struct Certificate {
    pub der: CertificateDer<'static>,
    /// As RFC 4514 writes it, such as `CN=billing,O=Acme`.
    pub subject: String,
    pub expires_at: Time,
    public_key: Vec<u8>,
}

impl Certificate {
    fn decode(der: CertificateDer<'static>) -> Option<Self> {
        let certificate = x509_cert::Certificate::from_der(&der).ok()?;
        let fields = certificate.tbs_certificate();
        Some(Self {
            subject: fields.subject().to_string(),
            expires_at: Time::default() + fields.validity().not_after.to_unix_duration(),
            public_key: fields.subject_public_key_info().to_der().ok()?,
            der,
        })
    }
}

/// One or more, in their order.
pub fn certificates(text: &str) -> Result<Vec<Certificate>, &'static str> {
    // Certificates are stored and shown in the clear.
    if text.contains("PRIVATE KEY") {
        return Err("holds a private key. Keep only the CERTIFICATE blocks here.");
    }
    if !text.contains("-----BEGIN CERTIFICATE-----") {
        return Err("holds no PEM certificate. One starts with -----BEGIN CERTIFICATE-----.");
    }
    let text = flush_left(text);
    let found = CertificateDer::pem_slice_iter(text.as_bytes()).map(|der| Certificate::decode(der.ok()?));
    found.collect::<Option<Vec<_>>>().filter(|found| !found.is_empty()).ok_or(DAMAGED)
}

pub fn private_key(text: &str) -> Result<Arc<dyn SigningKey>, &'static str> {
    if text.contains("ENCRYPTED") {
        return Err("is encrypted. Remove its passphrase first, with: openssl pkey -in key.pem");
    }
    if !text.contains("PRIVATE KEY-----") {
        return Err("holds no PEM private key. One starts with a line such as -----BEGIN PRIVATE KEY-----.");
    }
    let der = PrivateKeyDer::from_pem_slice(flush_left(text).as_bytes()).map_err(|_| DAMAGED)?;
    rustls::crypto::aws_lc_rs::sign::any_supported_type(&der).map_err(
        |_| "must be an RSA key of 2048 bits or more, an ECDSA key on P-256, P-384 or P-521, or an Ed25519 key.",
    )
}

/// `None` unless `key` is that of the chain's first certificate. rustls's own check cannot read a version 1
/// certificate, which is what `openssl x509 -req` long made, and which servers accept.
pub fn certified_key(chain: &[Certificate], key: Arc<dyn SigningKey>) -> Option<CertifiedKey> {
    let matches = key.public_key()?.as_ref() == chain.first()?.public_key;
    matches.then(|| CertifiedKey::new(chain.iter().map(|certificate| certificate.der.clone()).collect(), key))
}

pub fn roots(authorities: &[Certificate]) -> Result<RootCertStore, &'static str> {
    let mut roots = RootCertStore::empty();
    let added = authorities.iter().try_for_each(|authority| roots.add(authority.der.clone()));
    added.map(|()| roots).map_err(|_| "holds a certificate that cannot serve as an authority's.")
}

/// Text that was copied out of YAML is indented.
fn flush_left(text: &str) -> String {
    text.trim_start_matches('\u{feff}').lines().flat_map(|line| [line.trim(), "\n"]).collect()
}
