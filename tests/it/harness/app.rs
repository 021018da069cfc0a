//! A whole server inside the test's process, on a real database file and a clock that only the test moves.

use std::ops::Deref;
use std::time::Duration;

use hookwell::clock::Clock;
use hookwell::config::Config;
use hookwell::ops::sessions;
use hookwell::server::Server;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{ADMIN_KEY, Api, BACKGROUND, Endpoint, idle, text};

/// Where a test's clock starts.
pub const START: &str = "2026-07-01T12:00:00.000Z";

pub const SECOND: Duration = Duration::from_secs(1);
pub const MINUTE: Duration = Duration::from_mins(1);
pub const HOUR: Duration = Duration::from_hours(1);
pub const DAY: Duration = Duration::from_hours(24);

/// Dereferences to an admin's [`Api`] client in the tenant `default`.
pub struct TestApp {
    pub clock: Clock,
    /// What the next start uses.
    pub config: Config,
    server: Option<Server>,
    api: Api,
    _folder: TempDir,
}

impl TestApp {
    /// A server that may send plain HTTP to 127.0.0.1, asks no name server, and is otherwise as shipped.
    pub async fn start() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with(configure: impl FnOnce(&mut Config)) -> Self {
        Self::on_clock(Clock::manual(START.parse().unwrap()), configure).await
    }

    /// For receivers that check timestamps against their own clock, pass `Clock::system()`.
    pub async fn on_clock(clock: Clock, configure: impl FnOnce(&mut Config)) -> Self {
        let folder = TempDir::new().unwrap();
        let mut config = Config::new(folder.path().join("data"));
        config.listen = ([127, 0, 0, 1], 0).into();
        config.allow_http = true;
        config.allow_network = vec!["127.0.0.1/32".parse().unwrap()];
        config.name_servers = Some(Vec::new());
        config.admin_key = Some(ADMIN_KEY.into());
        configure(&mut config);
        let mut app = Self { clock, config, server: None, api: Api::new(String::new()), _folder: folder };
        app.restart().await;
        app
    }

    pub fn server(&self) -> &Server {
        self.server.as_ref().expect("the server is stopped")
    }

    pub async fn stop(&mut self) {
        if let Some(server) = self.server.take() {
            BACKGROUND.spawn(server.stop()).await.unwrap().unwrap();
        }
    }

    /// Starts again on the same folder and clock. The port changes, so clients made before must be made again.
    pub async fn restart(&mut self) {
        self.stop().await;
        let server = BACKGROUND.spawn(Server::start(self.config.clone(), self.clock.clone())).await.unwrap().unwrap();
        self.api.base = format!("http://{}", server.address());
        if !self.config.hold {
            idle::watch(&server.app().signals);
        }
        self.server = Some(server);
    }

    pub fn advance(&self, by: Duration) {
        self.clock.advance(by);
    }

    /// The time so far from now, as the API writes it.
    pub fn time_in(&self, wait: Duration) -> String {
        (self.clock.now() + wait).to_string()
    }

    pub fn now(&self) -> String {
        self.time_in(Duration::ZERO)
    }

    /// Moves the clock from one attempt of a delivery to the next until none is scheduled, and returns the delivery.
    pub async fn run_schedule(&self, endpoint: &Endpoint, event: &str) -> Value {
        for count in 1..=26 {
            let delivery = self.delivery(endpoint, event, json!({"attemptCount": count})).await;
            if delivery["status"] != "retrying" {
                return delivery;
            }
            self.clock.set(text(&delivery["nextAttemptAt"]).parse().unwrap());
        }
        panic!("the delivery outlasted the longest possible schedule");
    }

    /// Signs a first user in, and returns a function that fetches the console's overview as them.
    pub async fn watch_overview(&self) -> impl AsyncFn() -> String {
        let app = self.server().app();
        let link = sessions::setup_link(app).await.unwrap().unwrap();
        let session = sessions::set_up(app, link.rsplit('/').next().unwrap(), "ops@example.com", "correct horse").await;
        let cookie = format!("hookwell_session={}", session.unwrap().token);
        async move || self.without_key().get("/console").header("cookie", &cookie).await.text
    }

    /// Runs a statement on the writer's own connection, and returns the first column of its first row.
    pub async fn on_writer(&self, sql: &str) -> rusqlite::types::Value {
        let sql = sql.to_owned();
        self.server()
            .app()
            .store
            .write(move |tx| Ok(tx.connection().query_row(&sql, [], |row| row.get(0))?))
            .await
            .unwrap()
    }
}

impl Deref for TestApp {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Drop for TestApp {
    fn drop(&mut self) {
        if let Some(server) = self.server.take() {
            BACKGROUND.spawn(server.stop());
        }
    }
}
