//! The database as a file: its folder, connections, writer, migrations and checks.

mod checkpoints;
pub(super) mod columns;
pub mod compaction;
pub mod connection;
pub(super) mod db;
pub mod folder;
pub mod integrity;
pub(super) mod lull;
pub mod pages;
pub mod schema;
pub mod space;
pub(super) mod tally;
mod timekeeper;
pub(super) mod writer;
