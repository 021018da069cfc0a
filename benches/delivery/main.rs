//! The benchmark: `cargo bench --bench delivery -- --help`.
//!
//! It treats Hookwell as a black box. It starts the binary, publishes over loopback, receives the deliveries itself and
//! prints Markdown tables. A run counts only if every accepted event reached each endpoint exactly once, or, where
//! receivers misbehave, if the ledger accounts for the rest. It needs Linux, for `/proc` and `prlimit`.

mod api;
mod events;
mod folder;
mod limiter;
mod load;
mod options;
mod process;
mod race;
mod relay;
mod report;
mod scenarios;
mod server;
mod sink;
mod wire;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;
use tokio::signal::unix::{SignalKind, signal};

use crate::options::Options;

/// Hookwell's allocator, so that the relay has the same.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    rlimit::increase_nofile_limit(u64::MAX)?;
    if !options.relay_to.is_empty() {
        relay::serve(options.relay_to, options.relay_ca_file.as_deref())?;
        return Ok(ExitCode::SUCCESS);
    }

    let cores = std::thread::available_parallelism()?.get();
    println!("{} on {cores} cores. Figures are medians, with the least and the most.", options.binary.display());
    // Publishers and sinks run on the workers, which leaves scenarios free to block the main thread.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(cores.div_ceil(2)).enable_all().build()?;
    runtime.block_on(async {
        let mut terminate = signal(SignalKind::terminate())?;
        // Dropping the scenario ends its processes and deletes its gigabytes.
        tokio::select! {
            passed = scenarios::run(&options) => Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
            _ = tokio::signal::ctrl_c() => bail!("interrupted"),
            _ = terminate.recv() => bail!("terminated"),
        }
    })
}
