//! The database as a file: its folder, connections, writer, migrations and checks.

pub mod backup;
mod checkpoints;
pub(super) mod columns;
pub mod compaction;
pub mod connection;
pub(super) mod db;
pub mod folder;
pub mod integrity;
pub mod lineage;
pub(super) mod lull;
pub mod pages;
mod permissions;
pub mod rekey;
pub mod schema;
pub mod snapshot;
pub mod space;
pub mod staging;
pub(super) mod tally;
mod timekeeper;
pub mod tracker;
mod trail;
mod wal;
pub(super) mod writer;
