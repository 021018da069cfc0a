//! The small languages that judge and reshape an event's data, and the envelopes that it is sent in.

pub mod condition;
pub mod envelope;
pub mod patch;
pub mod revision;
pub mod schema;
pub mod template;
