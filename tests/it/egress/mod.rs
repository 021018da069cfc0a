//! The send step against the networks, certificates and replies that real receivers have.

mod client_certificates;
mod connections;
mod late_masks;
mod name_server;
mod names;
mod oauth2;
mod proxy;
mod replies;
mod tls;
