//! Random tokens, and the hashes by which tokens, keys and tags are looked up.

use sha2::{Digest, Sha256};

use crate::domain::{ids::TenantKey, markers::Marker};

/// Half a SHA-256: collision-free for looking things up, at half the index.
pub type ShortHash = [u8; 16];

/// 192 random bits behind a prefix that says what they are for.
pub fn random_token(prefix: &str) -> String {
    format!("{prefix}{}", hex::encode(rand::random::<[u8; 24]>()))
}

/// What is stored of a token. It is random, so a fast hash is enough.
pub fn token_hash(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

/// Hashes several values so that no other split of the same bytes gives the same result.
pub fn short_hash<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> ShortHash {
    let add = |hash: Sha256, part: &[u8]| hash.chain_update((part.len() as u64).to_be_bytes()).chain_update(part);
    let hash = parts.into_iter().fold(Sha256::new(), add).finalize();
    *hash.first_chunk().expect("SHA-256 is 32 bytes")
}

/// Hashes a tag or a publish key, which mean something only within their tenant.
pub fn tenant_hash(tenant: TenantKey, text: &str) -> ShortHash {
    short_hash([&tenant.0.to_be_bytes(), text.as_bytes()])
}

/// A marker is trimmed, as it was when it was published. Two of different kinds never have the same hash.
pub fn marker_hash(tenant: TenantKey, marker: Marker) -> ShortHash {
    let of_kind =
        |kind: &str, name: &str| short_hash([&tenant.0.to_be_bytes(), kind.as_bytes(), name.trim().as_bytes()]);
    match marker {
        Marker::Tag(tag) => tenant_hash(tenant, tag.trim()),
        Marker::Channel(name) => of_kind("channel", name),
        Marker::ExternalId(name) => of_kind("external id", name),
    }
}
