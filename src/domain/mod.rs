//! Pure rules: no I/O, and no imports from the rest of the crate.

pub mod condition;
pub mod json;
pub mod patch;
pub mod schema;
pub mod template;
