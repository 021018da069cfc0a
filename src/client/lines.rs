//! Reading events' data as people save it: one JSON value, or one on each line of a stream of any length.

use std::{
    io::{BufRead, BufReader, Read},
    sync::Arc,
};

use anyhow::{Context, anyhow, bail, ensure};
use serde_json::value::RawValue;
use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, Semaphore, mpsc},
};

/// The most that any server takes.
const MAX_DATA_BYTES: usize = 16 << 20;

/// How far the reading gets ahead of the sending. A short line counts as a longer one, which bounds their number too.
const READ_AHEAD_BYTES: usize = 4 << 20;
const LEAST_LINE_BYTES: usize = 2048;

/// All of `input`, which must be one JSON value.
pub fn whole(input: impl Read) -> anyhow::Result<Box<RawValue>> {
    let mut bytes = Vec::new();
    input.take(MAX_DATA_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let text = text(&bytes)?;
    ensure!(!text.is_empty(), "it is empty. For an event with no data, give {{}}");
    serde_json::from_str(text).map_err(|error| match text.lines().next().map(serde_json::from_str::<&RawValue>) {
        Some(Ok(_)) => anyhow!("it has more after its first line. For an event on each line, add --lines"),
        _ => anyhow!("it is not JSON: {error}"),
    })
}

fn text(bytes: &[u8]) -> anyhow::Result<&str> {
    ensure!(bytes.len() <= MAX_DATA_BYTES, "it is over 16 MiB, which no server takes");
    let Ok(text) = str::from_utf8(bytes) else { bail!("it is not UTF-8. Save it in that encoding") };
    Ok(text.trim_start_matches('\u{feff}').trim())
}

pub struct Line {
    /// Counts from 1, blank lines too.
    pub number: u64,
    pub data: Box<RawValue>,
    _room: OwnedSemaphorePermit,
}

/// Reads on a thread of its own, so that a line from a slow pipe need not wait for the next. Nothing follows an `Err`.
pub fn stream(input: impl Read + Send + 'static) -> mpsc::UnboundedReceiver<anyhow::Result<Line>> {
    let (sender, lines) = mpsc::unbounded_channel();
    let (runtime, room) = (Handle::current(), Arc::new(Semaphore::new(READ_AHEAD_BYTES)));
    std::thread::spawn(move || {
        let (mut input, mut bytes) = (BufReader::new(input), Vec::new());
        let mut read = |number| -> anyhow::Result<bool> {
            bytes.clear();
            if input.by_ref().take(MAX_DATA_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? == 0 {
                return Ok(false);
            }
            let text = text(&bytes)?;
            if text.is_empty() {
                return Ok(true);
            }
            let data = serde_json::from_str(text).map_err(|error| {
                anyhow!("it is not JSON: {}", error.to_string().replace(" at line 1 column ", " at column "))
            })?;
            let cost = text.len().clamp(LEAST_LINE_BYTES, READ_AHEAD_BYTES) as u32;
            let _room = runtime.block_on(room.clone().acquire_many_owned(cost))?;
            Ok(sender.send(Ok(Line { number, data, _room })).is_ok())
        };
        for number in 1.. {
            match read(number).with_context(|| format!("line {number}")) {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => return drop(sender.send(Err(error))),
            }
        }
    });
    lines
}
