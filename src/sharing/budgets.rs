//! The server's budgets, and their sizes. Operations gives their sum as the bound on memory.

use super::{
    accounts::Limits,
    budget::{Budget, Usage},
};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// Where a quarter of the file descriptors allows as many.
const MAX_CONNECTIONS_IN: u64 = 1536;

#[derive(Clone)]
pub struct Budgets {
    /// Connections from clients.
    pub connections_in: Budget,
    /// In bytes: the bodies of requests to the API, and what is parsed from them.
    pub api_bodies: Budget,
    /// The same for the console. Anyone can begin a sign-in, and must not use up what publishers need.
    pub console_bodies: Budget,
    /// Connections whose buffer has grown to hold a long request head.
    pub large_heads: Budget,
    /// Polls of the feed that wait for an event.
    pub long_polls: Budget,
    /// In bytes: large replies, until their clients have taken them.
    pub replies: Budget,
    /// In bytes: deliveries that lanes hold, with their bodies and their connections.
    pub sending: Budget,
    /// In bytes: the working memory of schemas, conditions, downgrades and templates.
    pub heavy_jobs: Budget,
    /// Connections to the database.
    pub readers: Budget,
    /// Publishes that wait for the writer. More would only wait longer than a retry takes.
    pub writer_queue: Budget,
}

impl Default for Budgets {
    fn default() -> Self {
        let descriptors = rlimit::Resource::NOFILE.get_soft().unwrap_or(u64::MAX);
        let connections = (descriptors / 4).clamp(8, MAX_CONNECTIONS_IN) as usize;
        // A request with a body or a long poll keeps its connection. Together they may have 17 in every 18, so one
        // can always be closed for a newcomer, such as a health check.
        let bodies = |common: usize, reserve: usize, most_at_once: usize| Limits {
            common,
            reserve,
            smallest: (common + reserve).div_ceil(most_at_once.max(1)).min(common),
        };
        Self {
            connections_in: Budget::new("connections_in", Limits { common: connections, reserve: 0, smallest: 1 }),
            api_bodies: Budget::new("api_bodies", bodies(32 * MIB, 8 * MIB, connections * 10 / 18)),
            console_bodies: Budget::new("console_bodies", bodies(16 * MIB, 4 * MIB, connections / 18)),
            // Each can take 256 KiB.
            large_heads: Budget::new("large_heads", Limits { common: 16, reserve: 0, smallest: 1 }),
            long_polls: Budget::new(
                "long_polls",
                Limits { common: connections / 4, reserve: connections / 12, smallest: 1 },
            ),
            // Half of the reserve has room for the largest page of the feed.
            replies: Budget::new("replies", Limits { common: 12 * MIB, reserve: 12 * MIB, smallest: 1 }),
            sending: Budget::new("sending", Limits { common: 96 * MIB, reserve: 32 * MIB, smallest: 36 * KIB }),
            // Such a job also takes a core, so even the least of them counts as large enough that three fill it.
            heavy_jobs: Budget::new("heavy_jobs", Limits { common: 48 * MIB, reserve: 24 * MIB, smallest: 24 * MIB }),
            readers: Budget::new("readers", Limits { common: 4, reserve: 2, smallest: 1 }),
            writer_queue: Budget::new("writer_queue", Limits { common: 1024, reserve: 512, smallest: 1 }),
        }
    }
}

impl Budgets {
    pub fn usage(&self) -> Vec<Usage> {
        let of_requests = [
            &self.connections_in,
            &self.api_bodies,
            &self.console_bodies,
            &self.large_heads,
            &self.long_polls,
            &self.replies,
        ];
        of_requests
            .into_iter()
            .chain([&self.sending, &self.heavy_jobs, &self.readers, &self.writer_queue])
            .map(Budget::usage)
            .collect()
    }
}
