//! A lane against receivers that push back, with a queue in memory and a clock that leaps from one moment to the next.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use rand::{prelude::*, rngs::Xoshiro256PlusPlus};

use super::*;
use crate::{
    domain::{
        attempt::Outcome,
        delivery::Progress,
        ids::EventId,
        message::{DueDelivery, EventLabel, Message},
        report::AttemptConfig,
        retry::{Circumstances, OnExhausted, Policy},
        signature::Signatures,
    },
    sharing::{Budget, Claim, Limits, Party},
};

const START: Time = Time::from_millis(1_782_907_200_000);

/// Given an event's number and the seconds since the start, its status and its `Retry-After`.
type Receiver = Box<dyn FnMut(i64, f64) -> (u16, Option<u64>)>;

/// In place of a status: the lookup of the receiver's name outlasts the timeout, or the connection ends after 2 s.
const HANGS_IN_DNS: u16 = 0;
const HANGS_UP: u16 = 1;

fn token_bucket(per_second: f64, burst: f64, retry_after: Option<u64>) -> Receiver {
    let (mut tokens, mut last) = (burst, 0.0);
    Box::new(move |_, now| {
        (tokens, last) = (burst.min(tokens + (now - last) * per_second), now);
        if tokens < 1.0 {
            return (429, retry_after);
        }
        tokens -= 1.0;
        (200, None)
    })
}

fn fixed_window(per_second: usize, offset: f64) -> Receiver {
    let mut counts = BTreeMap::<u64, usize>::new();
    Box::new(move |_, now| {
        let count = counts.entry((now + offset) as u64).or_default();
        *count += 1;
        (if *count <= per_second { 200 } else { 429 }, None)
    })
}

fn sliding_window(per_second: usize) -> Receiver {
    let mut accepted = VecDeque::new();
    Box::new(move |_, now| {
        accepted.retain(|time| *time > now - 1.0);
        if accepted.len() == per_second {
            return (429, None);
        }
        accepted.push_back(now);
        (200, None)
    })
}

/// What came of a backlog, on the `neltava` profile's schedule. Times are seconds since the start.
#[derive(Debug, Default)]
struct Run {
    starts: Vec<f64>,
    arrivals: Vec<f64>,
    dead_letters: usize,
    most_held: usize,
    /// Each that the lane entered.
    phases: Vec<Phase>,
}

impl Run {
    fn refused_share(&self) -> f64 {
        1.0 - self.arrivals.len() as f64 / self.starts.len() as f64
    }

    fn starts_between(&self, from: f64, to: f64) -> usize {
        self.starts.iter().filter(|start| (from..to).contains(start)).count()
    }
}

fn drain(events: i64, rate_limit_per_second: Option<f64>, receiver: Receiver) -> Run {
    play(&vec![0; events as usize], rate_limit_per_second, receiver)
}

