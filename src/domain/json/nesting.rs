//! How deep JSON nests, found without cutting it into tokens: every large event is measured before it is accepted.

/// Text is looked at in runs of this many bytes, which the compiler turns into a few vector instructions.
const RUN: usize = 16;

#[derive(Default)]
struct Scan {
    depth: usize,
    deepest: usize,
    is_in_string: bool,
    is_escaped: bool,
}

/// Whether more than `limit` arrays and objects are open at any point.
pub(super) fn passes(json: &[u8], limit: usize) -> bool {
    let (mut scan, (runs, rest)) = (Scan::default(), json.as_chunks::<RUN>());
    for run in runs {
        // One bit tells `[`, `\` and `]` from `{`, `|` and `}`.
        let is_plain = !run.iter().fold(false, |any, byte| any | matches!(byte | 0x20, b'{'..=b'}'));
        if is_plain && !scan.is_escaped {
            scan.is_in_string ^= run.iter().fold(false, |is_odd, byte| is_odd ^ (*byte == b'"'));
        } else {
            scan.read(run);
        }
    }
    scan.read(rest);
    scan.deepest > limit
}

impl Scan {
    fn read(&mut self, bytes: &[u8]) {
        for byte in bytes {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => self.is_escaped = *byte == b'\\',
                b'[' | b'{' => (self.depth, self.deepest) = (self.depth + 1, self.deepest.max(self.depth + 1)),
                b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
    }
}
