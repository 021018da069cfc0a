//! The command line: a file per command.

mod backup;
mod check;
mod compact;
mod demo;
mod flags;
mod healthcheck;
mod import;
mod key;
mod listen;
mod output;
mod remote;
mod restore;
mod serve;
mod user;

use std::{
    ffi::{OsStr, OsString},
    io::Write,
    path::PathBuf,
    process::ExitCode,
};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind, parser::ValueSource};
use tokio::signal::unix::{SignalKind, signal};
use tracing::Level;

use crate::{
    app::App,
    config::Config,
    domain::access::Caller,
    ops::{Permit, permit::Need},
    telemetry::{self, LogFormat},
};

const AFTER_HELP: &str = "\
With no command, Hookwell serves, with the flags of `hookwell serve --help`.
To see it at work first, run `hookwell demo`.

Environment only, each also as …_FILE:
  HOOKWELL_ADMIN_KEY            An `admin` API key while set. 32 characters or more
  HOOKWELL_API_KEY              The key of the commands that call a server, such as `publish` and `tail`
  HOOKWELL_MASTER_KEY           Seals secrets at rest [default: the folder's master.key]
  HOOKWELL_OIDC_CLIENT_SECRET   The secret that goes with --oidc-client-id
  HOOKWELL_PREVIOUS_MASTER_KEY  The old key, to have everything sealed anew under HOOKWELL_MASTER_KEY
  HOOKWELL_SMTP_URL             The mail server, with its login
  SVIX_AUTH_TOKEN               The token that `import svix` reads with";

/// Sends your product's webhooks: signed, retried and recorded, from one binary and one SQLite file.
#[derive(Parser)]
#[command(name = "hookwell", version, propagate_version = true, after_help = AFTER_HELP, max_term_width = 110)]
#[command(override_usage = "hookwell [OPTIONS] [COMMAND]")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The data folder
    #[arg(
        long,
        global = true,
        env = "HOOKWELL_DATA",
        value_name = "DIR",
        default_value = "./data",
        display_order = 90
    )]
    data: PathBuf,
    /// How the log on stderr is written
    #[arg(long, global = true, env = "HOOKWELL_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    #[arg(ignore_case = true, display_order = 91)]
    log_format: LogFormat,
}

