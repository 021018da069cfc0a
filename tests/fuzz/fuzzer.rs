//! The program that `run` builds: libFuzzer, driving the target that `FUZZ_TARGET` names.

#![no_main]

mod targets;

use std::{env, sync::LazyLock};

static TARGET: LazyLock<targets::Target> = LazyLock::new(|| {
    let wanted = env::var("FUZZ_TARGET").unwrap_or_default();
    targets::ALL.into_iter().find(|(name, _)| *name == wanted).expect("FUZZ_TARGET names a target").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(&String::from_utf8_lossy(input)));
