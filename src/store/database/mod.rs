//! The database as a file: its folder, connections, writer, migrations and checks.

pub(super) mod columns;
pub mod connection;
pub(super) mod db;
pub mod folder;
pub mod integrity;
pub mod pages;
pub mod schema;
pub mod scrub;
pub mod space;
pub(super) mod tally;
pub(super) mod writer;
