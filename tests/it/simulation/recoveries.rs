//! Starting recoveries, and following them a step at a time while everything else goes on.

use hookwell::{
    domain::recovery::RecoveryInput,
    ops,
    store::ledger::{
        events,
        recoveries::{self, RecoveryRow},
    },
    upkeep,
};

use super::{
    World,
    model::Recovery,
    steps::{TYPES, is_within},
};

/// More events than a recovery walks in one step.
const BURST: usize = 260;

impl World {
    pub(super) async fn recover(&mut self, at: usize) {
        let (mut include_missed, dry_run) = (self.chance(0.6), self.chance(0.2));
        let (mut since, mut until) = self.span();
        let tenant = self.model.endpoints[at].tenant;
        let is_unwanted = |endpoint: usize| self.model.endpoints[endpoint].settings.filter != "*";
        // A long history that nobody subscribes to, with something to find at its far end.
        if self.model.living_endpoints().all(is_unwanted) && self.chance(0.15) {
            self.accept(tenant, Vec::from_iter((0..BURST).map(|_| self.plain_event(at, TYPES[2])))).await;
            self.publish(tenant).await;
            (include_missed, since, until) = (true, None, None);
        }
        let events = self.model.events_where(|_, event| is_within(event, since, until));
        let recovery =
            Recovery { endpoint: at, redrives: true, include_missed, rejoins: self.model.can_rejoin(at), events };
        let matched =
            recovery.events.iter().filter(|event| self.model.is_recoverable((**event, at), &recovery)).count();
        let input = RecoveryInput {
            since: since.unwrap_or_default(),
            until,
            include_missed: Some(include_missed),
            dry_run: Some(dry_run),
        };
        let permit = self.manage(at, &format!("{input:?}")).await;
        let started = ops::recoveries::start(&permit, self.model.endpoints[at].id, input).await.unwrap();
        assert_eq!(started.matched, matched as u64, "a recovery counts what it will find");
        if !dry_run {
            self.begin_recovery(recovery).await;
        }
    }

    /// Follows the recovery that has just taken its first step.
    pub(super) async fn begin_recovery(&mut self, recovery: Recovery) {
        self.model.end_hold(recovery.endpoint);
        let running = self.app.store.read(recoveries::running).await.unwrap();
        let is_new = |row: &&RecoveryRow| !self.model.recoveries.iter().any(|(id, _)| *id == row.id);
        let row = running.iter().find(is_new);
        self.follow(recovery, row).await;
    }

    pub(super) async fn carry_recoveries(&mut self) {
        self.note("the recoveries take a step");
        upkeep::recoveries::pass(&self.app).await.unwrap();
        let running = self.app.store.read(recoveries::running).await.unwrap();
        for (id, recovery) in std::mem::take(&mut self.model.recoveries) {
            self.follow(recovery, running.iter().find(|row| row.id == id)).await;
        }
    }

    /// How far a step goes is Hookwell's choice. The model recovers whatever is no longer ahead of it.
    async fn follow(&mut self, mut recovery: Recovery, running: Option<&RecoveryRow>) {
        let mut ahead = Vec::new();
        for range in running.iter().flat_map(|row| row.remaining.clone()) {
            let ids = self.app.store.read(move |db| {
                events::oldest(db, &range, 10_000)?.into_iter().map(|key| Ok(events::get(db, key)?.id)).collect()
            });
            ahead.extend::<Vec<_>>(ids.await.unwrap());
        }
        for event in Vec::from_iter(recovery.events.extract_if(.., |event| !ahead.contains(event))) {
            self.model.recover((event, recovery.endpoint), &recovery);
        }
        if let Some(row) = running {
            self.model.seen.insert("recovery in several steps");
            self.model.recoveries.push((row.id, recovery));
        }
    }
}
