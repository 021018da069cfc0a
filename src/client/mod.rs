//! What commands use to call a server.

pub mod svix;
