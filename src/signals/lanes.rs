//! The inboxes of the lanes. A signal for an endpoint that has no lane opens one.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::{Arc, OnceLock},
    task::{Context, Waker},
};

use parking_lot::Mutex;
use tokio::sync::{
    Notify,
    mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    oneshot, watch,
};

use crate::domain::{
    ids::{EndpointKey, TenantKey},
    message::FreshDelivery,
};

/// An inbox takes no more hand-overs than a lane could use, however long its thread is busy.
const MOST_FRESH: usize = 512;

#[derive(Clone, Copy, Debug)]
pub enum LaneSignal {
    /// Rows have become due.
    Due,
    /// The endpoint, or rows that the lane may have read ahead, are not as they were.
    Changed,
}

/// Pending work for a lane.
#[derive(Debug)]
pub struct HandOver {
    pub tenant: TenantKey,
    pub endpoint: EndpointKey,
    /// The delivery itself, which spares the lane a read. `None` if its body has yet to be made.
    pub fresh: Option<FreshDelivery>,
    /// Whether many lanes are given work at once.
    pub is_one_of_many: bool,
}

impl HandOver {
    /// What was waiting when the server started.
    pub fn at_start(tenant: TenantKey, endpoint: EndpointKey) -> Self {
        Self { tenant, endpoint, fresh: None, is_one_of_many: true }
    }
}

/// What has come for a lane since it last looked. Signals of one kind count once.
#[derive(Debug, Default)]
pub struct Mail {
    /// New deliveries, handed over so that they need not be read back. None is newer than what made `is_due` true.
    pub fresh: Vec<FreshDelivery>,
    pub is_due: bool,
    pub has_changed: bool,
    pub should_stop: bool,
    /// Each is told, once the lane has nothing to do but wait, how many attempts it has in flight.
    pub probes: Vec<oneshot::Sender<usize>>,
}

#[derive(Debug)]
pub struct Inbox {
    pub endpoint: EndpointKey,
    /// Unknown until the lane has read its settings, unless whoever opened it knew.
    pub tenant: OnceLock<TenantKey>,
    /// Whether the lane was opened together with many others.
    pub is_one_of_many: bool,
    contents: Mutex<(Option<Mail>, Option<Waker>)>,
}

impl Inbox {
    /// If there is no mail, the task is woken when some comes.
    pub fn take(&self, context: &Context) -> Option<Mail> {
        let (mail, waker) = &mut *self.contents.lock();
        waker.get_or_insert_with(|| context.waker().clone()).clone_from(context.waker());
        mail.take()
    }

    fn put(&self, add: impl FnOnce(&mut Mail)) {
        let (mail, waker) = &mut *self.contents.lock();
        if let (None, Some(waker)) = (&mail, waker) {
            waker.wake_by_ref();
        }
        add(mail.get_or_insert_default());
    }
}

#[derive(Default)]
pub struct Lanes {
    registry: Mutex<Registry>,
    /// Whether the dispatcher has opened a lane for all that was waiting when it started.
    has_started: watch::Sender<bool>,
    closing: Notify,
}

#[derive(Default)]
struct Registry {
    open: HashMap<EndpointKey, Arc<Inbox>>,
    /// `None` while nothing is being sent. Signals can then be dropped, since the database is the queue.
    dispatcher: Option<UnboundedSender<Arc<Inbox>>>,
    /// Counts signals.
    sent: u64,
}

impl Lanes {
    /// The lanes that need to be run, as they open.
    pub fn openings(&self) -> UnboundedReceiver<Arc<Inbox>> {
        let (dispatcher, openings) = unbounded_channel();
        self.registry.lock().dispatcher = Some(dispatcher);
        openings
    }

    pub fn note_started(&self) {
        self.has_started.send_replace(true);
    }

    pub fn send(&self, endpoint: EndpointKey, signal: LaneSignal) {
        self.deliver(endpoint, None, false, |mail| match signal {
            LaneSignal::Due => mail.is_due = true,
            LaneSignal::Changed => mail.has_changed = true,
        });
    }

