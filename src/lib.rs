//! Hookwell, a self-hosted webhook sender.
//!
//! **This library is internal.** It exists for the binary and its tests, and changes in any release. What
//! stays stable is the HTTP API, the commands, the wire formats and the data folder.
//!
//! Modules are listed by level, and import only from a later level. `docs/architecture.md` has the map.

pub mod cli;

pub mod server;

pub mod api;
pub mod client;
pub mod console;
pub mod receiver;

pub mod web;

pub mod dispatch;
pub mod ops;
pub mod replica;
pub mod upkeep;

pub mod app;
pub mod ledger;

pub mod egress;
pub mod identity_provider;
pub mod smtp;
pub mod store;

pub mod clock;
pub mod config;
pub mod crypto;
pub mod signals;
pub mod telemetry;

pub mod sharing;

pub mod domain;
