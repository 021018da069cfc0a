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
    sharing::Party,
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
pub(super) const REPLANS: usize = 2;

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
    check_size(events.len())?;
    submit(permit, events, true).await
}

pub(super) fn check_size(events: usize) -> Result<()> {
    if events > MAX_BATCH_EVENTS {
        return Err(too_large(format_args!("holds more than {MAX_BATCH_EVENTS} events")).at("events"));
    }
    input::count("events", events, 1..=MAX_BATCH_EVENTS, "events")
}

fn too_large(what: impl std::fmt::Display) -> Error {
    Error::new(Code::PayloadTooLarge, format_args!("{what}, which is too much for one request. Split the batch."))
}

/// The events that one request has for one tenant.
pub(super) struct Submission {
    permit: TenantPermit<Publish>,
    entries: Vec<Entry>,
    /// Where each entry stood in the request.
    places: Vec<usize>,
    is_batch: bool,
}

/// A refusal is kept rather than returned: if the event turns out to be a repeat, it gets its first reply
/// whatever the catalog says today.
pub(super) struct Plan {
    /// How often the tenant's routing and the catalog had changed.
    changes: (i64, i64),
    /// For the entries that have been planned so far.
    deliveries: Vec<Result<Vec<Planned>>>,
    /// Deliveries that the request has for other tenants, before these,
    earlier: usize,
    /// and the same with these.
    count: usize,
    bytes: usize,
    is_costly: bool,
}

impl Plan {
    pub(super) fn deliveries_so_far(&self) -> usize {
        self.count
    }

    /// What writing it costs.
    pub(super) fn rows(&self) -> usize {
        self.bytes / BYTES_PER_ROW + self.deliveries.iter().flatten().map(|planned| 1 + planned.len()).sum::<usize>()
    }
}

/// What a request's events have come to.
pub(super) struct Written {
    /// Each with its event's place in the request.
    receipts: Vec<(usize, Receipt)>,
    /// How many of them are for new events.
    pub accepted: usize,
    oldest: EventKey,
    newest: EventKey,
}

impl Written {
    pub(super) fn new() -> Self {
        Self { receipts: Vec::new(), accepted: 0, oldest: EventKey(i64::MAX), newest: EventKey(0) }
    }

    /// Of a batch's reply.
    pub(super) fn lifetime(&self) -> Lifetime {
        Lifetime::Events { first: self.oldest, last: self.newest }
    }

    pub(super) fn into_receipts(mut self) -> Vec<Receipt> {
        self.receipts.sort_by_key(|(place, _)| *place);
        self.receipts.into_iter().map(|(_, receipt)| receipt).collect()
    }
}

