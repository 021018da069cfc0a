//! Recording attempts and bodies that could not be made, and what follows from them.
//!
//! A result can come late. It changes a delivery's state only if that is still unfinished and in the cycle
//! that the attempt was made in, and it is dropped if the delivery has been erased.

use std::sync::Arc;

use super::{alert, order};
use crate::{
    config::Config,
    domain::{
        alert::Alert,
        attempt::{Cause, Trigger},
        delivery::State,
        error::Result,
        ids::{DeliveryKey, EndpointKey, EventKey, RevisionKey},
        mail::News,
        report::{AttemptConfig, Report, Settlement},
        retry::{Circumstances, Decision, PausedReason},
        time::Time,
    },
    signals::{Effect, LaneSignal},
    store::{
        Tx,
        ledger::{
            attempts::{self, NewAttempt},
            bodies,
            deliveries::{self, DeliveryRow},
            events,
            followings::{self, Following},
            queue,
            rollups::AttemptSums,
        },
        settings::endpoints::{self, Standing},
    },
};

/// Returns the earliest time at which one of these deliveries is due again.
pub fn settle(tx: &mut Tx, config: &Config, endpoint: EndpointKey, settlement: &Settlement) -> Result<Option<Time>> {
    let Some(mut batch) = Batch::begin(tx, config, endpoint)? else { return Ok(None) };
    let mut due_again = None;
    for report in &settlement.reports {
        due_again = [due_again, batch.settle(tx, report)?].into_iter().flatten().min();
    }
    let health = &mut batch.standing.health;
    if settlement.era == Some(health.era) {
        (health.held_until, health.is_slowed) = (settlement.held_until, settlement.is_slowed);
    }
    batch.end(tx).map(|()| due_again)
}

/// Dead-letters those of these deliveries whose revision has failed on their event. Each counts as a failure of the
/// endpoint, but none pauses it: its receiver has done nothing wrong, and its other events may be fine.
pub fn settle_unmade(
    tx: &mut Tx,
    config: &Config,
    endpoint: EndpointKey,
    tried: &[(EventKey, RevisionKey)],
) -> Result<()> {
    let Some(mut batch) = Batch::begin(tx, config, endpoint)?.filter(|batch| !batch.standing.deleted) else {
        return Ok(());
    };
    for &(event, revision) in tried {
        let Some(why) = bodies::shared_error(tx, event, revision)?.flatten() else { continue };
        let row = deliveries::get(tx, DeliveryKey { event, endpoint })?;
        let Some(row) = row.filter(|row| row.state == State::Pending && row.revision == Some(revision)) else {
            continue;
        };
        bodies::put_failure(tx, row.key, &why)?;
        order::save(tx, &row, DeliveryRow { state: State::DeadLettered, ..row })?;
        batch.note(tx, (tx.now, tx.now), Some(Cause::Transform), None, State::DeadLettered)?;
        batch.dead_letters.extend(events::footprint(tx, event)?.livemode.then_some(Cause::Transform));
        batch.end_forced_test(tx, row.key)?;
    }
    batch.end(tx)
}

/// A success that is sent again loses nothing by failing.
fn has_arrived_before(tx: &Tx, row: &DeliveryRow) -> Result<bool> {
    Ok(row.progress.cycle > 0 && !attempts::successes(tx, row.key)?.is_empty())
}

/// If this attempt began early, when the schedule wanted it. Only a time from a clock that was ahead is moved up.
fn brought_forward_from(tx: &Tx, row: &DeliveryRow, report: &Report) -> Result<Option<Time>> {
    let Some(time) = row.scheduled_at.filter(|time| report.started_at < *time) else { return Ok(None) };
    let was_ahead = attempts::brief(tx, row.key, row.progress.attempt_count)?.is_some_and(|it| it.at > report.ended_at);
    Ok(Some(if was_ahead { time.min(report.ended_at + report.config.policy.longest_delay()) } else { time }))
}

struct Batch<'a> {
    config: &'a Config,
    endpoint: EndpointKey,
    standing: Standing,
    sums: AttemptSums,
    /// The cause of each that no pause tells of.
    dead_letters: Vec<Cause>,
    following: Option<Following>,
    /// The last report's settings, and the key of their shape.
    shape: Option<(Arc<AttemptConfig>, i64)>,
}

