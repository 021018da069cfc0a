//! From a name to the addresses that the guard permits: one lookup at a time for each name, kept while its records last.

mod lookup;
mod transport;

use std::{
    collections::HashMap,
    net::{IpAddr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared, WeakShared},
};
use hickory_resolver::net::NetError;
pub use lookup::Lookup;
use parking_lot::Mutex;
use url::Host;

use super::{
    failure::Failure,
    guard::{Guard, Refusal},
};
use crate::{clock::Clock, domain::time::Time};

/// The longest that an answer or the system's settings are kept. The name server has a cache of its own, so this one
/// only has to serve a burst of connections.
const MAX_KEPT: Duration = Duration::from_secs(10);

/// More would not get a turn within the default timeout.
const MAX_ADDRESSES: usize = 10;

/// Below this many names, forgetting the stale ones is not worth a pass.
const FEW_NAMES: usize = 64;

#[derive(Clone)]
pub struct Addresses {
    /// In the order to try them.
    pub permitted: Arc<[IpAddr]>,
    /// Why another of the name's addresses was left out, if one was.
    pub left_out: Option<Refusal>,
}

type Verdict = Result<Addresses, Refusal>;
type Resolving = BoxFuture<'static, Result<Verdict, NetError>>;

pub struct Names {
    servers: Option<Vec<SocketAddr>>,
    /// `None` for hosts that the operator chose.
    guard: Option<Arc<Guard>>,
    clock: Clock,
    /// Not made until a name is first needed.
    lookup: Mutex<Option<Kept<Arc<Lookup>>>>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    names: HashMap<String, Entry>,
    /// How many were left when the stale ones were last forgotten.
    survivors: usize,
}

enum Entry {
    /// The attempts that wait for a lookup own it, so it ends with the last of them.
    Asked(WeakShared<Resolving>),
    Answered(Kept<Verdict>),
}

struct Kept<T> {
    value: T,
    during: std::ops::Range<Time>,
}

impl<T: Clone> Kept<T> {
    fn new(value: T, now: Time, lifetime: Duration) -> Self {
        Self { value, during: now..now + lifetime.min(MAX_KEPT) }
    }

    fn at(&self, now: Time) -> Option<T> {
        self.during.contains(&now).then(|| self.value.clone())
    }
}

impl Entry {
    fn at(&self, now: Time) -> Option<Shared<Resolving>> {
        match self {
            Self::Asked(resolving) => resolving.upgrade(),
            Self::Answered(kept) => kept.at(now).map(|verdict| std::future::ready(Ok(verdict)).boxed().shared()),
        }
    }
}

impl Names {
    /// `None` asks the system's name servers.
    pub fn new(servers: Option<Vec<SocketAddr>>, guard: Option<Arc<Guard>>, clock: Clock) -> Self {
        Self { servers, guard, clock, lookup: Mutex::default(), known: Mutex::default() }
    }

    /// A direct connection is made only to these, so no answer can change between the guard's check and its use.
    pub async fn resolve(self: &Arc<Self>, host: &Host) -> Result<Addresses, Failure> {
        Ok(match host {
            Host::Domain(name) => self.join_or_start(name).await.map_err(Failure::Lookup)??,
            Host::Ipv4(address) => self.judge(vec![(*address).into()])?,
            Host::Ipv6(address) => self.judge(vec![(*address).into()])?,
        })
    }

    fn judge(&self, found: Vec<IpAddr>) -> Verdict {
        let (left_out, permitted) = match &self.guard {
            Some(guard) => (guard.check_all(&found).err(), guard.sift(found)?),
            None => (None, found),
        };
        Ok(Addresses { permitted: in_order(&permitted), left_out })
    }

    fn join_or_start(self: &Arc<Self>, name: &str) -> Shared<Resolving> {
        let (mut known, now) = (self.known.lock(), self.clock.now());
        if let Some(resolving) = known.names.get(name).and_then(|entry| entry.at(now)) {
            return resolving;
        }
        if known.names.len() >= FEW_NAMES.max(2 * known.survivors) {
            known.names.retain(|_, entry| entry.at(now).is_some());
            known.survivors = known.names.len();
        }
        let resolving = self.clone().look_up(name.to_owned()).boxed().shared();
        known.names.insert(name.to_owned(), Entry::Asked(resolving.downgrade().expect("it has not been polled")));
        resolving
    }

    async fn look_up(self: Arc<Self>, name: String) -> Result<Verdict, NetError> {
        let found = self.lookup()?.addresses(&name).await?;
        let verdict = self.judge(found.addresses);
        let kept = Kept::new(verdict.clone(), self.clock.now(), found.lifetime);
        self.known.lock().names.insert(name, Entry::Answered(kept));
        Ok(verdict)
    }

    /// The system's settings are read again now and then, so that a change to them needs no restart.
    fn lookup(&self) -> Result<Arc<Lookup>, NetError> {
        let (mut kept, now) = (self.lookup.lock(), self.clock.now());
        if let Some(lookup) = kept.as_ref().and_then(|kept| kept.at(now)) {
            return Ok(lookup);
        }
        let lookup = Arc::new(Lookup::new(self.servers.as_deref())?);
        *kept = Some(Kept::new(lookup.clone(), now, MAX_KEPT));
        Ok(lookup)
    }
}

/// IPv6 and IPv4 by turns, so that a family which is broken here or there costs one short wait (RFC 8305, 4).
fn in_order(addresses: &[IpAddr]) -> Arc<[IpAddr]> {
    let (v6, v4): (Vec<IpAddr>, Vec<IpAddr>) = addresses.iter().partition(|address| address.is_ipv6());
    (0..MAX_ADDRESSES).flat_map(|turn| [v6.get(turn), v4.get(turn)]).flatten().copied().take(MAX_ADDRESSES).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn families_take_turns_and_only_so_many_are_kept() {
        let addresses = |list: &str| list.split(' ').map(|text| text.parse().unwrap()).collect::<Vec<IpAddr>>();
        let ordered = in_order(&addresses("127.0.0.3 127.0.0.1 127.0.0.2 ::1"));
        assert_eq!(*ordered, addresses("::1 127.0.0.3 127.0.0.1 127.0.0.2"));
        assert_eq!(in_order(&[ordered[0]; 100]).len(), MAX_ADDRESSES);
    }
}
