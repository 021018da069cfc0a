//! Hookwell from the outside: real sockets, a real database file and the built binary. A file per topic.

mod harness;

mod access;
mod alerts;
mod bad_receivers;
mod catalog;
mod commands;
mod data_folder;
mod endpoints;
mod erasure;
mod feed;
mod full_disk;
mod guard;
mod idempotency;
mod ledger;
mod low_disk;
mod monitoring;
mod openapi;
mod overload;
mod pacing;
mod profiles;
mod publishing;
mod races;
mod recovery;
mod retention;
mod retries;
mod rotation;
mod secrets;
mod shaping;
mod short_routes;
mod stopping;
mod tenants;
mod versions;
