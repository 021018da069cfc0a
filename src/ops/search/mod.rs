//! Finding anything by its id, events by a tag, and tenants and endpoints by name. What a caller is not granted is not
//! found, and is not searched either, so that no limit of a search tells of it.

pub mod lists;

use super::{
    Permit, TenantPermit,
    permit::{ReadTenants, ReadWebhooks},
};
use crate::{
    domain::{
        access::Right,
        endpoint::Endpoint,
        error::{Code, Error, Result},
        ids::{AttemptId, DeliveryId, EndpointId, EventId, RecoveryId, TenantKey},
        json::needle::fold,
        tenant::Tenant,
    },
    store::{
        Db,
        access::users,
        ledger::search,
        settings::{endpoints, tenants},
    },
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

/// What has this id, uid or tag, each with its tenant's id. What belongs to no tenant has the permit's.
pub async fn find(permit: &TenantPermit<ReadWebhooks>, text: String) -> Result<Vec<(String, Found)>> {
    let find = permit.read(move |db, permit| {
        let TenantPermit { caller, tenant, .. } = permit;
        let here = tenant.id.to_string();
        let id = match Shortened::parse(&text) {
            Some(shortened) => match shortened.lengthen(db, Some(tenant.key))? {
                None if reach(permit).is_none() => shortened.lengthen(db, None)?,
                found => found,
            },
            None => None,
        };
        let id = id.unwrap_or_else(|| text.to_ascii_lowercase());
        let by_id = if let Ok(id) = id.parse() {
            search::event(db, id)?.map(|tenant| (tenant, Found::Event(id)))
        } else if let Ok(id) = id.parse().or_else(|_| id.parse().map(|attempt: AttemptId| attempt.delivery)) {
            search::delivery(db, id)?.map(|tenant| (tenant, Found::Delivery(id)))
        } else if let Ok(id) = id.parse() {
            let found = |deleted| if deleted { Found::DeletedEndpoint(id) } else { Found::Endpoint(id) };
            search::endpoint(db, id)?.map(|(tenant, deleted)| (tenant, found(deleted)))
        } else if let Ok(id) = id.parse() {
            search::recovery(db, id)?.map(|(tenant, endpoint)| (tenant, Found::Recovery(endpoint, id)))
        } else if let Ok(id) = id.parse() {
            (caller.has(Right::Inspect) && search::has_key(db, id)?).then_some((here, Found::ApiKey))
        } else if let Ok(id) = id.parse() {
            (caller.has(Right::ManageUsers) && users::find(db, id).is_ok()).then_some((here, Found::User))
        } else {
            tenants::named(db, &text)?.map(|tenant| (tenant.id, Found::Tenant))
        };
        let by_tag = search::tag(db, &text, reach(permit), MAX_TENANTS)?.into_iter().map(|tenant| (tenant, Found::Tag));
        let events = search::external_id(db, &text, reach(permit), MAX_TENANTS)?;
        let endpoints = search::named_endpoints(db, &text, reach(permit), MAX_TENANTS)?;
        let found = (by_id.into_iter().chain(by_tag))
            .chain(events.into_iter().map(|(tenant, id)| (tenant, Found::Event(id))))
            .chain(endpoints.into_iter().map(|(tenant, id)| (tenant, Found::Endpoint(id))));
        Ok(found.filter(|(tenant, _)| caller.is_granted(tenant)).collect())
    });
    find.await
}

/// The one tenant that this caller searches, unless they are granted all.
fn reach(permit: &TenantPermit<ReadWebhooks>) -> Option<TenantKey> {
    (!permit.caller.tenants.is_empty()).then_some(permit.tenant.key)
}

/// An id as the console shortens it, `evt_…5e08a6c4`, or as someone retypes that.
#[derive(Clone, Copy)]
pub enum Shortened {
    Event(u32),
    Delivery(u32),
    Endpoint(u32),
}

impl Shortened {
    pub fn parse(text: &str) -> Option<Self> {
        let (kind, rest) = text.split_once('_')?;
        let mut end = [0; 4];
        hex::decode_to_slice(rest.trim_start_matches(['…', '.', ' ']), &mut end).ok()?;
        let end = u32::from_be_bytes(end);
        match kind.to_ascii_lowercase().as_str() {
            "evt" => Some(Self::Event(end)),
            "dlv" => Some(Self::Delivery(end)),
            "wh" => Some(Self::Endpoint(end)),
            _ => None,
        }
    }

    fn lengthen(self, db: &Db, tenant: Option<TenantKey>) -> Result<Option<String>> {
        Ok(match self {
            Self::Event(end) => search::event_ending(db, tenant, end)?.map(|id| id.to_string()),
            Self::Delivery(end) => search::delivery_ending(db, tenant, end)?.map(|id| id.to_string()),
            Self::Endpoint(end) => search::endpoint_ending(db, tenant, end)?.map(|id| id.to_string()),
        })
    }
}

/// For a filter: the id of the tenant's event that `typed` is short for, or else `typed` itself.
pub async fn whole_event_id(permit: &TenantPermit<ReadWebhooks>, typed: String) -> Result<String> {
    let Some(shortened @ Shortened::Event(_)) = Shortened::parse(&typed) else { return Ok(typed.to_ascii_lowercase()) };
    let whole = permit.read(move |db, permit| shortened.lengthen(db, Some(permit.tenant.key))).await?;
    whole.ok_or_else(|| {
        Error::new(Code::NotFound, "is not short for any recent event’s id. Give the whole id.").at("eventId")
    })
}

/// A name as someone half remembers it: each word must occur somewhere, in any order and any letter case.
pub struct Keywords(Vec<String>);

impl Keywords {
    /// More than any name has. Each costs a pass over every name.
    const MOST: usize = 16;

    pub fn new(text: &str) -> Self {
        // A shortened id is the end of the whole one.
        let word = |word: &str| fold(word.rsplit('…').find(|part| !part.is_empty()).unwrap_or(word));
        Self(text.split_whitespace().take(Self::MOST).map(word).collect())
    }

    /// Beside other words, a very short one counts only in the name: nearly every URL and id has a `1`.
    fn occur_in<const N: usize>(&self, name: Option<&str>, others: [Option<&str>; N]) -> bool {
        let (name, others) = (fold(name.unwrap_or_default()), others.map(|text| fold(text.unwrap_or_default())));
        self.0.iter().all(|word| {
            let is_telling = word.len() > 2 || self.0.len() == 1;
            name.contains(word) || (is_telling && others.iter().any(|text| text.contains(word)))
        })
    }

    /// Its id counts only from eight characters on, or a search for `42` would find most endpoints.
    pub fn name_endpoint(&self, id: EndpointId, url: &str, description: Option<&str>) -> bool {
        let id = self.0.iter().all(|word| word.len() >= 8).then(|| id.to_string());
        self.occur_in(description, [id.as_deref(), Some(url)])
    }
}

/// Those whose name, reference or id has the words of `text`, newest first. With no word, all.
pub async fn tenants(permit: &Permit<ReadTenants>, text: &str) -> Result<Vec<Tenant>> {
    let keywords = Keywords::new(text);
    let find = permit.read(move |db, permit| {
        let mut tenants = tenants::all(db)?;
        tenants.retain(|Tenant { id, display_name, external_reference, uid, .. }| {
            permit.caller.is_granted(id)
                && keywords.occur_in(display_name.as_deref(), [Some(id), external_reference.as_deref(), uid.as_deref()])
        });
        Ok(tenants)
    });
    find.await
}

/// The first endpoints whose description or URL has the words of `text`, each with its tenant's id, and how many do.
pub async fn endpoints(
    permit: &TenantPermit<ReadWebhooks>,
    text: &str,
    limit: usize,
) -> Result<(Vec<(String, Endpoint)>, usize)> {
    let keywords = Keywords::new(text);
    let find = permit.read(move |db, permit| {
        let keys = search::endpoints(db, reach(permit), |id, url, about| keywords.name_endpoint(id, url, about))?;
        let mut found = Vec::new();
        for key in keys.iter().take(limit) {
            let endpoint = endpoints::get(db, *key)?;
            found.extend(endpoint.map(|it| (it.tenant.id.to_string(), it.view(permit.app.clock.now()))));
        }
        Ok((found, keys.len()))
    });
    find.await
}
