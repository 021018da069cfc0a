//! Names that hang, move, or have addresses that do not answer.

use std::collections::HashSet;

use anyhow::ensure;
use futures_util::future::join_all;
use hickory_resolver::proto::rr::RecordType;
use serde_json::{Value, json};

use super::name_server::NameServer;
use crate::bad_receivers::attempt;
use crate::harness::*;

/// Options for an endpoint that reaches for the port of `receiver` on the host `name`.
fn at(name: &str, receiver: &Receiver) -> Value {
    json!({"url": format!("http://{name}:{}/hook", receiver.address.port()), "timeoutSeconds": 60})
}

#[tokio::test]
async fn names_that_hang_delay_neither_the_api_nor_other_names() {
    let (dns, receiver) = (NameServer::start().await, Receiver::start());
    let app = dns.app().await;
    let stuck = app.new_tenant("stuck").await;
    for tens in 0..60 {
        join_all((0..10).map(|ones| stuck.subscribe(&receiver, at(&format!("h{tens}-{ones}.test"), &receiver)))).await;
    }
    dns.ignore(|name, _| name != "fine.test");
    dns.point("fine.test", &[1]);
    dns.take_questions();

    stuck.publish("a.b", json!(1)).await;
    let mut hanging = HashSet::new();
    eventually(async || {
        hanging.extend(dns.take_questions().into_keys());
        ensure!(hanging.len() == 600, "{} names hang", hanging.len());
        Ok(())
    })
    .await;

    app.subscribe(&receiver, at("fine.test", &receiver)).await;
    app.subscribe(&receiver, merged(at("one-more.test", &receiver), json!({"eventFilters": ["other"]}))).await;
    app.publish("a.b", json!(2)).await;
    app.deliveries("succeeded", 1).await;
    assert_eq!(receiver.request(1).await.header("host"), format!("fine.test:{}", receiver.address.port()));
    assert_eq!(stuck.list("T/webhooks/deliveries?status=pending").await.len(), 600, "all were still hanging");
}

#[tokio::test]
async fn many_connections_to_one_name_share_a_lookup() {
    let (dns, receiver) = (NameServer::start().await, Receiver::start());
    let app = dns.app().await;
    dns.point("shared.test", &[1]);
    for _ in 0..20 {
        app.subscribe(&receiver, at("shared.test", &receiver)).await;
    }
    dns.take_questions();
    receiver.hold();

    app.publish("a.b", json!(1)).await;

    receiver.request(20).await;
    // A starved machine may have to repeat the one question.
    assert!(dns.take_questions()["shared.test"] <= 2);
}

#[tokio::test]
async fn a_lookup_that_fails_says_how() {
    let (dns, receiver) = (NameServer::start().await, Receiver::start());
    let app = dns.app().await;
    dns.point("empty.test", &[]);
    dns.point("only_v4.test", &[1]);
    dns.ignore(|name, family| name == "silent.test" || (name == "only_v4.test" && family == RecordType::AAAA));
    let failed = |error: &str| json!({"cause": "dns", "error": error});
    let cases = [
        ("unknown", 60, failed("the name does not exist")),
        ("empty", 60, failed("the name has no address")),
        ("silent", 1, failed("no answer from the name server within 1 s")),
        ("only_v4", 30, json!({"cause": null})),
    ];
    join_all(cases.map(async |(name, timeout, expected)| {
        let options = merged(at(&format!("{name}.test"), &receiver), json!({"timeoutSeconds": timeout}));
        attempt(&app, name, &receiver, options, expected).await
    }))
    .await;
}

/// These need more of 127.0.0.0/8 than its first address, and a full backlog that drops connections in silence.
#[cfg(target_os = "linux")]
mod addresses {
    use std::net::SocketAddr;

    use tokio::net::{TcpListener, TcpSocket, TcpStream};

    use super::*;
    use crate::egress::name_server::TTL;

    fn beside(receiver: &Receiver, host: u8) -> SocketAddr {
        ([127, 0, 0, host], receiver.address.port()).into()
    }

    /// A listener whose backlog of one is taken, so that the next connect hears nothing.
    async fn silent(address: SocketAddr) -> (TcpListener, TcpStream) {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(address).unwrap();
        (socket.listen(0).unwrap(), TcpStream::connect(address).await.unwrap())
    }

    /// Passes the connections to `address` on to `receiver`, until the test ends.
    async fn forward(address: SocketAddr, receiver: &Receiver) {
        let (listener, to) = (TcpListener::bind(address).await.unwrap(), receiver.address);
        tokio::spawn(async move {
            while let Ok((mut near, _)) = listener.accept().await {
                let mut far = TcpStream::connect(to).await.unwrap();
                tokio::spawn(async move { tokio::io::copy_bidirectional(&mut near, &mut far).await });
            }
        });
    }

    #[tokio::test]
    async fn silent_or_closed_addresses_give_way_to_one_that_works() {
        let (dns, receiver) = (NameServer::start().await, Receiver::start());
        let app = dns.app().await;
        let _silent = (silent(beside(&receiver, 2)).await, silent(beside(&receiver, 3)).await);
        let closed = TcpSocket::new_v4().unwrap();
        closed.bind(beside(&receiver, 4)).unwrap();

        for (name, hosts) in [("second", &[2, 1][..]), ("last", &[2, 4, 3, 1]), ("middle", &[4, 1, 2])] {
            dns.point(&format!("{name}.test"), hosts);
            attempt(&app, name, &receiver, at(&format!("{name}.test"), &receiver), json!({"cause": null})).await;
        }
        let only_silent = json!({"url": format!("http://{}/", beside(&receiver, 2)), "timeoutSeconds": 1});
        attempt(&app, "none", &receiver, only_silent, json!({"cause": "timeout", "error": "no connection within 1 s"}))
            .await;
    }

    #[tokio::test]
    async fn steady_traffic_follows_a_changed_record_within_a_minute_of_its_expiry() {
        let (dns, old, new) = (NameServer::start().await, Receiver::start(), Receiver::start());
        let app = dns.app().await;
        forward(beside(&old, 2), &new).await;
        dns.point("moving.test", &[1]);
        let endpoint = app.subscribe(&old, at("moving.test", &old)).await;

        let mut last = String::new();
        for _ in (0..=TTL + 60).step_by(5) {
            last = app.publish("a.b", json!(1)).await;
            app.delivery(&endpoint, &last, json!({"status": "succeeded"})).await;
            dns.point("moving.test", &[2]);
            app.advance(5 * SECOND);
        }
        assert!(old.requests().iter().any(|request| request.reused_connection));
        assert_eq!(new.event_ids().last(), Some(&last));
    }

    #[tokio::test]
    async fn the_guard_judges_each_answer_when_it_is_saved_and_when_it_is_used() {
        let (dns, permitted, refused) = (NameServer::start().await, Receiver::start(), Receiver::start());
        let app = dns.app().await;
        forward(beside(&permitted, 9), &refused).await;
        dns.point("mixed.test", &[9, 1]);
        attempt(&app, "mixed", &permitted, at("mixed.test", &permitted), json!({"cause": null})).await;

        let options = at("rebound.test", &permitted);
        let endpoint = app.subscribe(&permitted, options.clone()).await;
        dns.point("rebound.test", &[9]);
        let event = app.publish("a.b", json!(1)).await;
        app.delivery(&endpoint, &event, json!({"cause": "blocked_address"})).await;
        let again = app.post("T/webhooks", merged(options, json!({"eventFilters": ["*"]}))).await;
        again.problem(400, "address_not_allowed");
        assert_eq!(refused.count(), 0);
    }
}
