//! Finds a name's addresses as the system would, in its hosts file and then from its name servers, but on no thread.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    pin::pin,
    time::Duration,
};

use futures_util::future::{Either, select};
use hickory_resolver::{
    Hosts, Resolver,
    config::{NameServerConfig, ResolveHosts, ResolverConfig, ResolverOpts, ServerOrderingStrategy},
    lookup::Lookup as Records,
    net::NetError,
    proto::{
        op::Query,
        rr::{Name, RecordType},
    },
    system_conf::read_system_conf,
};
use tokio::time::timeout;

use super::transport::Transport;
use crate::egress::failure::is_out_of_descriptors;

/// How long one family's addresses wait for the other's. Some name servers never answer a question about IPv6.
const OTHER_FAMILY_PATIENCE: Duration = Duration::from_millis(500);

/// With no `resolv.conf` to say when to give up, a question is repeated for as long as an attempt can last.
const TRIES_WITHOUT_SETTINGS: usize = 12;

pub struct Lookup {
    hosts: Hosts,
    config: ResolverConfig,
    options: ResolverOpts,
    /// How long one name server has to answer.
    turn: Duration,
}

pub struct Resolved {
    pub addresses: Vec<IpAddr>,
    /// Until the first of its records expires.
    pub lifetime: Duration,
}

impl Lookup {
    /// Reads the system's files, and fails only for want of a descriptor. `servers` stand in for `resolv.conf`.
    pub fn new(servers: Option<&[SocketAddr]>) -> Result<Self, NetError> {
        let hosts = or_if_unreadable(Hosts::from_system().map_err(NetError::from), Hosts::default)?;
        let settings = match servers {
            Some(servers) => asking(servers, TRIES_WITHOUT_SETTINGS),
            // Without a usable file, resolv.conf(5) has the local machine asked, twice.
            None => or_if_unreadable(read_system_conf(), || asking(&[(Ipv4Addr::LOCALHOST, 53).into()], 2))?,
        };
        Ok(Self::with(hosts, settings))
    }

    fn with(hosts: Hosts, (mut config, mut options): (ResolverConfig, ResolverOpts)) -> Self {
        // hickory would search the machine's own domain as well as the list, which replaces it for the system.
        config.domain.take_if(|_| !config.search.is_empty());
        // One server at a time, and in order: the first often knows private names that the second denies.
        options.server_ordering_strategy = ServerOrderingStrategy::UserProvidedOrder;
        options.num_concurrent_reqs = 1;
        // The system's timeout is for each server and its attempts include the first. hickory's are for all, and do not.
        let turn = options.timeout.max(Duration::from_secs(1));
        options.timeout = turn * config.name_servers.len().max(1) as u32;
        options.attempts = options.attempts.saturating_sub(1);
        options.use_hosts_file = ResolveHosts::Never;
        options.cache_size = 0;
        Self { hosts, config, options, turn }
    }

    pub async fn addresses(&self, name: &str) -> Result<Resolved, NetError> {
        let name = Name::from_str_relaxed(name)?;
        // hickory would ask the name servers for a family that the file lacks, and for the search domains before it.
        let listed = [RecordType::A, RecordType::AAAA]
            .map(|family| self.hosts.lookup_static_host(&Query::query(name.clone(), family)));
        if listed.iter().any(Option::is_some) {
            return Ok(Resolved::new(listed.iter().flatten()));
        }

        // A resolver for each lookup, because one that is shared has queues which names that hang would fill. Without
        // its cache it costs next to nothing, and its sockets close when it is dropped.
        let builder = Resolver::builder_with_config(self.config.clone(), Transport::new(self.turn));
        let resolver = builder.with_options(self.options.clone()).build()?;
        let v4 = pin!(resolver.lookup(name.clone(), RecordType::A));
        let v6 = pin!(resolver.lookup(name, RecordType::AAAA));
        let (v4, v6) = match select(v4, v6).await {
            Either::Left((v4, v6)) => {
                let v6 = after(&v4, v6).await;
                (v4, v6)
            }
            Either::Right((v6, v4)) => (after(&v6, v4).await, v6),
        };
        match (v4, v6) {
            // Otherwise the search list has led the two to different hosts.
            (Ok(v4), Ok(v6)) if v4.query().name() == v6.query().name() => Ok(Resolved::new([&v4, &v6])),
            (Ok(only), _) | (_, Ok(only)) => Ok(Resolved::new([&only])),
            // That one family has no address says little while the other's failure is unexplained.
            (Err(v4), Err(v6)) => Err(if v4.is_no_records_found() { v6 } else { v4 }),
        }
    }
}

impl Resolved {
    fn new<'a>(families: impl IntoIterator<Item = &'a Records>) -> Self {
        let records: Vec<_> = families.into_iter().flat_map(Records::answers).collect();
        Self {
            addresses: records.iter().filter_map(|record| record.data.ip_addr()).collect(),
            lifetime: Duration::from_secs(records.iter().map(|record| record.ttl).min().unwrap_or(0).into()),
        }
    }
}

