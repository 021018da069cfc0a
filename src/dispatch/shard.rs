//! The threads that lanes run on. A lane stays on one, with that thread's connections: handing tasks and
//! buffers between threads cost more than balancing them gained.

use std::sync::Arc;

use tokio::runtime::{Builder, Handle, Runtime};

use super::allowance::Allowances;
use crate::{app::App, domain::ids::EndpointKey, egress::Egress};

const MAX_SHARDS: usize = 8;

/// What the lanes of one thread share.
pub struct Shard {
    pub app: App,
    pub egress: Egress,
    /// The same for all shards.
    pub allowances: Arc<Allowances>,
}

pub struct Shards {
    first: Arc<Shard>,
    /// One for each core, started when its first lane opens.
    threads: Vec<Option<(Arc<Shard>, Runtime)>>,
}

pub fn count() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_SHARDS))
}

impl Shards {
    pub fn new(first: Shard) -> Self {
        Self { first: Arc::new(first), threads: (0..count()).map(|_| None).collect() }
    }

    /// If the system has no descriptors to spare for the endpoint's shard, its lane runs on the caller's.
    pub fn of(&mut self, endpoint: EndpointKey) -> (Arc<Shard>, Handle) {
        // Keys count from 1.
        let index = (endpoint.0 - 1) as usize % self.threads.len();
        if self.threads[index].is_none() {
            self.threads[index] =
                self.start(index).inspect_err(|error| tracing::warn!(%error, "cannot start a thread for lanes")).ok();
        }
        match &self.threads[index] {
            Some((shard, runtime)) => (shard.clone(), runtime.handle().clone()),
            None => (self.first.clone(), Handle::current()),
        }
    }

    fn start(&self, index: usize) -> std::io::Result<(Arc<Shard>, Runtime)> {
        let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("lanes").enable_all().build()?;
        let Shard { app, egress, allowances } = &*self.first;
        let shard = match index {
            0 => self.first.clone(),
            _ => Arc::new(Shard { app: app.clone(), egress: egress.twin(), allowances: allowances.clone() }),
        };
        Ok((shard, runtime))
    }
}

impl Drop for Shards {
    /// Dropping a runtime would wait for any DNS lookup that hangs.
    fn drop(&mut self) {
        self.threads.drain(..).flatten().for_each(|(_, runtime)| runtime.shutdown_background());
    }
}
