//! Each form of Settings does what the API then shows.

mod alerts;
mod audit;
mod chat;
mod warnings;

use hookwell::domain::access::Role;
use serde_json::json;

use super::client::Client;
use crate::harness::*;

const TENANTS: &str = "/console/settings/tenants";
const KEYS: &str = "/console/settings/keys";
const PROFILES: &str = "/console/settings/profiles";

#[tokio::test]
async fn a_tenant_is_added_renamed_and_deleted() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    // The id is also the last word of the form's own address.
    let add = async || owner.submit(&format!("{TENANTS}/new"), &[("id", " new "), ("externalReference", "c-1")]).await;
    add().await.leads_to("/console/t/new/endpoints");
    add().await.has_status(409).shows("is taken");

    owner.submit(&format!("{TENANTS}/new/edit"), &[("displayName", "Acme")]).await.leads_to(TENANTS);
    assert_has(&app.read("/api/v1/tenants/new").await, json!({"displayName": "Acme", "externalReference": "c-1"}));

    owner.submit(&format!("{TENANTS}/default/delete"), &[]).await.has_status(409).shows("built in");
    owner.submit(&format!("{TENANTS}/new/delete"), &[]).await.leads_to(TENANTS);
    app.get("/api/v1/tenants/new").await.refused(404, "tenant");
    owner.open(TENANTS).await.lacks("Acme");
}

#[tokio::test]
async fn a_key_has_what_was_ticked_until_it_is_revoked() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let typed = [("name", "Billing"), ("tenants", "default, acme"), ("expiresAt", "2026-08-01T09:30")];
    let key = app.with_key(&owner.submit(&format!("{KEYS}/new"), &typed).await.words("#secret"));

    key.publish("a.b", json!(1)).await;
    key.get("T/events").await.refused(403, "event:read");
    let listed = app.list("/api/v1/keys").await.remove(0);
    assert_has(&listed, json!({"tenants": ["default", "acme"], "expiresAt": "2026-08-01T09:30:00.000Z"}));

    owner.submit(&format!("{KEYS}/{}/revoke", text(&listed["id"])), &[]).await.leads_to(KEYS);
    key.get("T/events").await.refused(401, "revoked");
}

#[tokio::test]
async fn a_duplicated_profile_signs_under_its_own_header_and_is_kept_while_in_use() {
    let (app, receiver) = (TestApp::start().await, Receiver::start());
    let owner = Client::user(&app, Role::Owner).await;
    let typed = [("name", "acme"), ("signatureHeaders", "Acme-Signature")];
    owner.submit(&format!("{PROFILES}/new?from=neltava"), &typed).await.leads_to(PROFILES);
    owner.submit(&format!("{PROFILES}/new"), &[("name", "acme")]).await.has_status(409).shows("is taken");
    owner.submit(&format!("{PROFILES}/acme/edit"), &[("retryDelaysSeconds", "none")]).await.leads_to(PROFILES);
    let expected = json!({"name": "acme", "envelope": "compact", "retryDelaysSeconds": [], "onExhausted": "continue"});
    assert_has(&app.list("/api/v1/profiles").await[0], expected);

    let endpoint = app.subscribe(&receiver, json!({"profile": "acme"})).await;
    app.publish("a.b", json!(1)).await;
    receiver.request(1).await.assert_signed("Acme-Signature", &[&endpoint.secret]);

    owner.submit(&format!("{PROFILES}/acme/delete"), &[]).await.has_status(409).shows("in use");
    app.delete(&endpoint.path).await.expect(204);
    owner.submit(&format!("{PROFILES}/acme/delete"), &[]).await.leads_to(PROFILES);
    owner.open(PROFILES).await.lacks("Acme-Signature");
}

#[tokio::test]
async fn the_audit_trail_is_filtered_and_paged() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    for number in 0..51 {
        app.new_tenant(&format!("t{number}")).await;
    }
    app.advance(HOUR);
    owner.submit(&format!("{TENANTS}/t7/edit"), &[]).await.leads_to(TENANTS);
    let audit = async |query| owner.open(&format!("/console/settings/audit?{query}")).await;

    for (query, rows) in [("actor=Owner@example.com", 1), ("tenantId=t7", 2), ("since=2026-07-01T12:30", 1)] {
        assert_eq!(audit(query).await.shows("tenant.update").select("tbody tr").len(), rows, "{query}");
    }
    audit("actor=nobody").await.shows("No change matches");
    let older = audit("actor=admin-key").await.attributes("[rel=next]", "href").remove(0);
    assert_eq!(owner.open(&older).await.words("tbody small"), "t0");
}

#[tokio::test]
async fn one_form_tells_slack_of_a_paused_endpoint_and_hides_its_url() {
    let (app, slack, down) = (TestApp::start().await, Receiver::start(), Receiver::answering(500));
    let owner = Client::user(&app, Role::Owner).await;
    owner.open("/console/settings/alerts").await.shows("Nobody is told yet");
    let url = format!("http://{}/services/the-credential", slack.address);
    let endpoint = owner.submit("/console/settings/alerts/slack", &[("url", &url)]).await.location();

    let failing = app.subscribe(&down, json!({"retryDelaysSeconds": []})).await;
    app.publish("a.b", json!(1)).await;

    let message = slack.request(1).await;
    assert!(message.line.contains("/services/the-credential"));
    assert!(text(&message.json()["text"]).contains(&format!("{}|Open in Hookwell>", failing.id)), "{}", message.body);
    for page in ["/console/settings/alerts", &endpoint] {
        owner.open(page).await.shows("Slack").lacks("the-credential");
    }
}
