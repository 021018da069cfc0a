//! Runs the chosen scenarios in turn. One that fails says why, and the rest go on.

mod backlog;
mod endpoints;
mod ledger;
mod neighbours;
mod overload;
mod reads;
mod replica;
mod shares;
mod throttled;
mod variants;

use std::time::Instant;

use self::variants::{Setup, compare};
use crate::events::KIB;
use crate::options::{Options, Scenario};
use crate::race::Course;
use crate::sink::Behaviour;

/// Whether all of them ran to their end.
pub async fn run(options: &Options) -> bool {
    // Kept between scenarios, so that those that need the same runs or the same folder pay for them once.
    let mut races = shares::Races::new(options);
    let mut drained = None;

    let mut passed = true;
    for scenario in options.scenarios() {
        let start = Instant::now();
        let outcome = match scenario {
            Scenario::One => races.share("1 endpoint", Course::ONE).await,
            Scenario::Ten => races.share("10 endpoints", Course::TEN).await,
            Scenario::Keyed => races.share("1 endpoint, a random Idempotency-Key on each event", Course::KEYED).await,
            Scenario::Latency => races.latency().await,
            Scenario::Memory => races.memory().await,
            Scenario::Disk => races.disk().await,
            Scenario::Idle => endpoints::idle(options).await,
            Scenario::Fanout => endpoints::fanout(options).await,
            Scenario::Large => races.share("1 endpoint", Course { data_bytes: 256 * KIB, ..Course::ONE }).await,
            Scenario::Https => {
                races.share("1 HTTPS endpoint", Course { receiver: Behaviour::Https, ..Course::ONE }).await
            }
            Scenario::Slow => endpoints::slow(options).await,
            Scenario::Distant => endpoints::distant(options).await,
            Scenario::Backlog => backlog::drain(options).await.map(|folder| drained = Some(folder)),
            Scenario::Prune => backlog::prune(options, drained.take()).await,
            Scenario::Fairness => endpoints::fairness(options).await,
            Scenario::Overload => overload::run(options).await,
            Scenario::Ledger => ledger::run(options).await,
            Scenario::Replica => replica::run(options).await,
            Scenario::Templated => {
                compare(options, "10 endpoints that share a template", Setup::SharedTemplate, Setup::Ten).await
            }
            Scenario::Downgraded => {
                compare(options, "10 endpoints that share a downgrade", Setup::SharedDowngrade, Setup::Ten).await
            }
            Scenario::Tenants => {
                compare(options, "Many tenants with skewed traffic", Setup::ManyTenants, Setup::One).await
            }
            Scenario::SlowDisk => {
                compare(options, "A disk whose sync takes 5 ms longer", Setup::SlowDisk, Setup::One).await
            }
            Scenario::Svix => compare(options, "Publishing through Svix's API", Setup::Svix, Setup::Keyed).await,
            Scenario::Throttled => throttled::run(options).await,
            Scenario::Table | Scenario::Variants | Scenario::Shapes | Scenario::Neighbours => {
                unreachable!("groups have been replaced by their members")
            }
            row => neighbours::run(options, row).await,
        };
        match outcome {
            Ok(()) => println!("\n`{scenario}` took {:.0} s.", start.elapsed().as_secs_f64()),
            Err(error) => {
                println!("\n**`{scenario}` failed:** {error:#}");
                passed = false;
            }
        }
    }
    passed
}
