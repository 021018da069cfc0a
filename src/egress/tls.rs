//! Whom to trust: the system's authorities, `--ca-file` and an endpoint's own. And which certificate to present.

use std::{
    io,
    path::Path,
    sync::{Arc, OnceLock},
};

use anyhow::Context;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::CryptoProvider,
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
    sign::{CertifiedKey, SingleCertAndKey},
};
use rustls_platform_verifier::Verifier;
use tokio::net::TcpStream;
use tokio_rustls::{TlsConnector, client::TlsStream};
use url::Host;
use x509_cert::{Certificate, der::Decode, ext::pkix::SubjectAltName};

use super::failure::Failure;
use crate::{
    crypto::digest::{ShortHash, short_hash},
    domain::{endpoint::Tls, pem},
};

/// How much of a request is encrypted ahead of the socket, and so what a receiver that never reads can make us hold.
const MAX_WRITE_BUFFER: usize = 32 << 10;

/// Who Hookwell is to a receiver, and whom it trusts. Connections are never shared between identities.
#[derive(Clone, PartialEq, Eq)]
pub enum TlsIdentity {
    /// No client certificate, and the trust of the whole server.
    Anonymous,
    Own(Arc<OwnTls>),
}

impl TlsIdentity {
    /// From an endpoint's `tls` and its key, which were checked when they were saved.
    pub fn new(tls: Option<&Tls>, key: Option<&str>) -> Result<Self, &'static str> {
        let Some(tls) = tls else { return Ok(Self::Anonymous) };
        let (certificate, authorities) = (tls.client_certificate.as_deref(), tls.ca_certificate.as_deref());
        let presented = certificate.zip(key).map(|(chain, key)| {
            pem::certified_key(&pem::certificates(chain)?, pem::private_key(key)?).ok_or("the key does not match")
        });
        let listed = authorities.map(pem::certificates).transpose()?.unwrap_or_default();
        let chains = WebPkiServerVerifier::builder_with_provider(pem::roots(&listed)?.into(), provider()).build();
        Ok(Self::Own(Arc::new(OwnTls {
            digest: short_hash([certificate, key, authorities].map(|text| text.unwrap_or_default().as_bytes())),
            presented: presented.transpose()?.map(Arc::new),
            listed: listed.into_iter().map(|authority| authority.der).collect(),
            chains: chains.ok(),
            connector: OnceLock::new(),
        })))
    }
}

pub struct OwnTls {
    digest: ShortHash,
    presented: Option<Arc<CertifiedKey>>,
    listed: Vec<CertificateDer<'static>>,
    /// `None` if none are listed.
    chains: Option<Arc<WebPkiServerVerifier>>,
    /// It keeps the sessions that can be resumed, which would carry an identity over as a connection does.
    connector: OnceLock<TlsConnector>,
}

impl PartialEq for OwnTls {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Eq for OwnTls {}

/// Made once, at start-up: the system's certificates are slow to read, and may be unreadable later.
#[derive(Clone)]
pub struct Trust {
    verifier: Arc<ListedOrChained>,
    anonymous: TlsConnector,
}

impl Trust {
    pub fn new(ca_file: Option<&Path>) -> anyhow::Result<Self> {
        let listed = match ca_file {
            Some(path) => read_pem(path).with_context(|| format!("cannot use --ca-file {}", path.display()))?,
            None => Vec::new(),
        };
        let chains = Verifier::new_with_extra_roots(listed.clone(), provider())
            .context("cannot set up TLS. Install the system's CA certificates, or give --ca-file")?;
        let verifier = Arc::new(ListedOrChained { listed, chains: Arc::new(chains), own_chains: None });
        Ok(Self { anonymous: connector(verifier.clone(), None), verifier })
    }

    fn connector_for(&self, own: &OwnTls) -> TlsConnector {
        let listed = [&self.verifier.listed[..], &own.listed].concat();
        let verifier = ListedOrChained { listed, chains: self.verifier.chains.clone(), own_chains: own.chains.clone() };
        connector(Arc::new(verifier), own.presented.clone())
    }

    pub async fn secure(
        &self,
        identity: &TlsIdentity,
        host: &Host,
        socket: TcpStream,
    ) -> Result<TlsStream<TcpStream>, Failure> {
        let connector = match identity {
            TlsIdentity::Anonymous => &self.anonymous,
            TlsIdentity::Own(own) => own.connector.get_or_init(|| self.connector_for(own)),
        };
        let name = match host {
            Host::Domain(name) => name.clone().try_into().map_err(io::Error::other).map_err(Failure::Handshake)?,
            Host::Ipv4(address) => ServerName::from(*address),
            Host::Ipv6(address) => ServerName::from(*address),
        };
        let handshake = connector.connect_with(name, socket, |tls| tls.set_buffer_limit(Some(MAX_WRITE_BUFFER)));
        handshake.await.map_err(Failure::Handshake)
    }
}

fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::aws_lc_rs::default_provider())
}

