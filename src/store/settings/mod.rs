//! What people set up: tenants, endpoints, profiles and the catalog.

pub mod catalog;
pub mod endpoints;
pub mod profiles;
pub mod tenants;