/// Event 1 is published after the first of these seconds, and so on.
fn play(published: &[u64], rate_limit_per_second: Option<f64>, mut receiver: Receiver) -> Run {
    let policy = Policy {
        delays_seconds: vec![30, 60, 120, 240],
        timeout: Duration::from_secs(10),
        on_exhausted: OnExhausted::Continue,
        pause_on_gone: false,
    };
    let settings = LaneSettings {
        max_concurrency: 32,
        rate_limit_per_second,
        longest_delay: policy.longest_delay(),
        longest_hold: policy.longest_hold(),
        is_open: true,
        era: Era::default(),
        held_until: None,
        last_attempt_at: None,
        was_working: false,
    };
    let config = Arc::new(AttemptConfig { policy, shape_json: String::new(), era: Era::default() });
    let label =
        EventLabel { id: EventId(uuid::Uuid::nil()), event_type: String::new(), livemode: true, is_cloud_event: false };
    let message = Arc::new(Message::whole(label, String::new()));
    let budget = Budget::new("test", Limits { common: 1000, reserve: 0, smallest: 1 });

    // Each waiting delivery's attempts so far and due time, and the inputs to come.
    let times = published.iter().map(|seconds| (0, START + Duration::from_secs(*seconds)));
    let mut waiting = BTreeMap::from_iter((1..).map(EventKey).zip(times));
    let mut future = BTreeMap::from([((START, 0), Input::Changed)]);
    let (mut lane, mut run, mut order, mut timer) = (Lane::new(START), Run::default(), 1.., (START, 0));
    let mut in_flight = BTreeSet::new();
    while let Some(((now, _), input)) = future.pop_first() {
        let (mut actions, seconds) = (Vec::new(), now.since(START).as_secs_f64());
        lane.step(input, now, &mut actions);
        run.phases.extend(Some(lane.phase()).filter(|phase| run.phases.last() != Some(phase)));
        run.most_held = run.most_held.max(budget.usage().held);
        for action in actions {
            let mut place = (now, order.next().unwrap());
            let input = match action {
                Action::ReadSettings => Input::Settings(Some(settings.clone())),
                Action::Read(ReadRequest { wanted, .. }) => {
                    let due = waiting.iter().filter(|(key, (_, due))| *due <= now && !wanted.held.contains(key));
                    let (retries, pending): (Vec<_>, Vec<_>) = due.partition(|(_, (made, _))| *made > 0);
                    let kinds = if wanted.starts_with_retry { [retries, pending] } else { [pending, retries] };
                    let mut due = Vec::from_iter(kinds.into_iter().flat_map(|kind| kind.into_iter().enumerate()));
                    due.sort_by_key(|(turn, _)| *turn);
                    let deliveries = due.iter().take(wanted.rows).map(|(_, (key, (made, _)))| {
                        let progress = Progress { attempt_count: *made, ..Progress::default() };
                        let delivery = DueDelivery { event_key: **key, progress, message: message.clone() };
                        Loaded { delivery, lease: budget.try_take(Claim::new(Party::Instance, 1)).unwrap() }
                    });
                    let next_retry_at = waiting.values().map(|(_, due)| *due).filter(|due| *due > now).min();
                    Input::Read(Fetched {
                        deliveries: deliveries.collect(),
                        more: due.len() > wanted.rows,
                        next_retry_at,
                    })
                }
                Action::Send(Loaded { delivery: DueDelivery { event_key, progress, .. }, .. }) => {
                    assert!(waiting[&event_key].1 <= now && in_flight.insert(event_key), "early, or sent twice");
                    run.starts.push(seconds);
                    let (status, retry_after) = receiver(event_key.0, seconds);
                    let (cause, status_code, took) = match status {
                        HANGS_IN_DNS => (Some(Cause::Dns), None, config.policy.timeout),
                        HANGS_UP => (Some(Cause::ConnectionLost), None, Duration::from_secs(2)),
                        _ => ((status != 200).then_some(Cause::HttpStatus), Some(status), Duration::from_millis(2)),
                    };
                    let retry_after = retry_after.map(Duration::from_secs);
                    let outcome = Outcome { cause, status_code, retry_after, ..Outcome::default() };
                    place.0 = now + took;
                    let (config, signatures, ended_at) = (config.clone(), Signatures::default(), place.0);
                    let livemode = true;
                    Input::Answered(Report {
                        event_key,
                        livemode,
                        progress,
                        config,
                        started_at: now,
                        ended_at,
                        signatures,
                        outcome,
                    })
                }
                Action::Settle(Settlement { reports, .. }) => {
                    let settle = |Report { event_key, ended_at, outcome, .. }: Report| {
                        in_flight.remove(&event_key);
                        let attempts_made = waiting.remove(&event_key).unwrap().0 + 1;
                        let (scheduled_at, may_pause, endpoint_was_up) = (None, false, true);
                        let circumstances =
                            Circumstances { attempts_made, ended_at, scheduled_at, may_pause, endpoint_was_up };
                        let retry_at = config.policy.decide(&outcome, circumstances).retry_at;
                        waiting.extend(retry_at.map(|due| (event_key, (attempts_made, due))));
                        run.arrivals.extend(outcome.cause.is_none().then_some(seconds));
                        run.dead_letters += usize::from(outcome.cause.is_some() && retry_at.is_none());
                        retry_at
                    };
                    Input::Settled(reports.into_iter().filter_map(settle).min())
                }
                Action::SleepUntil(time) => {
                    future.remove(&timer);
                    place.0 = time;
                    timer = place;
                    Input::Timer
                }
                Action::Close => {
                    assert!(waiting.is_empty(), "the lane closed with work to do");
                    return run;
                }
            };
            future.insert(place, input);
        }
    }
    panic!("the lane went to sleep for good, with {} deliveries waiting", waiting.len());
}

