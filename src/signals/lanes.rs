//! The inboxes of the lanes. A signal for an endpoint that has no lane opens one.

use std::collections::{HashMap, hash_map::Entry};

use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::domain::{delivery::Parcel, ids::EndpointKey};

#[derive(Debug)]
pub enum LaneSignal {
    /// A new pending delivery, handed over so that it need not be read back.
    Fresh(Parcel),
    /// Rows have become pending.
    Due,
    /// The endpoint, or rows that the lane may have read ahead, are not as they were.
    Changed,
}

pub type Inbox = UnboundedReceiver<LaneSignal>;

#[derive(Default)]
pub struct Lanes(Mutex<Registry>);

#[derive(Default)]
struct Registry {
    open: HashMap<EndpointKey, UnboundedSender<LaneSignal>>,
    /// `None` while nothing is being sent. Signals can then be dropped, since the database is the queue.
    dispatcher: Option<UnboundedSender<(EndpointKey, Inbox)>>,
}

impl Lanes {
    /// The lanes that need to be run, as they open.
    pub fn openings(&self) -> UnboundedReceiver<(EndpointKey, Inbox)> {
        let (dispatcher, openings) = unbounded_channel();
        self.0.lock().dispatcher = Some(dispatcher);
        openings
    }

    pub fn send(&self, endpoint: EndpointKey, signal: LaneSignal) {
        let Registry { open, dispatcher: Some(dispatcher) } = &mut *self.0.lock() else { return };
        // These sends fail only at shutdown, when the rows are left for the next start.
        match open.entry(endpoint) {
            Entry::Occupied(lane) => lane.get().send(signal).ok(),
            // A new lane begins by reading what is due, so it has no use for the signal.
            Entry::Vacant(place) => {
                let (lane, inbox) = unbounded_channel();
                place.insert(lane);
                dispatcher.send((endpoint, inbox)).ok()
            }
        };
    }

    pub(super) fn tell_all_changed(&self) {
        for lane in self.0.lock().open.values() {
            lane.send(LaneSignal::Changed).ok();
        }
    }

    /// Closes an idle lane, unless a signal has just come for it.
    pub fn close(&self, endpoint: EndpointKey, inbox: &Inbox) -> bool {
        let mut registry = self.0.lock();
        inbox.is_empty() && registry.open.remove(&endpoint).is_some()
    }
}
