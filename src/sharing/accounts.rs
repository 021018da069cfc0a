//! Who holds how much of a budget, and whose claim is met next. Pure, so that its rules can be tested as properties.
//!
//! A budget has two parts. The *common* part is dealt by a [`Rota`], and one party alone may hold all of it. What a
//! hanging attempt holds cannot be taken back, so there is also a *reserve*, which is open at once to a party that holds
//! nothing. One attempt at a time would not keep up with a healthy receiver, so a party may go on drawing on it, up to an
//! eighth of what the others have left there. One endpoint may have half of that. Endpoints whose receivers are not
//! prompt have a sixteenth between them, and a claim each. Small claims go first there, and large ones leave room for them.

use std::collections::{BTreeSet, HashMap, hash_map::Entry};

use super::{
    claim::{Claim, Party},
    rota::{Rota, Ticket},
};
use crate::domain::ids::EndpointKey;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub common: usize,
    pub reserve: usize,
    /// A claim for less is charged this much, which bounds how many can be held at once.
    pub smallest: usize,
}

impl Limits {
    /// What a claim for `amount` costs. One that is too large to fit takes the whole common part.
    pub fn charge(&self, amount: usize) -> usize {
        amount.clamp(self.smallest, self.common)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Share {
    pub claim: Claim,
    is_from_reserve: bool,
}

#[derive(Clone, Copy, Default)]
struct Holding {
    total: usize,
    /// By claims that were not prompt, and by those that were.
    from_reserve: [usize; 2],
}

#[derive(Default)]
struct Account {
    holding: Holding,
    /// The party's claims in the rota: those that are not prompt, and those that are.
    waiting: [BTreeSet<BySize>; 2],
}

/// A waiting claim's amount, and its place in the rota.
type BySize = (usize, Ticket);

impl Account {
    /// Its smallest claim, if it holds nothing.
    fn first_need(&self) -> Option<BySize> {
        self.waiting.iter().filter_map(BTreeSet::first).min().copied().filter(|_| self.holding.total == 0)
    }
}

/// `W` is how a claim that had to wait is told of its share.
pub struct Accounts<W> {
    limits: Limits,
    common_free: usize,
    reserve_free: usize,
    parties: HashMap<Party, Account>,
    endpoints: HashMap<EndpointKey, Holding>,
    waiting: Rota<(Claim, W)>,
    /// One for each party that waits and holds nothing.
    first_needs: BTreeSet<BySize>,
}

impl<W> Accounts<W> {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            common_free: limits.common,
            reserve_free: limits.reserve,
            parties: HashMap::new(),
            endpoints: HashMap::new(),
            waiting: Rota::default(),
            first_needs: BTreeSet::new(),
        }
    }

