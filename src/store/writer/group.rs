//! One group commit: many changes, and one sync.

use std::time::{Duration, Instant};

use super::{Job, Queue, Refusal, Reply, Thread};
use crate::{
    domain::error::{Code, Result},
    signals::Effect,
    store::{Db, Tx, tally::Tally},
};

/// A group takes in what arrives while it runs, until its first member has waited this long.
const LONGEST_GROUP: Duration = Duration::from_millis(10);

#[derive(Default)]
struct Group {
    effects: Vec<Effect>,
    replies: Vec<Reply>,
    publishes: usize,
}

/// Publishers who each wait for their reply fall into two crowds: one is in the commit while the other misses it.
/// A group that waits a moment for both makes one sync do for two.
#[derive(Default)]
pub(super) struct Gathering {
    /// The publishes of the last group, and those that came while it committed.
    crowd: usize,
    /// A running mean. Waiting for longer than a commit takes could not pay.
    commit_time: Duration,
}

/// Fewer publishers than this are not worth waiting for.
const SMALLEST_CROWD: usize = 8;

/// While it waits, the writer wakes to work on this many publishes at a time.
const GULP: usize = 16;

impl Thread {
    pub(super) fn commit_group(&mut self) {
        let Some(job) = self.shared.waiting.lock().pop() else { return };
        let mut group = Group::default();
        if let Err(error) = self.transact(job, &mut group) {
            if !self.connection.is_autocommit() {
                // A connection that cannot even roll back must not carry on: the panic ends the process.
                self.connection.execute_batch("ROLLBACK").expect("cannot roll back a failed commit");
            }
            // Before the replies are dropped, so that whoever is refused finds `/readyz` agreeing.
            return self.space.fail(&self.connection, &error);
        }
        self.gathering.crowd = group.publishes + self.shared.waiting.lock().intake.len();
        group.effects.into_iter().for_each(|effect| self.signals.apply(effect));
        group.replies.into_iter().for_each(|reply| reply());
    }

    /// The next change for a group that began at `started` and has so many `publishes`.
    fn next_job(&self, started: Instant, publishes: usize) -> Option<(Queue, Job)> {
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
        waiting.pop()
    }

    /// An `Err` means that the whole group is lost.
    fn transact(&mut self, first: (Queue, Job), group: &mut Group) -> Result<()> {
        let db = Db::new(&self.connection);
        db.run("BEGIN IMMEDIATE", [])?;
        let (started, now) = (Instant::now(), self.clock.now());
        let mut tally = Tally::default();
        let mut next = Some(first);
        while let Some((queue, Job { refusal, run })) = next {
            group.publishes += usize::from(queue == Queue::Intake);
            let (has_savepoint, changes) = (refusal == Refusal::AtAnyPoint, self.connection.total_changes());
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
        tally.write(&db, now)?;
        let committing = Instant::now();
        db.run("COMMIT", [])?;
        self.gathering.commit_time = (self.gathering.commit_time * 7 + committing.elapsed().min(LONGEST_GROUP)) / 8;
        Ok(())
    }
}
