//! A running Hookwell, with its defaults but for leave to send to loopback.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::api::Api;
use crate::folder::Folder;
use crate::load::Target;
use crate::options::Options;
use crate::process::Process;

pub struct Server {
    // Declared before the folder, so that it ends before the folder is deleted.
    pub process: Process,
    pub folder: Folder,
    pub api: Api,
    /// The `default` tenant.
    pub target: Target,
    /// From starting the process until `/readyz` passed.
    pub start_up: Duration,
}

#[derive(Clone, Copy, Default)]
pub struct Launch<'a> {
    pub ca_file: Option<&'a Path>,
    pub data_limit_bytes: Option<usize>,
    pub has_replica: bool,
    /// Added to each sync of a file.
    pub sync_delay: Option<Duration>,
}

impl Server {
    pub async fn fresh(options: &Options) -> Result<Self> {
        Self::start(Folder::new(options)?, Launch::default()).await
    }

    pub async fn start(mut folder: Folder, launch: Launch<'_>) -> Result<Self> {
        let mut command =
            folder.command(&["serve", "--listen", "127.0.0.1:0", "--allow-http", "--allow-network", "127.0.0.0/8"]);
        if let Some(ca_file) = launch.ca_file {
            command.arg("--ca-file").arg(ca_file);
        }
        if launch.has_replica {
            command.args(["--replica", &folder.replica_url()]);
        }
        if let Some(bytes) = launch.data_limit_bytes {
            command = under(&format!("prlimit --data={bytes}"), &command);
        }
        if let Some(delay) = launch.sync_delay {
            // With the filter, no other system call stops for the tracer.
            let syncs = "--seccomp-bpf --trace=fsync,fdatasync --inject=fsync,fdatasync";
            let tracer = format!("strace -D -f -qq -o /dev/null {syncs}:delay_exit={}", delay.as_micros());
            command = under(&tracer, &command);
        }

        let start = Instant::now();
        let (process, address) = Process::start(&mut command).await?;
        let listening_after = start.elapsed();
        let target = Target::new(address, folder.key()?);
        let api = Api::new(&target)?;
        let asked_at = Instant::now();
        api.wait_until_ready().await?;
        Ok(Self { process, folder, api, target, start_up: listening_after + asked_at.elapsed() })
    }

    pub async fn stop(self) -> Result<Folder> {
        // Closes its idle connections, which the server would wait for.
        drop(self.api);
        self.process.stop().await?;
        Ok(self.folder)
    }

    pub fn kill(self) -> Result<Folder> {
        self.process.kill()?;
        Ok(self.folder)
    }

    pub async fn restart(self) -> Result<Self> {
        Self::start(self.stop().await?, Launch::default()).await
    }
}

/// The wrapper must become the program, so that the process id is still Hookwell's.
fn under(wrapper: &str, serve: &Command) -> Command {
    let mut words = wrapper.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).arg(serve.get_program()).args(serve.get_args());
    command
}
