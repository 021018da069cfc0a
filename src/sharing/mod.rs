//! Dealing out what tenants share, so that none can slow another and nothing grows without bound.
//!
//! A [`Rota`] says whose turn it is. A [`Budget`] adds a limit to one, for what is held and given back.

mod accounts;
mod budget;
mod budgets;
mod claim;
pub mod prepayment;
mod rota;

pub use accounts::Limits;
pub use budget::{Budget, Lease, Usage};
pub use budgets::Budgets;
pub use claim::{Claim, Party};
pub use rota::Rota;
