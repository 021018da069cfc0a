//! Who has access, and how the instance is set up. A file for each tab.

mod alerts;
mod audit;
mod body_signatures;
mod branding;
pub(super) mod endings;
mod keys;
mod mail;
mod profiles;
mod tenant_list;
mod tenants;
mod users;

use super::STAFF;
use crate::{
    console::{context::redirect, form::Form, router::PageRouter},
    domain::page::PageQuery,
};

pub fn routes(router: &mut PageRouter) {
    router.get("/settings", STAFF, async |_| redirect(tenants::LIST));
    tenant_list::routes(router);
    tenants::routes(router);
    keys::routes(router);
    users::routes(router);
    profiles::routes(router);
    branding::routes(router);
    mail::routes(router);
    alerts::routes(router);
    audit::routes(router);
}

fn page_query(form: &Form) -> PageQuery {
    PageQuery { limit: None, cursor: form.text("cursor") }
}
