//! A server that we did not write, in a folder and on a loopback port that belong to one test.

use std::{fs, net::SocketAddr};

use anyhow::ensure;
use tempfile::TempDir;
use tokio::{
    net::{TcpSocket, TcpStream},
    process::Command,
};

use super::{Process, eventually};

pub struct Daemon {
    pub address: SocketAddr,
    folder: TempDir,
    /// Bound but not listening, it keeps the port from other tests and leaves it to the server.
    _port: TcpSocket,
}

impl Daemon {
    /// Its port refuses connections until it is started.
    pub fn new() -> Self {
        let port = TcpSocket::new_v4().unwrap();
        port.set_reuseaddr(true).unwrap();
        port.bind(([127, 0, 0, 1], 0).into()).unwrap();
        Self { address: port.local_addr().unwrap(), folder: TempDir::new().unwrap(), _port: port }
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// Runs a space-separated command in its folder.
    pub fn spawn(&self, command: &str) -> Process {
        let mut words = command.split_whitespace();
        Process::spawn(Command::new(words.next().unwrap()).args(words).current_dir(&self.folder))
    }

    /// The same, and waits until it listens.
    pub async fn start(&self, command: &str) -> Process {
        let process = self.spawn(command);
        eventually(async || {
            ensure!(TcpStream::connect(self.address).await.is_ok(), "{command} does not listen: {}", process.stderr());
            Ok(())
        })
        .await;
        process
    }
}
