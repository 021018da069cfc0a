//! Making downgraded and templated bodies, off the threads that send.
//!
//! A body is stored before it is first sent, so that no upgrade can change it. Lanes that share a revision take turns at
//! it, and whichever comes second finds the work done.

use std::{
    collections::BTreeSet,
    sync::Arc,
    time::{Duration, Instant},
};

use super::weak_map::WeakMap;
use crate::{
    app::App,
    domain::{
        error::{Error, Result},
        event::Event,
        ids::{EndpointKey, EventKey, RevisionKey},
        shaping::revision::{Revision, Transform},
        tenant::TenantRef,
    },
    ledger::settle::settle_unmade,
    sharing::Party,
    signals::Cache,
    store::{
        Db, Tx,
        ledger::{
            bodies::{self, Made},
            events, revisions,
        },
    },
};

/// A job ends with the body that takes it past either of these, so that the next party gets its turn.
const JOB_BYTES: usize = 512 * 1024;
const JOB_TIME: Duration = Duration::from_millis(10);
/// Compiled revisions are kept up to this weight. One weighs about this many times its text.
const COMPILED_BYTES: usize = 8 << 20;
const COMPILED_BYTES_PER_BYTE: usize = 32;

/// A body that a due delivery needs.
#[derive(Clone, Copy)]
pub struct Unmade {
    pub event: EventKey,
    pub revision: RevisionKey,
    pub data_bytes: usize,
}

struct Compiled {
    transform: Result<Transform, String>,
    weight: usize,
}

struct Task {
    unmade: Unmade,
    event: Event,
    recipe: Recipe,
}

enum Recipe {
    Compiled(Arc<Compiled>),
    Stored(Revision),
}

pub struct Transforms {
    app: App,
    turns: WeakMap<RevisionKey, tokio::sync::Mutex<()>>,
    compiled: Cache<RevisionKey, Compiled>,
}

impl Transforms {
    pub fn new(app: App) -> Self {
        Self { app, turns: WeakMap::default(), compiled: Cache::new(COMPILED_BYTES, |compiled| compiled.weight) }
    }

    /// Makes at least the first of these bodies, and dead-letters the endpoint's deliveries whose bodies have failed.
    pub async fn make(
        self: &Arc<Self>,
        tenant: &TenantRef,
        endpoint: EndpointKey,
        party: Party,
        unmade: Vec<Unmade>,
    ) -> Result<()> {
        let mut turns = Vec::new();
        // In order, so that two lanes cannot each wait for the other.
        for revision in BTreeSet::from_iter(unmade.iter().map(|unmade| unmade.revision)) {
            turns.push(self.turns.share(revision, tokio::sync::Mutex::default()).lock_owned().await);
        }
        let tried = Vec::from_iter(unmade.iter().map(|unmade| (unmade.event, unmade.revision)));
        let (missing, any_failed) = self.app.store.read_for(party, move |db| still_missing(db, unmade)).await?;
        let (mut made, mut lease) = (Vec::new(), None);
        if let Some(largest) = missing.iter().map(|unmade| unmade.data_bytes).max() {
            // The events are read only now, and the lease is kept until the bodies are on disk, so it pays for both.
            let turn = self.app.heavy_turn(party, largest).await;
            let (this, reader, tenant_id) = (self.clone(), self.clone(), tenant.id.clone());
            let tasks = self.app.store.read_for(party, move |db| reader.tasks(db, missing)).await?;
            let job = tokio::task::spawn_blocking(move || (this.run(tasks, &tenant_id), Some(turn)));
            (made, lease) = job.await.map_err(Error::internal)?;
        } else if !any_failed {
            return Ok(());
        }
        let rows = made.iter().map(|(_, made)| 1 + made.as_ref().map_or(0, String::len) / 1024).sum();
        let (app, any_failed) = (self.app.clone(), any_failed || made.iter().any(|(_, made)| made.is_err()));
        let store = move |tx: &mut Tx| {
            for (Unmade { event, revision, .. }, made) in made {
                bodies::put_shared(tx, event, revision, &made)?;
            }
            drop(lease);
            if any_failed { settle_unmade(tx, &app.config, endpoint, &tried) } else { Ok(()) }
        };
        self.app.store.write_for(party, rows, store).await
    }

    fn tasks(&self, db: &Db, missing: Vec<Unmade>) -> Result<Vec<Task>> {
        let (mut tasks, mut bytes) = (Vec::new(), 0);
        for unmade in missing {
            // The event may have been erased since its delivery was read.
            if bytes >= JOB_BYTES || events::accepted_at(db, unmade.event)?.is_none() {
                continue;
            }
            let recipe = match self.compiled.get(&unmade.revision) {
                Some(compiled) => Recipe::Compiled(compiled),
                None => Recipe::Stored(revisions::get(db, unmade.revision)?),
            };
            bytes +=
                unmade.data_bytes + if let Recipe::Stored(revision) = &recipe { revision.source_bytes() } else { 0 };
            tasks.push(Task { unmade, event: events::get(db, unmade.event)?, recipe });
        }
        Ok(tasks)
    }

    fn run(&self, tasks: Vec<Task>, tenant_id: &str) -> Vec<(Unmade, Made)> {
        let (started, mut bytes, mut all) = (Instant::now(), 0, Vec::new());
        for Task { unmade, event, recipe } in tasks {
            let compiled = match recipe {
                Recipe::Compiled(compiled) => compiled,
                Recipe::Stored(revision) => self.compile(unmade.revision, &revision),
            };
            let made = compiled.transform.as_ref().map_err(String::clone).and_then(|it| it.apply(&event, tenant_id));
            bytes += made.as_ref().map_or(0, String::len);
            all.push((unmade, made));
            if bytes >= JOB_BYTES || started.elapsed() >= JOB_TIME {
                break;
            }
        }
        all
    }

    fn compile(&self, key: RevisionKey, revision: &Revision) -> Arc<Compiled> {
        self.compiled.get(&key).unwrap_or_else(|| {
            let weight = size_of::<Compiled>() + revision.source_bytes() * COMPILED_BYTES_PER_BYTE;
            let compiled = Arc::new(Compiled { transform: revision.compile(), weight });
            self.compiled.put(key, compiled.clone());
            compiled
        })
    }
}

/// Those that no other lane has tried meanwhile, and whether any that it tried has failed.
fn still_missing(db: &Db, unmade: Vec<Unmade>) -> Result<(Vec<Unmade>, bool)> {
    let (mut missing, mut any_failed) = (Vec::new(), false);
    for unmade in unmade {
        match bodies::shared_error(db, unmade.event, unmade.revision)? {
            Some(error) => any_failed |= error.is_some(),
            None => missing.push(unmade),
        }
    }
    Ok((missing, any_failed))
}
