//! The steps that change the ledger, shared by operations, lanes and chores. Each runs inside a transaction
//! and leaves its effects on it as data.

pub mod accept;
pub mod alert;
pub mod erase;
pub mod expunge;
pub mod mask;
mod order;
pub mod recover;
pub mod redrive;
pub mod remove;
pub mod settle;
pub mod sweep;
