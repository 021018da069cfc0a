//! A real S3 server on loopback, behind a relay that fails when it is told to.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
    },
};

use anyhow::Context;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};
use tokio_util::task::AbortOnDropHandle;

use super::*;

pub struct S3 {
    _server: Process,
    _relay: AbortOnDropHandle<()>,
    faults: Arc<Faults>,
}

#[derive(Default)]
struct Faults {
    /// The chance, in percent, that a piece of a request or reply ends its connection or is held up.
    percent: AtomicU32,
    pieces: AtomicU64,
}

impl S3 {
    /// Starts one, and makes it the site's replica. `None` if rclone is not installed.
    pub async fn start(site: &mut Site) -> Option<Self> {
        if !has_program("rclone") {
            return None;
        }
        fs::create_dir_all(site.path("s3/bucket")).unwrap();
        let mut rclone = Command::new("rclone");
        rclone.args(["serve", "s3", "--addr", "127.0.0.1:0", "--auth-key", "test-key,test-secret", "--config", ""]);
        let server = Process::spawn(rclone.arg(site.path("s3")));
        let address: SocketAddr = eventually(async || {
            let log = server.stderr();
            let address = log.split_once("http://").and_then(|(_, rest)| rest.split_once('/'));
            Ok(address.with_context(|| format!("`rclone serve s3` needs rclone 1.65 or later: {log}"))?.0.parse()?)
        })
        .await;

        let (listener, faults) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::<Faults>::default());
        site.variables = vec![
            ("HOOKWELL_REPLICA", "s3://bucket/some/prefix".to_owned()),
            ("AWS_ENDPOINT_URL", format!("http://{}", listener.local_addr().unwrap())),
            ("AWS_ACCESS_KEY_ID", "test-key".to_owned()),
            ("AWS_SECRET_ACCESS_KEY", "test-secret".to_owned()),
        ];
        let relay = AbortOnDropHandle::new(tokio::spawn(relay(listener, address, faults.clone())));
        Some(Self { _server: server, _relay: relay, faults })
    }

    pub fn fail(&self, percent: u32) {
        self.faults.percent.store(percent, Relaxed);
    }
}

async fn relay(listener: TcpListener, server: SocketAddr, faults: Arc<Faults>) {
    while let Ok((mut near, _)) = listener.accept().await {
        let faults = faults.clone();
        tokio::spawn(async move {
            let mut far = TcpStream::connect(server).await?;
            let ((from_near, to_near), (from_far, to_far)) = (near.split(), far.split());
            tokio::select! {
                ended = pass_on(from_near, to_far, &faults) => ended,
                ended = pass_on(from_far, to_near, &faults) => ended,
            }
        });
    }
}

/// A reply that is lost leaves an upload that has landed, although its sender was told that it failed.
async fn pass_on(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    faults: &Faults,
) -> std::io::Result<()> {
    let mut piece = vec![0; 1 << 16];
    loop {
        let length = from.read(&mut piece).await?;
        faults.pieces.fetch_add(u64::from(length > 0), Relaxed);
        let is_unlucky = || rand::random_ratio(faults.percent.load(Relaxed), 100);
        if length == 0 || is_unlucky() {
            return Ok(());
        }
        if is_unlucky() {
            tokio::time::sleep(SECOND / 4).await;
        }
        to.write_all(&piece[..length]).await?;
    }
}

#[tokio::test]
async fn a_bucket_is_written_to_left_alone_while_idle_and_restored_from() {
    let mut site = Site::new();
    let Some(s3) = S3::start(&mut site).await else { return };
    site.spawn("restore").fails("there is no replica at s3://bucket/some/prefix").await;
    site.spawn("serve --restore-if-empty --replica s3://no-such-bucket").fails("cannot be reached").await;
    let (mut server, api) = site.serve("--restore-if-empty").await;
    let mut ids = vec![publish_copied(&api).await];
    let is_silent_for_two_rounds = async || {
        let pieces = s3.faults.pieces.load(Relaxed);
        tokio::time::sleep(5 * SECOND / 2).await;
        ensure!(s3.faults.pieces.load(Relaxed) == pieces, "an idle server makes requests");
        Ok(())
    };
    eventually(is_silent_for_two_rounds).await;

    s3.fail(100);
    ids.push(api.publish("a.b", json!("while it is down")).await);
    server.stop().await;
    assert!(server.stderr().contains("stopping while the replica is behind"));
    assert!(!server.stderr().contains("test-secret"));
    site.spawn("serve --restore-if-empty --data empty").fails("cannot be reached").await;
    let (mut server, api) = site.spawn("serve --restore-if-empty").serving().await;
    ids.push(api.publish("a.b", json!("it serves all the same")).await);
    s3.fail(0);
    caught_up(&api).await;
    server.kill().await;

    assert_eq!(site.restore("").await, ids);
    assert_eq!(fs::read_dir(site.path("s3/bucket/some/prefix")).unwrap().count(), 2, "the markers, and one generation");
}

#[tokio::test]
async fn old_objects_are_deleted_from_a_bucket() {
    let mut site = Site::new();
    // A replica from the test clock's day, which is long past, is put into the bucket.
    let mut app = site.app().await;
    let id = publish_copied(&app).await;
    app.stop().await;
    site.restore("").await;
    app.config.data = site.path("restored");
    app.restart().await;
    caught_up(&app).await;
    app.stop().await;
    let old_base = site.path("s3/bucket/some/prefix").join(format!("{}-000000", site.bases().first().unwrap()));
    fs::create_dir_all(site.path("s3/bucket/some")).unwrap();
    fs::rename(site.path("replica"), site.path("s3/bucket/some/prefix")).unwrap();
    fs::rename(site.path("restored"), site.path("data")).unwrap();
    let Some(_s3) = S3::start(&mut site).await else { return };
    // Or the jump from that day would be doubted for an hour.
    let database = rusqlite::Connection::open(site.path("data/hookwell.db")).unwrap();
    database.execute_batch("UPDATE instance SET recorded_at = NULL").unwrap();
    drop(database);
    assert!(old_base.exists());

    let _server = site.serve("--retention-days 36500").await;

    eventually(async || {
        ensure!(!old_base.exists());
        Ok(())
    })
    .await;
    assert_eq!(site.restore("").await, [id]);
}
