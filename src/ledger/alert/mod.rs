//! Publishing Hookwell's own events, in the same commit as what they report.

pub(super) mod mail;

use std::time::Duration;

use super::accept::{Entry, accept};
use crate::{
    config::Config,
    domain::{
        alert::{Alert, AlertData},
        attempt::Cause,
        endpoint::{FAILING_AFTER, PausedReason, url},
        error::Result,
        event::Event,
        ids::{EndpointKey, EventId},
        mail::wording::in_words,
        tenant::ALERT_TENANT,
        time::HOUR,
    },
    signals::Effect,
    store::{
        Tx,
        notices::dead_letter_alerts::{self, Untold},
        settings::{catalog, endpoints, tenants},
    },
};

/// Dead letters come in bursts, and an alert about only the first would hide the rest for an hour.
const GATHERING: Duration = Duration::from_secs(5);

/// Counts towards the endpoint's next alert about dead letters, which `upkeep` raises.
pub(super) fn note_dead_letters(
    tx: &mut Tx,
    endpoint: EndpointKey,
    count: u64,
    last_cause: Option<Cause>,
) -> Result<()> {
    if dead_letter_alerts::add(tx, &Untold { endpoint, count, last_cause, due_at: tx.now + GATHERING })? {
        tx.after_commit(Effect::ChoresDue);
    }
    Ok(())
}

pub fn about_dead_letters(tx: &mut Tx, config: &Config, untold: &Untold) -> Result<()> {
    dead_letter_alerts::mark_told(tx, untold.endpoint, tx.now + HOUR)?;
    about_endpoint(tx, config, Alert::DeadLettered, untold.endpoint, untold.last_cause, Some(untold.count))
}

pub fn about_endpoint(
    tx: &mut Tx,
    config: &Config,
    alert: Alert,
    endpoint: EndpointKey,
    cause: Option<Cause>,
    count: Option<u64>,
) -> Result<()> {
    let Some(endpoint) = endpoints::get(tx, endpoint)?.filter(|endpoint| !endpoint.deleted) else { return Ok(()) };
    let what = match (alert, endpoint.paused_reason) {
        (Alert::Paused, Some(PausedReason::Gone)) => "was paused because it answered 410 Gone".to_owned(),
        (Alert::Paused, _) => "was paused because a delivery used up its retries".to_owned(),
        (Alert::CertificateExpiring, _) => {
            let due = endpoint.settings.tls.as_ref().map(|tls| tls.due_for_renewal(tx.now)).unwrap_or_default();
            format!(
                "has {}",
                Vec::from_iter(due.iter().map(|(which, when)| format!("a {which} that {when}"))).join(" and ")
            )
        }
        (Alert::DeadLettered, _) if count == Some(1) => "has given up on 1 delivery".to_owned(),
        (Alert::DeadLettered, _) => format!("has given up on {} deliveries", count.unwrap_or_default()),
        (Alert::Recovered, _) => "has recovered".to_owned(),
        (Alert::Deleted, _) => "was deleted before it had recovered".to_owned(),
        _ => format!("has failed {FAILING_AFTER} times in a row"),
    };
    // The log has ids alone, and nothing that a customer wrote.
    let (label, tenant_id) = (endpoint.label(), endpoint.tenant.id.to_string());
    tracing::warn!(%alert, cause = cause.map(<&str>::from), "Endpoint {label} of tenant {tenant_id} {what}.");
    // An alert about the endpoint that alerts go to would fail in turn, and so on for ever.
    if endpoint.tenant.receives_alerts() {
        return Ok(());
    }

    let tenant_name = tenants::get(tx, &tenant_id)?.and_then(|tenant| tenant.display_name);
    let which = match endpoint.settings.description.as_deref().and_then(brief) {
        Some(description) => format!("“{description}” ({})", url::host(&endpoint.settings.url)),
        None => label,
    };
    let whose = match tenant_name.as_deref().and_then(brief) {
        Some(name) => format!("{name} ({tenant_id})"),
        None => format!("tenant {tenant_id}"),
    };
    let why = match cause {
        Some(cause) if (alert, endpoint.paused_reason) != (Alert::Paused, Some(PausedReason::Gone)) => {
            match endpoint.health.last_status_code.filter(|_| cause == Cause::HttpStatus) {
                Some(code) => format!(" Cause: it answered with HTTP status {code}."),
                None => format!(" Cause: {}.", in_words(cause)),
            }
        }
        _ => String::new(),
    };
    let data = AlertData {
        summary: format!("Endpoint {which} of {whose} {what}.{why}"),
        console_url: config.link(&match alert {
            Alert::Deleted => "/console".to_owned(),
            _ => format!("/console/t/{tenant_id}/endpoints/{}", endpoint.id),
        }),
        tenant_id: Some(tenant_id),
        tenant_name,
        endpoint_id: Some(endpoint.id),
        endpoint_description: endpoint.settings.description,
        cause,
        count,
        raised_at: tx.now,
    };
    raise(tx, alert, &data)
}

/// Gives an alert that an endpoint is failing or paused its end, if there was one. Call it before the deletion.
pub fn about_deletion(tx: &mut Tx, config: &Config, endpoint: EndpointKey) -> Result<()> {
    match endpoints::standing(tx, endpoint)?.is_some_and(|standing| standing.health.is_alerted) {
        true => about_endpoint(tx, config, Alert::Deleted, endpoint, None, None),
        false => Ok(()),
    }
}

/// A name on one short line, so that it can neither crowd out the rest of an alert nor pose as another.
fn brief(name: &str) -> Option<String> {
    let words: Vec<_> = name.split(|c: char| c.is_whitespace() || c.is_control()).filter(|it| !it.is_empty()).collect();
    let line = words.join(" ");
    (!line.is_empty()).then(|| if line.chars().nth(80).is_some() { format!("{line:.80}…") } else { line })
}

pub fn storage_low(tx: &mut Tx, config: &Config, available_bytes: u64) -> Result<()> {
    let summary =
        format!("Hookwell's disk has {} MiB left. When it is full, events are refused.", available_bytes >> 20);
    about_the_server(tx, config, Alert::StorageLow, summary)
}

pub fn about_the_server(tx: &mut Tx, config: &Config, alert: Alert, summary: String) -> Result<()> {
    tracing::warn!(%alert, "{summary}");
    let data = AlertData { summary, console_url: config.link("/console"), raised_at: tx.now, ..AlertData::default() };
    raise(tx, alert, &data)
}

fn raise(tx: &mut Tx, alert: Alert, data: &AlertData) -> Result<()> {
    let (routing, catalog) = (endpoints::routing(tx, ALERT_TENANT)?, catalog::load_without_types(tx)?);
    let event = Event {
        id: EventId(tx.clock.uuid()),
        event_type: alert.to_string(),
        occurred_at: tx.now,
        api_version: catalog.current_version(),
        livemode: true,
        data: data.to_json().into(),
    };
    let plan = routing.plan(&event, &[], &catalog).collect();
    accept(tx, routing.tenant.key, &Entry::plain(event), plan).map(drop)
}
