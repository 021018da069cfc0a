//! Finding anything by its id, or events by a tag. What a caller is not granted is not found.

use super::{TenantPermit, permit::ReadWebhooks};
use crate::{
    domain::{
        access::Right,
        error::Result,
        ids::{DeliveryId, EndpointId, EventId, RecoveryId},
    },
    store::{access::users, ledger::search, settings::tenants},
};

/// A tag can be in every tenant.
const MAX_TENANTS: usize = 100;

#[derive(Clone, Copy, Debug)]
pub enum Found {
    Event(EventId),
    Delivery(DeliveryId),
    Endpoint(EndpointId),
    /// Only its deliveries remain.
    DeletedEndpoint(EndpointId),
    Recovery(EndpointId, RecoveryId),
    Tag,
    Tenant,
    ApiKey,
    User,
}

/// What has this id or tag, each with its tenant's id. What belongs to no tenant has the permit's.
pub async fn find(permit: &TenantPermit<ReadWebhooks>, text: String) -> Result<Vec<(String, Found)>> {
    let find = permit.read(move |db, TenantPermit { caller, tenant, .. }| {
        let here = tenant.id.to_string();
        let by_id = if let Ok(id) = text.parse() {
            search::event(db, id)?.map(|tenant| (tenant, Found::Event(id)))
        } else if let Ok(id) = text.parse() {
            search::delivery(db, id)?.map(|tenant| (tenant, Found::Delivery(id)))
        } else if let Ok(id) = text.parse() {
            let found = |deleted| if deleted { Found::DeletedEndpoint(id) } else { Found::Endpoint(id) };
            search::endpoint(db, id)?.map(|(tenant, deleted)| (tenant, found(deleted)))
        } else if let Ok(id) = text.parse() {
            search::recovery(db, id)?.map(|(tenant, endpoint)| (tenant, Found::Recovery(endpoint, id)))
        } else if let Ok(id) = text.parse() {
            (caller.has(Right::Inspect) && search::has_key(db, id)?).then_some((here, Found::ApiKey))
        } else if let Ok(id) = text.parse() {
            (caller.has(Right::ManageUsers) && users::find(db, id).is_ok()).then_some((here, Found::User))
        } else {
            tenants::get(db, &text)?.map(|tenant| (tenant.id, Found::Tenant))
        };
        let only = (!caller.tenants.is_empty()).then_some(tenant.key);
        let by_tag = search::tag(db, &text, only, MAX_TENANTS)?.into_iter().map(|tenant| (tenant, Found::Tag));
        Ok(by_id.into_iter().chain(by_tag).filter(|(tenant, _)| caller.is_granted(tenant)).collect())
    });
    find.await
}
