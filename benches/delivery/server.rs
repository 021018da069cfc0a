//! A running Hookwell, with its defaults but for leave to send to loopback.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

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
            // prlimit becomes the program, so the process id is still Hookwell's.
            let serve = std::mem::replace(&mut command, Command::new("prlimit"));
            command.arg(format!("--data={bytes}")).arg(serve.get_program()).args(serve.get_args());
        }
        if let Some(delay) = launch.sync_delay {
            command.env("LD_PRELOAD", slow_sync_library(delay)?);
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

fn slow_sync_library(delay: Duration) -> Result<PathBuf> {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("slow_sync.so");
    let mut compile = Command::new("cc");
    compile.args(["-shared", "-fPIC", &format!("-DDELAY_MICROS={}", delay.as_micros()), "-o"]).arg(&library);
    compile.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/delivery/slow_sync.c"));
    ensure!(compile.status()?.success(), "{compile:?} failed");
    Ok(library)
}
