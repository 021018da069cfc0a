//! The two signature schemes: making them, and checking them as a receiver does.

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use subtle::ConstantTimeEq;

use crate::domain::{endpoint::Secret, signature::Scheme};

/// One secret, keyed once for both schemes.
#[derive(Clone)]
pub struct Signer {
    standard: Hmac<Sha256>,
    timestamped: Hmac<Sha256>,
}

impl Signer {
    pub fn new(secret: &Secret) -> Self {
        let keyed = |key: &[u8]| Hmac::new_from_slice(key).expect("HMAC takes a key of any length");
        Self { standard: keyed(&secret.standard_key()), timestamped: keyed(secret.expose().as_bytes()) }
    }

    /// The body is added to what this returns. Only the standard scheme covers the event's id.
    pub fn begin(&self, scheme: Scheme, id: &str, timestamp: &str) -> Signing {
        let hmac = match scheme {
            Scheme::Standard => self.standard.clone().chain_update(id).chain_update("."),
            Scheme::Timestamped => self.timestamped.clone(),
        };
        Signing(hmac.chain_update(timestamp).chain_update("."))
    }

    pub fn sign(&self, scheme: Scheme, id: &str, timestamp: &str, body: &[u8]) -> [u8; 32] {
        let mut signing = self.begin(scheme, id, timestamp);
        signing.add(body);
        signing.finish()
    }

    /// Whether any `v1,<base64>` in a `webhook-signature` header is this secret's.
    pub fn verifies_standard(&self, header: &str, id: &str, timestamp: &str, body: &[u8]) -> bool {
        let expected = self.sign(Scheme::Standard, id, timestamp, body);
        let offered = header.split(' ').filter_map(|entry| BASE64_STANDARD.decode(entry.strip_prefix("v1,")?).ok());
        offered.into_iter().any(|signature| signature.ct_eq(&expected).into())
    }

    /// The `t` of a `t=…,v1=…` header, if any `v1` in it is this secret's.
    pub fn verified_timestamp<'a>(&self, header: &'a str, body: &[u8]) -> Option<&'a str> {
        let timestamp = header.split(',').find_map(|entry| entry.strip_prefix("t="))?;
        let expected = self.sign(Scheme::Timestamped, "", timestamp, body);
        let mut offered = header.split(',').filter_map(|entry| hex::decode(entry.strip_prefix("v1=")?).ok());
        offered.any(|signature| signature.ct_eq(&expected).into()).then_some(timestamp)
    }
}

/// A signature that is still being given its body.
pub struct Signing(Hmac<Sha256>);

impl Signing {
    pub fn add(&mut self, piece: &[u8]) {
        self.0.update(piece);
    }

    pub fn finish(self) -> [u8; 32] {
        self.0.finalize().into_bytes().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_vector_verifies_and_nothing_near_it_does() {
        let signer = Signer::new(&Secret::import("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap());
        let (id, t, body) = ("msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", br#"{"test": 2432232314}"#);
        let timestamped = "t=1614265330,v1=2e37df5d4a028c51a7f3133d64ae1e300d2c2c900f1b1d49d4369ad2530f8964";
        let standard = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";

        assert_eq!(signer.verified_timestamp(timestamped, body), Some(t));
        assert!(signer.verifies_standard(standard, id, t, body));
        assert_eq!(signer.verified_timestamp(timestamped, br#"{"test":2432232314}"#), None);
        assert!(!signer.verifies_standard(standard, id, "1614265331", body));
    }
}
