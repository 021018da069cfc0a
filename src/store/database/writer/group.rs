//! One group commit: many changes, and one sync.

use std::time::{Duration, Instant};

use super::{Job, Notify, Rollback, Thread};
use crate::{
    domain::error::{Code, Result},
    signals::Effect,
    store::{
        Db, Tx,
        database::{tally::Tally, timekeeper},
        ledger::counters,
    },
};

/// A group takes in what arrives while it runs, until its first member has waited this long.
const LONGEST_GROUP: Duration = Duration::from_millis(10);

/// A change this large begins a group of its own, so that those before it need not wait for it to be answered.
const LARGE_CHANGE_ROWS: usize = 2000;

#[derive(Default)]
struct Group {
    effects: Vec<Effect>,
    replies: Vec<Notify>,
    publishes: usize,
}

/// What a group needs in order to wait for publishers who are about to arrive.
///
/// A publisher that waits for each reply sends its next event just after a commit, and often just misses the next
/// one. Many such publishers therefore split into two halves that take turns, with a sync for each. A group that waits
/// a moment, until it has as many publishes as were under way last time, serves both halves with one sync.
#[derive(Default)]
pub(super) struct Gathering {
    /// How many publishes to expect: those of the last group, and those that came while it committed.
    crowd: usize,
    /// The running mean of a commit's time, and the longest that a group waits: after that, a second sync is cheaper.
    commit_time: Duration,
}

/// Fewer publishers than this are not worth waiting for.
const SMALLEST_CROWD: usize = 8;

/// While it waits, the writer wakes to work on this many publishes at a time.
const GULP: usize = 16;

impl Thread {
    pub(super) fn commit_group(&mut self) {
        let Some(job) = self.shared.waiting.lock().pop() else { return self.space.follow(&self.connection) };
        let mut group = Group::default();
        if let Err(error) = self.transact(job, &mut group) {
            if !self.connection.is_autocommit() {
                // A connection that cannot even roll back must not carry on: the panic ends the process.
                self.connection.execute_batch("ROLLBACK").expect("cannot roll back a failed commit");
            }
            // Before the replies are dropped, so that whoever is refused finds `/readyz` agreeing.
            return self.space.fail(&error);
        }
        self.gathering.crowd = group.publishes + self.shared.waiting.lock().publishes;
        group.effects.into_iter().for_each(|effect| self.signals.apply(effect));
        self.space.follow(&self.connection);
        group.replies.into_iter().for_each(|reply| reply());
    }

    /// The next change for a group that began at `started` and has so many `publishes`.
    fn next_job(&self, started: Instant, publishes: usize) -> Option<Job> {
        if started.elapsed() >= LONGEST_GROUP {
            return None;
        }
        let mut waiting = self.shared.waiting.lock();
        let missing = self.gathering.crowd.saturating_sub(publishes);
        if waiting.is_empty() && publishes > 0 && missing > 0 && self.gathering.crowd >= SMALLEST_CROWD {
            waiting.wake_at = missing.min(GULP);
            self.shared.arrival.wait_until(&mut waiting, started + self.gathering.commit_time);
            waiting.wake_at = 0;
        }
        let (_, next) = waiting.jobs.peek()?;
        if next.turn.rows < LARGE_CHANGE_ROWS { waiting.pop() } else { None }
    }

    /// An `Err` means that the whole group is lost.
    fn transact(&mut self, first: Job, group: &mut Group) -> Result<()> {
        let db = Db::new(&self.connection);
        db.run("BEGIN IMMEDIATE", [])?;
        let (started, now) = (Instant::now(), self.clock.now());
        let changes_before = self.connection.total_changes();
        let mut tally = Tally::default();
        let mut next = Some(first);
        while let Some(Job { turn, rollback, run }) = next {
            group.publishes += usize::from(turn.intake.is_some());
            let (has_savepoint, changes) = (rollback == Rollback::ToSavepoint, self.connection.total_changes());
            if has_savepoint {
                db.run("SAVEPOINT change", [])?;
            }
            let mut tx = Tx::new(&self.connection, &self.clock, now);
            let (error, reply) = run(&mut tx);
            group.replies.push(reply);
            match error {
                None => {
                    tally.absorb(tx.tally);
                    group.effects.append(&mut tx.effects);
                }
                // Some errors make SQLite roll back the whole transaction, not only the statement.
                Some(error) if error.code == Code::StorageFailing || self.connection.is_autocommit() => {
                    return Err(error);
                }
                Some(_) if has_savepoint => drop(db.run("ROLLBACK TO change", [])?),
                Some(error) if self.connection.total_changes() != changes => return Err(error),
                Some(_) => {}
            }
            if has_savepoint {
                db.run("RELEASE change", [])?;
            }
            next = self.next_job(started, group.publishes);
        }
        counters::write(&db, tally, now)?;
        // Only along with other changes, so that an idle server writes nothing.
        if self.connection.total_changes() != changes_before {
            let due = self.timekeeper.lock().take_due();
            due.map_or(Ok(()), |now| timekeeper::record(&db, now))?;
        }
        let committing = Instant::now();
        db.run("COMMIT", [])?;
        let took = committing.elapsed();
        self.shared.commit_seconds.observe(took.as_secs_f64());
        self.gathering.commit_time = (self.gathering.commit_time * 7 + took.min(LONGEST_GROUP)) / 8;
        Ok(())
    }
}
