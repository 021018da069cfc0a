//! Idle connections, for all hosts together.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::task::AbortHandle;

use super::destination::Peer;
use crate::{clock::Clock, domain::time::Time};

const MAX_IDLE: Duration = Duration::from_secs(30);

/// A name is looked up only to connect. So under steady traffic, this is how long an expired record is still followed.
const MAX_AGE: Duration = Duration::from_secs(50);

pub struct Pool<C> {
    capacity: usize,
    clock: Clock,
    state: Mutex<State<C>>,
}

struct State<C> {
    /// Longest idle first. It is short, and a busy peer's connections are at its end, so it needs no index.
    idle: VecDeque<Idle<C>>,
    /// Started by the first connection to arrive, and ends when it finds none.
    reaper: Option<AbortHandle>,
}

struct Idle<C> {
    peer: Arc<Peer>,
    opened_at: Time,
    since: Time,
    connection: C,
}

impl<C> Idle<C> {
    /// A clock that was set back says nothing of a connection's age, so that ends it too.
    fn is_usable(&self, now: Time) -> bool {
        (self.since..self.since + MAX_IDLE).contains(&now) && (self.opened_at..self.opened_at + MAX_AGE).contains(&now)
    }
}

impl<C: Send + 'static> Pool<C> {
    pub fn new(capacity: usize, clock: Clock) -> Arc<Self> {
        Arc::new(Self { capacity, clock, state: Mutex::new(State { idle: VecDeque::new(), reaper: None }) })
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The one used last, which is the least likely to have been closed, and lets a burst's spares run out of time.
    pub fn take(&self, peer: &Arc<Peer>) -> Option<C> {
        let (idle, now) = (&mut self.state.lock().idle, self.clock.now());
        loop {
            let found = idle.remove(idle.iter().rposition(|idle| idle.peer == *peer)?)?;
            if found.is_usable(now) {
                return Some(found.connection);
            }
        }
    }

    /// A full pool closes the connection that has been idle longest.
    pub fn put(self: &Arc<Self>, peer: Arc<Peer>, opened_at: Time, connection: C) {
        let mut state = self.state.lock();
        state.idle.push_back(Idle { peer, opened_at, since: self.clock.now(), connection });
        if state.idle.len() > self.capacity {
            state.idle.pop_front();
        }
        let start_reaper = || tokio::spawn(reap(Arc::downgrade(self), self.clock.clone())).abort_handle();
        state.reaper.get_or_insert_with(start_reaper);
    }

    /// Closes what is out of time, and says when to look again.
    fn close_expired(&self) -> Option<Time> {
        let (mut state, now) = (self.state.lock(), self.clock.now());
        state.idle.retain(|idle| idle.is_usable(now));
        if state.idle.is_empty() {
            state.reaper = None;
        }
        state.idle.front().map(|longest| longest.since + MAX_IDLE)
    }
}

async fn reap<C: Send + 'static>(pool: Weak<Pool<C>>, clock: Clock) {
    while let Some(next) = pool.upgrade().and_then(|pool| pool.close_expired()) {
        clock.sleep_until(next).await;
    }
}

impl<C> Drop for State<C> {
    fn drop(&mut self) {
        self.reaper.iter().for_each(AbortHandle::abort);
    }
}

#[cfg(test)]
mod tests {
    use tokio::task::yield_now;
    use url::Host;

    use super::*;
    use crate::{domain::header::HeaderCase, egress::tls::TlsIdentity};

    const START: Time = Time::from_millis(1_782_907_200_000);

    fn peer(name: &str) -> Arc<Peer> {
        let (tls, host) = (Some(TlsIdentity::Anonymous), Host::Domain(name.to_owned()));
        Arc::new(Peer { port: 443, tls, host, header_case: HeaderCase::Lower })
    }

    #[tokio::test]
    async fn the_newest_is_reused_and_the_oldest_of_any_host_makes_room() {
        let pool = Pool::new(3, Clock::manual(START));
        for (number, name) in ["a", "b", "a", "b"].into_iter().enumerate() {
            pool.put(peer(name), START, number);
        }
        let taken = ["b", "b", "b", "a", "a"].map(|name| pool.take(&peer(name)));
        assert_eq!(taken, [Some(3), Some(1), None, Some(2), None]);
    }

    #[tokio::test]
    async fn another_port_or_scheme_is_another_peer() {
        let pool = Pool::new(3, Clock::manual(START));
        pool.put(peer("a"), START, ());
        for (port, tls) in [(8443, peer("a").tls.clone()), (443, None)] {
            assert_eq!(pool.take(&Arc::new(Peer { port, tls, ..Peer::clone(&peer("a")) })), None);
        }
    }

    #[tokio::test]
    async fn a_busy_connection_still_ends_with_age_or_when_the_clock_is_set_back() {
        for (now, is_kept) in [(START + MAX_AGE / 2, true), (START + MAX_AGE, false), (Time::from_millis(0), false)] {
            let pool = Pool::new(1, Clock::manual(now));
            pool.put(peer("a"), START, ());
            assert_eq!(pool.take(&peer("a")).is_some(), is_kept, "{now}");
        }
    }

    #[tokio::test]
    async fn idle_connections_are_closed_unasked_and_then_no_task_is_left() {
        let (clock, connection) = (Clock::manual(START), Arc::new(()));
        let pool = Pool::new(2, clock.clone());
        let open_and_tasks =
            || (Arc::strong_count(&connection) - 1, tokio::runtime::Handle::current().metrics().num_alive_tasks());
        for _ in 0..2 {
            assert_eq!(open_and_tasks(), (0, 0));
            pool.put(peer("a"), clock.now(), connection.clone());
            for expected in [(1, 1), (0, 0)] {
                clock.advance(MAX_IDLE / 2);
                yield_now().await;
                assert_eq!(open_and_tasks(), expected);
            }
        }
    }
}
