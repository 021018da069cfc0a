//! The signatures that one attempt carried, each under its scheme.

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum Scheme {
    /// Standard Webhooks' HMAC, over `<id>.<timestamp>.<body>`.
    Standard = 1,
    /// The HMAC over `<timestamp>.<body>` in a profile's own headers.
    Timestamped = 2,
}

/// As they are stored: for each, its scheme's number, its length and its bytes. A scheme's newest secret comes first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signatures(pub Vec<u8>);

impl Signatures {
    pub fn push(&mut self, scheme: Scheme, signature: &[u8]) {
        self.0.extend([scheme as u8, signature.len() as u8]);
        self.0.extend(signature);
    }

    /// The first release stored bare HMACs: for each secret, one for each of `schemes` in turn.
    pub fn from_untagged(hmacs: &[u8], schemes: &[Scheme]) -> Self {
        let mut signatures = Self::default();
        hmacs.chunks(32).zip(schemes.iter().cycle()).for_each(|(hmac, scheme)| signatures.push(*scheme, hmac));
        signatures
    }

    pub fn of(&self, scheme: Scheme) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.0[..];
        let entries = std::iter::from_fn(move || {
            let ([number, length], after) = rest.split_first_chunk()?;
            let signature;
            (signature, rest) = after.split_at_checked(usize::from(*length))?;
            Some((*number, signature))
        });
        entries.filter(move |(number, _)| *number == scheme as u8).map(|(_, signature)| signature)
    }
}
