//! The ways in which a tenant can be a bad neighbour, each within the stated limits.

use std::time::Duration;

use crate::events::{KIB, MIB};
use crate::options::{Options, Scenario};
use crate::report::grouped;
use crate::sink::Behaviour;

const LARGE_BYTES: usize = 900_000;

/// Outlasts the 10-second timeout, and so includes the moment when every hung attempt ends.
const PAST_THE_TIMEOUT: Duration = Duration::from_secs(12);

pub struct Row {
    pub title: String,
    /// How many noisy tenants there are. Each has the endpoints and the load below.
    pub tenants: usize,
    pub endpoints: usize,
    pub receiver: Behaviour,
    pub setting: Setting,
    pub data_bytes: usize,
    pub load: Load,
    pub length: Duration,
    /// Whether the first noisy tenant also has a healthy endpoint, which is measured as the other tenant's is.
    pub has_healthy_endpoint: bool,
    pub other_data_bytes: usize,
    pub other_setting: Setting,
    /// With a limit, the server is also killed and started again in the middle.
    pub data_limit_bytes: Option<usize>,
}

/// What is special about some endpoints.
#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Plain,
    PerSecond(u32),
    SharedTemplate,
    /// So that no endpoint can use another's result.
    OwnTemplate,
}

#[derive(Clone, Copy)]
pub enum Load {
    /// This many events, as fast as they are accepted.
    Burst(usize),
    /// This many events that have failed once everywhere, and whose retries all come due at one moment.
    Retries(usize),
    /// This many publishers, flat out.
    Publishers(usize),
    Batches {
        publishers: usize,
        events: usize,
    },
    EventEachSecond,
    IdleConnections(usize),
    LongPolls(usize),
}

