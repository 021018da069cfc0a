//! Limits on guessing passwords, and the client address that guesses count against.

use std::{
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
        quota::Quota,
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
}

impl Default for Throttle {
    fn default() -> Self {
        Self {
            addresses: Arc::new(Quota::new(10, Duration::from_secs(10)).into()),
            accounts: Arc::new(Quota::new(30, Duration::from_secs(5)).into()),
            comparing: Arc::default(),
        }
    }
}

impl Throttle {
    pub fn of(request: &HttpRequest) -> &Self {
        request.app_data().expect("the console registers the throttle")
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
