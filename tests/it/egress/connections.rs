//! What goes over a connection, and when one is kept. These call the send step itself.

use std::time::Duration;

use bytes::Bytes;
use hookwell::clock::Clock;
use hookwell::config::Config;
use hookwell::domain::attempt::Outcome;
use hookwell::domain::header::HeaderCase;
use hookwell::egress::{Body, Deadline, Destination, Egress, Mask, TlsIdentity};
use hyper::HeaderMap;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::harness::*;

fn egress(descriptors: usize, authority: Option<&Authority>) -> Egress {
    let config = Config {
        allow_http: true,
        allow_network: vec!["127.0.0.1/32".parse().unwrap()],
        name_servers: Some(Vec::new()),
        ca_file: authority.map(Authority::file),
        ..Config::new("unused".into())
    };
    Egress::new(&config, Clock::manual(START.parse().unwrap()), descriptors).unwrap()
}

async fn send(egress: &Egress, url: &str, body: &Body) -> Outcome {
    let to =
        Destination::new(&url.parse().unwrap(), TlsIdentity::Anonymous, HeaderCase::Lower, Mask::default()).unwrap();
    let outcome = egress.send(&to, HeaderMap::new, body, Deadline::after(Duration::from_mins(1))).await.unwrap();
    assert_eq!(outcome.error, None);
    outcome
}

fn small_body() -> Body {
    ["{\"data\":", "1", "}"].map(Bytes::from)
}

#[tokio::test]
async fn a_request_is_its_three_pieces_under_a_plain_head() {
    let receiver = Receiver::start();
    send(&egress(1, None), &format!("http://ann:pw@{}//a%2Fb|c?d=`e`&f#g", receiver.address), &small_body()).await;

    let request = receiver.request(1).await;
    assert_eq!((&*request.line, &*request.body), ("POST //a%2Fb|c?d=`e`&f HTTP/1.1", r#"{"data":1}"#));
    let headers: Vec<_> =
        request.headers.keys().map(|name| format!("{name}: {}", request.header(name.as_str()))).collect();
    assert_eq!(headers, ["accept: */*", &format!("host: {}", receiver.address), "content-length: 10"]);
}

#[tokio::test]
async fn a_connection_is_kept_after_any_whole_response_that_allows_it() {
    let authority = Authority::new();
    let ok = |rest: &str| Answer::Send(format!("HTTP/1.1 200 OK\r\n{rest}").into());
    for (answer, is_kept) in [
        (Answer::status(204), true),
        (Answer::response(200, &[], "x".repeat(4096)), true),
        (ok("transfer-encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\nx-trailer: 1\r\n\r\n"), true),
        (Answer::response(200, &[("connection", "close")], ""), false),
        (Answer::response(200, &[], "x".repeat(100_000)), false),
        (ok("content-length: 0\r\n\r\nHTTP/1.1 408 Unasked\r\n\r\n"), false),
    ] {
        for receiver in [Receiver::start(), authority.receiver(None)] {
            let (egress, scripted) = (egress(1, Some(&authority)), answer.clone());
            receiver.script(move |_| scripted.clone());
            for _ in 0..3 {
                send(&egress, &receiver.url(), &small_body()).await;
            }
            let reused: Vec<_> = receiver.requests().iter().map(|request| request.reused_connection).collect();
            assert_eq!(reused, [false, is_kept, is_kept], "{:.200} from {}", format!("{answer:?}"), receiver.url());
        }
    }
}

#[tokio::test]
async fn idle_connections_are_bounded_across_hosts_and_a_twin_has_its_own() {
    let (egress, receivers) = (egress(2, None), [(); 3].map(|()| Receiver::start()));
    let was_kept = async |egress: &Egress, index: usize| {
        send(egress, &receivers[index].url(), &small_body()).await;
        receivers[index].requests().pop().unwrap().reused_connection
    };
    for (index, expected) in [(0, false), (1, false), (2, false), (1, true), (2, true), (0, false)] {
        assert_eq!(was_kept(&egress, index).await, expected, "receiver {index}");
    }
    assert!(!was_kept(&egress.twin(), 0).await);
}

/// The body is larger than the system's buffers, so most of it is unsent when the answer comes.
#[tokio::test]
async fn a_receiver_that_answers_before_it_reads_still_gets_the_whole_event() {
    async fn answer_then_read(mut stream: impl AsyncRead + AsyncWrite + Unpin, header: &str) -> usize {
        stream.read_u8().await.unwrap();
        stream.write_all(format!("HTTP/1.1 200 OK\r\n{header}content-length: 0\r\n\r\n").as_bytes()).await.unwrap();
        stream.flush().await.unwrap();
        let (mut chunk, mut length) = (vec![0; 1 << 16], 0);
        while let Ok(read @ 1..) = stream.read(&mut chunk).await {
            length += memchr::memchr_iter(b'~', &chunk[..read]).count();
        }
        length
    }

    let (authority, body) = (Authority::new(), [Bytes::new(), vec![b'~'; 16 << 20].into(), Bytes::new()]);
    for (scheme, header) in [("http", ""), ("https", ""), ("http", "connection: close\r\n")] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("{scheme}://{}/", listener.local_addr().unwrap());
        let receiving = async {
            let (stream, _) = listener.accept().await.unwrap();
            match scheme {
                "https" => answer_then_read(authority.acceptor(None).accept(stream).await.unwrap(), header).await,
                _ => answer_then_read(stream, header).await,
            }
        };
        // With no room in the pool, the connection closes as soon as the attempt ends.
        let egress = egress(0, Some(&authority));
        assert_eq!(tokio::join!(receiving, send(&egress, &url, &body)).0, body[1].len(), "{scheme} {header}");
    }
}