async fn submit(permit: &TenantPermit<Publish>, events: Vec<NewEvent>, is_batch: bool) -> Result<Vec<Receipt>> {
    let app = &permit.app;
    let mut catalog = app.catalog().await?;
    let submission = Arc::new(Submission::new(permit.clone(), events.into_iter().enumerate(), is_batch, &catalog)?);
    let rollback = if is_batch { Rollback::ToSavepoint } else { Rollback::NotNeeded };

    for replans_left in (0..=REPLANS).rev() {
        let plan = submission.prepare(&catalog, 0).await?;
        let (rows, submission) = (plan.rows(), submission.clone());
        let write = move |tx: &mut Tx| {
            submission.confirm(tx, plan, replans_left)?.map(|plan| submission.write(tx, plan)).transpose()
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
    /// Checks the events, each of which comes with its place in the request.
    pub(super) fn new(
        permit: TenantPermit<Publish>,
        events: impl IntoIterator<Item = (usize, NewEvent)>,
        is_batch: bool,
        catalog: &Catalog,
    ) -> Result<Self> {
        let mut submission = Self { permit, entries: Vec::new(), places: Vec::new(), is_batch };
        for (place, event) in events {
            let entry = submission.entry(event, catalog).map_err(|error| submission.locate(place, error))?;
            submission.entries.push(entry);
            submission.places.push(place);
        }
        Ok(submission)
    }

    pub(super) fn party(&self) -> Party {
        self.permit.party()
    }

    /// Says which event of a batch an error is about.
    fn locate(&self, place: usize, error: Error) -> Error {
        if self.is_batch { error.at(format_args!("events[{place}]")) } else { error }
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

    /// Plans outside the writer. `earlier` counts the deliveries that the request has for other tenants.
    pub(super) async fn prepare(self: &Arc<Self>, catalog: &Arc<Catalog>, earlier: usize) -> Result<Plan> {
        let routing = self.permit.app.routing(&self.permit.tenant.id, self.party()).await?;
        match self.is_costly(&routing, catalog) {
            true => self.plan_in_turns(&routing, catalog, earlier).await,
            false => Ok(self.plan(&routing, catalog, earlier)),
        }
    }

    /// Checks in the writer that a plan's settings still hold. `None` means that it must be prepared again.
    pub(super) fn confirm(&self, tx: &mut Tx, plan: Plan, replans_left: usize) -> Result<Option<Plan>> {
        let tenant = &self.permit.tenant;
        match tenants::revisions(tx, tenant.key)? {
            changes if changes == plan.changes => Ok(Some(plan)),
            _ if replans_left > 0 => commands::take_note(tx).map(|()| None),
            _ if plan.is_costly => {
                Err(Error::new(Code::Overloaded, "This tenant's endpoints keep changing. Try again shortly."))
            }
            _ => Ok(Some(self.plan(&endpoints::routing(tx, &tenant.id)?, &catalog::load(tx)?, plan.earlier))),
        }
    }

    fn empty_plan(&self, routing: &Routing, catalog: &Catalog, earlier: usize) -> Plan {
        let bytes = self.entries.iter().map(|entry| entry.event.data.len()).sum();
        let changes = (routing.changes, catalog.changes);
        Plan { changes, deliveries: Vec::new(), earlier, count: earlier, bytes, is_costly: false }
    }

    fn plan(&self, routing: &Routing, catalog: &Catalog, earlier: usize) -> Plan {
        let mut plan = self.empty_plan(routing, catalog, earlier);
        while self.plan_next(&mut plan, routing, catalog) {}
        plan
    }

    async fn plan_in_turns(
        self: &Arc<Self>,
        routing: &Arc<Routing>,
        catalog: &Arc<Catalog>,
        earlier: usize,
    ) -> Result<Plan> {
        let largest = self.entries.iter().map(|entry| entry.event.data.len()).max().unwrap_or(0);
        let mut plan = Plan { is_costly: true, ..self.empty_plan(routing, catalog, earlier) };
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
        let TenantPermit { app, tenant, idempotency_key, .. } = &self.permit;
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

        let mut written = Written::new();
        self.write_events(tx, plan, &mut written)?;
        let (lifetime, accepted) = (written.lifetime(), written.accepted);
        let receipts = written.into_receipts();
        match (batch_key, idempotency_key) {
            (Some((idempotency_key, hash)), _) => {
                idempotency_key.remember(tx, app.master_key(), hash, Some(tenant.key), lifetime, &receipts)?;
            }
            (None, Some(idempotency_key)) if accepted == 0 => idempotency_key.mark_replayed(),
            _ => {}
        }
        Ok((receipts, accepted))
    }

    pub(super) fn write_events(&self, tx: &mut Tx, plan: Plan, written: &mut Written) -> Result<()> {
        for ((entry, &place), deliveries) in self.entries.iter().zip(&self.places).zip(plan.deliveries) {
            let (key, receipt) = match self.first_receipt(tx, entry).map_err(|error| self.locate(place, error))? {
                Some(first) => first,
                None => {
                    let deliveries = deliveries.map_err(|error| self.locate(place, error))?;
                    self.check_external_id(tx, entry).map_err(|error| self.locate(place, error))?;
                    written.accepted += 1;
                    if let Identity::User(_) = self.permit.caller.identity {
                        self.permit.audit(tx, "event.publish", &entry.event.id.to_string())?;
                    }
                    accept(tx, self.permit.tenant.key, entry, deliveries)?
                }
            };
            (written.oldest, written.newest) = (written.oldest.min(key), written.newest.max(key));
            written.receipts.push((place, receipt));
        }
        Ok(())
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
