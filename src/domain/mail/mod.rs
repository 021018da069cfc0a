//! Mail to a customer whose endpoint is in trouble: who can get it, how much, and what it says.

pub mod limits;
pub mod wording;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{
    attempt::Cause,
    error::{Code, Error, Result},
    ids::EndpointId,
    input,
    time::Time,
};

const MAX_ADDRESSES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum News {
    Failing,
    Paused,
    Recovered,
}

/// All that a mail says of an endpoint. Customers choose who gets it, so none of it is their free text. Stored as JSON
/// under these names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    pub news: News,
    pub at: Time,
    pub endpoint_id: EndpointId,
    pub host: String,
    pub cause: Option<Cause>,
    pub status_code: Option<u16>,
}

/// An endpoint's `notifyEmails` as they are stored and compared, each once.
pub fn check_addresses(typed: &[String]) -> Result<Vec<String>> {
    let mut addresses = IndexSet::new();
    for (index, typed) in typed.iter().enumerate() {
        addresses.insert(check_address(typed).map_err(|error| error.at(format_args!("notifyEmails[{index}]")))?);
        input::count("notifyEmails", addresses.len(), 0..=MAX_ADDRESSES, "addresses")?;
    }
    Ok(addresses.into_iter().collect())
}

/// Narrower than the standard. It leaves out what has a relay deliver to its own machine or route by another, and
/// quoted names, in which anything can be said.
pub fn check_address(typed: &str) -> Result<String> {
    let is_made_of = |text: &str, marks: &[u8]| {
        let is_word = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte));
        text.split('.').all(|word| !word.is_empty() && !word.starts_with('-') && is_word(word))
    };
    let address = || {
        let (name, host) = typed.trim().split_once('@')?;
        let Ok(url::Host::Domain(host)) = url::Host::parse(host) else { return None };
        let address = format!("{}@{host}", name.to_ascii_lowercase());
        let is_plain = is_made_of(name, b"_+-'=") && is_made_of(&host, b"-") && host.contains('.');
        (is_plain && address.len() <= 254 && address.parse::<lettre::Address>().is_ok()).then_some(address)
    };
    let detail = format!("\"{:.80}\" is not an email address such as name@example.com.", typed.trim());
    address().ok_or_else(|| Error::new(Code::InvalidRequest, detail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_the_same_however_it_is_typed() {
        let typed = [" Ops+Hooks@Example.COM\r\n", "ops+hooks@example.com", "o'neil@bücher.example"].map(String::from);
        assert_eq!(check_addresses(&typed).unwrap(), ["ops+hooks@example.com", "o'neil@xn--bcher-kva.example"]);
    }

    #[test]
    fn only_a_plain_address_at_a_domain_is_taken() {
        for typed in [
            "",
            "ops",
            "root@localhost",
            "a@127.0.0.1",
            "a@[127.0.0.1]",
            "a%b.example@example.com",
            "a..b@example.com",
            "\"any words\"@example.com",
            "Ann <a@example.com>",
            "a@example.com, b@example.com",
            "a@example.com\r\nBcc: b@example.com",
        ] {
            assert!(check_address(typed).is_err(), "{typed}");
        }
    }
}
