//! Publishing. Schemas and conditions run first, outside the writer, which then checks that the settings they used
//! still hold. Downgrades and templates run after the reply, in the lanes.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{TenantPermit, idempotency, permit::Publish};
use crate::{
    crypto::digest::{ShortHash, short_hash, tenant_hash},
    domain::{
        access::Identity,
        catalog::Catalog,
        error::{Code, Error, Result},
        event::{Event, MAX_BATCH_EVENTS, NewEvent, Receipt},
        ids::{EventId, EventKey},
        input,
        markers::Markers,
        routing::{Planned, Routing},
    },
    ledger::accept::{Entry, accept},
    store::{
        Rollback, Tx,
        ledger::{
            events::{self, PublishKey},
            replies::{self, Lifetime},
        },
        settings::{catalog, commands, endpoints, tenants},
    },
};

const MAX_DELIVERIES: usize = 10_000;

/// Up to this much data to parse, conditions to run on it, and endpoints to match, a publish is planned where its request
/// is handled. A thread switch would cost more.
const LIGHT_BYTES: usize = 32 * 1024;
const LIGHT_CONDITIONS: usize = 8;
const LIGHT_MATCHES: usize = 2000;
/// A costly batch is planned in turns of about this length, with other tenants' jobs between them.
const TURN: Duration = Duration::from_millis(10);

/// Writing this much data takes the writer about as long as a row does.
const BYTES_PER_ROW: usize = 1024;
/// After settings have changed under a plan this often, the writer plans it itself, and so cannot be outrun.
/// A costly plan is refused instead, since every tenant would wait for it.
const REPLANS: usize = 2;

pub async fn publish(permit: &TenantPermit<Publish>, mut event: NewEvent) -> Result<Receipt> {
    if event.idempotency_key.is_some() {
        return Err(Error::invalid("idempotencyKey", "is for batches. Send the Idempotency-Key header instead."));
    }
    event.idempotency_key = permit.idempotency_key.as_ref().map(|idempotency_key| idempotency_key.key().to_owned());
    let receipt = submit(permit, vec![event], false).await?.pop();
    receipt.ok_or_else(|| Error::internal("an event got no receipt"))
}

/// All or none.
pub async fn publish_batch(permit: &TenantPermit<Publish>, events: Vec<NewEvent>) -> Result<Vec<Receipt>> {
    if events.len() > MAX_BATCH_EVENTS {
        return Err(too_large(format_args!("holds more than {MAX_BATCH_EVENTS} events")).at("events"));
    }
    input::count("events", events.len(), 1..=MAX_BATCH_EVENTS, "events")?;
    submit(permit, events, true).await
}

fn too_large(what: impl std::fmt::Display) -> Error {
    Error::new(Code::PayloadTooLarge, format_args!("{what}, which is too much for one request. Split the batch."))
}

struct Submission {
    permit: TenantPermit<Publish>,
    entries: Vec<Entry>,
    is_batch: bool,
}

/// A refusal is kept rather than returned: if the event turns out to be a repeat, it gets its first reply
/// whatever the catalog says today.
struct Plan {
    /// How often the tenant's routing and the catalog had changed.
    changes: (i64, i64),
    /// For the entries that have been planned so far.
    deliveries: Vec<Result<Vec<Planned>>>,
    count: usize,
}

impl Plan {
    fn new(routing: &Routing, catalog: &Catalog) -> Self {
        Self { changes: (routing.changes, catalog.changes), deliveries: Vec::new(), count: 0 }
    }
}

