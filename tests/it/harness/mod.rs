//! What the tests are written with: a server in this process or as the real binary, a client for its API, and
//! receivers that answer as they are told. Every socket is on loopback and belongs to the test that opened it.

mod api;
mod app;
mod binary;
mod daemon;
mod expect;
mod idle;
mod oidc;
mod receiver;
mod request;
mod tls;
mod verbs;

use std::sync::LazyLock;

pub use api::{ADMIN_KEY, Api, Reply};
pub use app::{DAY, HOUR, MINUTE, SECOND, START, TestApp};
pub use binary::{Installation, Process, has_node_package, has_program, has_python_tools};
pub use daemon::Daemon;
pub use expect::{assert_has, eventually, files_holding, merged, text};
pub use idle::until_idle;
pub use oidc::OidcProvider;
pub use receiver::{Answer, ClosedPort, Receiver};
pub use request::Request;
pub use tls::{Authority, Flaw};
pub use verbs::{Endpoint, one_attempt};

/// Servers and receivers run here rather than on a test's own runtime, so that they go on answering while the test
/// blocks and can finish stopping after it has returned.
static BACKGROUND: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