impl Row {
    pub fn new(scenario: Scenario, options: &Options) -> Self {
        let size = |full, quick| options.size::<usize>(full, quick);
        // A tenant may have 1,000 endpoints, and a healthy one beside the sick takes the last place.
        let (most, most_but_one) = (size(1000, 20), size(999, 20));
        let plain = Self {
            title: String::new(),
            tenants: 1,
            endpoints: 0,
            receiver: Behaviour::Prompt,
            setting: Setting::Plain,
            data_bytes: KIB,
            load: Load::Burst(1),
            length: Duration::from_secs(6),
            has_healthy_endpoint: false,
            other_data_bytes: KIB,
            other_setting: Setting::Plain,
            data_limit_bytes: None,
        };
        let sick = |receiver| Self {
            title: String::new(),
            receiver,
            length: PAST_THE_TIMEOUT,
            has_healthy_endpoint: true,
            ..plain
        };
        let row = match scenario {
            Scenario::BigEvent | Scenario::BigEventCapped => Self {
                title: format!("one 1 MiB event to {} endpoints that answer in 3 s", grouped(most)),
                endpoints: most,
                receiver: Behaviour::Slow(Duration::from_secs(3)),
                data_bytes: MIB,
                data_limit_bytes: (scenario == Scenario::BigEventCapped).then_some(256 * MIB),
                ..plain
            },
            Scenario::Limited => {
                let (endpoints, events) = (size(100, 5), size(400, 20));
                Self {
                    title: format!("{endpoints} endpoints limited to 2 a second, with {events} events of 2 KB waiting"),
                    endpoints,
                    setting: Setting::PerSecond(2),
                    data_bytes: 2000,
                    load: Load::Burst(events),
                    ..sick(Behaviour::Prompt)
                }
            }
            Scenario::Hanging => {
                let events = size(100, 5);
                Self {
                    title: format!("{most_but_one} hanging endpoints, with {events} events of 4 KB waiting"),
                    endpoints: most_but_one,
                    data_bytes: 4000,
                    load: Load::Burst(events),
                    ..sick(Behaviour::Hanging)
                }
            }
            Scenario::Unread => {
                let (endpoints, events) = (size(20, 2), size(50, 2));
                Self {
                    title: format!("{endpoints} endpoints that never read, with {events} events of 1 MiB waiting"),
                    endpoints,
                    data_bytes: MIB,
                    load: Load::Burst(events),
                    ..sick(Behaviour::Deaf)
                }
            }
            Scenario::Unreachable => {
                let (tenants, endpoints, events) = (size(5, 2), size(900, 10), size(10, 2));
                Self {
                    title: format!(
                        "{tenants} tenants with {endpoints} endpoints whose connects hang, and {events} events waiting"
                    ),
                    tenants,
                    endpoints,
                    load: Load::Burst(events),
                    ..sick(Behaviour::Unreachable)
                }
            }
            Scenario::Retries => {
                let events = size(101, 5);
                Self {
                    title: format!(
                        "{} retries that come due together on {most_but_one} endpoints",
                        grouped(events * most_but_one)
                    ),
                    endpoints: most_but_one,
                    load: Load::Retries(events),
                    ..sick(Behaviour::Failing)
                }
            }
            Scenario::Publishers => {
                let publishers = size(32, 2);
                Self {
                    title: format!("{publishers} publishers to a tenant of {} endpoints", grouped(most)),
                    endpoints: most,
                    load: Load::Publishers(publishers),
                    ..plain
                }
            }
            Scenario::Batches => {
                // A batch is full at 1,000 events, and also at 10,000 deliveries.
                let (publishers, events, endpoints) = (size(8, 2), size(1000, 10), size(10, 2));
                Self {
                    title: format!(
                        "{publishers} publishers of batches of {} to {endpoints} endpoints",
                        grouped(events)
                    ),
                    endpoints,
                    load: Load::Batches { publishers, events },
                    ..plain
                }
            }
            Scenario::Uploads => {
                let (publishers, endpoints) = (size(24, 2), size(50, 2));
                Self {
                    title: format!(
                        "{publishers} publishers of 0.9 MB events to {endpoints} endpoints with one template"
                    ),
                    endpoints,
                    setting: Setting::SharedTemplate,
                    data_bytes: LARGE_BYTES,
                    load: Load::Publishers(publishers),
                    other_data_bytes: 100_000,
                    ..plain
                }
            }
            Scenario::Templates => {
                let endpoints = size(100, 3);
                Self {
                    title: format!("2 tenants that each send 0.9 MB a second through {endpoints} templates"),
                    tenants: 2,
                    endpoints,
                    setting: Setting::OwnTemplate,
                    data_bytes: LARGE_BYTES,
                    load: Load::EventEachSecond,
                    other_setting: Setting::SharedTemplate,
                    ..plain
                }
            }
            Scenario::IdleConnections => {
                let count = size(1540, 20);
                let title = format!("{} idle keep-alive connections", grouped(count));
                Self { title, load: Load::IdleConnections(count), ..plain }
            }
            Scenario::LongPolls => {
                let count = size(1540, 20);
                Self {
                    title: format!("{} long polls of the feed", grouped(count)),
                    load: Load::LongPolls(count),
                    ..plain
                }
            }
            _ => unreachable!("`{scenario}` is not among the neighbours"),
        };
        Self { length: options.long_run_length(row.length), ..row }
    }
}

impl Setting {
    /// The settings of the endpoint with this number.
    pub fn endpoint(self, number: usize, url: &str, event_type: &str) -> serde_json::Value {
        // The sink needs the serial number, and the count needs all of the data to have been read.
        let template = |mark| {
            format!(
                r#"{{"serial":{{{{ data.object.serial }}}},"lines":{{{{ data.object.lines | length }}}},"mark":{mark}}}"#
            )
        };
        let (rate, template) = match self {
            Self::Plain => (None, None),
            Self::PerSecond(rate) => (Some(rate), None),
            Self::SharedTemplate => (None, Some(template(0))),
            Self::OwnTemplate => (None, Some(template(number))),
        };
        serde_json::json!({"url": url, "eventFilters": [event_type], "rateLimitPerSecond": rate, "bodyTemplate": template})
    }
}
