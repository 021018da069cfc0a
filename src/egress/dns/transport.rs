//! How a question reaches a name server: as hickory has it, but on one socket.
//!
//! hickory repeats an unanswered question twice within a second, each time on a new socket, and keeps them all. A few
//! hundred names that hang would then take the descriptors of everything else.

use std::{net::IpAddr, time::Duration};

use futures_util::FutureExt;
use hickory_resolver::{
    ConnectionProvider, PoolContext,
    config::{ConnectionConfig, ProtocolConfig},
    net::{NetError, runtime::TokioRuntimeProvider, udp::UdpClientStream},
};

#[derive(Clone)]
pub struct Transport {
    runtime: TokioRuntimeProvider,
    /// How long one name server has to answer.
    turn: Duration,
}

impl Transport {
    pub fn new(turn: Duration) -> Self {
        Self { runtime: TokioRuntimeProvider::default(), turn }
    }
}

impl ConnectionProvider for Transport {
    type Conn = <TokioRuntimeProvider as ConnectionProvider>::Conn;
    type FutureConn = <TokioRuntimeProvider as ConnectionProvider>::FutureConn;
    type RuntimeProvider = TokioRuntimeProvider;

    fn new_connection(
        &self,
        server: IpAddr,
        config: &ConnectionConfig,
        context: &PoolContext,
    ) -> Result<Self::FutureConn, NetError> {
        if !matches!(config.protocol, ProtocolConfig::Udp) {
            return self.runtime.new_connection(server, config, context);
        }
        let stream = UdpClientStream::builder((server, config.port).into(), self.runtime.clone());
        // Despite its name, this counts the first try.
        let stream = stream.with_max_retries(1).with_timeout(Some(self.turn));
        Ok(async { Ok(stream.exchange()) }.boxed())
    }

    fn runtime_provider(&self) -> &TokioRuntimeProvider {
        &self.runtime
    }
}
