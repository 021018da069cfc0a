//! Making downgraded and templated bodies, off the threads that send.
//!
//! A body is stored before it is first sent, so that no upgrade can change it. Lanes that share a revision take turns at
//! it, and whichever comes second finds the work done.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use super::weak_map::WeakMap;
use crate::{
    app::App,
    domain::{
        error::{Error, Result},
        event::Event,
        ids::{DeliveryKey, EndpointKey, EventKey, RevisionKey},
        shaping::revision::{Revision, Transform},
        tenant::TenantRef,
    },
    ledger::settle::settle_unmade,
    sharing::Party,
    signals::Cache,
    store::{
        Db, Tx,
        ledger::{
            bodies::{self, Lacking, Made},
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
struct Unmade {
    event: EventKey,
    revision: RevisionKey,
    data_bytes: usize,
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

    /// Sees that the first of these `due` events has been through `revision`, and makes more of their bodies while it is
    /// at it. Dead-letters the endpoint's deliveries whose bodies have failed.
    pub async fn make(
        self: &Arc<Self>,
        tenant: &TenantRef,
        endpoint: EndpointKey,
        party: Party,
        revision: RevisionKey,
        due: Vec<EventKey>,
    ) -> Result<()> {
        let turn_at = |revision| self.turns.share(revision, tokio::sync::Mutex::default());
        let mut turns = HashMap::from([(revision, Some(turn_at(revision).lock_owned().await))]);
        let (mut missing, mut failed) =
            self.app.store.read_for(party, move |db| survey(db, endpoint, revision, &due)).await?;
        // It waits for no second turn, or two lanes could each wait for the other.
        missing.retain(|Unmade { revision, .. }| {
            turns.entry(*revision).or_insert_with(|| turn_at(*revision).try_lock_owned().ok()).is_some()
        });
        let (mut made, mut lease) = (Vec::new(), None);
        if let Some(largest) = missing.iter().map(|unmade| unmade.data_bytes).max() {
            // The events are read only now, and the lease is kept until the bodies are on disk, so it pays for both.
            let turn = self.app.heavy_turn(party, largest).await;
            let (this, reader, tenant_id) = (self.clone(), self.clone(), tenant.id.clone());
            let tasks = self.app.store.read_for(party, move |db| reader.tasks(db, missing)).await?;
            let job = tokio::task::spawn_blocking(move || (this.run(tasks, &tenant_id), Some(turn)));
            (made, lease) = job.await.map_err(Error::internal)?;
        } else if failed.is_empty() {
            return Ok(());
        }
        let rows = made.iter().map(|(_, made)| 1 + made.as_ref().map_or(0, String::len) / 1024).sum();
        failed.extend(made.iter().filter(|(_, made)| made.is_err()).map(|(unmade, _)| (unmade.event, unmade.revision)));
        let app = self.app.clone();
        let store = move |tx: &mut Tx| {
            for (Unmade { event, revision, .. }, made) in made {
                bodies::put_shared(tx, event, revision, &made)?;
            }
            drop(lease);
            if failed.is_empty() { Ok(()) } else { settle_unmade(tx, &app.config, endpoint, &failed) }
        };
        self.app.store.write_for(party, rows, store).await
    }

    fn tasks(&self, db: &Db, missing: Vec<Unmade>) -> Result<Vec<Task>> {
        let (mut tasks, mut bytes) = (Vec::new(), 0);
        for unmade in missing {
            // Since the survey, the event may have been erased, or another lane may have had a turn.
            if bytes >= JOB_BYTES
                || events::accepted_at(db, unmade.event)?.is_none()
                || bodies::shared_error(db, unmade.event, unmade.revision)?.is_some()
            {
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

/// Bodies that could not be made.
type Failed = Vec<(EventKey, RevisionKey)>;

/// Which of the `due` deliveries still lack a body, and whose have failed. Nothing, if another lane has made the first
/// one's meanwhile: that lane will have made the next ones too.
fn survey(db: &Db, endpoint: EndpointKey, revision: RevisionKey, due: &[EventKey]) -> Result<(Vec<Unmade>, Failed)> {
    let (mut missing, mut failed) = (Vec::new(), Vec::new());
    if bodies::shared_error(db, due[0], revision)? == Some(None) {
        return Ok((missing, failed));
    }
    for event in due.iter().copied() {
        match bodies::lacking(db, DeliveryKey { event, endpoint })? {
            Some(Lacking { revision, has_failed: true, .. }) => failed.push((event, revision)),
            Some(Lacking { revision, data_bytes, .. }) => missing.push(Unmade { event, revision, data_bytes }),
            None => {}
        }
    }
    Ok((missing, failed))
}
