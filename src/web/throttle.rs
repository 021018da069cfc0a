//! Limits on guessing passwords and on what customers submit, and the client address that guesses count against.

use std::{
    collections::HashMap,
    hash::Hash,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::{Duration, Instant},
};

use actix_web::{HttpRequest, http::header};
use ipnet::IpNet;
use parking_lot::Mutex;

use crate::{
    crypto::digest::token_hash,
    domain::{
        error::{Code, Error, Result},
        user::normal_email,
    },
};

/// An account is allowed more than an address is, so that no single stranger can lock its owner out.
#[derive(Clone)]
pub struct Throttle {
    addresses: Arc<Mutex<Quota<IpAddr>>>,
    accounts: Arc<Mutex<Quota<[u8; 32]>>>,
    /// Held while a password is compared. Otherwise any number could start before the first had been counted.
    comparing: Arc<tokio::sync::Mutex<()>>,
    /// By tenant id.
    customers: Arc<Mutex<Quota<String>>>,
}

impl Default for Throttle {
    fn default() -> Self {
        Self {
            addresses: Arc::new(Quota::new(10, Duration::from_secs(10)).into()),
            accounts: Arc::new(Quota::new(30, Duration::from_secs(5)).into()),
            comparing: Arc::default(),
            customers: Arc::new(Quota::new(100, Duration::from_secs(10)).into()),
        }
    }
}

impl Throttle {
    pub fn of(request: &HttpRequest) -> &Self {
        request.app_data().expect("the console registers the throttle")
    }

    /// Counts one form from a tenant's portal. Tests and redrives take room on a disk that all tenants share.
    pub fn count_submission(&self, tenant_id: &str) -> Result<()> {
        let (mut customers, tenant_id, now) = (self.customers.lock(), tenant_id.to_owned(), Instant::now());
        if !customers.has_room(&tenant_id, now) {
            return Err(Error::new(Code::Throttled, "Too many changes. Wait a minute, then try again."));
        }
        customers.count(tenant_id, now);
        Ok(())
    }

    /// Runs `compare`, which tries a password, unless too many have been wrong. It counts only if `is_wrong` says
    /// so of its error, and then whether or not anyone has this email.
    pub async fn guess<T>(
        &self,
        request: &HttpRequest,
        email: &str,
        compare: impl Future<Output = Result<T>>,
        is_wrong: fn(&Error) -> bool,
    ) -> Result<T> {
        let (address, account) = (subscriber(client_of(request)), token_hash(&normal_email(email)));
        let check = || {
            let now = Instant::now();
            if self.addresses.lock().has_room(&address, now) && self.accounts.lock().has_room(&account, now) {
                return Ok(());
            }
            Err(Error::new(Code::Throttled, "Too many tries with a wrong password. Wait a minute, then try again."))
        };
        // Also before the queue, so that whoever is throttled does not lengthen it.
        check()?;
        let _turn = self.comparing.lock().await;
        check()?;
        let outcome = compare.await;
        if outcome.as_ref().is_err_and(is_wrong) {
            self.addresses.lock().count(address, Instant::now());
            self.accounts.lock().count(account, Instant::now());
        }
        outcome
    }
}

/// So many at once for each key, and then one in each period. Asking and counting are apart, since whether a try
/// counts is known only afterwards.
struct Quota<K> {
    burst: u32,
    period: Duration,
    /// When each key will have its whole burst back. Past that, it need not be remembered.
    whole_at: HashMap<K, Instant>,
}

impl<K: Eq + Hash> Quota<K> {
    fn new(burst: u32, period: Duration) -> Self {
        Self { burst, period, whole_at: HashMap::new() }
    }

    fn has_room(&self, key: &K, now: Instant) -> bool {
        self.whole_at.get(key).is_none_or(|whole_at| *whole_at <= now + self.period * (self.burst - 1))
    }

    fn count(&mut self, key: K, now: Instant) {
        // Tidying only when the map is full, and then leaving room for as many again, costs a constant for each key.
        if self.whole_at.len() == self.whole_at.capacity() {
            self.whole_at.retain(|_, whole_at| *whole_at > now);
            self.whole_at.reserve(self.whole_at.len());
        }
        let whole_at = self.whole_at.entry(key).or_insert(now);
        *whole_at = now.max(*whole_at) + self.period;
    }
}

fn client_of(request: &HttpRequest) -> IpAddr {
    let peer = request.peer_addr().map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.ip());
    let forwarded: Vec<_> =
        request.headers().get_all(header::X_FORWARDED_FOR).map(header::HeaderValue::as_bytes).collect();
    client_address(peer, &String::from_utf8_lossy(&forwarded.join(&b',')), &super::app(request).config.trusted_proxy)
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
    fn a_quota_gives_its_burst_and_then_one_in_each_period() {
        let (mut quota, start) = (Quota::new(3, Duration::from_secs(10)), Instant::now());
        let mut taken_at = |second| {
            let (now, mut taken) = (start + Duration::from_secs(second), 0);
            while quota.has_room(&(), now) {
                quota.count((), now);
                taken += 1;
            }
            taken
        };
        assert_eq!([0, 9, 10, 30, 1000].map(&mut taken_at), [3, 0, 1, 2, 3]);
    }

    #[test]
    fn a_quota_forgets_keys_that_have_it_whole_again() {
        let (mut quota, start) = (Quota::new(3, Duration::from_secs(10)), Instant::now());
        for key in 0..10_000 {
            quota.count(key, start + Duration::from_secs(key));
        }
        assert!(quota.whole_at.capacity() < 100, "{}", quota.whole_at.capacity());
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