fn connector(verifier: Arc<ListedOrChained>, presented: Option<Arc<CertifiedKey>>) -> TlsConnector {
    let builder = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
    // rustls calls every verifier but its own dangerous.
    let builder = builder.expect("aws-lc has both versions").dangerous().with_custom_certificate_verifier(verifier);
    let mut config = match presented {
        Some(presented) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(presented))),
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Arc::new(config).into()
}

fn read_pem(path: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let pem = std::fs::read(path)?;
    let listed: Vec<_> =
        CertificateDer::pem_slice_iter(encoding_rs::UTF_8.decode(&pem).0.as_bytes()).collect::<Result<_, _>>()?;
    anyhow::ensure!(!listed.is_empty(), "it holds no PEM certificate");
    Ok(listed)
}

/// Accepts a chain that leads to a trusted authority, or a certificate that is itself listed. `openssl req -x509`
/// marks what it makes as an authority's, and no chain may end in one of those.
#[derive(Debug)]
struct ListedOrChained {
    listed: Vec<CertificateDer<'static>>,
    chains: Arc<Verifier>,
    /// To an endpoint's own authorities.
    own_chains: Option<Arc<WebPkiServerVerifier>>,
}

impl ServerCertVerifier for ListedOrChained {
    fn verify_server_cert(
        &self,
        served: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let verify = |chains: &dyn ServerCertVerifier| {
            chains.verify_server_cert(served, intermediates, host, ocsp_response, now)
        };
        let verdict = match self.own_chains.as_deref().map(|own| verify(own)) {
            None | Some(Err(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer))) => {
                verify(&*self.chains)
            }
            Some(own) => own.or_else(|fault| verify(&*self.chains).map_err(|_| fault)),
        };
        match verdict {
            Err(_) if self.listed.contains(served) => verify_listed(served, host, now),
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        served: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chains.verify_tls12_signature(message, served, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        served: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chains.verify_tls13_signature(message, served, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}

/// Whoever listed a certificate vouches for it in place of an issuer. Its dates and its names still bind it.
fn verify_listed(
    served: &CertificateDer<'_>,
    host: &ServerName<'_>,
    now: UnixTime,
) -> Result<ServerCertVerified, rustls::Error> {
    let malformed = |_| CertificateError::BadEncoding;
    let certificate = Certificate::from_der(served).map_err(malformed)?;
    let fields = certificate.tbs_certificate();
    let [not_before, not_after] = [fields.validity().not_before, fields.validity().not_after]
        .map(|time| UnixTime::since_unix_epoch(time.to_unix_duration()));
    if now < not_before {
        return Err(CertificateError::NotValidYetContext { time: now, not_before }.into());
    }
    if now > not_after {
        return Err(CertificateError::ExpiredContext { time: now, not_after }.into());
    }
    if fields.get_extension::<SubjectAltName>().map_err(malformed)?.is_some() {
        verify_server_name(&ParsedCertificate::try_from(served)?, host)?;
    } else {
        // Unless it is told otherwise, openssl puts the host in the common name alone.
        let name = fields.subject().common_name().map_err(malformed)?.map(|name| name.value().into_owned());
        if !name.as_ref().is_some_and(|name| covers(name, host)) {
            let (expected, presented) = (host.to_owned(), Vec::from_iter(name));
            return Err(CertificateError::NotValidForNameContext { expected, presented }.into());
        }
    }
    Ok(ServerCertVerified::assertion())
}

fn covers(common_name: &str, host: &ServerName<'_>) -> bool {
    let text = host.to_str();
    let text = text.trim_end_matches('.');
    match (common_name.strip_prefix("*."), host) {
        (Some(domain), ServerName::DnsName(_)) => {
            text.split_once('.').is_some_and(|(_, parent)| parent.eq_ignore_ascii_case(domain))
        }
        _ => text.eq_ignore_ascii_case(common_name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_name_covers_its_host_and_a_wildcard_one_label() {
        let covers = |name, host: &str| covers(name, &host.try_into().unwrap());
        assert!(covers("API.test", "api.test.") && covers("*.test", "api.test") && covers("::1", "::1"));
        assert!(!covers("*.test", "a.api.test") && !covers("*.test", "test") && !covers("*.0.0.1", "127.0.0.1"));
    }
}