/// Waits for the `second` family, though not for long if the `first` has addresses.
async fn after(
    first: &Result<Records, NetError>,
    second: impl Future<Output = Result<Records, NetError>>,
) -> Result<Records, NetError> {
    match first {
        Ok(_) => timeout(OTHER_FAMILY_PATIENCE, second).await.unwrap_or(Err(NetError::Timeout)),
        Err(_) => second.await,
    }
}

fn asking(servers: &[SocketAddr], tries: usize) -> (ResolverConfig, ResolverOpts) {
    let server = |address: &SocketAddr| {
        let mut server = NameServerConfig::udp_and_tcp(address.ip());
        server.connections.iter_mut().for_each(|connection| connection.port = address.port());
        server
    };
    let mut options = ResolverOpts::default();
    options.attempts = tries;
    (ResolverConfig::from_name_servers(servers.iter().map(server).collect()), options)
}

/// A file that is missing or broken stands for its default. One that we had no descriptor to open does not.
fn or_if_unreadable<T>(read: Result<T, NetError>, default: impl FnOnce() -> T) -> Result<T, NetError> {
    match read {
        Err(NetError::Io(error)) if is_out_of_descriptors(&error) => Err(NetError::Io(error)),
        read => Ok(read.unwrap_or_else(|_| default())),
    }
}

#[cfg(test)]
mod tests {
    use hickory_resolver::{
        proto::{
            op::{Message, ResponseCode},
            rr::{RData, Record},
        },
        system_conf::parse_resolv_conf,
    };
    use tokio::net::UdpSocket;

    use super::*;

    /// A lookup under this `resolv.conf` and hosts file, whose name servers are replaced by the test's `servers`.
    fn lookup(settings: &str, hosts_file: &str, servers: &[SocketAddr]) -> Lookup {
        let (mut config, options) = parse_resolv_conf(format!("nameserver 127.0.0.1\n{settings}")).unwrap();
        config.name_servers = asking(servers, 1).0.name_servers;
        let mut hosts = Hosts::default();
        hosts.read_hosts_conf(hosts_file.as_bytes()).unwrap();
        Lookup::with(hosts, (config, options))
    }

    async fn name_server(zone: &'static [(&str, &str)]) -> SocketAddr {
        let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
        let (address, mut packet) = (socket.local_addr().unwrap(), [0; 512]);
        tokio::spawn(async move {
            while let Ok((length, asker)) = socket.recv_from(&mut packet).await {
                let mut message = Message::from_vec(&packet[..length]).unwrap().into_response();
                let Query { name, query_type, .. } = message.queries[0].clone();
                match zone.iter().find(|(known, _)| *known == name.to_ascii()) {
                    Some((_, address)) => {
                        let record = Record::from_rdata(name, 7, RData::from(address.parse::<IpAddr>().unwrap()));
                        message.answers.extend(Some(record).filter(|record| record.record_type() == query_type));
                    }
                    None => message.metadata.response_code = ResponseCode::NXDomain,
                }
                socket.send_to(&message.to_vec().unwrap(), asker).await.unwrap();
            }
        });
        address
    }

    async fn found(lookup: &Lookup, name: &str) -> String {
        format!("{:?}", lookup.addresses(name).await.unwrap().addresses)
    }

    #[tokio::test]
    async fn the_hosts_file_comes_first_and_then_the_search_domains_in_order() {
        let zone = &[("db.a.test.", "127.0.0.2"), ("api.b.test.", "127.0.0.3"), ("api.c.test.", "::1"), ("db.", "::1")];
        let lookup = lookup("search a.test b.test c.test", "127.0.0.9 DB # mine", &[name_server(zone).await]);
        assert_eq!(found(&lookup, "db").await, "[127.0.0.9]");
        assert_eq!(found(&lookup, "api").await, "[127.0.0.3]");
        assert_eq!(found(&lookup, "api.c.test").await, "[::1]");
        assert_eq!(lookup.addresses("db.a.test.").await.unwrap().lifetime, Duration::from_secs(7));
        assert!(lookup.addresses("api.").await.is_err_and(|error| error.is_nx_domain()));
    }

    #[tokio::test]
    async fn the_second_name_server_is_asked_only_when_the_first_is_silent() {
        let silent = UdpSocket::bind("127.0.0.1:0").await.unwrap();
        let (knowing, denying) = (name_server(&[("api.test.", "127.0.0.2")]).await, name_server(&[]).await);
        for servers in [[knowing, denying], [silent.local_addr().unwrap(), knowing]] {
            assert_eq!(found(&lookup("options timeout:1 attempts:5", "", &servers), "api.test").await, "[127.0.0.2]");
        }
    }
}
