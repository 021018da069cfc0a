//! An endpoint's own certificate and authorities, against nginx.

use serde_json::{Value, json};

use crate::{bad_receivers::attempt, harness::*};

/// It trusts `authority.pem` for clients, and answers with who the client is and the number of its connection. At `/token`
/// it gives a token.
async fn nginx(daemon: &Daemon, authority: &Authority, verify: &str) -> Process {
    let (certificate, key) = authority.issue("nginx", 2200);
    daemon.write("server.pem", &(certificate + &key));
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path temp;"));
    let configuration = format!(
        r#"daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {} server {{
            listen {} ssl; ssl_certificate server.pem; ssl_certificate_key server.pem;
            ssl_protocols TLSv1.2 TLSv1.3; ssl_session_cache shared:tls:1m;
            ssl_client_certificate authority.pem; ssl_verify_client {verify};
            location / {{ return 200 "[$ssl_client_s_dn] $connection"; }}
            location /token {{ return 200 '{{"access_token": "for-$ssl_client_s_dn"}}'; }}
        }} }}"#,
        temporary.concat(),
        daemon.address
    );
    daemon.write("nginx.conf", &configuration);
    daemon.start("nginx -e stderr -p . -c nginx.conf").await
}

fn tls((certificate, key): &(String, String), authority: &Authority) -> Value {
    json!({"clientCertificate": certificate, "clientKey": key, "caCertificate": authority.pem()})
}

#[tokio::test]
async fn nginx_admits_a_certificate_that_it_trusts_and_so_does_a_token_server() {
    if !has_program("nginx") || !has_program("openssl") {
        return;
    }
    let (daemon, authority, app, plain) = (Daemon::new(), Authority::new(), TestApp::start().await, Receiver::start());
    // As most guides make one: an RSA key, and no extensions, which before OpenSSL 3.2 gives a version 1 certificate.
    for command in [
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=theirs -days 9000 -keyout ca.key -out ca.pem",
        "openssl req -newkey rsa:2048 -nodes -subj /O=Acme/CN=billing -keyout client.key -out client.csr",
        "openssl x509 -req -in client.csr -CA ca.pem -CAkey ca.key -set_serial 1 -days 9000 -out client.pem",
    ] {
        daemon.spawn(command).succeeds().await;
    }
    daemon.write("authority.pem", &daemon.read("ca.pem"));
    let _nginx = nginx(&daemon, &authority, "on").await;
    let (url, ours) = (format!("https://{}/", daemon.address), (daemon.read("client.pem"), daemon.read("client.key")));

    let options = json!({"url": url, "tls": tls(&ours, &authority)});
    let admitted = attempt(&app, "trusted", &plain, options, json!({"cause": null})).await;
    assert!(text(&admitted["responseBody"]).starts_with("[CN=billing,O=Acme]"), "{admitted}");
    for (name, tls) in [
        ("none", json!({"caCertificate": authority.pem()})),
        ("other", tls(&authority.issue("other", 2200), &authority)),
    ] {
        let refused = json!({"cause": "http_status", "statusCode": 400});
        attempt(&app, name, &plain, json!({"url": url, "tls": tls}), refused).await;
    }

    let oauth2 = json!({"tokenUrl": format!("{url}token"), "clientId": "a", "clientSecret": "b"});
    attempt(&app, "token", &plain, json!({"oauth2": oauth2, "tls": tls(&ours, &authority)}), json!({"cause": null}))
        .await;
    assert_eq!(plain.request(1).await.header("authorization"), "Bearer for-CN=billing,O=Acme");
}

