//! Whom to trust: the system's certificate authorities, and those of `--ca-file`.

use std::{path::Path, sync::Arc};

use anyhow::Context;
use rustls::{
    ClientConfig,
    pki_types::{CertificateDer, pem::PemObject},
};
use rustls_platform_verifier::Verifier;

/// Made once for all clients. reqwest would read the system's certificates again for each, and a client that is made
/// while they cannot be read would go without them for good.
pub fn config(ca_file: Option<&Path>) -> anyhow::Result<ClientConfig> {
    let roots = match ca_file {
        Some(path) => read_roots(path).with_context(|| format!("cannot use --ca-file {}", path.display()))?,
        None => Vec::new(),
    };
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let verifier = Verifier::new_with_extra_roots(roots, provider.clone())
        .context("cannot set up TLS. Install the system's CA certificates, or give --ca-file")?;
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    // rustls calls every verifier but its own dangerous. This is the one that reqwest uses.
    let mut config = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(config)
}

fn read_roots(path: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let pem = std::fs::read(path)?;
    let roots: Vec<_> =
        CertificateDer::pem_slice_iter(encoding_rs::UTF_8.decode(&pem).0.as_bytes()).collect::<Result<_, _>>()?;
    anyhow::ensure!(!roots.is_empty(), "it holds no PEM certificate");
    Ok(roots)
}
