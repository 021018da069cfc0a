//! Bringing a lane its settings and its deliveries, within the sending budget.
//!
//! One budget pays for a delivery from when its body is loaded until its attempt ends: for the body, and for the
//! connection that it will need. So a lane never sits on memory while it queues for a connection, or the other way
//! round. Lanes that send the same large body share one copy, though each pays, since the kernel copies it for each.

use std::sync::Arc;

use super::{
    attempt::Sender,
    lane::{Fetched, LaneSettings, Loaded, ReadRequest},
    transform::Transforms,
    weak_map::WeakMap,
};
use crate::{
    app::App,
    domain::{
        delivery::Progress,
        error::{Error, Result},
        ids::{DeliveryKey, EndpointKey, EventKey, RevisionKey},
        message::{BodyKind, DueDelivery, FreshDelivery, Message},
        tenant::TenantRef,
    },
    sharing::{Claim, Lease, Party},
    store::{
        Db,
        ledger::{
            bodies, deliveries, events,
            queue::{self, Flow, Queued, SMALL_DATA_BYTES, Small},
        },
        settings::endpoints,
    },
};

/// What an attempt takes beside its body: its buffers, and its TLS session.
const CONNECTION_BYTES: usize = 32 * 1024;
/// A lane that has to wait for the budget asks for several deliveries at once, up to this much.
const GULP_BYTES: usize = 256 * 1024;

/// Shared by all lanes.
pub struct Supply {
    app: App,
    /// The least that a delivery costs. It is raised where there are few file descriptors, so that they do not run out.
    least_cost: usize,
    large_messages: WeakMap<(EventKey, BodyKind), Message>,
    transforms: Arc<Transforms>,
}

/// What one read of the queue came to.
enum QueueRead {
    Deliveries(Fetched),
    /// The budget has no room for the first delivery. This much would do for the first few.
    NoRoom(usize),
    /// The first of these events needs this revision run on it.
    Unmade(RevisionKey, Vec<EventKey>),
    /// Retries are due later than their schedule allows, because the clock was ahead.
    RetriesTooLate,
}

impl Supply {
    pub fn new(app: App, max_connections: usize) -> Self {
        let (limits, transforms) = (app.budgets.sending.limits(), Arc::new(Transforms::new(app.clone())));
        let least_cost = limits.charge((limits.common + limits.reserve) / max_connections);
        Self { app, least_cost, large_messages: WeakMap::default(), transforms }
    }

    /// What is left beyond this point is enough for one small delivery to each endpoint that a tenant may have.
    pub fn is_crowded(&self) -> bool {
        let budget = &self.app.budgets.sending;
        budget.usage().held > budget.limits().common / 2
    }

    /// `None` if nothing may be sent.
    pub async fn settings(&self, endpoint: EndpointKey, party: Party) -> Result<Option<(LaneSettings, Sender)>> {
        let read = self.app.store.read_for(party, move |db| match queue::flow(db, endpoint)? {
            Flow::Shut => Ok(None),
            flow => Ok(endpoints::get(db, endpoint)?.map(|record| (record, flow))),
        });
        let Some((record, flow)) = read.await? else { return Ok(None) };
        Ok(Some((LaneSettings::new(&record, flow), Sender::new(&self.app, &record)?)))
    }

    /// `None` if the budget has no room for it now.
    pub fn load_fresh(&self, to: &Sender, fresh: FreshDelivery, is_prompt: bool) -> Option<Loaded> {
        let FreshDelivery { event_key, event, envelope, api_version } = fresh;
        let claim = claim(&to.tenant, to.endpoint, self.cost(event.data.len()), is_prompt);
        let lease = self.app.budgets.sending.try_take(claim)?;
        let message = Message::wrapped(event, &to.tenant.id, envelope, api_version);
        let message = self.share(event_key, BodyKind::Wrapped(envelope, api_version), message);
        Some(Loaded { delivery: DueDelivery { event_key, progress: Progress::default(), message }, lease })
    }

    /// At least one delivery, if any is due, however long it takes to make its body or to find room for it.
    pub async fn fetch(self: &Arc<Self>, to: &Sender, party: Party, request: &ReadRequest) -> Result<Fetched> {
        let (app, endpoint) = (&self.app, to.endpoint);
        // While others wait for the budget, a read without a share of it would most likely be in vain.
        let rows = if request.is_silent { 1 } else { request.wanted.rows.min(GULP_BYTES / self.least_cost).max(1) };
        let mut shortfall = (app.budgets.sending.usage().waiting > 0).then_some(rows * self.least_cost);
        loop {
            let mut paid = None;
            if let Some(bytes) = shortfall.take() {
                paid = Some(app.budgets.sending.take(claim(&to.tenant, endpoint, bytes, request.is_prompt)).await);
            }
            let (this, tenant, asked) = (self.clone(), to.tenant.clone(), request.clone());
            match app.store.read_for(party, move |db| this.read(db, &tenant, endpoint, &asked, paid)).await? {
                QueueRead::Deliveries(fetched) => return Ok(fetched),
                QueueRead::NoRoom(bytes) => shortfall = Some(bytes),
                QueueRead::Unmade(revision, due) => {
                    self.transforms.make(&to.tenant, endpoint, party, revision, due).await?;
                }
                QueueRead::RetriesTooLate => {
                    let longest = request.longest_delay;
                    app.store
                        .write_for(party, 500, move |tx| deliveries::cap_retries(tx, endpoint, tx.now + longest))
                        .await?;
                }
            }
        }
    }

