//! Which addresses endpoints may reach.

use std::{
    net::{IpAddr, Ipv4Addr},
    sync::LazyLock,
};

use ipnet::IpNet;
use url::{Host, Url};

use crate::config::Config;

/// Link-local ranges and cloud metadata services. No flag opens these.
static NEVER: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    ranges(
        "169.254.0.0/16 fe80::/10 100.100.100.200/32 168.63.129.16/32 192.0.0.192/32 \
         fd00:ec2::/32 fd20:ce::254/128 fd00:c1::a9fe:a9fe/128",
    )
});

/// The last three IPv6 ranges are everything outside 2000::/3.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    ranges(
        "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 \
         192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4 \
         2001::/23 2001:db8::/32 2002::/16 3fff::/20 ::/3 4000::/2 8000::/1",
    )
});

fn ranges(list: &str) -> Vec<IpNet> {
    list.split_whitespace().map(|range| range.parse().expect("the ranges above are valid")).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("{0} is not a public address. To permit it, start Hookwell with --allow-network {range}", range = IpNet::from(*.0))]
    NotPublic(IpAddr),
    #[error("{0} is a link-local or cloud metadata address, which even --allow-network cannot permit")]
    Never(IpAddr),
    #[error("plain HTTP is not allowed. Use https://, or start Hookwell with --allow-http")]
    PlainHttp,
}

#[derive(Clone, Debug)]
pub struct Guard {
    pub allow_http: bool,
    pub allow_network: Vec<IpNet>,
}

impl Guard {
    pub fn new(config: &Config) -> Self {
        Self { allow_http: config.allow_http, allow_network: config.allow_network.clone() }
    }

    pub fn check_url(&self, url: &Url) -> Result<(), Refusal> {
        self.check_origin(url.scheme() == "https", &url.host().unwrap_or(Host::Domain("")))
    }

    /// Checks what can be known without a lookup. An IP literal is never resolved, so this is its only check.
    pub fn check_origin<S>(&self, is_https: bool, host: &Host<S>) -> Result<(), Refusal> {
        if !is_https && !self.allow_http {
            return Err(Refusal::PlainHttp);
        }
        match *host {
            Host::Ipv4(address) => self.check(address.into()),
            Host::Ipv6(address) => self.check(address.into()),
            Host::Domain(_) => Ok(()),
        }
    }

    pub fn check(&self, address: IpAddr) -> Result<(), Refusal> {
        let address = carried_ipv4(address).map_or(address, IpAddr::V4);
        let within = |ranges: &[IpNet]| ranges.iter().any(|range| range.contains(&address));
        if within(&NEVER) {
            Err(Refusal::Never(address))
        } else if within(&NOT_PUBLIC) && !within(&self.allow_network) {
            Err(Refusal::NotPublic(address))
        } else {
            Ok(())
        }
    }

    /// Drops a name's refused answers, and refuses the name when none is left.
    pub fn sift(&self, answers: impl IntoIterator<Item = IpAddr>) -> Result<Vec<IpAddr>, Refusal> {
        let mut refusal = None;
        let passes = |address: &IpAddr| self.check(*address).map_err(|why| refusal.get_or_insert(why)).is_ok();
        let kept: Vec<_> = answers.into_iter().filter(passes).collect();
        refusal.filter(|_| kept.is_empty()).map_or(Ok(kept), Err)
    }

    /// For a name that a proxy resolves again, and of whose answers it may then choose any. `localhost` has one in each
    /// family, and whoever has permitted 127.0.0.1 means both.
    pub fn check_all(&self, answers: &[IpAddr]) -> Result<(), Refusal> {
        let is_localhost = answers.contains(&Ipv4Addr::LOCALHOST.into());
        let mut judged = answers.iter().filter(|address| !(is_localhost && address.is_ipv6() && address.is_loopback()));
        judged.try_for_each(|address| self.check(*address))
    }
}

/// The IPv4 address inside an IPv4-mapped or NAT64 one.
fn carried_ipv4(address: IpAddr) -> Option<Ipv4Addr> {
    let IpAddr::V6(address) = address else { return None };
    match address.segments() {
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => Some(Ipv4Addr::from_bits(address.to_bits() as u32)),
        _ => address.to_ipv4_mapped(),
    }
}

/// Every address here goes only into a pure function.
#[cfg(test)]
mod tests {
    use super::*;

    fn guard(allowed: &str) -> Guard {
        Guard { allow_http: false, allow_network: ranges(allowed) }
    }

    fn addresses(list: &str) -> impl Iterator<Item = IpAddr> {
        list.split_whitespace().map(|address| address.parse().unwrap())
    }

    #[test]
    fn only_public_addresses_pass() {
        let refused =
            "0.1.2.3 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 169.254.1.1 172.16.0.0 172.31.255.255
            192.0.0.8 192.0.2.1 192.88.99.1 192.168.0.1 198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.1
            255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::7f00:1 64:ff9b:1::1 fc00::1 fe80::1 ff02::1
            1fff::1 4000::1 2001::1 2001:1ff::1 2001:db8::1 2002:808:808::1 3fff:fff::1";
        let public = "1.0.0.1 9.255.255.255 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.20.0.0
            223.255.255.255 ::ffff:8.8.8.8 64:ff9b::808:808 2001:200::1 2606:4700::1 3fff:1000::1";
        for address in addresses(refused) {
            assert!(guard("").check(address).is_err(), "{address} passed");
        }
        for address in addresses(public) {
            assert_eq!(guard("").check(address), Ok(()));
        }
    }

    #[test]
    fn no_flag_opens_link_local_or_metadata_addresses() {
        let open = guard("0.0.0.0/0 ::/0");
        for address in addresses("169.254.169.254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe fd00:ec2::254 fe80::1") {
            assert!(matches!(open.check(address), Err(Refusal::Never(_))), "{address}");
        }
        assert!(addresses("10.0.0.1 ::ffff:10.0.0.1 ::1").all(|address| open.check(address).is_ok()));
    }

    #[test]
    fn every_spelling_of_a_literal_is_judged_by_its_address() {
        for host in ["127.1", "2130706433", "0x7f.0.0.1", "0177.0.0.1", "[::ffff:7f00:1]", "127.0.0.1."] {
            let url = format!("https://{host}/").parse().unwrap();
            assert_eq!(guard("").check_url(&url), Err(Refusal::NotPublic([127, 0, 0, 1].into())), "{host}");
        }
    }

    #[test]
    fn a_name_keeps_its_permitted_answers_and_is_refused_without_any() {
        assert_eq!(guard("").sift(addresses("10.0.0.1 1.0.0.1 ::1")), Ok(addresses("1.0.0.1").collect()));
        assert_eq!(guard("").sift(addresses("10.0.0.1 ::1")), Err(Refusal::NotPublic([10, 0, 0, 1].into())));
    }
}
