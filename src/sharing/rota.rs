//! A queue that serves its parties in turn, each in proportion to what its items cost.
//!
//! This is start-time fair queueing. It deals as deficit round robin does, but needs no quantum, which matters where
//! one item can cost a million times what another does. Each item starts, on a clock that counts cost, where its
//! party's last one ended. So a party that asks for little goes next, however much the others have queued.

use std::collections::{BTreeMap, HashMap};

use super::claim::Party;

/// An item's place. Lower ones are served first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    start: u64,
    number: u64,
}

pub struct Rota<T> {
    items: BTreeMap<Ticket, T>,
    /// Where each party's last item ends.
    ends: HashMap<Party, u64>,
    /// The start of the item that was served last.
    now: u64,
    issued: u64,
}

impl<T> Default for Rota<T> {
    fn default() -> Self {
        Self { items: BTreeMap::new(), ends: HashMap::new(), now: 0, issued: 0 }
    }
}

impl<T> Rota<T> {
    pub fn push(&mut self, party: Party, cost: usize, item: T) -> Ticket {
        if self.items.is_empty() {
            // Nobody owes anything for what nobody else wanted.
            self.ends.clear();
        } else if self.ends.len() == self.ends.capacity() {
            self.ends.retain(|_, end| *end > self.now);
        }
        let end = self.ends.entry(party).or_default();
        let ticket = Ticket { start: self.now.max(*end), number: self.issued };
        *end = ticket.start + cost.max(1) as u64;
        self.issued += 1;
        self.items.insert(ticket, item);
        ticket
    }

    pub fn pop(&mut self) -> Option<T> {
        let (ticket, item) = self.items.pop_first()?;
        self.now = ticket.start;
        Some(item)
    }

    /// What [`Self::pop`] would return.
    pub fn peek(&self) -> Option<(Ticket, &T)> {
        self.items.first_key_value().map(|(ticket, item)| (*ticket, item))
    }

    pub fn get(&self, ticket: Ticket) -> Option<&T> {
        self.items.get(&ticket)
    }

    /// Takes an item out of turn.
    pub fn remove(&mut self, ticket: Ticket) -> Option<T> {
        self.items.remove(&ticket)
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::domain::{ids::TenantKey, json::arbitrary::seeded};

    fn party(number: usize) -> Party {
        Party::Requests(TenantKey(number as i64))
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn parties_that_wait_get_equal_shares_and_their_own_order(queues in vec(vec(1..100_usize, 1..40), 2..5)) {
            let mut rota = Rota::default();
            for (who, costs) in queues.iter().enumerate() {
                for (place, cost) in costs.iter().enumerate() {
                    rota.push(party(who), *cost, (who, place));
                }
            }
            let mut served = vec![0; queues.len()];
            while let Some((who, place)) = rota.pop() {
                prop_assert_eq!(place, served[who]);
                served[who] += 1;
                let spent = |who: usize| queues[who][..served[who]].iter().sum::<usize>();
                for other in (0..queues.len()).filter(|other| served[*other] < queues[*other].len()) {
                    prop_assert!(spent(who) <= spent(other) + queues[who][place]);
                }
            }
            prop_assert_eq!(served, Vec::from_iter(queues.iter().map(Vec::len)));
        }

        #[test]
        fn a_newcomer_waits_for_one_item_of_each_party_at_most(
            queued in vec((0..4_usize, 1..100_usize), 0..200), served_before in 0..100_usize,
        ) {
            let mut rota = Rota::default();
            for (who, cost) in queued {
                rota.push(party(who), cost, who);
            }
            (0..served_before).for_each(|_| _ = rota.pop());
            rota.push(party(4), 1_000_000, 4);
            prop_assert!(std::iter::from_fn(|| rota.pop()).take(5).any(|who| who == 4));
        }
    }
}
