//! The very files that a release's binary left when it was killed, with events that are only in their WAL.

use std::fs;

use hookwell::{clock::Clock, store::database::folder::Folder};
use serde_json::{Value, json};

use super::{RELEASES, fixture};
use crate::harness::*;

/// As `tests/released/capture` gives it.
const SECRET: &str = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

#[tokio::test]
async fn what_a_release_had_accepted_when_it_was_killed_is_delivered() {
    for release in RELEASES {
        let receipts = fs::read_to_string(fixture(release).join("receipts.jsonl")).unwrap();
        let receipts = Vec::from_iter(receipts.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
        let clock = Clock::manual(text(&receipts[2]["occurredAt"]).parse().unwrap());
        let mut app = TestApp::on_clock(clock, |config| {
            config.hold = true;
            fs::create_dir(&config.data).unwrap();
            for file in fs::read_dir(fixture(release).join("folder")).unwrap().map(Result::unwrap) {
                fs::copy(file.path(), config.data.join(file.file_name())).unwrap();
            }
        })
        .await;
        Folder::inspect(&app.config.data, None).unwrap().verify().unwrap();

        let (receiver, endpoint) = (Receiver::start(), app.list("/api/v1/endpoints").await.remove(0));
        let moved = json!({"url": receiver.url(), "eventFilters": ["*"]});
        app.put(format!("T/webhooks/{}", text(&endpoint["id"])), moved).await.expect(200);
        app.config.hold = false;
        app.restart().await;

        receiver.stays_at(receipts.len()).await;
        receiver.requests().iter().for_each(|request| request.assert_signed("hookwell-signature", &[SECRET]));
        let mut arrived = receiver.event_ids();
        arrived.sort();
        assert_eq!(arrived, Vec::from_iter(receipts.iter().map(|receipt| text(&receipt["id"]))));
    }
}
