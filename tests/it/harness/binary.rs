//! The built binary, and other programs, run as an operator would run them.

use std::io::Write;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

use anyhow::{Context, bail};
use tempfile::{NamedTempFile, TempDir};
use tokio::process::{Child, Command};

use super::expect::PATIENCE;
use super::{ADMIN_KEY, Api, eventually};

/// Whether a test that needs `program` can run. If not it says so, and under CI it fails.
pub fn has_program(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    is_installed(program, std::env::split_paths(&path).any(|folder| folder.join(program).is_file()))
}

/// The same for one of the packages that `.ci/package.json` pins.
pub fn has_node_package(name: &str) -> bool {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(".ci/node_modules").join(name);
    has_program("node") && is_installed(name, folder.is_dir())
}

/// The same for the Python packages that `.ci/requirements.txt` pins.
pub fn has_python_tools() -> bool {
    is_installed(".ci/venv", PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(".ci/venv/installed.txt").is_file())
}

#[expect(clippy::explicit_write, reason = "`eprintln!` is captured, and so hidden for a test that passes")]
fn is_installed(name: &str, found: bool) -> bool {
    if !found {
        assert!(std::env::var_os("CI").is_none(), "`{name}` must be installed under CI");
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        writeln!(std::io::stderr(), "\nSKIPPED: {test} needs `{name}`, which is not installed").unwrap();
    }
    found
}

/// A temporary folder in which `hookwell` runs, with its data folder inside.
pub struct Installation {
    folder: TempDir,
}

impl Installation {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// `hookwell` with these space-separated arguments, set up through its environment as a `TestApp` is.
    pub fn command(&self, arguments: &str) -> Command {
        self.command_under("", arguments)
    }

    /// Starts `hookwell serve` as systemd does, with `socket` as the first of `count` descriptors from 3.
    pub fn activate(&self, socket: impl Into<OwnedFd>, count: usize) -> Process {
        let script = format!("LISTEN_FDS={count} LISTEN_PID=$$ exec \"$@\" 3<&0 </dev/null");
        std::fs::write(self.path("activate.sh"), script).unwrap();
        Process::reading(&mut self.command_under("sh activate.sh", "serve"), Stdio::from(socket.into()))
    }

    /// As [`Self::command`], started by another program such as `prlimit --data=1000`.
    pub fn command_under(&self, wrapper: &str, arguments: &str) -> Command {
        let binary = env!("CARGO_BIN_EXE_hookwell");
        let mut words = wrapper.split_whitespace().chain([binary]).chain(arguments.split_whitespace());
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(&self.folder).env_clear().envs([
            ("PATH", std::env::var("PATH").unwrap().as_str()),
            ("HOOKWELL_LISTEN", "127.0.0.1:0"),
            ("HOOKWELL_ALLOW_HTTP", "true"),
            ("HOOKWELL_ALLOW_NETWORK", "127.0.0.1/32"),
            ("HOOKWELL_ADMIN_KEY", ADMIN_KEY),
        ]);
        command
    }

    /// Starts `hookwell serve` and returns it with an admin's client.
    pub async fn serve(&self) -> (Process, Api) {
        Process::spawn(&mut self.command("serve")).serving().await
    }

    /// Runs a command that must succeed, and returns its standard output.
    pub async fn run(&self, arguments: &str) -> String {
        Process::spawn(&mut self.command(arguments)).succeeds().await
    }
}

/// A running program whose output is kept. Dropping it kills it.
pub struct Process {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::reading(command, Stdio::null())
    }

    pub fn reading(command: &mut Command, stdin: Stdio) -> Self {
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        command.stdin(stdin).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        Self { child: command.kill_on_drop(true).spawn().unwrap(), stdout, stderr }
    }

    pub fn id(&self) -> u32 {
        self.child.id().expect("the process has ended")
    }

    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.stdout).unwrap()).into_owned()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.stderr).unwrap()).into_owned()
    }

    /// Waits for a whole line of standard output that contains `needle`.
    pub async fn line(&mut self, needle: &str) -> String {
        eventually(async || {
            let ended = self.child.try_wait()?;
            let stdout = self.stdout();
            if let Some(line) = stdout.split_inclusive('\n').find(|line| line.contains(needle) && line.ends_with('\n'))
            {
                return Ok(line.trim_end().to_owned());
            }
            assert!(ended.is_none(), "ended without printing {needle:?}:\n{stdout}\n{}", self.stderr());
            bail!("no line has {needle:?}:\n{stdout}\n{}", self.stderr())
        })
        .await
    }

    /// The same on standard error.
    pub async fn log_line(&self, needle: &str) -> String {
        eventually(async || {
            let stderr = self.stderr();
            let line = stderr.split_inclusive('\n').find(|line| line.contains(needle) && line.ends_with('\n'));
            Ok(line.with_context(|| format!("no line has {needle:?}:\n{stderr}"))?.trim_end().to_owned())
        })
        .await
    }

    /// Waits for the loopback URL that a server or receiver prints once it listens.
    pub async fn url(&mut self) -> String {
        let line = self.line("http://127.0.0.1:").await;
        line.split_whitespace().find(|word| word.starts_with("http://")).unwrap().to_owned()
    }

    /// Waits until this Hookwell server listens, and returns it with an admin's client.
    pub async fn serving(mut self) -> (Self, Api) {
        let line = self.line("Hookwell is listening on ").await;
        let mut api = Api::new(line.rsplit(' ').next().unwrap().to_owned());
        api.asks_system_dns = true;
        (self, api)
    }

    /// Sends a signal by name, such as `TERM`.
    pub async fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().await.unwrap().success());
    }

    /// Sends SIGKILL and waits for the end.
    pub async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }

    async fn exit(&mut self) -> ExitStatus {
        let ended = tokio::time::timeout(PATIENCE, self.child.wait()).await;
        ended.with_context(|| format!("still running:\n{}", self.stderr())).unwrap().unwrap()
    }

    /// Waits for exit code 0, and returns standard output.
    pub async fn succeeds(&mut self) -> String {
        let status = self.exit().await;
        assert!(status.success(), "{status}:\n{}", self.stderr());
        self.stdout()
    }

    /// Waits for an orderly failure whose message mentions `naming`.
    pub async fn fails(&mut self, naming: &str) {
        let (status, message) = (self.exit().await, self.stderr());
        assert!(matches!(status.code(), Some(1 | 2)), "{status}:\n{message}");
        assert!(message.contains(naming), "the message does not name {naming:?}:\n{message}");
    }

    /// Stops a server with SIGTERM.
    pub async fn stop(&mut self) {
        self.signal("TERM").await;
        self.succeeds().await;
    }
}
