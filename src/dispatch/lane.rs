//! One endpoint's lane: read ahead, send, settle, sleep.
//!
//! A delivery is *held* from when the lane learns of it until its result is committed, and a held delivery is
//! never taken in again. Two orderings keep that sound. A read is merged before anything else is handled, so
//! it cannot bring back a delivery that was let go while it ran. And the inbox is drained before deliveries are
//! let go, so a hand-over that was overtaken by a read is seen while its delivery is still held.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
    time::Duration,
};

use futures_util::future::{BoxFuture, OptionFuture};
use tokio::{
    sync::Semaphore,
    task::{JoinError, JoinSet},
    time::{Instant, sleep, sleep_until, timeout},
};

use super::{
    GRACE,
    allowance::Held,
    pace::{RateLimit, Window},
    shard::Shard,
    target::Target,
};
use crate::{
    app::App,
    domain::{
        delivery::Parcel,
        error::Result,
        ids::{EndpointKey, EventKey},
        time::Time,
    },
    ledger::settle::{Report, settle},
    signals::{Inbox, LaneSignal},
    store::{
        ledger::queue::{self, Room, Turn},
        settings::endpoints,
    },
};

/// An idle lane stays this long, with its window and its keys, in case more work comes.
const LINGER: Duration = Duration::from_secs(30);

/// How long to wait after a failure of Hookwell's own, and for a connection when all are in use.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(500);
const PAUSE_FOR_CONNECTION: Duration = Duration::from_millis(25);

/// Results that may wait for the writer before the lane stops sending. It bounds what a crash repeats.
const MAX_UNSETTLED: usize = 512;

/// The deliveries whose results were committed, and when the first of them is due again.
type Settled = (Vec<EventKey>, Option<Time>);

enum Settings {
    /// To be read before anything is sent.
    Stale,
    /// Paused or deleted.
    Off,
    On(Arc<Target>, Arc<Semaphore>),
}

pub struct Lane {
    shard: Arc<Shard>,
    endpoint: EndpointKey,
    inbox: Inbox,
    settings: Settings,
    window: Window,
    rate_limit: RateLimit,

    held: HashSet<EventKey>,
    ready: VecDeque<(Parcel, Held)>,
    ready_bytes: usize,
    /// Kept between reads, since there may be room for only one parcel at a time.
    turn: Turn,
    attempts: JoinSet<(EventKey, Result<Report>)>,
    unsettled: Vec<Report>,
    settling: Option<BoxFuture<'static, Settled>>,

    /// Whether the database may have due deliveries that are not held.
    behind: bool,
    /// Whether a delivery that is settling may have been redriven already. Reads pass over it while it is held.
    behind_once_settled: bool,
    /// Whether the shared memory ran out. The lane reads again only when one of its attempts frees some.
    starved: bool,
    next_retry_at: Option<Time>,
    /// Nothing is read or started before this.
    resting_until: Option<Instant>,
}

impl Lane {
    pub(super) fn new(shard: Arc<Shard>, endpoint: EndpointKey, inbox: Inbox) -> Self {
        Self {
            shard,
            endpoint,
            inbox,
            settings: Settings::Stale,
            window: Window::default(),
            rate_limit: RateLimit::default(),
            held: HashSet::new(),
            ready: VecDeque::new(),
            ready_bytes: 0,
            turn: Turn::default(),
            attempts: JoinSet::new(),
            unsettled: Vec::new(),
            settling: None,
            behind: true,
            behind_once_settled: false,
            starved: false,
            next_retry_at: None,
            resting_until: None,
        }
    }

    pub async fn run(mut self) {
        let app = self.shard.app.clone();
        let mut storage = app.store.failing();
        let stopping = app.stopping.cancelled();
        tokio::pin!(stopping);
        loop {
            self.drain_inbox();
            self.start_settling();
            // While results cannot be recorded, sending more would only mean sending it twice.
            let storage_fails = storage.borrow_and_update().is_some();
            let mut blocked_until = None;
            if !storage_fails && self.resting_until.is_none() {
                blocked_until = self.start_attempts();
                if self.needs_to_read() {
                    self.read().await;
                    continue;
                }
            }
            let wake_at = [blocked_until, self.next_retry_at].into_iter().flatten().min();
            let is_idle = self.held.is_empty() && wake_at.is_none() && self.resting_until.is_none() && !storage_fails;
            tokio::select! {
                biased;
                () = &mut stopping => break,
                Some(settled) = OptionFuture::from(self.settling.as_mut()) => self.let_go(settled),
                Some(ended) = self.attempts.join_next() => self.attempts_ended(ended),
                Some(signal) = self.inbox.recv() => self.take(signal),
                Some(()) = OptionFuture::from(wake_at.map(|time| app.clock.sleep_until(time))) => self.look_at_clock(),
                Some(()) = OptionFuture::from(self.resting_until.map(sleep_until)) => self.resting_until = None,
                Ok(()) = storage.changed(), if storage_fails => {}
                Some(()) = OptionFuture::from(is_idle.then(|| sleep(LINGER))) => {
                    if app.signals.lanes.close(self.endpoint, &self.inbox) {
                        return;
                    }
                }
            }
        }
        self.finish().await;
    }

