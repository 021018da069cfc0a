//! An endpoint's dead letters, which wait for a person however well it is doing now.

use crate::{
    console::{
        context::tenant_path,
        view::{state, words},
    },
    domain::{
        attempt::Cause,
        delivery::{Delivery, DeliveryQuery, Status},
        endpoint::Endpoint,
        error::Result,
    },
    ops::{TenantPermit, deliveries, permit::ReadWebhooks},
};

pub struct DeadLetters {
    pub tenant_id: String,
    /// The endpoint's.
    pub name: String,
    pub count: u64,
    pub newest: Delivery,
}

impl DeadLetters {
    pub async fn of(permit: &TenantPermit<ReadWebhooks>, endpoint: &Endpoint) -> Result<Option<Self>> {
        let query = DeliveryQuery {
            endpoint_id: Some(endpoint.id.to_string()),
            status: Some(Status::DeadLettered),
            limit: Some(1),
            ..DeliveryQuery::default()
        };
        Ok(deliveries::list(permit, query).await?.items.pop().map(|newest| Self {
            tenant_id: permit.tenant().id.to_string(),
            name: words::name(endpoint),
            // The two were read a moment apart.
            count: endpoint.health.dead_lettered.max(1),
            newest,
        }))
    }

    pub fn endpoint_href(&self) -> String {
        tenant_path(&self.tenant_id, &format!("/endpoints/{}", self.newest.endpoint_id))
    }

    pub fn newest_href(&self) -> String {
        tenant_path(&self.tenant_id, &format!("/deliveries/{}", self.newest.id))
    }

    /// Of the newest.
    pub fn cause(&self) -> String {
        match self.newest.cause {
            _ if self.newest.was_delivered_before() => {
                "It was delivered before, and only sending it again failed.".to_owned()
            }
            Some(Cause::Transform) => "Its body could not be made: a template or a downgrade failed.".to_owned(),
            cause => format!("Last result: {}.", state::result(self.newest.response_status_code, cause)),
        }
    }
}
