//! The chores. Each is a file with a `pass` that does one small batch, so that publishing never waits long.

pub mod certificates;
pub mod clock;
pub mod compaction;
pub mod dead_letters;
pub mod disk;
pub mod erasures;
pub mod expiry;
pub mod mail;
pub mod maskings;
mod memory;
pub mod recoveries;
pub mod retention;
pub mod sweep;

use std::time::Duration;

use crate::{
    app::App,
    domain::{error::Result, time::Time},
    smtp::Smtp,
};

const INTERVAL: Duration = Duration::from_secs(60);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Call again at once.
    More,
    Done,
    /// Done, and more falls due at this time.
    DoneUntil(Time),
}

impl Pass {
    fn more_if(more: bool) -> Self {
        if more { Self::More } else { Self::Done }
    }
}

/// Runs every chore at start, every minute, and whenever something is marked for one, until the server stops.
pub async fn run(app: App, smtp: Option<Smtp>) -> anyhow::Result<()> {
    let (disk, jumps) = (disk::Watch::default(), clock::JumpLog::default());
    let mail = async {
        if let Some(smtp) = &smtp {
            repeat(&app, "mail", || mail::pass(&app, smtp)).await;
        }
    };
    let unattended = async {
        // A held server finishes what people ask for, and starts nothing by itself.
        if !app.config.hold {
            tokio::join!(
                repeat(&app, "clock", || jumps.pass(&app)),
                repeat(&app, "retention", || retention::pass(&app)),
                repeat(&app, "expiry", || expiry::pass(&app)),
                repeat(&app, "certificates", || certificates::pass(&app)),
                repeat(&app, "disk", || disk.pass(&app)),
                repeat(&app, "dead letters", || dead_letters::pass(&app)),
                mail,
            );
        }
    };
    let chores = async {
        tokio::join!(
            repeat(&app, "erasures", || erasures::pass(&app)),
            repeat(&app, "compaction", || compaction::pass(&app)),
            repeat(&app, "maskings", || maskings::pass(&app)),
            repeat(&app, "sweep", || sweep::pass(&app)),
            repeat(&app, "recoveries", || recoveries::pass(&app)),
            repeat(&app, "commands", || async { app.heed_commands().await.map(|()| Pass::Done) }),
            memory::run(&app),
            unattended,
        )
    };
    app.stopping.run_until_cancelled(chores).await;
    Ok(())
}

async fn repeat<F: Future<Output = Result<Pass>>>(app: &App, chore: &str, pass: impl Fn() -> F) {
    let mut marked = app.signals.chores();
    let mut failing = app.store.failing();
    loop {
        marked.mark_unchanged();
        let next = app.clock.now() + INTERVAL;
        let next = match pass().await {
            Ok(Pass::More) => continue,
            Ok(Pass::Done) => next,
            Ok(Pass::DoneUntil(due)) => next.min(due),
            Err(error) => {
                tracing::error!(chore, %error, "a chore failed, and will be tried again");
                tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                continue;
            }
        };
        tokio::select! {
            () = app.clock.sleep_until(next) => {}
            _ = marked.changed() => {}
            Ok(()) = failing.changed() => {}
        }
    }
}
