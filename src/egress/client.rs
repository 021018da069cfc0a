//! Builds HTTP clients that do only what they are told: no redirects, no proxy variables, no retries.

use std::{cell::Cell, net::SocketAddr, sync::Arc, time::Duration};

use reqwest::{
    Client, ClientBuilder,
    dns::{Addrs, Name, Resolve, Resolving},
};
use rustls::ClientConfig;
use tower::util::MapResponseLayer;

use super::guard::Guard;

tokio::task_local! {
    /// Whether the request in this scope had a connection made for it, rather than taking one from the pool.
    pub static CONNECTED: Cell<bool>;
}

fn builder() -> ClientBuilder {
    let builder = Client::builder();
    // Or the kernel gives up on a receiver that is slow to accept or read after 30 seconds, whatever its timeout is.
    #[cfg(target_os = "linux")]
    let builder = builder.tcp_user_timeout(None);
    builder.no_proxy().redirect(reqwest::redirect::Policy::none()).retry(reqwest::retry::never())
}

/// For the two commands that talk to an address which the operator typed: `healthcheck` and `listen --forward`.
pub fn unguarded(timeout: Duration) -> reqwest::Result<Client> {
    builder().timeout(timeout).build()
}

pub fn guarded(guard: &Arc<Guard>, tls: &ClientConfig, idle_per_host: usize) -> Client {
    builder()
        .dns_resolver(GuardedResolver(guard.clone()))
        .tls_backend_preconfigured(tls.clone())
        .pool_max_idle_per_host(idle_per_host)
        .pool_idle_timeout(Duration::from_secs(30))
        // A 2xx is a success, however odd the headers after it.
        .http1_ignore_invalid_headers_in_responses(true)
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_allow_spaces_after_header_name_in_responses(true)
        .connector_layer(MapResponseLayer::new(|connection| {
            // Out of scope means that the pool was quicker, and this connection is only joining it.
            CONNECTED.try_with(|connected| connected.set(true)).ok();
            connection
        }))
        .build()
        .expect("reqwest is built with the same rustls")
}

/// The client connects only to what this returns, so no answer can change between the check and its use.
struct GuardedResolver(Arc<Guard>);

impl Resolve for GuardedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.0.clone();
        Box::pin(async move {
            let answers = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let permitted = guard.sift(answers.map(|answer| answer.ip()))?;
            Ok(Box::new(permitted.into_iter().map(|address| SocketAddr::new(address, 0))) as Addrs)
        })
    }
}
