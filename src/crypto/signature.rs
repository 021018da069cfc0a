//! The signature schemes: making them, and checking them as a receiver does.

use aws_lc_rs::signature::{ED25519, UnparsedPublicKey};
use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;
use sha2::{Sha256, Sha512};
use subtle::ConstantTimeEq;

use crate::domain::{
    endpoint::{Ed25519KeyPair, PublicKey, Secret},
    signature::{Scheme, Signatures},
};

/// One secret, keyed once for one scheme.
pub struct Signer {
    pub scheme: Scheme,
    key: Key,
}

enum Key {
    Hmac(Box<AnyHmac>),
    Ed25519(Ed25519KeyPair),
}

#[derive(Clone)]
enum AnyHmac {
    Sha1(Hmac<Sha1>),
    Sha256(Hmac<Sha256>),
    Sha512(Hmac<Sha512>),
}

impl Signer {
    /// `None` for Ed25519 and a secret that is no such key.
    pub fn new(scheme: Scheme, secret: &Secret) -> Option<Self> {
        fn keyed<H: KeyInit>(key: &[u8]) -> H {
            H::new_from_slice(key).expect("HMAC takes a key of any length")
        }
        let whole = secret.expose().as_bytes();
        let hmac = match scheme {
            Scheme::Ed25519 => return Some(Self { scheme, key: Key::Ed25519(secret.key_pair()?) }),
            Scheme::Standard => AnyHmac::Sha256(keyed(&secret.standard_key())),
            Scheme::Timestamped | Scheme::BodySha256 => AnyHmac::Sha256(keyed(whole)),
            Scheme::BodySha1 => AnyHmac::Sha1(keyed(whole)),
            Scheme::BodySha512 => AnyHmac::Sha512(keyed(whole)),
        };
        Some(Self { scheme, key: Key::Hmac(Box::new(hmac)) })
    }

    /// The body is added to what this returns.
    pub fn begin<'a>(&'a self, id: &'a str, timestamp: &'a str) -> PartialSignature<'a> {
        let state = match &self.key {
            Key::Hmac(hmac) => Partial::Hmac(AnyHmac::clone(hmac)),
            Key::Ed25519(key) => Partial::Ed25519(key, Vec::new()),
        };
        let mut partial = PartialSignature { scheme: self.scheme, state };
        let covered: &[&str] = match self.scheme {
            Scheme::Standard | Scheme::Ed25519 => &[id, ".", timestamp, "."],
            Scheme::Timestamped => &[timestamp, "."],
            Scheme::BodySha1 | Scheme::BodySha256 | Scheme::BodySha512 => &[],
        };
        covered.iter().copied().for_each(|text| partial.add(text.as_bytes()));
        partial
    }

    /// Whether any of the `offered` HMACs is this secret's.
    fn made_any(&self, mut offered: impl Iterator<Item = Vec<u8>>, id: &str, timestamp: &str, body: &[u8]) -> bool {
        let (mut partial, mut made) = (self.begin(id, timestamp), Signatures::default());
        partial.add(body);
        partial.finish(&mut made);
        offered.any(|signature| made.of(self.scheme).any(|expected| signature.ct_eq(expected).into()))
    }
}

/// A signature that is still being given its body.
pub struct PartialSignature<'a> {
    scheme: Scheme,
    state: Partial<'a>,
}

#[expect(clippy::large_enum_variant, reason = "the large one is the usual one, and a box would allocate for each")]
enum Partial<'a> {
    Hmac(AnyHmac),
    /// It reads its message twice, and so takes it only in one piece.
    Ed25519(&'a Ed25519KeyPair, Vec<&'a [u8]>),
}

impl<'a> PartialSignature<'a> {
    pub fn add(&mut self, piece: &'a [u8]) {
        match &mut self.state {
            Partial::Hmac(AnyHmac::Sha1(hmac)) => hmac.update(piece),
            Partial::Hmac(AnyHmac::Sha256(hmac)) => hmac.update(piece),
            Partial::Hmac(AnyHmac::Sha512(hmac)) => hmac.update(piece),
            Partial::Ed25519(_, pieces) => pieces.push(piece),
        }
    }

    pub fn finish(self, into: &mut Signatures) {
        match self.state {
            Partial::Hmac(AnyHmac::Sha1(hmac)) => into.push(self.scheme, &hmac.finalize().into_bytes()),
            Partial::Hmac(AnyHmac::Sha256(hmac)) => into.push(self.scheme, &hmac.finalize().into_bytes()),
            Partial::Hmac(AnyHmac::Sha512(hmac)) => into.push(self.scheme, &hmac.finalize().into_bytes()),
            Partial::Ed25519(key, pieces) => into.push(self.scheme, key.sign(&pieces.concat()).as_ref()),
        }
    }
}

/// What a receiver can check with the one secret or key that it was given.
pub struct Verifier {
    standard: Option<Signer>,
    timestamped: Option<Signer>,
    public_key: Option<PublicKey>,
}

impl Verifier {
    /// A public key verifies no HMAC, since anyone could have made that with it.
    pub fn new(secret: &Secret) -> Self {
        let given = PublicKey::parse(secret.expose());
        let signer = |scheme| Signer::new(scheme, secret).filter(|_| given.is_none());
        Self {
            standard: signer(Scheme::Standard),
            timestamped: signer(Scheme::Timestamped),
            public_key: given.or_else(|| secret.public_key()),
        }
    }

    /// Whether any `v1,<base64>` or `v1a,<base64>` in a `webhook-signature` header is this secret's.
    pub fn verifies_standard(&self, header: &str, id: &str, timestamp: &str, body: &[u8]) -> bool {
        let offered = |version: &'static str| {
            header.split(' ').filter_map(move |entry| BASE64_STANDARD.decode(entry.strip_prefix(version)?).ok())
        };
        let is_by = |key: &PublicKey| {
            let signed = [format!("{id}.{timestamp}.").as_bytes(), body].concat();
            offered("v1a,").any(|signature| UnparsedPublicKey::new(&ED25519, key.0).verify(&signed, &signature).is_ok())
        };
        self.standard.as_ref().is_some_and(|signer| signer.made_any(offered("v1,"), id, timestamp, body))
            || self.public_key.as_ref().is_some_and(is_by)
    }

    /// The `t` of a `t=…,v1=…` header, if any `v1` in it is this secret's.
    pub fn verified_timestamp<'a>(&self, header: &'a str, body: &[u8]) -> Option<&'a str> {
        let timestamp = header.split(',').find_map(|entry| entry.strip_prefix("t="))?;
        let offered = header.split(',').filter_map(|entry| hex::decode(entry.strip_prefix("v1=")?).ok());
        self.timestamped.as_ref()?.made_any(offered, "", timestamp, body).then_some(timestamp)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_vector_verifies_and_nothing_near_it_does() {
        let verifier = Verifier::new(&Secret::import("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap());
        let (id, t, body) = ("msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", br#"{"test": 2432232314}"#);
        let timestamped = "t=1614265330,v1=2e37df5d4a028c51a7f3133d64ae1e300d2c2c900f1b1d49d4369ad2530f8964";
        let standard = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";

        assert_eq!(verifier.verified_timestamp(timestamped, body), Some(t));
        assert!(verifier.verifies_standard(standard, id, t, body));
        assert_eq!(verifier.verified_timestamp(timestamped, br#"{"test":2432232314}"#), None);
        assert!(!verifier.verifies_standard(standard, id, "1614265331", body));
    }
}
