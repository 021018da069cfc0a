//! The console and the portal, as a browser meets them. `client` and `scene` are what these tests are written with.

pub mod client;
mod scene;

mod alert_tenant;
mod branding;
mod browser;
mod catalog;
mod deliveries;
mod embedding;
mod endpoints;
mod forms;
mod lists;
mod markup;
mod moved_headers;
mod portal;
mod reach;
mod recovery;
mod reference;
mod routes;
mod search;
mod sessions;
mod settings;
mod sign_on;
mod users;
