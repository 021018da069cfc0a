//! The send step against the networks, certificates and replies that real receivers have.

mod connections;
mod name_server;
mod names;
mod replies;
mod tls;
