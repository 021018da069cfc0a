//! When a client's connection is kept, and when it is closed.

mod replies;

use crate::{harness::*, overload::wire::Wire};

#[tokio::test]
async fn long_heads_that_never_end_keep_nobody_from_signing_in() {
    let app = TestApp::start().await;
    let (stranger, padding) = (app.without_key(), format!("cookie: a={}", "x".repeat(30_000)));
    let mut holders = Vec::new();
    for _ in 0..100 {
        // Only a connection's first head has a time limit.
        let wire = holders.push_mut(Wire::open(&stranger).await);
        wire.write(wire.head("GET /healthz", &[&padding]) + "GET /healthz HTTP/1.1\r\n" + &padding).await;
        assert_eq!(wire.reply().await.expect("a newcomer is reset").status, 200);
    }

    for headers in [&["content-length: 3"][..], &["content-length: 3", &padding]] {
        let mut wire = Wire::open(&stranger).await;
        wire.write(wire.head("POST /console/sign-in", headers) + "a=b").await;
        assert_eq!(wire.reply().await.unwrap().status, 403, "it is read, and lacks its token");
    }
    assert!(holders[0].reply().await.is_none());
}

#[tokio::test]
async fn pipelined_posts_keep_their_connection_however_they_are_framed() {
    let app = TestApp::start().await;
    let mut wire = Wire::open(&app).await;
    let event = |data: &str| format!("{{\"type\": \"a.b\",\n\n\r\n\"data\": \"{data}\"}}");
    let sized = |body: &str| wire.head("POST T/events", &[&format!("content-length: {}", body.len())]) + body;
    let chunked = |body: &str| {
        format!(
            "{}{:x}\r\n{body}\r\n0\r\n\r\n",
            wire.head("POST T/events", &["transfer-encoding: chunked"]),
            body.len()
        )
    };
    let (plain, large) = (r#"{"type": "a.b", "data": 1}"#, event(&"x".repeat(3000)));
    let kinds = [
        sized(plain),
        sized(&event("")),
        sized(&large),
        chunked(plain),
        chunked(&large),
        wire.head("GET /healthz", &[]),
    ];

    for (first, second) in kinds.iter().flat_map(|first| kinds.iter().map(move |second| (first, second))) {
        wire.write(format!("{first}{second}")).await;

        for _ in 0..2 {
            let reply = wire.reply().await.unwrap();
            assert!(matches!(reply.status, 200 | 202) && !reply.closes, "{first:.300}\n{second:.300}");
        }
    }
}

#[tokio::test]
async fn a_refusal_keeps_the_connection_unless_much_of_the_body_is_unread() {
    let app = TestApp::start().await;
    let mut wire = Wire::open(&app.without_key()).await;

    for (path, status) in [("/nowhere", 404), ("/healthz", 405), ("T/events", 401)] {
        for length in [2, 30_000] {
            let reply = wire.post(path, &" ".repeat(length)).await.unwrap();
            assert_eq!((reply.status, reply.closes), (status, false), "{path} with {length} bytes");
        }
    }

    for length in [10_000, 1_000_000] {
        let reply = Wire::stalling(&app, "POST /nowhere", length).await.reply().await.unwrap();
        assert_eq!((reply.status, reply.closes), (404, true));
    }
}
