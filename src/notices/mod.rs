//! Telling people what the ledger has noted for them: customers by mail, and the team of dead letters. Each is a file
//! with a `pass` that does what is due, and says when more will be.

pub mod dead_letters;
pub mod mail;

use std::time::Duration;

use crate::{
    app::App,
    domain::{error::Result, time::Time},
    smtp::Smtp,
};

const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(5);

/// Runs until the server stops. With nothing to tell, it has no timer.
pub async fn run(app: App, smtp: Option<Smtp>) -> anyhow::Result<()> {
    let mail = async {
        if let Some(smtp) = &smtp {
            repeat(&app, "mail", || mail::pass(&app, smtp)).await;
        }
    };
    let both = async {
        if app.config.hold {
            return std::future::pending().await;
        }
        tokio::join!(repeat(&app, "dead letters", || dead_letters::pass(&app)), mail);
    };
    app.stopping.run_until_cancelled(both).await;
    Ok(())
}

async fn repeat<F: Future<Output = Result<Option<Time>>>>(app: &App, about: &str, pass: impl Fn() -> F) {
    let mut marked = app.signals.chores();
    loop {
        marked.mark_unchanged();
        match pass().await {
            Ok(Some(due)) if due <= app.clock.now() => {}
            Ok(Some(due)) => tokio::select! {
                () = app.clock.sleep_until(due) => {}
                _ = marked.changed() => {}
            },
            Ok(None) => drop(marked.changed().await),
            Err(error) => {
                tracing::error!(about, %error, "a notice failed, and will be tried again");
                tokio::time::sleep(PAUSE_AFTER_ERROR).await;
            }
        }
    }
}
