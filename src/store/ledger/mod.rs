//! The tables that grow with traffic: events, deliveries and attempts, and what is counted or remembered of them.

pub mod attempt_lists;
pub mod attempts;
pub mod bodies;
pub(super) mod counters;
pub mod deliveries;
pub mod delivery_lists;
pub mod erasures;
pub mod events;
pub mod expiry;
pub mod followings;
pub mod maskings;
pub mod queue;
pub mod recoveries;
pub mod replies;
pub mod revisions;
pub mod rollups;
pub mod search;
pub mod timeline;
pub mod walk;
