//! The command line: which scenarios to run, for how long and at what size.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum};
use url::Url;

/// Measures the hookwell binary over loopback. A debug build implies --quick, unless --full is given.
#[derive(Parser)]
#[command(name = "delivery")]
pub struct Options {
    /// Scenarios or groups to run [default: all]
    #[arg(value_name = "SCENARIO")]
    scenarios: Vec<Scenario>,
    /// Runs behind each median [default: 3, and 1 for `throttled` and `neighbours`]
    #[arg(long, value_name = "N")]
    rounds: Option<NonZeroUsize>,
    /// Length of one run's load [default: 2, and 6 or 12 for `neighbours`]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    seconds: Option<Duration>,
    /// The binary to measure
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_hookwell"))]
    pub binary: PathBuf,
    /// Tiny sizes, to check that everything runs; the figures mean nothing
    #[arg(long)]
    quick: bool,
    /// Full sizes even in a debug build, for use with --binary
    #[arg(long, conflicts_with = "quick")]
    full: bool,
    /// How long `neighbours` waits for the noisy tenant's backlog after the load
    #[arg(long, value_name = "S", value_parser = parse_seconds, default_value = "40")]
    pub drain: Duration,
    /// Deliveries that `backlog` drains and `prune` expires [default: 1000000]
    #[arg(long, value_name = "N")]
    backlog: Option<NonZeroUsize>,
    /// Deliveries at which `ledger` measures [default: 1000000,10000000]
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    ledgers: Vec<NonZeroUsize>,
    /// How many of the ledger's 10 endpoints are sent to; the others are paused, which builds it sooner
    #[arg(long, value_name = "N", default_value_t = 9, value_parser = clap::value_parser!(u8).range(1..=10))]
    pub ledger_active: u8,

    /// Makes this process the relay, sending to these URLs.
    #[arg(long, hide = true, num_args = 1..)]
    pub relay_to: Vec<Url>,
    #[arg(long, hide = true)]
    pub relay_ca_file: Option<PathBuf>,
    /// Cargo passes this to every benchmark.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Scenario {
    /// Group: one, ten, keyed, latency, memory, disk
    Table,
    /// Share of the relay with 1 endpoint
    One,
    /// Share of the relay with 10 endpoints
    Ten,
    /// Share of the relay with a random Idempotency-Key on each event
    Keyed,
    /// Publish to receipt at 100 events/s
    Latency,
    /// Resident memory, idle and peak
    Memory,
    /// Disk per event and per further delivery
    Disk,
    /// Group: templated, downgraded, tenants, slow-disk, svix
    Variants,
    /// 10 endpoints that share a template, beside plain ones
    Templated,
    /// 10 endpoints that share a downgrade, beside plain ones
    Downgraded,
    /// 5,000 tenants with skewed traffic, beside one
    Tenants,
    /// A disk whose sync takes 5 ms longer
    SlowDisk,
    /// Publishing through Svix's API, beside the native route
    Svix,
    /// Group: idle, fanout, large, https, slow, distant, backlog, prune
    Shapes,
    /// CPU and memory after a burst to 10,000 endpoints
    Idle,
    /// One event to 1,000 endpoints
    Fanout,
    /// 256 KiB payloads
    Large,
    /// An HTTPS receiver
    Https,
    /// A receiver that takes 100 ms
    Slow,
    /// Receivers 50 ms away, over TLS
    Distant,
    /// Draining a backlog after a resume
    Backlog,
    /// Publishing while expired deliveries are pruned
    Prune,
    /// A healthy endpoint beside 200 that hang
    Fairness,
    /// 1,000 events to a receiver that allows 20 a second
    Throttled,
    /// Group: another tenant's p99, and peak memory, beside each of the next thirteen
    Neighbours,
    /// One 1 MiB event to 1,000 slow endpoints
    BigEvent,
    /// The same under a 256 MiB limit, with a kill and a restart in the middle
    BigEventCapped,
    /// Rate-limited endpoints with a backlog
    Limited,
    /// Endpoints that never answer
    Hanging,
    /// Endpoints that never read their 1 MiB events
    Unread,
    /// Five tenants whose connects hang
    Unreachable,
    /// 100,000 retries that come due together
    Retries,
    /// 32 publishers to a tenant of 1,000 endpoints
    Publishers,
    /// 8 publishers of full batches
    Batches,
    /// 24 publishers of 0.9 MB events
    Uploads,
    /// Two tenants that render large events through 100 templates each
    Templates,
    /// 1,540 idle keep-alive connections
    IdleConnections,
    /// 1,540 long polls of the feed
    LongPolls,
    /// Too many publishers, slow uploads and huge bodies, under a memory cap
    Overload,
    /// Start-up, lists, console pages and throughput as one ledger grows
    Ledger,
    /// Throughput, memory and uploads with a replica, and restoring 2 GB
    Replica,
}

