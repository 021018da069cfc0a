//! The pages. A file for each subject, with its routes, its templates' data and its handlers.

mod access;
mod deliveries;
mod endpoints;
mod events;
mod overview;
mod portal;
mod search;

use super::router::{Access, Router};
use crate::domain::access::Right;

/// Everyone who is signed in.
const READER: Access = Access::Needs(Right::ReadWebhooks);
/// All but Viewers and read-only customers.
const MANAGER: Access = Access::Needs(Right::ManageWebhooks);
/// Every user, and no customer.
const STAFF: Access = Access::Needs(Right::Inspect);
/// Owners and Admins.
const ADMIN: Access = Access::Needs(Right::Administer);

pub fn routes() -> Router {
    let mut router = Router::default();
    access::routes(&mut router);
    overview::routes(&mut router);
    endpoints::routes(&mut router);
    deliveries::routes(&mut router);
    events::routes(&mut router);
    portal::routes(&mut router);
    search::routes(&mut router);
    router
}
