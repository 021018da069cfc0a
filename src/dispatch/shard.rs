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

impl Shards {
    pub fn new(first: Shard) -> Self {
        let count = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_SHARDS));
        Self { first: Arc::new(first), threads: (0..count).map(|_| None).collect() }
    }

    pub fn of(&mut self, endpoint: EndpointKey) -> std::io::Result<(Arc<Shard>, &Handle)> {
        // Keys count from 1.
        let index = (endpoint.0 - 1) as usize % self.threads.len();
        let (shard, runtime) = match &mut self.threads[index] {
            Some(started) => started,
            place => {
                let Shard { app, egress, allowances } = &*self.first;
                let shard = match index {
                    0 => self.first.clone(),
                    _ => Arc::new(Shard { app: app.clone(), egress: egress.twin(), allowances: allowances.clone() }),
                };
                place.insert((
                    shard,
                    Builder::new_multi_thread().worker_threads(1).thread_name("lanes").enable_all().build()?,
                ))
            }
        };
        Ok((shard.clone(), runtime.handle()))
    }
}

impl Drop for Shards {
    /// Dropping a runtime would wait for any DNS lookup that hangs.
    fn drop(&mut self) {
        self.threads.drain(..).flatten().for_each(|(_, runtime)| runtime.shutdown_background());
    }
}
