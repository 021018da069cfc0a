//! What an identity provider says of a person, and which of it can be relied on.

use std::time::Duration;

use super::user::check_email;

/// Short, because Hookwell is not told when the provider shuts someone out.
pub const SESSION_LIFE: Duration = Duration::from_hours(12);

pub const SIGN_IN_LINK_LIFE: Duration = Duration::from_mins(15);

/// From an ID token whose signature, issuer, audience, time and nonce have been checked.
#[derive(Clone, Debug)]
pub struct Assertion {
    pub issuer: String,
    pub subject: String,
    pub email: Option<String>,
    pub is_email_verified: bool,
}

impl Assertion {
    /// As it is stored and compared.
    pub fn verified_email(&self) -> Option<String> {
        // Unicode lowers the Kelvin sign to `k`, which would let the owner of one address in as the owner of another.
        let keeps_apart = |letter: char| letter.is_ascii() || !letter.to_lowercase().any(|lower| lower.is_ascii());
        let email = self.email.as_deref().filter(|email| self.is_email_verified && email.chars().all(keeps_apart))?;
        check_email(email).ok()
    }
}

/// `domains` are in lower case. A subdomain is another domain.
pub fn is_in_domains(email: &str, domains: &[String]) -> bool {
    email.split_once('@').is_some_and(|(_, domain)| domains.iter().any(|allowed| allowed == domain))
}

/// The ways in that a user has.
#[derive(Clone, Copy, Debug, Default)]
pub struct WaysIn {
    pub has_password: bool,
    pub has_signed_on: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_email_counts_only_as_verified_and_only_for_itself() {
        let verified = |email: &str, is_email_verified| {
            let (issuer, subject, email) = (String::new(), String::new(), Some(email.to_owned()));
            Assertion { issuer, subject, email, is_email_verified }.verified_email()
        };
        assert_eq!(verified("Kim@Example.com", true).as_deref(), Some("kim@example.com"));
        assert_eq!(verified("Åsa@example.com", true).as_deref(), Some("åsa@example.com"));
        assert_eq!(verified("kim@example.com", false), None);
        assert_eq!(verified("\u{212a}im@example.com", true), None);
        assert_eq!(verified("cli", true), None);
    }

    #[test]
    fn a_domain_is_matched_whole() {
        let domains = ["example.com".to_owned()];
        assert!(is_in_domains("kim@example.com", &domains));
        for other in ["kim@notexample.com", "kim@a.example.com", "kim@example.com.test", "kim@other.test@example.com"] {
            assert!(!is_in_domains(other, &domains), "{other}");
        }
    }
}
