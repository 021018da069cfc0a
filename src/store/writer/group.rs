//! One group commit: many changes, and one sync.

use std::time::{Duration, Instant};

use super::{Job, Refusal, Reply, Thread};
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
}

impl Thread {
    pub(super) fn commit_group(&mut self) {
        let Some(job) = self.next_job() else { return };
        let mut group = Group::default();
        if let Err(error) = self.transact(job, &mut group) {
            if !self.connection.is_autocommit() {
                // A connection that cannot even roll back must not carry on: the panic ends the process.
                self.connection.execute_batch("ROLLBACK").expect("cannot roll back a failed commit");
            }
            // Before the replies are dropped, so that whoever is refused finds `/readyz` agreeing.
            return self.space.fail(&self.connection, &error);
        }
        group.effects.into_iter().for_each(|effect| self.signals.apply(effect));
        group.replies.into_iter().for_each(|reply| reply());
    }

    fn next_job(&self) -> Option<Job> {
        self.shared.waiting.lock().pop()
    }

    /// An `Err` means that the whole group is lost.
    fn transact(&self, first: Job, group: &mut Group) -> Result<()> {
        let db = Db::new(&self.connection);
        db.run("BEGIN IMMEDIATE", [])?;
        let (started, now) = (Instant::now(), self.clock.now());
        let mut tally = Tally::default();
        let mut next = Some(first);
        while let Some(Job { refusal, run }) = next {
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
            next = (started.elapsed() < LONGEST_GROUP).then(|| self.next_job()).flatten();
        }
        tally.write(&db, now)?;
        db.run("COMMIT", []).map(drop)
    }
}