#[derive(Subcommand)]
enum Command {
    /// Create or migrate the data folder, and serve the API and the console
    Serve(flags::ServerFlags),
    /// Serve from a temporary folder, with sample receivers and traffic
    Demo(flags::ServerFlags),
    /// Manage API keys
    #[command(subcommand)]
    Key(key::Command),
    /// Manage the console's users
    #[command(subcommand)]
    User(user::Command),
    /// Bring in the settings of another webhook sender
    #[command(subcommand)]
    Import(import::Command),
    /// Write a consistent, verified copy of the data folder, also while serving
    Backup(backup::Args),
    /// Make a verified data folder from a replica
    Restore(restore::Args),
    /// Verify the database, and that the master key opens its secrets
    Check,
    /// Rewrite the database, so that its file holds no trace of what was erased. Stop the server first
    Compact,
    /// Exit with 0 if the local server is ready
    Healthcheck(flags::Address),
    /// Publish an event to a server, or one for each line of a stream
    Publish(remote::publish::Args),
    /// Print a server's attempts as they end, with the cause of each failure
    Tail(remote::Remote),
    /// List a server's endpoints, or resume one
    #[command(subcommand)]
    Endpoint(remote::endpoint::Command),
    /// Have a server send one delivery again
    Redrive(remote::redrive::Args),
    /// Have a server send again all that an endpoint failed to take in a span of time
    Recover(remote::recover::Args),
    /// Run a local receiver that verifies and prints each delivery, or with --server, fetch events for your own
    Listen(listen::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

pub fn main() -> ExitCode {
    let command = passing_over_empty_variables(under_one_name(Cli::command()));
    let matches = command.get_matches_from(with_default_command(std::env::args_os().collect()));
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if matches!(cli.command, Command::Publish(_)) && matches.value_source("data") == Some(ValueSource::CommandLine) {
        let advice = "--data names a data folder, which `publish` has no use for. Put the event's data after its type";
        Cli::command().error(ErrorKind::ArgumentConflict, advice).exit();
    }
    let level = if matches!(cli.command, Command::Serve(_)) { Level::INFO } else { Level::WARN };
    telemetry::start_logging(cli.log_format, level);
    // Only chores and the dispatcher run here. Requests, lanes and the writer have threads of their own.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(anyhow::Error::from).and_then(|runtime| {
        let outcome = runtime.block_on(run(cli));
        // Dropping it would wait for any DNS lookup that hangs.
        runtime.shutdown_background();
        outcome
    });
    outcome.map_or_else(
        |error| {
            eprintln!("hookwell: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Keeps `hookwell key create --version` from speaking of a program called hookwell-key-create.
fn under_one_name(command: clap::Command) -> clap::Command {
    command.display_name("hookwell").mut_subcommands(under_one_name)
}

/// Compose and environment files turn a variable that was not filled in into an empty one.
fn passing_over_empty_variables(command: clap::Command) -> clap::Command {
    // Their defaults could open the wrong folder, prune events early, or grant a key every tenant.
    const REFUSED_IF_EMPTY: [&str; 3] = ["HOOKWELL_DATA", "HOOKWELL_RETENTION_DAYS", "HOOKWELL_TENANT"];
    let counts_as_unset = |name: &OsStr| {
        std::env::var_os(name).is_some_and(|value| value.is_empty()) && REFUSED_IF_EMPTY.iter().all(|own| name != *own)
    };
    command
        .mut_args(|flag| if flag.get_env().is_some_and(counts_as_unset) { flag.env(None) } else { flag })
        .mut_subcommands(passing_over_empty_variables)
}

/// Puts `serve` in when no command is named, so that a bare `hookwell` takes its flags.
fn with_default_command(mut args: Vec<OsString>) -> Vec<OsString> {
    let lenient = Cli::command().ignore_errors(true).try_get_matches_from(&args);
    let starts_with_flag = args.get(1).is_none_or(|first| first.as_encoded_bytes().starts_with(b"-"));
    if starts_with_flag && lenient.is_ok_and(|matches| matches.subcommand().is_none()) {
        args.insert(1, "serve".into());
    }
    args
}

async fn run(Cli { command, data, .. }: Cli) -> anyhow::Result<()> {
    match command {
        Command::Serve(flags) => serve::run(flags.config(data)?).await,
        Command::Demo(flags) => demo::run(flags).await,
        Command::Key(command) => key::run(flags::config(data)?, command).await,
        Command::User(command) => user::run(flags::config(data)?, command).await,
        Command::Import(command) => import::run(flags::config(data)?, command).await,
        Command::Backup(args) => backup::run(&flags::config(data)?, &args),
        Command::Restore(args) => restore::run(flags::config(data)?, args).await,
        Command::Check => check::run(&flags::config(data)?),
        Command::Compact => compact::run(&flags::config(data)?),
        Command::Healthcheck(address) => healthcheck::run(address.listen).await,
        Command::Publish(args) => remote::publish::run(args).await,
        Command::Tail(args) => remote::tail::run(args).await,
        Command::Endpoint(command) => remote::endpoint::run(command).await,
        Command::Redrive(args) => remote::redrive::run(args).await,
        Command::Recover(args) => remote::recover::run(args).await,
        Command::Listen(args) => listen::run(args).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hookwell", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}

/// For a command that may come before the first start. It says when it does, since a mistyped `--data` or another
/// working folder would otherwise give a key or a user that the server has never heard of.
fn open_or_create(config: Config) -> anyhow::Result<App> {
    let is_new = !config.data.exists();
    let app = App::for_command(config)?;
    if is_new {
        eprintln!("Created the data folder {}.", std::path::absolute(&app.config.data)?.display());
    }
    Ok(app)
}

/// Whoever can run a command on the data folder has every right.
fn operator<N: Need>(app: &App) -> anyhow::Result<Permit<N>> {
    Ok(Permit::for_instance(app, Caller::operator().into())?)
}

/// Prints a line of news. Whether anyone still reads stdout must not matter to a running server.
fn say(line: impl std::fmt::Display) {
    writeln!(std::io::stdout(), "{line}").ok();
}

/// Ends on SIGTERM or SIGINT, which are caught from this call on.
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