    pub fn hand_over(&self, HandOver { tenant, endpoint, fresh, is_one_of_many }: HandOver) {
        self.deliver(endpoint, Some(tenant), is_one_of_many, |mail| match fresh {
            Some(fresh) if !mail.is_due && mail.fresh.len() < MOST_FRESH => mail.fresh.push(fresh),
            _ => mail.is_due = true,
        });
    }

    fn deliver(
        &self,
        endpoint: EndpointKey,
        tenant: Option<TenantKey>,
        is_one_of_many: bool,
        add: impl FnOnce(&mut Mail),
    ) {
        let Registry { open, dispatcher: Some(dispatcher), sent } = &mut *self.registry.lock() else { return };
        *sent += 1;
        match open.entry(endpoint) {
            Entry::Occupied(inbox) => inbox.get().put(add),
            // A new lane begins by reading what is due, so it has no use for the signal.
            Entry::Vacant(place) => {
                let tenant = tenant.map_or_else(OnceLock::new, OnceLock::from);
                let inbox =
                    place.insert(Arc::new(Inbox { endpoint, tenant, is_one_of_many, contents: Mutex::default() }));
                // This fails only at shutdown, when the rows are left for the next start.
                dispatcher.send(inbox.clone()).ok();
            }
        }
    }

    pub(super) fn tell_all_changed(&self) {
        self.registry.lock().open.values().for_each(|inbox| inbox.put(|mail| mail.has_changed = true));
    }

    /// Tells every lane to stop, and opens no more.
    pub fn stop(&self) {
        let mut registry = self.registry.lock();
        registry.dispatcher = None;
        registry.open.drain().for_each(|(_, inbox)| inbox.put(|mail| mail.should_stop = true));
    }

    /// Closes an idle lane, unless a signal has just come for it.
    pub fn close(&self, inbox: &Inbox) -> bool {
        let (registry, (mail, waker)) = (&mut *self.registry.lock(), &mut *inbox.contents.lock());
        let closes = mail.is_none() && registry.open.remove(&inbox.endpoint).is_some();
        if closes {
            // The lane's task holds its inbox, so a waker that stayed here would keep both for ever.
            *waker = None;
            self.closing.notify_one();
        }
        closes
    }

    /// Ends once a lane has closed since the last call.
    pub async fn one_closed(&self) {
        self.closing.notified().await;
    }

    /// Waits until no lane will do anything more before an answer comes, time passes or it is told something.
    /// Returns how many attempts are in flight then.
    pub async fn idle(&self) -> usize {
        self.has_started.subscribe().wait_for(|has_started| *has_started).await.ok();
        loop {
            let (sent, probes) = self.probe_all();
            let mut in_flight = 0;
            for probe in probes {
                in_flight += probe.await.unwrap_or(0);
            }
            // One lane's results can make work for another that had answered already, as an alert does.
            if self.registry.lock().sent == sent {
                return in_flight;
            }
        }
    }

    fn probe_all(&self) -> (u64, Vec<oneshot::Receiver<usize>>) {
        let registry = self.registry.lock();
        let probe = |inbox: &Arc<Inbox>| {
            let (probe, answer) = oneshot::channel();
            inbox.put(|mail| mail.probes.push(probe));
            answer
        };
        (registry.sent, registry.open.values().map(probe).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::task::Wake;

    use super::*;

    struct LaneTask(Arc<Inbox>);

    impl Wake for LaneTask {
        fn wake(self: Arc<Self>) {}
    }

    #[test]
    fn a_lane_that_has_closed_is_freed() {
        let lanes = Lanes::default();
        let mut openings = lanes.openings();
        lanes.send(EndpointKey(1), LaneSignal::Due);
        let task = Arc::new(LaneTask(openings.try_recv().unwrap()));
        assert!(task.0.take(&Context::from_waker(&task.clone().into())).is_none());

        assert!(lanes.close(&task.0));

        assert_eq!((Arc::strong_count(&task), Arc::strong_count(&task.0)), (1, 1));
    }
}