impl<'a> Batch<'a> {
    fn begin(tx: &Tx, config: &'a Config, endpoint: EndpointKey) -> Result<Option<Self>> {
        let Some(standing) = endpoints::standing(tx, endpoint)? else { return Ok(None) };
        let (following, sums) = (followings::of_tenant(tx, standing.tenant)?, AttemptSums::default());
        Ok(Some(Self { config, endpoint, standing, sums, dead_letters: Vec::new(), following, shape: None }))
    }

    fn end(self, tx: &mut Tx) -> Result<()> {
        if let Some(last) = self.dead_letters.last() {
            alert::note_dead_letters(tx, self.endpoint, self.dead_letters.len() as u64, Some(*last))?;
        }
        self.following.map_or(Ok(()), |following| followings::save(tx, self.standing.tenant, following))?;
        endpoints::save_health(tx, self.endpoint, &self.standing.health)?;
        self.sums.write(tx, self.standing.tenant, self.endpoint)
    }

    /// Returns when the delivery is due again, if it is.
    fn settle(&mut self, tx: &mut Tx, report: &Report) -> Result<Option<Time>> {
        let key = DeliveryKey { event: report.event_key, endpoint: self.endpoint };
        if !report.livemode {
            self.end_forced_test(tx, key)?;
        }
        let has_succeeded = report.outcome.cause.is_none() && !self.standing.deleted;
        if has_succeeded && deliveries::succeed_if_untouched(tx, key, report.progress)? {
            return self.record(tx, key, report, false, State::Succeeded).map(|()| None);
        }
        let Some(mut row) = deliveries::get(tx, key)? else { return Ok(None) };
        // The counts differ if this report is on disk already, by a commit that was said to have failed.
        if row.progress.attempt_count == report.progress.attempt_count {
            let scheduled_at = brought_forward_from(tx, &row, report)?;
            let was_unfinished = row.state.is_unfinished();
            let pause;
            (row, pause) = self.advance(tx, &row, report, scheduled_at)?;
            self.record(tx, key, report, scheduled_at.is_some(), row.state)?;
            if pause.is_some() && endpoints::set_paused(tx, self.endpoint, pause)? {
                self.standing.is_paused = true;
                self.tell(tx, News::Paused, report.outcome.cause)?;
            }
            let is_given_up = was_unfinished && row.state == State::DeadLettered && report.livemode;
            if is_given_up && !self.standing.is_paused && !has_arrived_before(tx, &row)? {
                self.dead_letters.extend(report.outcome.cause);
            }
        }
        Ok(if row.state == State::Pending { Some(Time::default()) } else { row.retry_at })
    }

    fn end_forced_test(&self, tx: &mut Tx, key: DeliveryKey) -> Result<()> {
        if queue::end_forced_test(tx, key)? {
            tx.after_commit(Effect::Lane(self.endpoint, LaneSignal::Changed));
        }
        Ok(())
    }

    /// Moves the delivery past the attempt, which was extra if it began before `scheduled_at`. Returns the delivery,
    /// and why the endpoint should pause if it should.
    fn advance(
        &self,
        tx: &mut Tx,
        before: &DeliveryRow,
        report: &Report,
        scheduled_at: Option<Time>,
    ) -> Result<(DeliveryRow, Option<PausedReason>)> {
        let mut row = *before;
        row.progress.attempt_count += 1;
        let was_redriven = row.progress.cycle != report.progress.cycle;
        if was_redriven || !row.state.is_unfinished() || self.standing.deleted {
            // A redrive's fresh schedule is not this attempt's to use up.
            row.progress.cycle_start += u32::from(was_redriven);
            return deliveries::update(tx, before.state, &row).map(|()| (row, None));
        }
        if report.livemode && report.outcome.cause.is_some() && !self.is_from_todays_url(report) {
            // Whoever corrected the URL expects all that was waiting to go there, and this was only in flight.
            row.progress.extra_attempts += 1;
            let row = DeliveryRow { state: State::Retrying, retry_at: Some(report.ended_at), scheduled_at, ..row };
            return Ok((order::save(tx, before, row)?, None));
        }
        row.progress.extra_attempts += u32::from(scheduled_at.is_some());
        let Decision { state, retry_at, pause } = self.decide(tx, &row, report, scheduled_at)?;
        Ok((order::save(tx, before, DeliveryRow { state, retry_at, scheduled_at: None, ..row })?, pause))
    }