    fn drain_inbox(&mut self) {
        while let Ok(signal) = self.inbox.try_recv() {
            self.take(signal);
        }
    }

    fn take(&mut self, signal: LaneSignal) {
        self.behind_once_settled |= self.settling.is_some() && !matches!(signal, LaneSignal::Fresh(_));
        match signal {
            LaneSignal::Fresh(_) if matches!(self.settings, Settings::Off) => {}
            // When behind, it must not overtake older deliveries that are still in the database.
            LaneSignal::Fresh(parcel) if !self.behind && self.room().rows > 0 => self.hold(parcel),
            LaneSignal::Fresh(_) | LaneSignal::Due => self.behind = true,
            LaneSignal::Changed => {
                for (parcel, _) in self.ready.drain(..) {
                    self.held.remove(&parcel.event_key);
                }
                (self.settings, self.ready_bytes, self.behind, self.next_retry_at) = (Settings::Stale, 0, true, None);
            }
        }
    }

    fn room(&self) -> Room {
        let most = self.window.read_ahead();
        let bytes = most.bytes.saturating_sub(self.ready_bytes);
        Room { rows: if bytes == 0 { 0 } else { most.rows.saturating_sub(self.ready.len()) }, bytes }
    }

    fn hold(&mut self, parcel: Parcel) {
        if self.held.contains(&parcel.event_key) {
            return;
        }
        let bytes = self.shard.allowances.hold_bytes(parcel.bytes());
        if bytes.is_none() && self.has_parcels() {
            self.behind = true;
            return;
        }
        self.held.insert(parcel.event_key);
        self.ready_bytes += parcel.bytes();
        self.turn = Turn::after(&parcel);
        self.ready.push_back((parcel, bytes));
    }

    fn has_parcels(&self) -> bool {
        !self.ready.is_empty() || !self.attempts.is_empty()
    }

    fn look_at_clock(&mut self) {
        let now = self.shard.app.clock.now();
        self.behind |= self.next_retry_at.take_if(|due| *due <= now).is_some();
    }

    fn needs_to_read(&self) -> bool {
        match self.settings {
            Settings::Stale => true,
            Settings::Off => false,
            // In big gulps, since each read costs a thread switch.
            Settings::On(..) => {
                let (most, room) = (self.window.read_ahead(), self.room());
                let is_half_empty = room.rows * 2 >= most.rows && room.bytes * 2 >= most.bytes;
                self.behind && is_half_empty && !(self.starved && self.has_parcels())
            }
        }
    }

    async fn read(&mut self) {
        let read = if let Settings::Stale = self.settings { self.read_settings().await } else { self.read_due().await };
        if let Err(error) = read {
            tracing::error!(%error, "a lane cannot read its work, and will try again");
            self.rest(PAUSE_AFTER_ERROR);
        }
    }

    async fn read_settings(&mut self) -> Result<()> {
        let (app, key) = (&self.shard.app, self.endpoint);
        self.settings = match app.store.read(move |db| endpoints::get(db, key)).await? {
            Some(endpoint) if !endpoint.deleted && !endpoint.is_paused() => {
                self.rate_limit.remember(endpoint.health.last_attempt_at);
                let share = self.shard.allowances.tenant_share(endpoint.tenant.key);
                Settings::On(Arc::new(Target::new(app, &endpoint)?), share)
            }
            _ => Settings::Off,
        };
        Ok(())
    }

    async fn read_due(&mut self) -> Result<()> {
        let Shard { app, allowances, .. } = &*self.shard;
        let (endpoint, now, held, mut room) = (self.endpoint, app.clock.now(), self.held.clone(), self.room());
        room.bytes = room.bytes.min(allowances.bytes_left()).max(1);
        let turn = self.turn;
        let due = app.store.read(move |db| queue::due(db, endpoint, now, &held, room, turn)).await?;
        (self.behind, self.next_retry_at) = (due.more, due.next_retry_at);
        let (offered, before) = (due.parcels.len(), self.held.len());
        due.parcels.into_iter().for_each(|parcel| self.hold(parcel));
        self.starved = self.held.len() - before < offered;
        Ok(())
    }

