//! The HTTP client of commands. The operator typed the addresses that they call, so the address guard does not apply.

use std::time::Duration;

use reqwest::Client;

/// It does only what it is told: no redirects, no proxy variables, no retries.
pub fn unguarded(timeout: Duration) -> reqwest::Result<Client> {
    let builder = Client::builder().timeout(timeout);
    // By default the kernel gives up after 30 seconds on a peer that is slow to accept or read, whatever `timeout` is.
    #[cfg(target_os = "linux")]
    let builder = builder.tcp_user_timeout(None);
    builder.no_proxy().redirect(reqwest::redirect::Policy::none()).retry(reqwest::retry::never()).build()
}