impl Scenario {
    /// The scenarios that a group stands for; nothing for a scenario.
    fn members(self) -> Option<&'static [Self]> {
        match self {
            Self::Table => Some(&[Self::One, Self::Ten, Self::Keyed, Self::Latency, Self::Memory, Self::Disk]),
            Self::Variants => Some(&[Self::Templated, Self::Downgraded, Self::Tenants, Self::SlowDisk, Self::Svix]),
            Self::Shapes => Some(&[
                Self::Idle,
                Self::Fanout,
                Self::Large,
                Self::Https,
                Self::Slow,
                Self::Distant,
                Self::Backlog,
                Self::Prune,
            ]),
            Self::Neighbours => Some(&[
                Self::BigEvent,
                Self::BigEventCapped,
                Self::Limited,
                Self::Hanging,
                Self::Unread,
                Self::Unreachable,
                Self::Retries,
                Self::Publishers,
                Self::Batches,
                Self::Uploads,
                Self::Templates,
                Self::IdleConnections,
                Self::LongPolls,
            ]),
            _ => None,
        }
    }
}

impl Options {
    /// What to run, with groups replaced by their members.
    pub fn scenarios(&self) -> Vec<Scenario> {
        let all = [
            Scenario::Table,
            Scenario::Variants,
            Scenario::Shapes,
            Scenario::Fairness,
            Scenario::Throttled,
            Scenario::Neighbours,
            Scenario::Overload,
            Scenario::Ledger,
            Scenario::Replica,
        ];
        let named = if self.scenarios.is_empty() { &all } else { self.scenarios.as_slice() };
        named.iter().flat_map(|name| name.members().map_or_else(|| vec![*name], <[_]>::to_vec)).collect()
    }

    /// Picks a size. `cargo test --all-targets` runs this program too, and must not start on the full ones.
    pub fn size<T>(&self, full: T, quick: T) -> T {
        if self.quick || (cfg!(debug_assertions) && !self.full) { quick } else { full }
    }

    pub fn rounds(&self) -> usize {
        self.rounds.map_or(self.size(3, 1), NonZeroUsize::get)
    }

    pub fn run_length(&self) -> Duration {
        self.seconds.unwrap_or(Duration::from_millis(self.size(2000, 200)))
    }

    /// For scenarios of which one run is long, and holds hundreds of samples.
    pub fn long_rounds(&self) -> usize {
        self.rounds.map_or(1, NonZeroUsize::get)
    }

    /// For a scenario that needs `full` to show what it is about.
    pub fn long_run_length(&self, full: Duration) -> Duration {
        self.seconds.unwrap_or(self.size(full, Duration::from_secs(1)))
    }

    pub fn backlog(&self) -> usize {
        self.backlog.map_or(self.size(1_000_000, 1000), NonZeroUsize::get)
    }

    /// Smallest first.
    pub fn ledgers(&self) -> Vec<usize> {
        let mut sizes: Vec<usize> = self.ledgers.iter().map(|size| size.get()).collect();
        sizes.sort_unstable();
        if sizes.is_empty() { self.size([1_000_000, 10_000_000], [1000, 3000]).to_vec() } else { sizes }
    }
}

fn parse_seconds(text: &str) -> anyhow::Result<Duration> {
    let length = Duration::try_from_secs_f64(text.parse()?)?;
    anyhow::ensure!(length >= Duration::from_millis(100), "give at least 0.1");
    Ok(length)
}
