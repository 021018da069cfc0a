//! The server's budgets, and their sizes. Operations gives their sum as the bound on memory.

use super::{
    accounts::Limits,
    budget::{Budget, Usage},
};

const MIB: usize = 1 << 20;

#[derive(Clone)]
pub struct Budgets {
    /// In bytes: the working memory of schemas, conditions, downgrades and templates.
    pub heavy_jobs: Budget,
    /// Connections to the database.
    pub readers: Budget,
    /// Publishes that wait for the writer. More would only wait longer than a retry takes.
    pub writer_queue: Budget,
}

impl Default for Budgets {
    fn default() -> Self {
        Self {
            // Such a job also takes a core, so even the least of them counts as large enough that three fill it.
            heavy_jobs: Budget::new("heavy_jobs", Limits { common: 48 * MIB, reserve: 24 * MIB, smallest: 24 * MIB }),
            readers: Budget::new("readers", Limits { common: 4, reserve: 2, smallest: 1 }),
            writer_queue: Budget::new("writer_queue", Limits { common: 1024, reserve: 512, smallest: 1 }),
        }
    }
}

impl Budgets {
    pub fn usage(&self) -> Vec<Usage> {
        [&self.heavy_jobs, &self.readers, &self.writer_queue].map(Budget::usage).into()
    }
}
