//! Sealing secrets at rest under the master key, with XChaCha20-Poly1305.

use chacha20poly1305::{
    KeyInit, XChaCha20Poly1305,
    aead::{Aead, AeadInOut, Payload},
};
use secrecy::{ExposeSecret, SecretString};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::domain::{
    endpoint::{Credentials, EndpointRecord},
    error::{Error, Result},
    ids::EndpointId,
};

#[derive(Clone)]
pub struct MasterKey(XChaCha20Poly1305);

impl MasterKey {
    pub fn new(text: &SecretString) -> Self {
        Self(XChaCha20Poly1305::new(&Sha256::digest(text.expose_secret())))
    }

    /// Seals a value's JSON as nonce, then ciphertext. It opens only for the same `owner`, so it cannot be
    /// moved to another row.
    pub fn seal(&self, owner: &[u8], value: &impl Serialize) -> Result<Vec<u8>> {
        let nonce: [u8; 24] = rand::random();
        let json = serde_json::to_vec(value).map_err(Error::internal)?;
        let sealed = self.0.encrypt(&nonce.into(), Payload { msg: &json, aad: owner }).map_err(Error::internal)?;
        Ok([&nonce[..], &sealed].concat())
    }

    pub fn open<T: DeserializeOwned>(&self, owner: &[u8], sealed: &[u8]) -> Result<T> {
        let open = || {
            let (nonce, ciphertext) = sealed.split_first_chunk::<24>()?;
            let json = self.0.decrypt(&(*nonce).into(), Payload { msg: ciphertext, aad: owner }).ok()?;
            serde_json::from_slice(&json).ok()
        };
        open().ok_or_else(|| Error::internal("a sealed value does not open under the master key"))
    }

    /// Seals megabytes where they lie: the ciphertext, and then the nonce.
    pub fn seal_bytes(&self, owner: &[u8], mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        let nonce: [u8; 24] = rand::random();
        self.0.encrypt_in_place(&nonce.into(), owner, &mut bytes).map_err(Error::internal)?;
        bytes.extend(nonce);
        Ok(bytes)
    }

    pub fn open_bytes(&self, owner: &[u8], sealed: &[u8]) -> Option<Vec<u8>> {
        let (ciphertext, nonce) = sealed.split_last_chunk::<24>()?;
        self.0.decrypt(&(*nonce).into(), Payload { msg: ciphertext, aad: owner }).ok()
    }

    pub fn seal_credentials(&self, endpoint: EndpointId, credentials: &Credentials) -> Result<Vec<u8>> {
        self.seal(endpoint.0.as_bytes(), credentials)
    }

    pub fn open_credentials(&self, endpoint: &EndpointRecord) -> Result<Credentials> {
        self.open(endpoint.id.0.as_bytes(), &endpoint.sealed_credentials)
    }
}
