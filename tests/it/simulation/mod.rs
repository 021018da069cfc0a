//! Random histories, played on the real store, operations, lanes and chores, and on a small model that says what must
//! come of them. There is no network: the test drives the lanes, plays the receivers, and moves the clock.
//!
//! `SIMULATION_SEEDS` says how many histories to play and `SIMULATION_FIRST_SEED` where to start. A failure prints
//! its seed and its history. For a long run, point `TMPDIR` at a folder in memory.

mod attempts;
mod audit;
mod lanes;
mod model;
mod receivers;
mod recoveries;
mod steps;

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    panic::AssertUnwindSafe,
    path::Path,
    sync::Arc,
};

use futures_util::FutureExt;
use hookwell::{
    app::App,
    clock::Clock,
    config::Config,
    dispatch::supply::Supply,
    domain::{access::Caller, ids::EndpointKey, time::Time},
    ops::{TenantPermit, permit::Need},
    signals::{HandOver, Inbox},
    store::{
        database::folder::{Folder, Purpose},
        settings::endpoints,
    },
};
use lanes::{Driven, Sabotage};
use model::Model;
use rand::{prelude::*, rngs::Xoshiro256PlusPlus};
use receivers::Receiver;
use tempfile::TempDir;
use tokio::sync::mpsc::UnboundedReceiver;

const QUICK_SEEDS: u64 = 40;
const MAX_CONNECTIONS: usize = 4096;
const STEPS: usize = 80;

const START: Time = Time::from_millis(1_782_907_200_000);
const RETENTION_DAYS: u32 = 2;

/// What the histories must have come across between them. Without it, a check could pass by never being reached.
const SITUATIONS: [&str; 25] = [
    "attempt lost in a restart",
    "body not made",
    "dead letter",
    "dead letter rejoins its order",
    "erased",
    "expired unsent",
    "extra attempt",
    "handed over",
    "held by Retry-After",
    "held by order",
    "held by pushback",
    "held by rate limit",
    "lane closed",
    "list across a clock step",
    "paused by a result",
    "receiver flaps",
    "receiver hangs",
    "receiver throttles",
    "recovered",
    "recovery in several steps",
    "result after a redrive",
    "result after deletion",
    "result after removal",
    "result from an old URL",
    "retry capped",
];

#[tokio::test]
async fn random_histories_agree_with_the_model() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().expect(name));
    let (first, count) = (setting("SIMULATION_FIRST_SEED", 0), setting("SIMULATION_SEEDS", QUICK_SEEDS));
    let new_folder = TempDir::new().unwrap();
    Folder::prepare(new_folder.path(), None, Purpose::Command, START).unwrap();

    let mut seen = BTreeMap::<_, u64>::new();
    for seed in first..first + count {
        let mut world = World::new(seed, new_folder.path());
        world.play().await;
        world.model.seen.iter().for_each(|situation| *seen.entry(*situation).or_default() += 1);
    }

    println!("{count} seeds from {first}, and how many came across each situation: {seen:#?}");
    if first == 0 && count >= QUICK_SEEDS {
        assert_eq!(Vec::from_iter(seen.into_keys()), SITUATIONS);
    }
}

#[tokio::test]
async fn a_broken_lane_is_caught() {
    let new_folder = TempDir::new().unwrap();
    Folder::prepare(new_folder.path(), None, Purpose::Command, START).unwrap();
    for (sabotage, complaint) in [
        (Sabotage::DeafToChanges, "started for a paused"),
        (Sabotage::DeafToNewWork, "its lane is at rest"),
        (Sabotage::IgnoresRetryAfter, "started during a hold"),
        (Sabotage::IgnoresItsRateLimit, "a second"),
        (Sabotage::Oversleeps, "its lane is at rest"),
    ] {
        let mut seeds = 0..QUICK_SEEDS;
        loop {
            let mut world =
                World::new(seeds.next().unwrap_or_else(|| panic!("{sabotage:?} went unnoticed")), new_folder.path());
            world.sabotage = Some(sabotage);
            let panic = AssertUnwindSafe(world.play()).catch_unwind().await.err();
            if panic.is_some_and(|panic| panic.downcast_ref::<String>().is_some_and(|text| text.contains(complaint))) {
                break;
            }
        }
    }
}