async fn submit(permit: &TenantPermit<Publish>, events: Vec<NewEvent>, is_batch: bool) -> Result<Vec<Receipt>> {
    let app = &permit.app;
    let mut catalog = app.catalog().await?;
    let mut submission = Submission { permit: permit.clone(), entries: Vec::with_capacity(events.len()), is_batch };
    for (index, event) in events.into_iter().enumerate() {
        let entry = submission.entry(event, &catalog).map_err(|error| submission.locate(index, error))?;
        submission.entries.push(entry);
    }
    let bytes: usize = submission.entries.iter().map(|entry| entry.event.data.len()).sum();
    let submission = Arc::new(submission);
    let rollback = if is_batch { Rollback::ToSavepoint } else { Rollback::NotNeeded };

    for replans_left in (0..=REPLANS).rev() {
        let routing = app.routing(&permit.tenant.id, permit.party()).await?;
        let is_costly = submission.is_costly(&routing, &catalog);
        let plan = match is_costly {
            true => submission.plan_in_turns(&routing, &catalog).await?,
            false => submission.plan(&routing, &catalog),
        };
        let rows =
            bytes / BYTES_PER_ROW + plan.deliveries.iter().flatten().map(|planned| 1 + planned.len()).sum::<usize>();
        let submission = submission.clone();
        let write = move |tx: &mut Tx| {
            let tenant = &submission.permit.tenant;
            let plan = match tenants::revisions(tx, tenant.key)? {
                changes if changes == plan.changes => plan,
                _ if replans_left > 0 => return commands::take_note(tx).map(|()| None),
                _ if is_costly => {
                    return Err(Error::new(
                        Code::Overloaded,
                        "This tenant's endpoints keep changing. Try again shortly.",
                    ));
                }
                _ => submission.plan(&endpoints::routing(tx, &tenant.id)?, &catalog::load(tx)?),
            };
            submission.write(tx, plan).map(Some)
        };
        if let Some((receipts, accepted)) = app.store.take_in(permit.party(), rows, rollback, write).await? {
            app.metrics.events_accepted(accepted);
            return Ok(receipts);
        }
        super::named::tenants::check_uid(permit).await?;
        catalog = app.catalog().await?;
    }
    Err(Error::internal("the last plan was not written"))
}

impl Submission {
    /// Says which event of a batch an error is about.
    fn locate(&self, index: usize, error: Error) -> Error {
        if self.is_batch { error.at(format_args!("events[{index}]")) } else { error }
    }

    fn entry(&self, mut new: NewEvent, catalog: &Catalog) -> Result<Entry> {
        let TenantPermit { app, tenant, .. } = &self.permit;
        new.check(app.config.max_payload_bytes)?;
        // Over the fields rather than the body, so that a repeat may come alone or in a batch.
        let publish_key = new.idempotency_key.as_ref().map(|key| {
            let options = (new.occurred_at, new.api_version, &new.tags, &new.ordering_key);
            let mut options = serde_json::to_vec(&options).expect("times and strings are JSON");
            // Only where they are used, so that the fingerprints of events from earlier releases still match.
            if !new.channels.is_empty() || new.external_id.is_some() {
                serde_json::to_writer(&mut options, &(&new.channels, &new.external_id)).expect("strings are JSON");
            }
            let fingerprint = match &self.permit.idempotency_key {
                Some(key) if !key.compares_requests() => ShortHash::default(),
                _ => short_hash([new.event_type.as_bytes(), new.data.get().as_bytes(), &options]),
            };
            PublishKey { hash: tenant_hash(tenant.key, key), fingerprint }
        });
        let event = Event {
            id: EventId(app.clock.uuid()),
            event_type: new.event_type,
            occurred_at: new.occurred_at.unwrap_or_else(|| app.clock.now()),
            api_version: catalog.version_or_current(new.api_version)?,
            livemode: true,
            data: new.data.into(),
        };
        let markers = Markers { tags: new.tags, channels: new.channels, external_id: new.external_id, expunged: false };
        Ok(Entry { event: Arc::new(event), markers, ordering_key: new.ordering_key, publish_key })
    }

    fn is_costly(&self, routing: &Routing, catalog: &Catalog) -> bool {
        let conditions = routing.conditions();
        let parsed = self.entries.iter().filter(|entry| conditions > 0 || catalog.has_schema(&entry.event.event_type));
        conditions > LIGHT_CONDITIONS
            || self.entries.len() * routing.subscriptions.len() > LIGHT_MATCHES
            || parsed.map(|entry| entry.event.data.len()).sum::<usize>() > LIGHT_BYTES
    }

    fn plan(&self, routing: &Routing, catalog: &Catalog) -> Plan {
        let mut plan = Plan::new(routing, catalog);
        while self.plan_next(&mut plan, routing, catalog) {}
        plan
    }

    async fn plan_in_turns(self: &Arc<Self>, routing: &Arc<Routing>, catalog: &Arc<Catalog>) -> Result<Plan> {
        let largest = self.entries.iter().map(|entry| entry.event.data.len()).max().unwrap_or(0);
        let mut plan = Plan::new(routing, catalog);
        while plan.deliveries.len() < self.entries.len() {
            let (this, routing, catalog) = (self.clone(), routing.clone(), catalog.clone());
            let turn = move || {
                let began = Instant::now();
                while this.plan_next(&mut plan, &routing, &catalog) && began.elapsed() < TURN {}
                plan
            };
            plan = self.permit.app.heavy(self.permit.party(), largest, turn).await?;
        }
        Ok(plan)
    }

