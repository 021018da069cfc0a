//! Carries out a lane's actions, and brings it what comes of them. It decides nothing.

use std::{
    future::poll_fn,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use parking_lot::Mutex;
use tokio::{
    sync::{oneshot, watch},
    time::{sleep, timeout},
};

use super::{
    attempt::Sender,
    lane::{Action, Input, Lane, LaneSettings, Loaded, Phase},
    supply::Supply,
};
use crate::{
    app::App,
    domain::{error::Result, ids::EndpointKey, report::Settlement, time::Time},
    egress::{Egress, Unsent},
    ledger::settle::settle,
    sharing::Party,
    signals::{Inbox, Mail},
    store::{Rollback, Tx},
};

/// How long attempts in flight get to finish when the server stops.
pub const GRACE: Duration = Duration::from_secs(8);
/// How long to wait after a failure of Hookwell's own.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(500);
/// How long a delivery waits for the proxy before its lane looks again: the endpoint may no longer need one.
const PROXY_WAIT: Duration = Duration::from_secs(30);

/// What the lanes of one thread share.
pub struct Outlet {
    pub app: App,
    pub supply: Arc<Supply>,
    pub egress: Egress,
}

/// Whose turn a lane's work takes. The scheduler reads it while the lane is not running.
pub struct Owner {
    inbox: Arc<Inbox>,
    phase: Mutex<Phase>,
}

impl Owner {
    pub fn new(inbox: Arc<Inbox>) -> Self {
        Self { inbox, phase: Mutex::default() }
    }

    /// A lane takes turns with its like, so one that keeps up or opens alone waits neither for backlogs nor for a
    /// thousand that are opening.
    pub fn party(&self) -> Party {
        let Some(&tenant) = self.inbox.tenant.get() else { return Party::Instance };
        match *self.phase.lock() {
            Phase::Opening if self.inbox.is_one_of_many => Party::MassOpenings(tenant),
            Phase::Opening => Party::Openings(tenant),
            Phase::KeepingUp => Party::Deliveries(tenant),
            Phase::Backlogged => Party::Backlog(tenant),
        }
    }
}

/// Something that has happened.
enum Happening {
    Mail(Mail),
    Settings(Box<Option<(LaneSettings, Sender)>>),
    Input(Input),
}

type Pending = Option<BoxFuture<'static, Happening>>;

pub struct Driver {
    outlet: Arc<Outlet>,
    owner: Arc<Owner>,
    lane: Lane,
    actions: Vec<Action>,
    sender: Option<Arc<Sender>>,
    attempts: FuturesUnordered<BoxFuture<'static, Input>>,
    reading: Pending,
    settling: Pending,
    timer: Pending,
    storage: watch::Receiver<Option<String>>,
    /// Ends when storage, which is failing, may have recovered.
    recovery: Pending,
    probes: Vec<oneshot::Sender<usize>>,
    is_crowded: bool,
    is_stopping: bool,
    is_closed: bool,
}

impl Driver {
    pub fn new(outlet: Arc<Outlet>, owner: Arc<Owner>) -> Self {
        let mut storage = outlet.app.store.failing();
        storage.mark_changed();
        Self {
            lane: Lane::new(outlet.app.clock.now()),
            outlet,
            owner,
            actions: Vec::new(),
            sender: None,
            attempts: FuturesUnordered::new(),
            reading: None,
            settling: None,
            timer: None,
            storage,
            recovery: None,
            probes: Vec::new(),
            is_crowded: false,
            is_stopping: false,
            is_closed: false,
        }
    }

    /// When the server stops, attempts in flight get some time to end. One that is cut off stays due, and is not used up.
    pub async fn run(mut self) {
        self.step(Input::Changed);
        self.run_while(|this| !this.is_stopping && !this.is_closed).await;
        timeout(GRACE, self.run_while(|this| !this.attempts.is_empty())).await.ok();
        self.attempts.clear();
        if timeout(Duration::from_secs(1), self.run_while(|this| this.settling.is_some())).await.is_err() {
            tracing::error!("results could not be recorded before stopping, so their attempts will be repeated");
        }
    }

    async fn run_while(&mut self, goes_on: fn(&Self) -> bool) {
        while goes_on(self) {
            match poll_fn(|context| self.poll_next(context)).await {
                Happening::Mail(mail) => self.open_mail(mail),
                Happening::Settings(read) => {
                    let (settings, sender) = read.unzip();
                    self.sender = sender.map(Arc::new);
                    self.sender.iter().for_each(|sender| _ = self.owner.inbox.tenant.set(sender.tenant.key));
                    self.step(Input::Settings(settings));
                }
                Happening::Input(input) => self.step(input),
            }
            self.look_at_budget();
        }
    }

    /// Mail comes first, so that a pause or a rotation that has been answered holds for the next attempt.
    fn poll_next(&mut self, context: &mut Context) -> Poll<Happening> {
        if let Some(mail) = self.owner.inbox.take(context) {
            return Poll::Ready(Happening::Mail(mail));
        }
        if self.storage.has_changed().unwrap_or(false) {
            return Poll::Ready(Happening::Input(self.look_at_storage()));
        }
        for pending in [&mut self.settling, &mut self.reading, &mut self.timer, &mut self.recovery] {
            if let Some(Poll::Ready(happening)) = pending.as_mut().map(|future| future.poll_unpin(context)) {
                *pending = None;
                return Poll::Ready(happening);
            }
        }
        if let Poll::Ready(Some(input)) = self.attempts.poll_next_unpin(context) {
            return Poll::Ready(Happening::Input(input));
        }
        if self.reading.is_none() && self.settling.is_none() {
            self.probes.drain(..).for_each(|probe| _ = probe.send(self.attempts.len()));
        }
        Poll::Pending
    }

    fn look_at_storage(&mut self) -> Input {
        let fails = self.storage.borrow_and_update().is_some();
        let mut storage = self.storage.clone();
        self.recovery =
            fails.then(|| async move { storage.changed().map(|_| Happening::Input(Input::Timer)).await }.boxed());
        Input::StorageFails(fails)
    }

    /// Lanes that keep moving are spared the budget's lock.
    fn look_at_budget(&mut self) {
        if self.lane.is_silent(self.outlet.app.clock.now()) && self.outlet.supply.is_crowded() != self.is_crowded {
            self.is_crowded = !self.is_crowded;
            self.step(Input::Crowded(self.is_crowded));
        }
    }

    fn open_mail(&mut self, Mail { fresh, mut is_due, has_changed, should_stop, mut probes }: Mail) {
        if should_stop {
            (self.is_stopping, self.reading) = (true, None);
            self.step(Input::Stop);
        }
        if has_changed {
            self.step(Input::Changed);
        }
        if self.storage.has_changed().unwrap_or(false) {
            let input = self.look_at_storage();
            self.step(input);
        }
        for fresh in fresh {
            self.look_at_budget();
            let now = self.outlet.app.clock.now();
            let sender =
                self.sender.as_ref().filter(|_| self.lane.takes_fresh(fresh.event_key, fresh.event.data.len(), now));
            match sender.and_then(|sender| self.outlet.supply.load_fresh(sender, fresh, self.lane.is_prompt(now))) {
                Some(loaded) => self.step(Input::Fresh(loaded)),
                None => {
                    is_due = true;
                    break;
                }
            }
        }
        if is_due {
            self.step(Input::Due);
        }
        if !probes.is_empty() {
            self.probes.append(&mut probes);
            // The clock may have moved without its timer having fired yet.
            self.step(Input::Timer);
        }
    }

    fn step(&mut self, input: Input) {
        let (now, mut actions) = (self.outlet.app.clock.now(), std::mem::take(&mut self.actions));
        self.lane.step(input, now, &mut actions);
        *self.owner.phase.lock() = self.lane.phase();
        actions.drain(..).for_each(|action| self.carry_out(action, now));
        self.actions = actions;
    }

    fn carry_out(&mut self, action: Action, now: Time) {
        let (outlet, endpoint, party) = (self.outlet.clone(), self.owner.inbox.endpoint, self.owner.party());
        let sender = || self.sender.clone().expect("a lane reads and sends only once it has settings");
        match action {
            Action::ReadSettings => {
                let read = async move {
                    Happening::Settings(Box::new(persist(|| outlet.supply.settings(endpoint, party)).await))
                };
                self.reading = Some(read.boxed());
            }
            Action::Read(request) => {
                let sender = sender();
                let read = async move {
                    Happening::Input(Input::Read(persist(|| outlet.supply.fetch(&sender, party, &request)).await))
                };
                self.reading = Some(read.boxed());
            }
            Action::Send(loaded) => self.attempts.push(send(outlet, sender(), loaded, now).boxed()),
            Action::Settle(settlement) => self.settling = Some(record(outlet, endpoint, party, settlement).boxed()),
            Action::SleepUntil(time) => {
                self.timer = Some(
                    async move { outlet.app.clock.sleep_until(time).map(|()| Happening::Input(Input::Timer)).await }
                        .boxed(),
                );
            }
            Action::Close => self.is_closed = outlet.app.signals.lanes.close(&self.owner.inbox),
        }
    }
}

async fn persist<T, F: Future<Output = Result<T>>>(read: impl Fn() -> F) -> T {
    loop {
        match read().await {
            Ok(found) => return found,
            Err(error) => tracing::error!(%error, "a lane cannot read its work, and will try again"),
        }
        sleep(PAUSE_AFTER_ERROR).await;
    }
}

async fn send(outlet: Arc<Outlet>, sender: Arc<Sender>, loaded: Loaded, now: Time) -> Input {
    let event_key = loaded.delivery.event_key;
    let unsent = match sender.attempt(&outlet.app, &outlet.egress, &loaded.delivery, now).await {
        Ok(report) => return Input::Answered(report),
        Err(unsent) => unsent,
    };
    match (unsent, outlet.egress.proxy()) {
        // It keeps its place in the lane's window, so that the lane falls still, and holds nothing that is shared.
        (Unsent::ProxyDown, Some(proxy)) => {
            drop(loaded);
            let waiting = Box::pin(timeout(PROXY_WAIT, proxy.until_reachable()));
            outlet.app.stopping.run_until_cancelled(waiting).await;
        }
        (error, _) => {
            tracing::error!(%error, "an attempt could not be made, and is not used up");
            sleep(PAUSE_AFTER_ERROR).await;
        }
    }
    Input::NotSent(event_key)
}

/// A result that fails to commit is written again, not sent again.
async fn record(outlet: Arc<Outlet>, endpoint: EndpointKey, party: Party, settlement: Settlement) -> Happening {
    let (app, settlement) = (&outlet.app, Arc::new(settlement));
    // Nothing refuses a result. One that has failed all the same gets a savepoint, and so fails no second group.
    let mut rollback = Rollback::NotNeeded;
    loop {
        let (shared, batch) = (app.clone(), settlement.clone());
        let change = move |tx: &mut Tx| settle(tx, &shared.config, endpoint, &batch);
        match app.store.write_with(party, settlement.reports.len(), rollback, change).await {
            Ok(due_again) => return Happening::Input(Input::Settled(due_again)),
            // The writer has said that storage is failing, once for all lanes.
            Err(_) if app.store.check_writable().is_err() => {}
            Err(error) => tracing::error!(%error, "results could not be recorded, and will be written again"),
        }
        rollback = Rollback::ToSavepoint;
        sleep(PAUSE_AFTER_ERROR).await;
    }
}
