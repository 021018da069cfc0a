//! The alert that the disk is nearly full.

use hookwell::upkeep::disk::Watch;

use crate::harness::*;

#[tokio::test]
async fn a_low_disk_raises_one_alert_until_there_has_been_ample_room_again() {
    const MIB: u64 = 1 << 20;
    // A held server does not look at the real disk.
    let app = TestApp::with(|config| config.hold = true).await;
    let (watch, alerts) = (Watch::default(), app.in_tenant("hookwell"));
    let small_disk = [(100, 0), (99, 1), (1, 1), (199, 1), (99, 1), (200, 1), (99, 2)].map(|step| (1000, step));
    let large_disk = [(4096, 2), (2048, 2), (2047, 3)].map(|step| (1_000_000, step));

    for (total, (available, raised)) in small_disk.into_iter().chain(large_disk) {
        watch.observe(app.server().app(), available * MIB, total * MIB).await.unwrap();
        let types = alerts.column("T/events", "type").await;
        assert_eq!(types, vec!["hookwell.storage.low"; raised], "with {available} of {total} MiB left");
    }
}