#[tokio::test]
async fn no_connection_or_session_is_shared_with_another_identity_or_trust() {
    if !has_program("nginx") {
        return;
    }
    let (daemon, authority, app, unused) = (Daemon::new(), Authority::new(), TestApp::start().await, Receiver::start());
    daemon.write("authority.pem", &authority.pem());
    let _nginx = nginx(&daemon, &authority, "optional").await;
    let (ann, bob) = (tls(&authority.issue("ann", 2200), &authority), tls(&authority.issue("bob", 2200), &authority));
    // One endpoint keeps to one thread, and so to one pool, where a connection is there for the taking.
    let endpoint =
        app.subscribe(&unused, merged(one_attempt(), json!({"url": format!("https://{}/", daemon.address)}))).await;

    let mut answers = Vec::new();
    let (anonymous, misplaced) =
        (json!({"caCertificate": authority.pem()}), json!({"caCertificate": Authority::new().pem()}));
    for tls in [ann.clone(), bob, anonymous, misplaced, Value::Null, ann] {
        app.edit(&endpoint, json!({"tls": tls})).await;
        let event = app.publish("a.b", json!(1)).await;
        let delivery = app.delivery(&endpoint, &event, json!({"attemptCount": 1})).await;
        let body = app.detail(&delivery).await["responseBody"].take();
        answers.push(text(if body.is_null() { &delivery["cause"] } else { &body }));
    }
    let who: Vec<_> = answers.iter().map(|answer| answer.split(' ').next().unwrap()).collect();
    assert_eq!(who, ["[CN=ann]", "[CN=bob]", "[]", "tls", "tls", "[CN=ann]"]);
    assert_eq!(answers[0], answers[5], "the same identity does reuse its connection");
}

#[tokio::test]
async fn an_endpoints_authority_is_trusted_besides_the_servers_and_names_and_dates_still_count() {
    let (public, own) = (Authority::new(), Authority::new());
    let app = TestApp::with(|config| config.ca_file = Some(public.file())).await;
    let lone = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    for (name, receiver, cause) in [
        ("own", own.receiver(None), None),
        ("public", public.receiver(None), None),
        ("listed", Receiver::presenting(&(lone.cert.pem() + &lone.signing_key.serialize_pem())), None),
        ("expired", own.receiver(Some(Flaw::Expired)), Some("tls")),
        ("misnamed", own.receiver(Some(Flaw::WrongName)), Some("tls")),
        ("unlisted", own.receiver(Some(Flaw::SelfSigned)), Some("tls")),
    ] {
        let options = json!({"tls": {"caCertificate": own.pem() + &lone.cert.pem()}});
        attempt(&app, name, &receiver, options, json!({"cause": cause})).await;
    }
}

#[tokio::test]
async fn pem_is_checked_when_it_is_saved_however_it_was_pasted() {
    let (app, authority) = (TestApp::start().await, Authority::new());
    let (receiver, (certificate, key)) = (authority.receiver(None), authority.issue("billing", 2030));
    let create = |tls| app.post("T/webhooks", json!({"url": receiver.url(), "eventFilters": ["*"], "tls": tls}));
    let pair = |certificate: &str, key: &str| json!({"clientCertificate": certificate, "clientKey": key});
    let (old, old_key) = authority.issue("old", 2026);
    for (tls, naming) in [
        (pair(&certificate, &old_key), "`tls.clientKey`: does not match"),
        (pair(&(authority.pem() + &certificate), &key), "`tls.clientKey`: does not match"),
        (pair(&old, &old_key), "`tls.clientCertificate`: expired at 2026-01-01"),
        (json!({"caCertificate": old}), "`tls.caCertificate`: expired"),
        (pair(&(certificate.clone() + &key), &key), "`tls.clientCertificate`: holds a private key"),
        (pair(&certificate, &certificate), "`tls.clientKey`: holds no PEM private key"),
        (pair(&certificate, &key.replace("PRIVATE", "ENCRYPTED PRIVATE")), "`tls.clientKey`: is encrypted"),
        (pair(&certificate.replace('\n', " "), &key), "with its line breaks"),
        (pair(&certificate[..200], &key), "is damaged"),
        (pair(&certificate.repeat(100), &key), "at most 32768"),
        (json!({"clientCertificate": certificate}), "`tls.clientKey`: is missing"),
        (json!({"clientKey": key}), "`tls.clientCertificate`: is missing"),
        (json!({"caCertificate": "/etc/ca.pem"}), "holds no PEM certificate"),
        (json!({"verify": false}), "verify"),
    ] {
        create(tls).await.refused(400, naming);
    }
    let plain = json!({"url": Receiver::start().url(), "eventFilters": ["*"], "tls": pair(&certificate, &key)});
    app.post("T/webhooks", plain).await.refused(400, "no effect on an http:// URL");

    let pasted = |pem: &str| format!("\u{feff}Bag Attributes\r\n  {}", pem.replace('\n', " \r\n  "));
    let shown =
        json!({"subject": "CN=billing", "expiresAt": "2030-01-01T00:00:00.000Z", "clientKey": "***", "warning": null});
    assert_has(&create(pair(&pasted(&certificate), &pasted(&key))).await.expect(201), json!({"tls": shown}));
    assert_eq!(create(json!({"caCertificate": " "})).await.expect(201)["tls"], Value::Null);
}

