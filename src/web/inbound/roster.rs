//! What each open connection is doing, so that the one that will be missed least can be closed.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};
use tokio_util::sync::CancellationToken;

use crate::sharing::{Budget, Claim, Lease, Party};

/// In the order in which connections are closed to make room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// Between requests, or before the first.
    Idle,
    /// Waiting for the client to take more of a reply.
    Replying,
    /// Handling a request that has changed nothing yet.
    Reading,
    /// Handling a request that holds a share of a budget. The budgets allow fewer of these than there can be
    /// connections, so there is always another to close.
    Leased,
}

impl Activity {
    /// How long a connection is spared, so that a crowd does not close each one before it can be of use.
    fn protection(self) -> Duration {
        match self {
            Self::Idle => Duration::from_millis(100),
            Self::Replying | Self::Reading => Duration::from_secs(1),
            Self::Leased => Duration::MAX,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Posture {
    pub activity: Activity,
    pub since: Instant,
    /// Whether some of the last request's body has not been read.
    pub is_body_unread: bool,
    is_dismissed: bool,
}

impl Posture {
    pub fn waits_for_client(&self) -> bool {
        self.is_body_unread || self.activity <= Activity::Replying
    }
}

struct Entry {
    posture: Mutex<Posture>,
    dismissal: Notify,
    /// Pays for a buffer that a long head has grown, which lasts as long as the connection.
    large_head: Mutex<Option<Lease>>,
}

impl Entry {
    fn dismiss_if(&self, is_due: impl Fn(&Posture) -> bool) -> bool {
        let mut posture = self.posture.lock();
        posture.is_dismissed = is_due(&posture);
        if posture.is_dismissed {
            self.dismissal.notify_one();
        }
        posture.is_dismissed
    }
}

#[derive(Default)]
pub struct Roster {
    /// By number, which follows the order of arrival.
    entries: Mutex<BTreeMap<u64, Arc<Entry>>>,
    arrivals: AtomicU64,
    is_crowded: AtomicBool,
    /// Cancelled once no more connections will be accepted.
    pub closing: CancellationToken,
}

impl Roster {
    pub fn seat(self: &Arc<Self>, lease: Lease) -> Seat {
        let number = self.arrivals.fetch_add(1, Ordering::Relaxed) + 1;
        let posture =
            Posture { activity: Activity::Idle, since: Instant::now(), is_body_unread: false, is_dismissed: false };
        let entry =
            Arc::new(Entry { posture: Mutex::new(posture), dismissal: Notify::new(), large_head: Mutex::default() });
        self.entries.lock().insert(number, entry.clone());
        Seat { roster: self.clone(), number, entry, _lease: lease }
    }

    /// Of the newest connection.
    pub fn last_number(&self) -> u64 {
        self.arrivals.load(Ordering::Relaxed)
    }

    /// Whether a connection waits for room and none can be closed for it. Replies then close theirs.
    pub fn is_crowded(&self) -> bool {
        self.is_crowded.load(Ordering::Relaxed)
    }

    pub fn set_crowded(&self, is_crowded: bool) {
        self.is_crowded.store(is_crowded, Ordering::Relaxed);
    }

    /// Closes the connection that has done least for longest. False if all are protected.
    pub fn dismiss_least_active(&self) -> bool {
        let now = Instant::now();
        let is_unprotected = |posture: &Posture| now - posture.since >= posture.activity.protection();
        let entries = self.entries.lock();
        let standings = entries.values().map(|entry| (*entry.posture.lock(), entry));
        let least = standings.filter(|(posture, _)| is_unprotected(posture));
        let least = least.min_by_key(|(posture, _)| (posture.activity, posture.since));
        least.is_some_and(|(_, entry)| entry.dismiss_if(is_unprotected))
    }

    /// Of the connections that have a share for a large head, closes the one that has done least for longest, and takes it.
    fn take_over_large_head(&self) -> Option<Lease> {
        let can_go = |posture: &Posture| posture.activity < Activity::Leased;
        let entries = self.entries.lock();
        let holders = entries.values().filter(|entry| entry.large_head.lock().is_some());
        let standings = holders.map(|entry| (*entry.posture.lock(), entry)).filter(|(posture, _)| can_go(posture));
        let (_, entry) = standings.min_by_key(|(posture, _)| (posture.activity, posture.since))?;
        entry.dismiss_if(can_go).then(|| entry.large_head.lock().take())?
    }

    /// Closes those up to number `last` that are due. False if none of them was still open.
    pub fn dismiss_up_to(&self, last: u64, is_due: impl Fn(&Posture) -> bool) -> bool {
        let entries = self.entries.lock();
        entries.range(..=last).for_each(|(_, entry)| _ = entry.dismiss_if(&is_due));
        entries.range(..=last).next().is_some()
    }
}

/// A connection's place on the roster, with its share of the budget.
pub struct Seat {
    pub roster: Arc<Roster>,
    number: u64,
    entry: Arc<Entry>,
    _lease: Lease,
}

impl Seat {
    pub fn posture(&self) -> Posture {
        *self.entry.posture.lock()
    }

    /// This overturns a dismissal that has not been acted on, since that was for what the connection did before.
    pub fn begin(&self, activity: Activity) {
        let mut posture = self.entry.posture.lock();
        *posture = Posture { activity, since: Instant::now(), is_dismissed: false, ..*posture };
    }

    pub fn set_body_unread(&self, is_body_unread: bool) {
        let mut posture = self.entry.posture.lock();
        *posture = Posture { is_body_unread, is_dismissed: false, ..*posture };
    }

    /// Anyone can begin a long head and never end it, so a newcomer does not wait for a share: it takes one over.
    /// False if all who have one are protected.
    pub fn pay_for_large_head(&self, budget: &Budget) -> bool {
        if self.entry.large_head.lock().is_some() {
            return true;
        }
        let lease = budget.try_take(Claim::new(Party::Anonymous, 1)).or_else(|| self.roster.take_over_large_head());
        let is_paid = lease.is_some();
        *self.entry.large_head.lock() = lease;
        is_paid
    }

    pub async fn dismissed(&self) {
        while !self.posture().is_dismissed {
            self.entry.dismissal.notified().await;
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.roster.entries.lock().remove(&self.number);
    }
}