    pub fn held(&self) -> usize {
        self.limits.common + self.limits.reserve - self.common_free - self.reserve_free
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub fn try_take(&mut self, claim: Claim) -> Option<Share> {
        let share = self.offer(self.charged(claim), self.waiting.is_empty())?;
        self.hand_out(share);
        Some(share)
    }

    /// Queues a claim. Follow it with [`Self::serve`], since its turn may have come already.
    pub fn queue(&mut self, claim: Claim, waiter: W) -> Ticket {
        let claim = self.charged(claim);
        let ticket = self.waiting.push(claim.party, claim.amount, (claim, waiter));
        self.change_account(claim.party, |account| {
            account.waiting[usize::from(claim.is_prompt)].insert((claim.amount, ticket));
        });
        ticket
    }

    /// Takes a claim out of the queue, unless it has been met.
    pub fn withdraw(&mut self, ticket: Ticket) -> Option<W> {
        let (claim, waiter) = self.waiting.remove(ticket)?;
        self.unlist(claim, ticket);
        Some(waiter)
    }

    fn unlist(&mut self, claim: Claim, ticket: Ticket) {
        self.change_account(claim.party, |account| {
            account.waiting[usize::from(claim.is_prompt)].remove(&(claim.amount, ticket));
        });
    }

    pub fn give_back(&mut self, share: Share) {
        self.book(share, |held, amount| held - amount, |free, amount| free + amount);
    }

    /// Meets one waiting claim, if any can be met. Call it until it gives none, after anything of `party`'s has changed.
    pub fn serve(&mut self, party: Party) -> Option<(Share, W)> {
        let (first, (claim, _)) = self.waiting.peek()?;
        if let Some(share) = self.offer(*claim, true) {
            let (_, waiter) = self.waiting.pop()?;
            self.unlist(share.claim, first);
            self.hand_out(share);
            return Some((share, waiter));
        }
        // The first in the queue waits for the common part, which is no reason to leave the reserve unused.
        let own = self.parties.get(&party).into_iter().flat_map(|account| account.waiting.iter().rev());
        let (ticket, share) = std::iter::once(&self.first_needs).chain(own).find_map(|claims| {
            let (_, smallest) = *claims.first()?;
            Some((smallest, self.offer(self.waiting.get(smallest)?.0, false)?))
        })?;
        self.hand_out(share);
        Some((share, self.withdraw(ticket)?))
    }

    fn charged(&self, claim: Claim) -> Claim {
        Claim { amount: self.limits.charge(claim.amount), ..claim }
    }

    /// The common part goes only to the claim that `is_next`, or small claims would keep a large one out for ever.
    fn offer(&self, claim: Claim, is_next: bool) -> Option<Share> {
        if is_next && claim.amount <= self.common_free {
            return Some(Share { claim, is_from_reserve: false });
        }
        self.reserve_admits(claim).then_some(Share { claim, is_from_reserve: true })
    }

    fn reserve_admits(&self, Claim { party, amount, endpoint, is_prompt }: Claim) -> bool {
        let party = self.parties.get(&party).map_or_else(Holding::default, |account| account.holding);
        if party.total == 0 {
            // Half at most, so that there is something left for the next who holds nothing.
            return amount <= self.reserve_free.min(self.limits.smallest.max(self.reserve_free / 2));
        }
        let drawn = party.from_reserve[usize::from(is_prompt)];
        let allotment = (self.reserve_free + drawn) / if is_prompt { 8 } else { 16 };
        let is_modest = match endpoint.and_then(|endpoint| self.endpoints.get(&endpoint)) {
            Some(own) => is_prompt && own.from_reserve[1] + amount <= allotment / 2,
            None => true,
        };
        let left_for_smaller = (amount - self.limits.smallest) / 2;
        is_modest && drawn + amount + left_for_smaller <= allotment && amount <= self.reserve_free
    }

    fn hand_out(&mut self, share: Share) {
        self.book(share, |held, amount| held + amount, |free, amount| free - amount);
    }

    fn book(&mut self, share: Share, held: fn(usize, usize) -> usize, free: fn(usize, usize) -> usize) {
        let Share { claim: Claim { party, amount, endpoint, is_prompt }, is_from_reserve } = share;
        let part = if is_from_reserve { &mut self.reserve_free } else { &mut self.common_free };
        *part = free(*part, amount);
        let change = |holding: &mut Holding| {
            holding.total = held(holding.total, amount);
            let from_reserve = &mut holding.from_reserve[usize::from(is_prompt)];
            *from_reserve = held(*from_reserve, if is_from_reserve { amount } else { 0 });
        };
        self.change_account(party, |account| change(&mut account.holding));
        if let Some(endpoint) = endpoint {
            let holding = self.endpoints.entry(endpoint).or_default();
            change(holding);
            if holding.total == 0 {
                self.endpoints.remove(&endpoint);
            }
        }
    }

    /// An account exists only while it holds or waits for something.
    fn change_account(&mut self, party: Party, change: impl FnOnce(&mut Account)) {
        let mut account = match self.parties.entry(party) {
            Entry::Occupied(account) => account,
            Entry::Vacant(place) => place.insert_entry(Account::default()),
        };
        let before = account.get().first_need();
        change(account.get_mut());
        let after = account.get().first_need();
        if before != after {
            before.map(|need| self.first_needs.remove(&need));
            self.first_needs.extend(after);
        }
        if account.get().holding.total == 0 && account.get().waiting.iter().all(BTreeSet::is_empty) {
            account.remove();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::domain::{ids::TenantKey, json::arbitrary::seeded};

    const LIMITS: Limits = Limits { common: 3072, reserve: 1024, smallest: 1 };

    fn claim(tenant: i64, endpoint: i64, amount: usize, is_prompt: bool) -> Claim {
        let endpoint = Some(EndpointKey(tenant * 10_000 + endpoint));
        Claim { party: Party::Deliveries(TenantKey(tenant)), amount, endpoint, is_prompt }
    }

    fn any_claim() -> impl Strategy<Value = Claim> {
        let amount = prop_oneof![0..20_usize, 0..5000_usize];
        (0..5_i64, 0..4_i64, amount, any::<bool>()).prop_map(|(a, b, c, d)| claim(a, b, c, d))
    }

    /// Accounts whose waiters are numbers, with what they have handed out, oldest first.
    struct Books {
        accounts: Accounts<usize>,
        shares: VecDeque<(Share, usize)>,
    }

    impl Books {
        fn new() -> Self {
            Self { accounts: Accounts::new(LIMITS), shares: VecDeque::new() }
        }

        fn ask(&mut self, claim: Claim, number: usize) -> Option<Ticket> {
            if let Some(share) = self.accounts.try_take(claim) {
                self.shares.push_back((share, number));
                return None;
            }
            let ticket = self.accounts.queue(claim, number);
            self.serve(claim.party);
            Some(ticket)
        }

        fn give_back(&mut self, place: usize) -> Option<(Share, usize)> {
            let (share, number) = self.shares.remove(place % self.shares.len().max(1))?;
            self.accounts.give_back(share);
            self.serve(share.claim.party);
            Some((share, number))
        }

        fn serve(&mut self, party: Party) {
            self.shares.extend(std::iter::from_fn(|| self.accounts.serve(party)));
        }

        /// Takes all that endpoints which never answer can get, and keeps it.
        fn hang(&mut self, tenant: i64, endpoints: i64) {
            for endpoint in (0..4).flat_map(|_| 1..=endpoints) {
                self.ask(claim(tenant, endpoint, 1, false), 0);
            }
        }

        fn can_take(&mut self, claim: Claim) -> usize {
            std::iter::from_fn(|| self.accounts.try_take(claim)).count()
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_total_is_never_passed_and_nothing_leaks(steps in vec((0..4, any_claim(), 0..50_usize), 0..200)) {
            let (mut books, mut tickets) = (Books::new(), Vec::new());
            for (kind, claim, place) in steps {
                match kind {
                    0 => _ = books.give_back(place),
                    1 if place < tickets.len() => {
                        let (ticket, party) = tickets.swap_remove(place);
                        books.accounts.withdraw(ticket);
                        books.serve(party);
                    }
                    _ => tickets.extend(books.ask(claim, 0).map(|ticket| (ticket, claim.party))),
                }
                let held: usize = books.shares.iter().map(|(share, _)| share.claim.amount).sum();
                prop_assert!(held == books.accounts.held() && held <= LIMITS.common + LIMITS.reserve);
            }
            while books.give_back(0).is_some() {}
            let Accounts { parties, endpoints, waiting, first_needs, .. } = &books.accounts;
            prop_assert!(books.accounts.held() == 0 && parties.is_empty() && endpoints.is_empty());
            prop_assert!(waiting.is_empty() && first_needs.is_empty());
        }

        #[test]
        fn nobody_starves_while_the_others_keep_asking(others in vec(any_claim(), 1..30), own in any_claim()) {
            let mut books = Books::new();
            others.iter().for_each(|claim| _ = books.ask(*claim, 0));
            books.ask(own, 1);
            // Each gives back in time, and asks again at once.
            let mut rounds = std::iter::from_fn(|| {
                let (share, number) = books.give_back(0)?;
                books.ask(share.claim, 0);
                Some(number)
            });
            prop_assert!(rounds.by_ref().take(100_000).any(|number| number == 1));
        }

        #[test]
        fn large_claims_of_a_tenants_other_endpoints_leave_room_for_a_small_one(amount in 4..200_usize, is_prompt: bool) {
            let mut books = Books::new();
            (1..2000).for_each(|endpoint| _ = books.ask(claim(0, endpoint, amount, is_prompt), 0));
            prop_assert!(books.accounts.waiting() > 0 && books.can_take(claim(0, 0, 1, is_prompt)) > 0);
        }
    }

    /// Its tenant is the first of those whose endpoints hang, the last of them, or none of them.
    #[test]
    fn a_healthy_endpoint_keeps_moving_beside_those_that_hang() {
        for (tenants, own) in [1, 2, 5, 11].into_iter().flat_map(|count| [0, count - 1, count].map(|own| (count, own)))
        {
            let mut books = Books::new();
            (0..tenants).for_each(|tenant| books.hang(tenant, 999));
            assert!(books.accounts.held() >= LIMITS.common, "those that hang have all of the common part");
            assert!(books.can_take(claim(own, 0, 1, true)) >= 16, "tenant {own}, beside {tenants}");
        }
    }

    #[test]
    fn reserve_that_one_party_gives_back_goes_to_another_that_holds_nothing() {
        let mut books = Books::new();
        books.ask(claim(0, 0, LIMITS.common, true), 0);
        books.ask(claim(0, 0, LIMITS.common, true), 0);
        assert!(books.ask(claim(1, 0, 500, true), 1).is_none() && books.ask(claim(2, 0, 500, true), 2).is_some());

        books.give_back(1);

        assert_eq!(books.shares.back().map(|(_, number)| *number), Some(2));
    }

    #[test]
    fn one_party_alone_may_hold_all_of_the_common_part() {
        assert!(Books::new().can_take(claim(0, 0, 1, true)) >= LIMITS.common);
    }
}
