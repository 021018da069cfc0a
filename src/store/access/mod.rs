//! Who may come in, and what they did: keys, users, sessions, links and the audit trail.

pub mod audit;
pub mod keys;
pub mod links;
pub mod loans;
pub mod presentations;
pub mod sessions;
pub mod sign_on;
pub mod users;