#[tokio::test]
async fn the_key_is_sealed_and_must_be_given_again_for_another_origin() {
    let (mut app, authority) = (TestApp::start().await, Authority::new());
    let (receiver, elsewhere, ours) = (authority.receiver(None), authority.receiver(None), authority.issue("a", 2200));
    let endpoint = app.subscribe(&receiver, json!({"tls": tls(&ours, &authority)})).await;
    let shown = app.read(&endpoint.path).await;
    let token_server = json!({"oauth2": {"tokenUrl": elsewhere.url(), "clientId": "a", "clientSecret": "b"}});
    for moved in [
        merged(shown.clone(), json!({"url": elsewhere.url()})),
        json!({"url": elsewhere.url(), "eventFilters": ["*"]}),
        merged(shown.clone(), token_server),
    ] {
        app.put(&endpoint.path, moved).await.refused(400, "`tls.clientKey`: must be given again");
    }
    assert_eq!(app.edit(&endpoint, json!({"url": receiver.url() + "/2"})).await["tls"], shown["tls"]);
    app.edit(&endpoint, json!({"url": elsewhere.url(), "tls": tls(&ours, &authority)})).await;

    app.stop().await;
    assert!(files_holding(&app.config.data, ours.1.lines().nth(2).unwrap()).is_empty());
}

#[tokio::test]
async fn thirty_days_before_its_expiry_there_is_a_warning_and_one_alert() {
    let (mut app, authority, alerts) = (TestApp::start().await, Authority::new(), Receiver::start());
    app.in_tenant("hookwell").subscribe(&alerts, json!({})).await;
    let (receiver, expiring) = (authority.receiver(None), json!({"tls": tls(&authority.issue("a", 2027), &authority)}));
    let (endpoint, renewed) =
        (app.subscribe(&receiver, expiring.clone()).await, app.subscribe(&receiver, expiring).await);
    app.edit(&renewed, json!({"tls": tls(&authority.issue("a", 2028), &authority)})).await;
    let chore = async |app: &TestApp| hookwell::upkeep::certificates::pass(app.server().app()).await.unwrap();

    app.clock.set("2026-12-01T23:00:00Z".parse().unwrap());
    chore(&app).await;
    alerts.stays_at(0).await;
    assert_eq!(app.read(&endpoint.path).await["tls"]["warning"], Value::Null);
    app.advance(HOUR);
    let alert = alerts.request(1).await.json();
    assert_has(
        &alert,
        json!({"type": "hookwell.endpoint.certificate_expiring", "data": {"object": {"endpointId": endpoint.id}}}),
    );
    assert!(
        text(&alert["data"]["object"]["summary"]).ends_with("has a client certificate that expires on 2027-01-01.")
    );

    app.advance(DAY * 31);
    app.restart().await;
    let edited = app.edit(&endpoint, json!({"description": "It can still be edited"})).await;
    assert_eq!(edited["tls"]["warning"], "The client certificate expired on 2027-01-01.");
    chore(&app).await;
    alerts.stays_at(1).await;
}
