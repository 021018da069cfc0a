//! What people do: authorise, validate, write, audit. The API, the console and the commands all come here,
//! so they cannot disagree.
//!
//! Each function takes a [`Permit`], whose type says what right it needs and whether it is for one tenant.

pub mod alerts;
pub mod attempt_feed;
pub mod audit;
pub mod branding;
pub mod catalog;
pub mod controls;
pub mod deliveries;
pub mod endpoints;
pub mod erasures;
pub mod events;
mod existing;
pub mod feed;
pub mod history;
mod idempotency;
pub mod import;
pub mod issued;
pub mod keys;
pub mod mail;
pub mod mixed_batch;
pub mod named;
pub mod permit;
mod polling;
pub mod portal;
pub mod precondition;
pub mod preview;
pub mod profiles;
pub mod publish;
pub mod recoveries;
pub mod search;
pub mod sessions;
pub mod sign_on;
pub mod stats;
pub mod tenants;
pub mod users;

pub use idempotency::IdempotencyKey;
pub use permit::{Permit, TenantPermit};
