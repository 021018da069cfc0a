//! The operator's HTTP proxy: where it is, and which hosts are reached without it.

use std::{fmt, net::IpAddr, str::FromStr};

use ipnet::IpNet;
use url::{Host, Url};

/// Shown, also by `Debug`, without its login.
#[derive(Clone)]
pub struct ProxyUrl(Url);

impl ProxyUrl {
    pub fn expose(&self) -> &Url {
        &self.0
    }
}

impl FromStr for ProxyUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("http://{text}")) };
        match url {
            Ok(url) if url.scheme() != "http" => {
                Err("must start with http://. That is also right for https endpoints, whose TLS goes through it")
            }
            Ok(url) if (url.path(), url.query(), url.fragment()) == ("/", None, None) => Ok(Self(url)),
            _ => Err("must be such as http://user:password@proxy.internal:3128, with no path. In a password, write \
                      # as %23, / as %2F and ? as %3F"),
        }
    }
}

impl fmt::Debug for ProxyUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.origin().ascii_serialization())
    }
}

/// One entry of `--no-proxy`. It is compared with the host as the URL writes it, and never with what that resolves to.
#[derive(Clone, Debug)]
pub enum Bypass {
    Everything,
    /// This name, and those below it.
    Domain(String),
    Network(IpNet),
}

impl Bypass {
    pub fn covers(&self, host: &Host) -> bool {
        match (self, host) {
            (Self::Everything, _) => true,
            (Self::Domain(domain), Host::Domain(name)) => {
                let above = name.trim_end_matches('.').strip_suffix(domain);
                above.is_some_and(|above| above.is_empty() || above.ends_with('.'))
            }
            (Self::Network(range), Host::Ipv4(address)) => range.contains(&IpAddr::V4(*address)),
            (Self::Network(range), Host::Ipv6(address)) => range.contains(&IpAddr::V6(*address)),
            _ => false,
        }
    }
}

impl FromStr for Bypass {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "*" {
            return Ok(Self::Everything);
        }
        if let Ok(range) = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self::Network(range));
        }
        match Host::parse(text.trim_start_matches("*.").trim_matches('.')) {
            Ok(Host::Domain(name)) if !name.contains('*') => Ok(Self::Domain(name)),
            Ok(Host::Ipv6(address)) => Ok(Self::Network(IpAddr::V6(address).into())),
            _ => Err(format!("{text} is not a name, an address or a range. Leave out any scheme and port")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_covers_its_host_and_those_below_it() {
        for (entry, covered, others) in [
            ("Example.com", "example.com a.b.example.com EXAMPLE.com.", "badexample.com example.com.test com"),
            ("*.example.com", "a.example.com example.com", "example.org"),
            (".bücher.test", "xn--bcher-kva.test", "bucher.test"),
            ("10.1.0.0/16", "10.1.2.3", "10.2.0.1 [::1] ten.test"),
            ("::1", "[::1]", "127.0.0.1"),
            ("[::1]", "[::1]", "localhost"),
        ] {
            let covers = |host| entry.parse::<Bypass>().unwrap().covers(&Host::parse(host).unwrap());
            assert!(covered.split(' ').all(covers) && !others.split(' ').any(covers), "{entry}");
        }
        for entry in ["example.com:443", "https://example.com", "10.*", "a b"] {
            assert!(entry.parse::<Bypass>().is_err(), "{entry}");
        }
    }

    #[test]
    fn a_proxy_is_a_plain_origin_and_never_shows_its_login() {
        for text in [" http://ann:secret@proxy.test:3128/ ", "ann:secret@proxy.test:3128"] {
            assert_eq!(format!("{:?}", text.parse::<ProxyUrl>().unwrap()), "http://proxy.test:3128");
        }
        for text in ["socks5://proxy.test", "https://proxy.test", "http://proxy.test/a.pac", "http://a:1#b@proxy.test"]
        {
            assert!(text.parse::<ProxyUrl>().is_err(), "{text}");
        }
    }
}
