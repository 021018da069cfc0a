//! What people set up: tenants, endpoints, profiles and the catalog.

pub mod annotated_types;
pub mod branding;
pub mod catalog;
pub mod certificate_warnings;
pub mod commands;
pub mod endpoints;
pub mod faults;
pub mod profiles;
pub mod tenants;
pub mod versions;
