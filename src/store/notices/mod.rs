//! What people have yet to be told.

pub mod dead_letter_alerts;
pub mod mails;
