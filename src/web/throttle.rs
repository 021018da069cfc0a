//! Limits on guessing passwords and on what customers submit, and the client address that guesses count against.

use std::{
    hash::Hash,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    num::NonZeroU32,
    sync::Arc,
    time::Duration,
};

use actix_web::{HttpRequest, http::header};
use governor::{DefaultKeyedRateLimiter, Quota};
use ipnet::IpNet;

use crate::{
    crypto::digest::token_hash,
    domain::{
        error::{Code, Error, Result},
        user::normal_email,
    },
};

/// Past this many keys, those that have their whole allowance back are forgotten.
const TIDY_ABOVE: usize = 10_000;

/// An account is allowed more than an address is, so that no single stranger can lock its owner out.
#[derive(Clone)]
pub struct Throttle {
    addresses: Arc<DefaultKeyedRateLimiter<IpAddr>>,
    accounts: Arc<DefaultKeyedRateLimiter<[u8; 32]>>,
    /// By tenant id.
    customers: Arc<DefaultKeyedRateLimiter<String>>,
}

impl Default for Throttle {
    fn default() -> Self {
        Self {
            addresses: limiter(10, Duration::from_secs(10)),
            accounts: limiter(30, Duration::from_secs(5)),
            customers: limiter(100, Duration::from_secs(10)),
        }
    }
}

fn limiter<K: Clone + Eq + Hash>(burst: u32, then_one_every: Duration) -> Arc<DefaultKeyedRateLimiter<K>> {
    let quota = Quota::with_period(then_one_every).zip(NonZeroU32::new(burst)).expect("neither is zero");
    Arc::new(DefaultKeyedRateLimiter::keyed(quota.0.allow_burst(quota.1)))
}

fn admits<K: Clone + Eq + Hash>(limiter: &DefaultKeyedRateLimiter<K>, key: &K) -> bool {
    if limiter.len() > TIDY_ABOVE {
        limiter.retain_recent();
    }
    limiter.check_key(key).is_ok()
}

impl Throttle {
    pub fn of(request: &HttpRequest) -> &Self {
        request.app_data().expect("the console registers the throttle")
    }

    /// Counts one form from a tenant's portal. Tests and redrives take room on a disk that all tenants share.
    pub fn count_submission(&self, tenant_id: &str) -> Result<()> {
        if admits(&self.customers, &tenant_id.to_owned()) {
            return Ok(());
        }
        Err(Error::new(Code::Throttled, "Too many changes. Wait a minute, then try again."))
    }

    /// Counts one try at a password, whether or not anyone has this email.
    pub fn count_guess(&self, request: &HttpRequest, email: &str) -> Result<()> {
        let peer = request.peer_addr().map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip());
        let forwarded: Vec<_> =
            request.headers().get_all(header::X_FORWARDED_FOR).map(header::HeaderValue::as_bytes).collect();
        let forwarded = String::from_utf8_lossy(&forwarded.join(&b',')).into_owned();
        let client = client_address(peer, &forwarded, &super::app(request).config.trusted_proxy);
        if admits(&self.addresses, &subscriber(client)) && admits(&self.accounts, &token_hash(&normal_email(email))) {
            return Ok(());
        }
        Err(Error::new(Code::Throttled, "Too many tries. Wait a minute, then try again."))
    }
}

/// Follows `X-Forwarded-For` back from the peer for as long as a trusted proxy is the one speaking. What lies
/// further left was written by the client.
fn client_address(peer: IpAddr, forwarded_for: &str, trusted: &[IpNet]) -> IpAddr {
    let parse = |hop: &str| hop.parse().or_else(|_| hop.parse().map(|socket: SocketAddr| socket.ip())).ok();
    let mut hops = forwarded_for.rsplit(',').map_while(|hop| parse(hop.trim()));
    let mut client = peer.to_canonical();
    while trusted.iter().any(|proxy| proxy.contains(&client))
        && let Some(hop) = hops.next()
    {
        client = hop.to_canonical();
    }
    client
}

/// One IPv6 subscriber has a whole /64.
fn subscriber(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(peer: &str, forwarded_for: &str) -> String {
        client_address(peer.parse().unwrap(), forwarded_for, &["10.0.0.0/8".parse().unwrap()]).to_string()
    }

    #[test]
    fn only_a_trusted_proxy_is_believed() {
        assert_eq!(client("192.0.2.1", "198.51.100.7"), "192.0.2.1");
        assert_eq!(client("::ffff:10.0.0.1", "198.51.100.7:4711"), "198.51.100.7");
    }

    #[test]
    fn what_the_client_wrote_is_not_believed() {
        assert_eq!(client("10.0.0.1", "203.0.113.9, 198.51.100.7, 10.0.0.2"), "198.51.100.7");
        assert_eq!(client("10.0.0.1", "203.0.113.9, unknown"), "10.0.0.1");
    }

    #[test]
    fn an_ipv6_network_counts_as_one() {
        let of = |address: &str| subscriber(address.parse().unwrap());
        assert_eq!(of("2001:db8:0:1::1"), of("2001:db8:0:1:ffff::2"));
        assert_ne!(of("2001:db8:0:1::1"), of("2001:db8:0:2::1"));
    }
}
