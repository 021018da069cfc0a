//! The pages. A file for each subject, with its routes, its templates' data and its handlers.

mod access;
mod catalog;
mod delays;
mod deliveries;
mod delivery_list;
mod endpoints;
mod erasure;
mod event_list;
mod event_send;
mod events;
mod filters;
mod metadata;
mod overview;
mod portal;
pub(super) mod reference;
mod search;
mod settings;
mod sign_on;

use super::router::{Access, PageRouter};
use crate::domain::access::Right;

/// Everyone who is signed in.
const READER: Access = Access::Needs(Right::ReadWebhooks);
/// All but Viewers and read-only customers.
const MANAGER: Access = Access::Needs(Right::ManageWebhooks);
/// Every user, and no customer.
const STAFF: Access = Access::Needs(Right::Inspect);
/// Owners and Admins.
const ADMIN: Access = Access::Needs(Right::Administer);
/// Owners alone.
const OWNER: Access = Access::Needs(Right::ManageUsers);

pub fn routes() -> PageRouter {
    let mut router = PageRouter::default();
    access::routes(&mut router);
    sign_on::routes(&mut router);
    overview::routes(&mut router);
    endpoints::routes(&mut router);
    delivery_list::routes(&mut router);
    deliveries::routes(&mut router);
    event_list::routes(&mut router);
    events::routes(&mut router);
    event_send::routes(&mut router);
    erasure::routes(&mut router);
    catalog::routes(&mut router);
    reference::routes(&mut router);
    settings::routes(&mut router);
    portal::routes(&mut router);
    search::routes(&mut router);
    router
}
