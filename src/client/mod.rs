//! What commands use to call a server.

pub mod http;
pub mod lines;
pub mod native;
pub mod patience;
pub mod publish;
pub mod svix;
