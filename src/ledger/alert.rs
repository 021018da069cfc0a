//! Publishing Hookwell's own events, in the same commit as what they report.

use super::accept::{Entry, accept};
use crate::{
    config::Config,
    domain::{
        alert::{Alert, AlertData},
        attempt::Cause,
        endpoint::{FAILING_AFTER, PausedReason},
        error::Result,
        event::Event,
        ids::{EndpointKey, EventId},
        tenant::ALERT_TENANT,
    },
    store::{
        Tx,
        settings::{catalog, endpoints},
    },
};

pub(super) fn about_endpoint(
    tx: &mut Tx,
    config: &Config,
    alert: Alert,
    endpoint: EndpointKey,
    cause: Option<Cause>,
) -> Result<()> {
    let Some(endpoint) = endpoints::get(tx, endpoint)?.filter(|endpoint| !endpoint.deleted) else { return Ok(()) };
    let what = match (alert, endpoint.paused_reason) {
        (Alert::Paused, Some(PausedReason::Gone)) => "was paused because it answered 410 Gone".to_owned(),
        (Alert::Paused, _) => "was paused because a delivery used up its retries".to_owned(),
        (Alert::Recovered, _) => "has recovered".to_owned(),
        _ => format!("has failed {FAILING_AFTER} times in a row"),
    };
    let summary = format!("Endpoint {} of tenant {} {what}.", endpoint.label(), endpoint.tenant.id);
    tracing::warn!(%alert, cause = cause.map(<&str>::from), "{summary}");
    // An alert about the endpoint that alerts go to would fail in turn, and so on for ever.
    if endpoint.tenant.receives_alerts() {
        return Ok(());
    }
    let data = AlertData {
        summary,
        tenant_id: Some(endpoint.tenant.id.to_string()),
        endpoint_id: Some(endpoint.id),
        cause,
        console_url: config.link(&format!("/console/t/{}/endpoints/{}", endpoint.tenant.id, endpoint.id)),
    };
    raise(tx, alert, &data)
}

pub fn storage_low(tx: &mut Tx, config: &Config, available_bytes: u64) -> Result<()> {
    let summary =
        format!("Hookwell's disk has {} MiB left. When it is full, events are refused.", available_bytes >> 20);
    tracing::warn!(alert = %Alert::StorageLow, "{summary}");
    raise(tx, Alert::StorageLow, &AlertData { summary, console_url: config.link("/console"), ..AlertData::default() })
}

fn raise(tx: &mut Tx, alert: Alert, data: &AlertData) -> Result<()> {
    let (routing, catalog) = (endpoints::routing(tx, ALERT_TENANT)?, catalog::load(tx)?);
    let event = Event {
        id: EventId(tx.clock.uuid()),
        event_type: alert.to_string(),
        occurred_at: tx.now,
        api_version: catalog.current_version(),
        livemode: true,
        data: data.to_json().into(),
    };
    let plan = routing.plan(&event, &catalog).collect();
    accept(tx, routing.tenant.key, &Entry::plain(event), plan).map(drop)
}
