//! A certificate authority for one test, and receivers with the good and bad certificates that it issues.

use std::path::PathBuf;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, date_time_ymd};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tempfile::NamedTempFile;
use tokio_rustls::TlsAcceptor;

use super::Receiver;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    Expired,
    SelfSigned,
    WrongName,
}

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    pem: NamedTempFile,
}

impl Authority {
    pub fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "Hookwell test authority");
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let pem = NamedTempFile::new().unwrap();
        std::fs::write(&pem, issuer.pem()).unwrap();
        Self { issuer, pem }
    }

    /// For `--ca-file`.
    pub fn file(&self) -> PathBuf {
        self.pem.path().to_owned()
    }

    pub fn pem(&self) -> String {
        self.issuer.pem()
    }

    /// The PEM of a certificate for 127.0.0.1 with this common name, valid until this year begins, and of its key.
    pub fn issue(&self, name: &str, expiry_year: i32) -> (String, String) {
        let (mut params, key) =
            (CertificateParams::new(["127.0.0.1".to_owned()]).unwrap(), KeyPair::generate().unwrap());
        params.distinguished_name.push(DnType::CommonName, name);
        params.not_after = date_time_ymd(expiry_year, 1, 1);
        (params.signed_by(&key, &self.issuer).unwrap().pem(), key.serialize_pem())
    }

    /// An HTTPS receiver with a certificate for 127.0.0.1.
    pub fn receiver(&self, flaw: Option<Flaw>) -> Receiver {
        Receiver::listen(Some(self.acceptor(flaw)))
    }

    /// The server's side of TLS, with a certificate for 127.0.0.1.
    pub fn acceptor(&self, flaw: Option<Flaw>) -> TlsAcceptor {
        let name = if flaw == Some(Flaw::WrongName) { "elsewhere.invalid" } else { "127.0.0.1" };
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        if flaw == Some(Flaw::Expired) {
            params.not_after = date_time_ymd(2001, 1, 1);
        }
        let key = KeyPair::generate().unwrap();
        let certificate = match flaw {
            Some(Flaw::SelfSigned) => params.self_signed(&key),
            _ => params.signed_by(&key, &self.issuer),
        };
        acceptor(&(certificate.unwrap().pem() + &key.serialize_pem()))
    }
}

impl Receiver {
    /// An HTTPS receiver with the certificate and the key in `pem`.
    pub fn presenting(pem: &str) -> Self {
        Self::listen(Some(acceptor(pem)))
    }
}

fn acceptor(pem: &str) -> TlsAcceptor {
    let certificate = CertificateDer::from_pem_slice(pem.as_bytes()).unwrap();
    let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).unwrap();
    let builder = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    Arc::new(builder.with_single_cert(vec![certificate], key).unwrap()).into()
}
