//! A server under measurement, as a child process: starting it, reading its costs from `/proc`, and ending it.

use std::fs;
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

const PATIENCE: Duration = Duration::from_secs(60);
/// The unit of CPU time in `/proc`, which Linux fixes whatever its scheduler uses.
const TICK: Duration = Duration::from_millis(10);

/// Dropping it without `stop` means that a scenario failed, so that kills it and shows the end of its output.
pub struct Process {
    child: Child,
    output: NamedTempFile,
    stopped: bool,
}

impl Process {
    /// Starts a server, and waits for it to print where it listens.
    pub async fn start(command: &mut Command) -> Result<(Self, SocketAddr)> {
        let output = NamedTempFile::new()?;
        command.stdin(Stdio::null()).stdout(output.as_file().try_clone()?).stderr(output.as_file().try_clone()?);
        let child = command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let mut process = Self { child, output, stopped: false };
        let start = Instant::now();
        loop {
            let printed = fs::read_to_string(&process.output)?;
            let address = printed.split_once("is listening on http://").and_then(|(_, rest)| rest.split_once('\n'));
            if let Some((address, _)) = address {
                return Ok((process, address.parse()?));
            }
            ensure!(process.child.try_wait()?.is_none(), "the server ended without listening");
            ensure!(start.elapsed() < PATIENCE, "the server is not listening after {PATIENCE:?}");
            tokio::time::sleep(Duration::from_micros(200)).await;
        }
    }

    /// Sends SIGTERM, and expects a clean exit.
    pub async fn stop(mut self) -> Result<()> {
        ensure!(Command::new("kill").arg(self.child.id().to_string()).status()?.success(), "cannot signal the server");
        let start = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait()? {
                ensure!(status.success(), "the server ended with {status}");
                self.stopped = true;
                return Ok(());
            }
            ensure!(start.elapsed() < PATIENCE, "the server is still running {PATIENCE:?} after SIGTERM");
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    /// Sends SIGKILL, as a crash would.
    pub fn kill(mut self) -> Result<()> {
        self.child.kill()?;
        self.child.wait()?;
        self.stopped = true;
        Ok(())
    }

    /// User and system time of all threads so far.
    pub fn cpu(&self) -> Result<Duration> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        // `utime` and `stime` are the 12th and 13th fields after the name, which may itself hold spaces.
        let (_, fields) = stat.rsplit_once(") ").context("no process name in stat")?;
        let ticks = fields.split(' ').skip(11).take(2).map(str::parse::<u32>).sum::<Result<u32, _>>()?;
        Ok(TICK * ticks)
    }

    pub fn resident_mib(&self) -> Result<f64> {
        self.status_mib("VmRSS:")
    }

    /// Without the pages of the executable and its libraries, which the kernel can take back.
    pub fn resident_data_mib(&self) -> Result<f64> {
        self.status_mib("RssAnon:")
    }

    pub fn peak_resident_mib(&self) -> Result<f64> {
        self.status_mib("VmHWM:")
    }

    fn status_mib(&self, field: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let kib = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
        Ok(kib.context("the server has died")?.trim().parse::<f64>()? / 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.stopped {
            return;
        }
        if let Ok(Some(status)) = self.child.try_wait() {
            eprintln!("The server ended with {status}.");
        }
        _ = self.child.kill();
        _ = self.child.wait();
        let printed = fs::read_to_string(&self.output).unwrap_or_default();
        let lines: Vec<&str> = printed.lines().collect();
        eprintln!("The server's last output:\n{}", lines[lines.len().saturating_sub(10)..].join("\n"));
    }
}
