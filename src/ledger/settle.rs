//! Recording attempts, and what follows from them.
//!
//! A result can come late. It changes a delivery's state only if that is still unfinished and in the cycle
//! that the attempt was made in, and it is dropped if the delivery has been erased.

use std::sync::Arc;

use super::{alert, order};
use crate::{
    config::Config,
    domain::{
        alert::Alert,
        attempt::{Outcome, Trigger},
        delivery::{Progress, State},
        endpoint::PausedReason,
        error::Result,
        ids::{DeliveryKey, EndpointKey, EventKey},
        retry::{Circumstances, Decision, Policy},
        time::Time,
    },
    store::{
        Tx,
        ledger::{
            attempts::{self, NewAttempt},
            deliveries::{self, DeliveryRow},
            rollups::AttemptSums,
        },
        settings::endpoints::{self, Standing},
    },
};

/// The endpoint's settings as they were when an attempt was made.
#[derive(Debug)]
pub struct Terms {
    pub policy: Policy,
    pub shape_json: String,
}

/// An attempt that has been made.
#[derive(Debug)]
pub struct Report {
    pub event_key: EventKey,
    pub livemode: bool,
    /// Of the delivery, before this attempt.
    pub progress: Progress,
    pub terms: Arc<Terms>,
    pub started_at: Time,
    pub ended_at: Time,
    pub signatures: Vec<u8>,
    pub outcome: Outcome,
}

/// Returns the earliest time at which one of these deliveries is due again.
pub fn settle(tx: &mut Tx, config: &Config, endpoint: EndpointKey, reports: &[Report]) -> Result<Option<Time>> {
    let Some(standing) = endpoints::standing(tx, endpoint)? else { return Ok(None) };
    let mut batch = Batch { config, endpoint, standing, sums: AttemptSums::default(), shape: None };
    let mut due_again = None;
    for report in reports {
        due_again = [due_again, batch.settle(tx, report)?].into_iter().flatten().min();
    }
    endpoints::save_health(tx, endpoint, &batch.standing.health)?;
    batch.sums.write(tx, batch.standing.tenant, endpoint)?;
    Ok(due_again)
}

struct Batch<'a> {
    config: &'a Config,
    endpoint: EndpointKey,
    standing: Standing,
    sums: AttemptSums,
    /// The last report's terms, and the key of their shape.
    shape: Option<(Arc<Terms>, i64)>,
}

impl Batch<'_> {
    /// Returns when the delivery is due again, if it is.
    fn settle(&mut self, tx: &mut Tx, report: &Report) -> Result<Option<Time>> {
        let key = DeliveryKey { event: report.event_key, endpoint: self.endpoint };
        let has_succeeded = report.outcome.cause.is_none() && !self.standing.deleted;
        if has_succeeded && deliveries::succeed_if_untouched(tx, key, report.progress)? {
            return self.record(tx, key, report, State::Succeeded).map(|()| None);
        }
        let Some(mut row) = deliveries::get(tx, key)? else { return Ok(None) };
        // The counts differ if this report is on disk already, by a commit that was said to have failed.
        if row.progress.attempt_count == report.progress.attempt_count {
            let pause = self.advance(tx, &mut row, report)?;
            self.record(tx, key, report, row.state)?;
            if pause.is_some() && endpoints::set_paused(tx, self.endpoint, pause)? {
                alert::about_endpoint(tx, self.config, Alert::Paused, self.endpoint, report.outcome.cause)?;
            }
        }
        Ok(if row.state == State::Pending { Some(Time::default()) } else { row.retry_at })
    }

    /// Writes the attempt, which left its delivery in `state`, and counts it.
    fn record(&mut self, tx: &mut Tx, delivery: DeliveryKey, report: &Report, state: State) -> Result<()> {
        let Progress { attempt_count, cycle, cycle_start } = report.progress;
        let attempt = NewAttempt {
            delivery,
            number: attempt_count + 1,
            tenant: self.standing.tenant,
            at: report.started_at,
            trigger: if cycle > 0 && attempt_count == cycle_start { Trigger::Redrive } else { Trigger::Scheduled },
            shape_key: self.shape_key(tx, &report.terms)?,
            signatures: &report.signatures,
            outcome: &report.outcome,
        };
        attempts::insert(tx, &attempt)?;
        self.sums.add(report.started_at, attempt_count == 0, &report.outcome);

        let health = &mut self.standing.health;
        let was_failing = health.is_failing();
        health.note(report.started_at, report.ended_at, &report.outcome, state);
        if health.is_failing() != was_failing {
            let change = if was_failing { Alert::Recovered } else { Alert::Failing };
            alert::about_endpoint(tx, self.config, change, self.endpoint, report.outcome.cause)?;
        }
        Ok(())
    }

    /// Moves the delivery past the attempt. Returns why the endpoint should pause, if it should.
    fn advance(&self, tx: &mut Tx, row: &mut DeliveryRow, report: &Report) -> Result<Option<PausedReason>> {
        let before = *row;
        row.progress.attempt_count += 1;
        let mut pause = None;
        if row.progress.cycle != report.progress.cycle {
            // The redrive's fresh schedule is not this attempt's to use up.
            row.progress.cycle_start += 1;
        } else if row.state.is_unfinished() && !self.standing.deleted {
            let decision = self.decide(tx, row, report)?;
            (row.state, row.retry_at, pause) = (decision.state, decision.retry_at, decision.pause);
            row.line = row.line.filter(|_| row.state.is_unfinished());
        }
        deliveries::update(tx, before.state, row)?;
        if let (Some(line), None) = (before.line, row.line) {
            order::advance(tx, self.endpoint, line)?;
        }
        Ok(pause)
    }

    fn shape_key(&mut self, tx: &Tx, terms: &Arc<Terms>) -> Result<i64> {
        match &self.shape {
            Some((known, key)) if Arc::ptr_eq(known, terms) => Ok(*key),
            _ => Ok(self.shape.insert((terms.clone(), attempts::shape_key(tx, self.endpoint, &terms.shape_json)?)).1),
        }
    }

    fn decide(&self, tx: &Tx, row: &DeliveryRow, report: &Report) -> Result<Decision> {
        let attempts_made = row.progress.attempt_count - row.progress.cycle_start;
        let first_attempt_at = match attempts_made {
            1 => Some(report.started_at),
            _ => attempts::brief(tx, row.key, row.progress.cycle_start + 1)?.map(|first| first.at),
        };
        let circumstances = Circumstances {
            attempts_made,
            ended_at: report.ended_at,
            livemode: report.livemode,
            endpoint_was_up: self.standing.health.last_success_at > first_attempt_at,
        };
        Ok(report.terms.policy.decide(&report.outcome, circumstances))
    }
}