    /// False if there was no entry left to plan.
    fn plan_next(&self, Plan { deliveries, count, .. }: &mut Plan, routing: &Routing, catalog: &Catalog) -> bool {
        let plan_one = |Entry { event, markers, .. }: &Entry| {
            self.permit.rules(catalog).check_type(&event.event_type).map_err(|error| error.at("type"))?;
            catalog.check_schema(event)?;
            let within_limits = |planned: Planned| {
                *count += 1;
                if *count > MAX_DELIVERIES {
                    Err(too_large(format_args!("brings the deliveries to more than {MAX_DELIVERIES}")))
                } else {
                    Ok(planned)
                }
            };
            routing.plan(event, &markers.channels, catalog).map(within_limits).collect()
        };
        self.entries.get(deliveries.len()).map(plan_one).map(|planned| deliveries.push(planned)).is_some()
    }

    /// Returns the receipts, and how many of them are for new events.
    fn write(&self, tx: &mut Tx, plan: Plan) -> Result<(Vec<Receipt>, usize)> {
        let TenantPermit { app, tenant, caller, idempotency_key, .. } = &self.permit;
        let batch_key = idempotency_key
            .as_ref()
            .filter(|_| self.is_batch)
            .map(|idempotency_key| (idempotency_key, tenant_hash(tenant.key, idempotency_key.key())));
        if let Some((idempotency_key, hash)) = batch_key {
            if let Some(first) = idempotency_key.recall(tx, app.master_key(), hash, tx.now)? {
                return Ok((first, 0));
            }
            if events::published_with(tx, hash)?.is_some() {
                return Err(idempotency::reused().at("Idempotency-Key"));
            }
        }

        let (mut receipts, mut accepted) = (Vec::with_capacity(self.entries.len()), 0);
        let (mut oldest, mut newest) = (EventKey(i64::MAX), EventKey(0));
        for (index, (entry, deliveries)) in self.entries.iter().zip(plan.deliveries).enumerate() {
            let (key, receipt) = match self.first_receipt(tx, entry).map_err(|error| self.locate(index, error))? {
                Some(first) => first,
                None => {
                    let deliveries = deliveries.map_err(|error| self.locate(index, error))?;
                    self.check_external_id(tx, entry).map_err(|error| self.locate(index, error))?;
                    accepted += 1;
                    if let Identity::User(_) = caller.identity {
                        self.permit.audit(tx, "event.publish", &entry.event.id.to_string())?;
                    }
                    accept(tx, tenant.key, entry, deliveries)?
                }
            };
            (oldest, newest) = (oldest.min(key), newest.max(key));
            receipts.push(receipt);
        }

        match (batch_key, idempotency_key) {
            (Some((idempotency_key, hash)), _) => {
                let lifetime = Lifetime::Events { first: oldest, last: newest };
                idempotency_key.remember(tx, app.master_key(), hash, Some(tenant.key), lifetime, &receipts)?;
            }
            (None, Some(idempotency_key)) if accepted == 0 => idempotency_key.mark_replayed(),
            _ => {}
        }
        Ok((receipts, accepted))
    }

    fn check_external_id(&self, tx: &Tx, entry: &Entry) -> Result<()> {
        let Some(id) = &entry.markers.external_id else { return Ok(()) };
        match events::with_external_id(tx, self.permit.tenant.key, id)? {
            Some(_) => {
                Err(Error::new(Code::Conflict, "is that of an earlier event. Give each its own.").at("externalId"))
            }
            None => Ok(()),
        }
    }

    /// What an earlier event with the same key was answered.
    fn first_receipt(&self, tx: &Tx, entry: &Entry) -> Result<Option<(EventKey, Receipt)>> {
        let Some(PublishKey { hash, fingerprint }) = entry.publish_key else { return Ok(None) };
        match events::published_with(tx, hash)? {
            Some((key, first, receipt)) if first == fingerprint => Ok(Some((key, receipt))),
            None if replies::get(tx, hash, tx.now)?.is_none() => Ok(None),
            _ => Err(idempotency::reused().at(if self.is_batch { "idempotencyKey" } else { "Idempotency-Key" })),
        }
    }
}