#[test]
fn a_receiver_that_allows_twenty_a_second_gets_everything_with_few_refusals_in_twice_the_least_time() {
    let windows = [0.0, 0.25, 0.5, 0.75].map(|offset| fixed_window(20, offset));
    let buckets = [(20.0, None), (5.0, None), (1.0, None), (20.0, Some(1))];
    let buckets = buckets.map(|(burst, retry_after)| token_bucket(20.0, burst, retry_after));
    for (number, receiver) in windows.into_iter().chain(buckets).chain([sliding_window(20)]).enumerate() {
        let run = drain(1000, None, receiver);
        let (refused, last) = (run.refused_share(), run.arrivals[run.arrivals.len() - 1]);
        assert!(run.arrivals.len() == 1000 && refused < 0.15 && last < 100.0, "receiver {number}: {refused}, {last} s");
    }
}

#[test]
fn limits_far_below_and_above_that_are_found_too() {
    for (per_second, events) in [(0.3, 100), (1.0, 200), (200.0, 3000)] {
        let run = drain(events, None, token_bucket(per_second, per_second.max(1.0), None));
        assert!(run.dead_letters == 0 && run.refused_share() < 0.25, "{per_second}: {}", run.refused_share());
    }
}

#[test]
fn one_bad_event_costs_the_good_ones_nothing() {
    let undisturbed = drain(500, None, Box::new(|_, _| (200, None))).arrivals[498];
    for (status, bad) in [(429, 1), (502, 2), (503, 100), (504, 400)] {
        let run = drain(500, None, Box::new(move |event, _| (if event == bad { status } else { 200 }, None)));
        assert!(run.arrivals[498] <= undisturbed + 0.01 && run.dead_letters == 1, "{status}: {}", run.arrivals[498]);
    }
}

#[test]
fn a_bad_event_and_a_stray_refusal_on_a_quiet_endpoint_do_not_slow_a_later_burst() {
    for burst_at in [20, 45, 100, 300] {
        let published = Vec::from_iter((0..burst_at).chain([burst_at; 1000]));
        let receiver = |event, now| (if event == 2 || (event == 5 && now < 10.0) { 503 } else { 200 }, None);
        let last = play(&published, None, Box::new(receiver)).arrivals[published.len() - 3];
        assert!(last < burst_at as f64 + 3.0, "the burst at {burst_at} s ended at {last} s");
    }
}

#[test]
fn a_rate_that_has_long_kept_nothing_waiting_is_forgotten() {
    let published = Vec::from_iter([0; 50].into_iter().chain((100..400).step_by(5)).chain([400; 1000]));
    let mut limited = token_bucket(2.0, 2.0, None);
    let run =
        play(&published, None, Box::new(move |event, now| if now < 90.0 { limited(event, now) } else { (200, None) }));
    assert_eq!(run.starts_between(400.0, 401.0), 1000);
}

