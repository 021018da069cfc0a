//! Replays every file in `seeds/`, findings among them, through its fuzz target. `run` does the fuzzing itself.

mod targets;

use std::{fs, panic::catch_unwind, path::Path};

#[test]
fn every_seed_passes_its_target() {
    let (seeds, mut failed) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz/seeds"), Vec::new());
    for (name, target) in targets::ALL {
        for seed in fs::read_dir(seeds.join(name)).unwrap().map(|entry| entry.unwrap().path()) {
            let input = fs::read(&seed).unwrap();
            if catch_unwind(|| target(&String::from_utf8_lossy(&input))).is_err() {
                failed.push(seed);
            }
        }
    }
    assert!(failed.is_empty(), "{failed:#?}");
}