    /// Returns when the rate limit next allows one, if it is in the way.
    fn start_attempts(&mut self) -> Option<Time> {
        let Settings::On(target, tenant_share) = &self.settings else { return None };
        let Shard { app, allowances, .. } = &*self.shard;
        while !self.ready.is_empty()
            && self.attempts.len() < self.window.size(target.max_concurrency)
            && self.unsettled.len() < MAX_UNSETTLED
        {
            let now = app.clock.now();
            if let blocked @ Some(_) = self.rate_limit.blocked_until(target.rate_limit_per_second, now) {
                return blocked;
            }
            let Some(slot) = allowances.send_slot(tenant_share, self.attempts.is_empty()) else {
                // With an attempt in flight, its end is the next chance.
                self.resting_until = self.attempts.is_empty().then(|| Instant::now() + PAUSE_FOR_CONNECTION);
                break;
            };
            let (parcel, bytes) = self.ready.pop_front()?;
            self.ready_bytes -= parcel.bytes();
            self.rate_limit.started(target.rate_limit_per_second, now);
            let (shard, target) = (self.shard.clone(), target.clone());
            self.attempts.spawn(async move {
                let _held = (slot, bytes);
                (parcel.event_key, target.attempt(&shard.app, &shard.egress, parcel, now).await)
            });
        }
        None
    }

    /// Takes in one ended attempt, and any others that have ended meanwhile.
    fn attempts_ended(&mut self, first: Result<(EventKey, Result<Report>), JoinError>) {
        self.starved = false;
        let mut next = Some(first);
        while let Some(ended) = next {
            match ended.expect("an attempt panicked") {
                (_, Ok(report)) => {
                    if let Settings::On(target, _) = &self.settings {
                        self.window.note(report.outcome.cause, target.max_concurrency);
                    }
                    self.unsettled.push(report);
                }
                (event_key, Err(error)) => {
                    tracing::error!(%error, "an attempt could not be made, and is not used up");
                    self.held.remove(&event_key);
                    self.behind = true;
                    self.rest(PAUSE_AFTER_ERROR);
                }
            }
            next = self.attempts.try_join_next();
        }
    }

    fn rest(&mut self, duration: Duration) {
        self.resting_until = Some(Instant::now() + duration);
    }

    /// One batch is with the writer at a time. What ends meanwhile makes up the next.
    fn start_settling(&mut self) {
        if self.settling.is_none() && !self.unsettled.is_empty() {
            let reports = std::mem::take(&mut self.unsettled).into();
            self.settling = Some(Box::pin(commit(self.shard.app.clone(), self.endpoint, reports)));
        }
    }

    fn let_go(&mut self, (keys, due_again): Settled) {
        self.settling = None;
        self.drain_inbox();
        for key in &keys {
            self.held.remove(key);
        }
        self.behind |= std::mem::take(&mut self.behind_once_settled);
        self.next_retry_at = [self.next_retry_at, due_again].into_iter().flatten().min();
        self.look_at_clock();
    }

    /// Lets attempts in flight end, and records them. One that is cut off stays due, and is not used up.
    async fn finish(mut self) {
        let deadline = Instant::now() + GRACE;
        while let Ok(Some(ended)) = tokio::time::timeout_at(deadline, self.attempts.join_next()).await {
            self.attempts_ended(ended);
        }
        self.attempts.abort_all();
        let record = async {
            self.start_settling();
            while let Some(settling) = self.settling.take() {
                settling.await;
                self.start_settling();
            }
        };
        if timeout(Duration::from_secs(1), record).await.is_err() {
            tracing::error!("results could not be recorded before stopping, so their attempts will be repeated");
        }
    }
}

/// A result that fails to commit is written again, not sent again.
async fn commit(app: App, endpoint: EndpointKey, reports: Arc<[Report]>) -> Settled {
    loop {
        let (shared, batch) = (app.clone(), reports.clone());
        match app.store.write(move |tx| settle(tx, &shared.config, endpoint, &batch)).await {
            Ok(due_again) => return (reports.iter().map(|report| report.event_key).collect(), due_again),
            // The writer has said that storage is failing, once for all lanes.
            Err(_) if app.store.check_writable().is_err() => {}
            Err(error) => tracing::error!(%error, "results could not be recorded, and will be written again"),
        }
        sleep(PAUSE_AFTER_ERROR).await;
    }
}
