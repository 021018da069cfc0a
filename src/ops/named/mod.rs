//! Settings as Svix's clients work on them: addressed by an id or a uid, and made or changed, whole or in part, in one
//! commit. The rules are those of the operations beside this folder, whose steps these share.

pub mod endpoints;
pub mod event_types;
pub mod tenants;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Saved<T> {
    pub subject: T,
    pub is_new: bool,
}