    fn decide(&self, tx: &Tx, row: &DeliveryRow, report: &Report, scheduled_at: Option<Time>) -> Result<Decision> {
        let first_attempt_at = match report.progress.is_retry() {
            true => attempts::brief(tx, row.key, row.progress.cycle_start + 1)?.map(|first| first.at),
            false => Some(report.started_at),
        };
        let circumstances = Circumstances {
            attempts_made: row.progress.attempt_count - row.progress.uncounted(),
            ended_at: report.ended_at,
            scheduled_at,
            may_pause: report.livemode && !has_arrived_before(tx, row)?,
            endpoint_was_up: self.standing.health.last_success_at > first_attempt_at,
        };
        Ok(report.config.policy.decide(&report.outcome, circumstances))
    }

    fn is_from_todays_url(&self, report: &Report) -> bool {
        report.config.era.url_changes == self.standing.health.era.url_changes
    }

    /// Writes the attempt, which left its delivery in `state`, and counts it.
    fn record(
        &mut self,
        tx: &mut Tx,
        delivery: DeliveryKey,
        report: &Report,
        is_extra: bool,
        state: State,
    ) -> Result<()> {
        let Report { progress, started_at, ended_at, outcome, .. } = report;
        let is_by_hand = is_extra || (progress.cycle > 0 && !progress.is_retry());
        let attempt = NewAttempt {
            delivery,
            number: progress.attempt_count + 1,
            tenant: self.standing.tenant,
            at: *started_at,
            trigger: if is_by_hand { Trigger::Redrive } else { Trigger::Scheduled },
            shape_key: self.shape_key(tx, &report.config)?,
            signatures: &report.signatures,
            outcome,
        };
        attempts::insert(tx, &attempt)?;
        if let Some(following) = &mut self.following {
            followings::enter(tx, following, (delivery, attempt.number))?;
        }
        self.sums.add(*started_at, progress.attempt_count == 0, outcome);
        if !self.is_from_todays_url(report) {
            return Ok(());
        }
        self.note(tx, (*started_at, *ended_at), outcome.cause, outcome.status_code, state)
    }

    /// Takes a result into the endpoint's health. Every alert that it is failing or paused is followed by one that it
    /// has recovered, which waits until it is both working and active.
    fn note(
        &mut self,
        tx: &mut Tx,
        (started_at, ended_at): (Time, Time),
        cause: Option<Cause>,
        status_code: Option<u16>,
        state: State,
    ) -> Result<()> {
        let health = &mut self.standing.health;
        let was_failing = health.is_failing();
        health.note(started_at, ended_at, cause, status_code, state);
        if health.is_failing() && !was_failing {
            self.tell(tx, News::Failing, cause)
        } else if cause.is_none() && health.is_alerted && !self.standing.is_paused {
            self.tell(tx, News::Recovered, None)
        } else {
            Ok(())
        }
    }

    /// The team by an alert, and the customer by mail.
    fn tell(&mut self, tx: &mut Tx, news: News, cause: Option<Cause>) -> Result<()> {
        self.standing.health.is_alerted = news != News::Recovered;
        // The alert quotes the last result.
        endpoints::save_health(tx, self.endpoint, &self.standing.health)?;
        if self.config.smtp_url.is_some() {
            alert::mail::queue(tx, self.endpoint, news, cause, self.standing.health.last_status_code)?;
        }
        let alert = match news {
            News::Failing => Alert::Failing,
            News::Paused => Alert::Paused,
            News::Recovered => Alert::Recovered,
        };
        alert::about_endpoint(tx, self.config, alert, self.endpoint, cause, None)
    }

    fn shape_key(&mut self, tx: &Tx, config: &Arc<AttemptConfig>) -> Result<i64> {
        match &self.shape {
            Some((known, key)) if Arc::ptr_eq(known, config) => Ok(*key),
            _ => Ok(self.shape.insert((config.clone(), attempts::shape_key(tx, self.endpoint, &config.shape_json)?)).1),
        }
    }
}
