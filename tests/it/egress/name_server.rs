//! A name server on loopback, which knows only what its test tells it.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use hickory_resolver::proto::op::{Message, Query, ResponseCode};
use hickory_resolver::proto::rr::{Record, RecordType};
use parking_lot::Mutex;
use tokio::net::UdpSocket;
use tokio::task::JoinHandle;

use crate::harness::TestApp;

/// The lifetime of every record, in seconds.
pub const TTL: u32 = 5;

#[derive(Default)]
struct Zone {
    addresses: HashMap<String, Vec<IpAddr>>,
    ignores: Option<fn(&str, RecordType) -> bool>,
    /// How often each name's IPv4 addresses were asked for.
    asked: HashMap<String, usize>,
}

pub struct NameServer {
    pub address: SocketAddr,
    zone: Arc<Mutex<Zone>>,
    task: JoinHandle<()>,
}

impl NameServer {
    pub async fn start() -> Self {
        let (socket, zone) = (UdpSocket::bind("127.0.0.1:0").await.unwrap(), Arc::<Mutex<Zone>>::default());
        Self { address: socket.local_addr().unwrap(), task: tokio::spawn(serve(socket, zone.clone())), zone }
    }

    /// A server that asks only this name server, and may reach 127.0.0.0 to 127.0.0.7.
    pub async fn app(&self) -> TestApp {
        TestApp::with(|config| {
            config.name_servers = Some(vec![self.address]);
            config.allow_network = vec!["127.0.0.0/29".parse().unwrap()];
        })
        .await
    }

    /// Gives `name` the addresses 127.0.0.N, in this order, so that no answer can lead off the machine.
    pub fn point(&self, name: &str, hosts: &[u8]) {
        self.zone.lock().addresses.insert(name.to_owned(), hosts.iter().map(|&n| [127, 0, 0, n].into()).collect());
    }

    /// From now on these questions get no answer at all.
    pub fn ignore(&self, questions: fn(&str, RecordType) -> bool) {
        self.zone.lock().ignores = Some(questions);
    }

    /// The questions for IPv4 addresses since the last call, counted by name.
    pub fn take_questions(&self) -> HashMap<String, usize> {
        std::mem::take(&mut self.zone.lock().asked)
    }
}

impl Drop for NameServer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(socket: UdpSocket, zone: Arc<Mutex<Zone>>) {
    let mut packet = [0; 1500];
    loop {
        let (length, asker) = socket.recv_from(&mut packet).await.unwrap();
        let answer = zone.lock().answer(Message::from_vec(&packet[..length]).unwrap());
        if let Some(answer) = answer {
            socket.send_to(&answer.to_vec().unwrap(), asker).await.unwrap();
        }
    }
}

impl Zone {
    fn answer(&mut self, question: Message) -> Option<Message> {
        let Query { name, query_type, .. } = question.queries[0].clone();
        let text = name.to_ascii().trim_end_matches('.').to_owned();
        if query_type == RecordType::A {
            *self.asked.entry(text.clone()).or_default() += 1;
        }
        if self.ignores.is_some_and(|ignores| ignores(&text, query_type)) {
            return None;
        }
        let mut answer = question.into_response();
        match self.addresses.get(&text) {
            Some(addresses) => {
                let records = addresses.iter().map(|&address| Record::from_rdata(name.clone(), TTL, address.into()));
                answer.answers.extend(records.filter(|record| record.record_type() == query_type));
            }
            None => answer.metadata.response_code = ResponseCode::NXDomain,
        }
        Some(answer)
    }
}
