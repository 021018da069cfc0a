//! Signing, sealing and hashing, each by a crate that does only that.

pub mod digest;
pub mod password;
pub mod seal;
pub mod signature;