    fn read(
        &self,
        db: &Db,
        tenant: &TenantRef,
        endpoint: EndpointKey,
        request: &ReadRequest,
        mut paid: Option<Lease>,
    ) -> Result<QueueRead> {
        let now = self.app.clock.now();
        let mut due = queue::due(db, endpoint, now, &request.wanted)?;
        if due.last_retry_at > Some(now + request.longest_delay) && deliveries::clock_was_ahead(db, endpoint, now)? {
            return Ok(QueueRead::RetriesTooLate);
        }
        // Many lanes may have asked for a full window before any of them had taken its share.
        if request.is_silent && due.keys.len() > 1 && self.is_crowded() {
            due.keys.truncate(1);
            due.more = true;
        }
        let mut fetched = Fetched { deliveries: Vec::new(), more: due.more, next_retry_at: due.next_retry_at };
        let mut bytes_ahead = 0;
        for (place, event_key) in due.keys.iter().copied().enumerate() {
            let queued = queue::queued(db, DeliveryKey { event: event_key, endpoint })?;
            let lease = queued.body_bytes.filter(|_| bytes_ahead < request.bytes_ahead).and_then(|bytes| {
                bytes_ahead += if place < request.rows_now { 0 } else { bytes };
                let claim = claim(tenant, endpoint, self.cost(bytes), request.is_prompt);
                let prepaid = paid.as_mut().and_then(|paid| paid.split(claim.amount));
                prepaid.or_else(|| self.app.budgets.sending.try_take(claim))
            });
            match (lease, queued.body_bytes, queued.kind) {
                (Some(lease), ..) => {
                    let (progress, message) = (queued.progress, self.message(db, tenant, event_key, queued)?);
                    fetched.deliveries.push(Loaded { delivery: DueDelivery { event_key, progress, message }, lease });
                }
                _ if place > 0 => return Ok(QueueRead::Deliveries(Fetched { more: true, ..fetched })),
                (None, Some(bytes), _) => {
                    let cost = self.cost(bytes);
                    return Ok(QueueRead::NoRoom(cost * due.keys.len().min(GULP_BYTES / cost).max(1)));
                }
                (None, None, BodyKind::Shared(revision)) => return Ok(QueueRead::Unmade(revision, due.keys)),
                (None, None, _) => return Err(Error::internal("a body that needs no making has no size")),
            }
        }
        Ok(QueueRead::Deliveries(fetched))
    }

    fn message(&self, db: &Db, tenant: &TenantRef, key: EventKey, queued: Queued) -> Result<Arc<Message>> {
        let Queued { event: label, kind, body_bytes, small, .. } = queued;
        if let Some(shared) =
            body_bytes.filter(|bytes| *bytes > SMALL_DATA_BYTES).and_then(|_| self.large_messages.get(&(key, kind)))
        {
            return Ok(shared);
        }
        let stored = match (kind, small) {
            (BodyKind::Wrapped(envelope, version), small) => {
                let event = if let Some(Small::Event(event)) = small { event } else { events::get(db, key)? };
                return Ok(self.share(key, kind, Message::wrapped(Arc::new(event), &tenant.id, envelope, version)));
            }
            (_, Some(Small::SharedBody(body))) => Some(Ok(body)),
            (BodyKind::Shared(revision), _) => bodies::shared(db, key, revision)?,
            (BodyKind::Own(endpoint), _) => bodies::own(db, DeliveryKey { event: key, endpoint })?,
        };
        let body = stored.and_then(Result::ok).ok_or_else(|| Error::internal("a stored body is missing"))?;
        Ok(self.share(key, kind, Message::whole(label, body)))
    }

    fn share(&self, key: EventKey, kind: BodyKind, message: Message) -> Arc<Message> {
        match message.data_bytes() > SMALL_DATA_BYTES {
            true => self.large_messages.share((key, kind), message),
            false => Arc::new(message),
        }
    }

    fn cost(&self, body_bytes: usize) -> usize {
        (CONNECTION_BYTES + body_bytes).max(self.least_cost)
    }
}

fn claim(tenant: &TenantRef, endpoint: EndpointKey, amount: usize, is_prompt: bool) -> Claim {
    Claim { party: Party::Deliveries(tenant.key), amount, endpoint: Some(endpoint), is_prompt }
}
