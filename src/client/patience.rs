//! How long to go on asking a server that does not answer.

use std::time::Duration;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

/// The pauses between the tries of one request. They double, and add up to no more than the time given.
pub struct Patience {
    next: Duration,
    left: Duration,
}

impl Patience {
    pub fn new(total: Duration) -> Self {
        Self { next: FIRST_PAUSE, left: total }
    }

    /// The next pause, which is at least as long as the server has asked for. `None` when it is time to give up.
    pub fn pause(&mut self, retry_after: Option<Duration>) -> Option<Duration> {
        let pause = self.next.max(retry_after.unwrap_or_default());
        self.left = self.left.checked_sub(pause)?;
        self.next = (self.next * 2).min(LONGEST_PAUSE);
        Some(pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_limit_obey_the_server_and_end() {
        let mut patience = Patience::new(Duration::from_secs(12));
        let pauses: Vec<_> = std::iter::from_fn(|| patience.pause(None)).map(|pause| pause.as_millis()).collect();
        assert_eq!(pauses, [250, 500, 1000, 2000, 4000, 4000]);

        let (mut patience, asked) = (Patience::new(Duration::from_secs(12)), Some(Duration::from_secs(10)));
        assert_eq!([patience.pause(asked), patience.pause(asked)], [asked, None]);
    }
}
