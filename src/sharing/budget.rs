//! A limited amount of something, which tasks wait for and give back.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::oneshot;

use super::{
    accounts::{Accounts, Limits, Share},
    claim::{Claim, Party},
    rota::Ticket,
};

/// A shortage is logged when it begins. It has ended once no claim has met it for this long.
const QUIET: Duration = Duration::from_mins(10);

#[derive(Clone)]
pub struct Budget(Arc<Shared>);

struct Shared {
    name: &'static str,
    limits: Limits,
    state: Mutex<State>,
}

struct State {
    accounts: Accounts<oneshot::Sender<Lease>>,
    shortages: u64,
    last_shortage: Option<Instant>,
}

/// A budget's figures, for metrics.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub name: &'static str,
    pub total: usize,
    pub held: usize,
    pub waiting: usize,
    /// Claims that have had to wait, or were refused.
    pub shortages: u64,
}

impl Budget {
    pub fn new(name: &'static str, limits: Limits) -> Self {
        let state = State { accounts: Accounts::new(limits), shortages: 0, last_shortage: None };
        Self(Arc::new(Shared { name, limits, state: Mutex::new(state) }))
    }

    pub fn limits(&self) -> Limits {
        self.0.limits
    }

    /// `None` if it would have to wait.
    pub fn try_take(&self, claim: Claim) -> Option<Lease> {
        let mut state = self.0.state.lock();
        let share = state.accounts.try_take(claim);
        if share.is_none() {
            self.note_shortage(&mut state, claim.party);
        }
        share.map(|share| self.lease(share))
    }

    /// Waits for the claim's turn. Dropping the future withdraws it.
    pub async fn take(&self, claim: Claim) -> Lease {
        if let Some(lease) = self.try_take(claim) {
            return lease;
        }
        let (sender, lease) = oneshot::channel();
        let _place = {
            let mut state = self.0.state.lock();
            let place = Place { budget: self, party: claim.party, ticket: state.accounts.queue(claim, sender) };
            self.serve(state, claim.party);
            place
        };
        lease.await.expect("a claim leaves the queue only with its lease, or with this future")
    }

    pub fn usage(&self) -> Usage {
        let (Shared { name, limits, .. }, state) = (&*self.0, self.0.state.lock());
        let (held, waiting) = (state.accounts.held(), state.accounts.waiting());
        Usage { name, total: limits.common + limits.reserve, held, waiting, shortages: state.shortages }
    }

    /// That the chores wait for each other, as they do at every start, is not worth a line in the log.
    fn note_shortage(&self, state: &mut State, party: Party) {
        state.shortages += 1;
        let now = Instant::now();
        if party != Party::Instance && state.last_shortage.replace(now).is_none_or(|last| now - last > QUIET) {
            tracing::warn!(budget = self.0.name, "a budget is used up, so tenants take turns at it");
        }
    }

    fn lease(&self, share: Share) -> Lease {
        Lease { budget: self.clone(), share }
    }

    fn serve(&self, mut state: MutexGuard<State>, party: Party) {
        let served = Vec::from_iter(std::iter::from_fn(|| state.accounts.serve(party)));
        // A lease whose waiter has just left is dropped here, which takes the lock.
        drop(state);
        for (share, waiter) in served {
            waiter.send(self.lease(share)).ok();
        }
    }
}

/// A claim's place in the queue.
struct Place<'a> {
    budget: &'a Budget,
    party: Party,
    ticket: Ticket,
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let mut state = self.budget.0.state.lock();
        if state.accounts.withdraw(self.ticket).is_some() {
            self.budget.serve(state, self.party);
        }
    }
}

/// A share of a budget, which is given back when this is dropped.
pub struct Lease {
    budget: Budget,
    share: Share,
}

impl Lease {
    /// Moves what a claim for `amount` costs to a lease of its own, if there is that much in this one.
    pub fn split(&mut self, amount: usize) -> Option<Self> {
        let mut part = self.share;
        part.claim.amount = self.budget.0.limits.charge(amount);
        self.share.claim.amount = self.share.claim.amount.checked_sub(part.claim.amount)?;
        Some(self.budget.lease(part))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut state = self.budget.0.state.lock();
        state.accounts.give_back(self.share);
        self.budget.serve(state, self.share.claim.party);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_claim_that_is_given_up_holds_nothing_and_blocks_nobody() {
        let budget = Budget::new("test", Limits { common: 10, reserve: 0, smallest: 1 });
        let claim = |amount| Claim::new(Party::Instance, amount);
        let mut first = budget.try_take(claim(6)).unwrap();
        let [mut large, mut small, mut late] = [10, 4, 2].map(|amount| Box::pin(budget.take(claim(amount))));
        assert!([&mut large, &mut small, &mut late].into_iter().all(|claim| claim.now_or_never().is_none()));

        drop(large);
        let small = small.now_or_never().expect("only the large claim was in its way");
        assert!(first.split(7).is_none());
        drop(first.split(2));
        assert_eq!(budget.usage().held, 10, "the last claim has been met, though nobody has looked");
        drop((late, small, first));
        let Usage { held, waiting, shortages, .. } = budget.usage();
        assert_eq!((held, waiting, shortages), (0, 0, 3));
    }
}