/// One history's Hookwell and its model.
struct World {
    seed: u64,
    rng: Xoshiro256PlusPlus,
    history: Vec<String>,
    model: Model,
    app: App,
    openings: UnboundedReceiver<Arc<Inbox>>,
    supply: Arc<Supply>,
    lanes: BTreeMap<EndpointKey, Driven>,
    sabotage: Option<Sabotage>,
    /// By their endpoints' places in the model.
    receivers: Vec<Receiver>,
    /// Each endpoint's place in the model.
    places: HashMap<EndpointKey, usize>,
    _folder: TempDir,
}

impl World {
    /// Starts from a copy of `new_folder`, which is quicker than migrating.
    fn new(seed: u64, new_folder: &Path) -> Self {
        let folder = TempDir::new().unwrap();
        for file in ["hookwell.db", "master.key"] {
            fs::copy(new_folder.join(file), folder.path().join(file)).unwrap();
        }
        let config = Config {
            retention_days: RETENTION_DAYS,
            allow_http: true,
            name_servers: Some(Vec::new()),
            allow_network: vec!["127.0.0.1/32".parse().unwrap()],
            ..Config::new(folder.path().to_owned())
        };
        let app = open(config, Clock::manual(START));
        Self {
            seed,
            rng: SeedableRng::seed_from_u64(seed),
            history: Vec::new(),
            model: Model::new(START),
            openings: app.signals.lanes.openings(),
            supply: Arc::new(Supply::new(app.clone(), MAX_CONNECTIONS)),
            app,
            lanes: BTreeMap::new(),
            sabotage: None,
            receivers: Vec::new(),
            places: HashMap::new(),
            _folder: folder,
        }
    }

    async fn play(&mut self) {
        self.create_tenant().await;
        self.create_endpoint().await;
        for _ in 0..STEPS {
            self.step().await;
        }
        self.drain().await;
        self.audit().await;
        self.app.store.close().await;
        self.app.store.folder.verify().expect("the counters equal the rows");
    }

    /// Lets everything run out, prompting nothing that should go on by itself.
    async fn drain(&mut self) {
        self.note("drain");
        loop {
            while let Some(paused) = self.model.living_endpoints().find(|at| self.model.endpoints[*at].paused.is_some())
            {
                self.resume(paused, false).await;
            }
            while !self.model.recoveries.is_empty() {
                self.carry_recoveries().await;
            }
            self.run_lanes(usize::MAX).await;
            let has_paused = self.model.living_endpoints().any(|at| self.model.endpoints[at].paused.is_some());
            if self.answer(1.0) == 0 && !has_paused {
                match self.lanes.values().filter_map(|lane| lane.timer).min() {
                    Some(time) => self.set_clock(time),
                    None => break,
                }
            }
        }
        assert_eq!(self.model.unfinished(), 0, "the lanes are at rest, so everything has been delivered or has failed");
    }

    /// Loses all that is only in memory, as a crash does.
    async fn restart(&mut self) {
        self.note("restart");
        self.app.store.close().await;
        self.app = open(self.app.config.clone(), self.app.clock.clone());
        self.model.restart();
        self.lanes.clear();
        self.openings = self.app.signals.lanes.openings();
        self.supply = Arc::new(Supply::new(self.app.clone(), MAX_CONNECTIONS));
        for (endpoint, tenant) in self.app.store.read(endpoints::with_work).await.unwrap() {
            self.app.signals.lanes.hand_over(HandOver::at_start(tenant, endpoint));
        }
    }

    fn set_clock(&mut self, time: Time) {
        self.note(format!("it is {time}"));
        self.lanes.values_mut().for_each(|lane| lane.clock_has_stepped_back |= time < self.model.now);
        self.app.clock.set(time);
        self.model.set_clock(time);
    }

    async fn permit<N: Need>(&self, tenant: &str) -> TenantPermit<N> {
        TenantPermit::for_tenant(&self.app, Caller::operator().into(), tenant).await.unwrap()
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).unwrap().clone()
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    fn note(&mut self, what: impl Into<String>) {
        self.history.push(what.into());
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("{}", self.history.join("\n"));
            println!("Play it again with SIMULATION_FIRST_SEED={} SIMULATION_SEEDS=1", self.seed);
        }
    }
}

/// As a command does, since a server also sets megabytes of disk aside.
fn open(config: Config, clock: Clock) -> App {
    let folder = Folder::prepare(&config.data, None, Purpose::Command, clock.now()).unwrap();
    App::new(config, clock, folder).unwrap()
}
