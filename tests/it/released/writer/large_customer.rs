//! The part of a release's story in which a customer uses all that is optional.

use hookwell::ledger::remove::BATCH_ROWS;
use serde_json::json;

use crate::harness::*;

/// Returns the paths of its endpoints, which end up paused.
pub async fn write(app: &TestApp, down: &Receiver) -> Vec<String> {
    let brand = json!({"name": "Acme", "accentColor": "#0a7d55", "supportUrl": "https://acme.example/help"});
    app.put("/api/v1/branding", brand).await.expect(200);
    let tenant = json!({"id": "globex", "uid": "globex-uid", "metadata": {"plan": "gold"}});
    app.post("/api/v1/tenants", tenant).await.expect(201);
    let globex = app.in_tenant("globex");

    let endpoints = [write_outage(&globex, down).await, write_credentials(&globex, down).await];

    // More than one commit's worth, so that the erasure has a row.
    globex.publish_many(BATCH_ROWS + 1, |n| json!({"type": "person.seen", "data": n, "tags": ["person:1"]})).await;
    globex.post("T/erasures", json!({"tag": "person:1"})).await.expect(200);
    endpoints.map(|endpoint| format!("/api/v1/tenants/globex/webhooks/{}", endpoint.id)).into()
}

/// Leaves a followed attempt, a mail that has yet to go, and a URL that is still being masked.
async fn write_outage(globex: &Api, down: &Receiver) -> Endpoint {
    globex.read("T/webhooks/attempts").await;
    let options = json!({
        "profile": "svix.v1", "signing": "ed25519", "retryDelaysSeconds": [], "onExhausted": "pause",
        "eventFilters": ["invoice.*"], "channels": ["eu"], "uid": "billing", "metadata": {"team": "billing"},
        "notifyEmails": ["ops@globex.example"],
    });
    let endpoint = globex.subscribe(down, options).await;
    globex.publish_event(json!({"type": "invoice.due", "data": {}, "channels": ["eu"], "externalId": "i-1"})).await;
    globex.until(&endpoint.path, json!({"status": "paused"})).await;
    globex.edit(&endpoint, json!({"secretUrl": true})).await;
    endpoint
}

async fn write_credentials(globex: &Api, down: &Receiver) -> Endpoint {
    let signature = json!({"header": "X-Signature", "algorithm": "sha256", "encoding": "hex", "prefix": "sha256="});
    let profile = json!({
        "envelope": "cloudevents", "bodySignatures": [signature], "userAgent": "Acme", "headerCase": "title",
        "portal": false,
    });
    globex.put("/api/v1/profiles/cloud", profile).await.expect(200);
    let (authority, url) = (Authority::new(), format!("https://{}/", down.address));
    let (certificate, key) = authority.issue("globex", 2200);
    let options = json!({
        "url": url, "profile": "cloud", "eventFilters": ["invoice.*"],
        "oauth2": {"tokenUrl": url, "clientId": "acme", "clientSecret": "a client's secret"},
        "tls": {"clientCertificate": certificate, "clientKey": key, "caCertificate": authority.pem()},
    });
    let endpoint = globex.subscribe(down, options).await;
    globex.post(endpoint.to("pause"), json!({"skip": true})).await.expect(200);
    endpoint
}