#[test]
fn an_outage_is_tried_once_in_several_seconds_and_its_end_is_soon_noticed() {
    for status in [429, 502, 503, 504] {
        let run = drain(1000, None, Box::new(move |_, now| (if now < 60.0 { status } else { 200 }, None)));
        assert!(run.starts_between(0.01, 1.0) >= 2, "{status}: it begins at several a second");
        assert!((4..=11).contains(&run.starts_between(10.0, 60.0)), "{status}: {:?}", &run.starts[..30]);
        assert!(run.arrivals[900] < 70.0 && run.dead_letters == 0, "{status}: {}", run.arrivals[900]);
    }
}

#[test]
fn a_bad_event_does_not_slow_the_climb_after_an_outage() {
    for bad in 10..40 {
        let run =
            drain(400, None, Box::new(move |event, now| (if now < 12.0 || event == bad { 503 } else { 200 }, None)));
        assert!(run.arrivals[350] < run.arrivals[0] + 5.0, "event {bad}: {} s", run.arrivals[350] - run.arrivals[0]);
    }
}

#[test]
fn an_outage_of_mixed_answers_is_not_taken_for_a_limit() {
    for seed in 0..8 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut down = move || if rng.random_bool(0.5) { 500 } else { 503 };
        let run = drain(2000, None, Box::new(move |_, now| (if now < 20.0 { down() } else { 200 }, None)));
        assert!(run.arrivals[1000] < run.arrivals[0] + 5.0, "seed {seed}: {} s", run.arrivals[1000] - run.arrivals[0]);
    }
}

#[test]
fn a_name_that_hangs_is_tried_one_attempt_at_a_time() {
    let run = drain(100, None, Box::new(|_, now| (if now < 65.0 { HANGS_IN_DNS } else { 200 }, None)));
    assert_eq!((run.starts_between(0.0, 5.0), run.starts_between(5.0, 65.0), run.arrivals.len()), (4, 6, 100));
}

#[test]
fn a_connection_that_is_lost_late_leaves_the_window_as_it_was() {
    let run = drain(100, None, Box::new(|_, now| (if now < 9.0 { HANGS_UP } else { 200 }, None)));
    assert_eq!(run.starts_between(0.0, 9.0), 20);
}

#[test]
fn other_failures_and_a_gateway_that_fails_now_and_then_slow_nothing() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let flaky: Receiver = Box::new(move |event, _| (if event > 8 && rng.random_bool(0.15) { 502 } else { 200 }, None));
    for receiver in [flaky, Box::new(|_, _| (500, None)), Box::new(|_, _| (404, Some(60)))] {
        assert_eq!(drain(1000, None, receiver).starts_between(0.0, 1.0), 1000);
    }
}

#[test]
fn retry_after_holds_all_but_what_is_in_flight_and_then_one_attempt_probes() {
    // A year is cut to the schedule's longest delay.
    for (asked, held) in [(60, 60.0), (31_536_000, 240.0)] {
        let run =
            drain(1000, None, Box::new(move |_, now| if now < 1.5 * held { (429, Some(asked)) } else { (200, None) }));
        assert_eq!((run.starts_between(0.0, held), run.starts_between(held, 2.0 * held)), (4, 1));
        assert_eq!(run.arrivals.len(), 1000);
    }
}

#[test]
fn a_lane_holds_only_what_it_can_send_in_a_moment() {
    let held = |rate| drain(400, rate, Box::new(|_, _| (200, None))).most_held;
    assert!(held(Some(2.0)) <= 1 && held(Some(100.0)) <= 26);
    assert!((100..=32 + ROWS_AHEAD).contains(&held(None)));
}

#[test]
fn a_lane_is_opening_until_it_sends_and_backlogged_only_while_it_cannot_keep_up() {
    use Phase::{Backlogged, KeepingUp, Opening};
    let phases = |events| drain(events, Some(10.0), Box::new(|_, _| (200, None))).phases;
    assert_eq!((phases(1), phases(50)), (vec![Opening, KeepingUp], vec![Opening, Backlogged, KeepingUp]));
}
