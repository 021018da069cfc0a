//! Mail to the customer whose endpoint is in trouble, through a real SMTP server.

mod server;

use std::ops::Deref;

use anyhow::ensure;
use hookwell::domain::access::Role;
use reqwest::Method;
use rusqlite::types::Value::Integer;
use serde_json::{Value, json};

use self::server::{MailServer, SelfSigned};
use crate::{console::client::Client, harness::*};

const OPS: &str = "ops@customer.example";
const SETTINGS: &str = "/console/settings/mail";

/// Hookwell with a mail server that wants STARTTLS and a login, and a receiver that answers 500.
struct Post {
    app: TestApp,
    server: MailServer,
    receiver: Receiver,
    certificate: SelfSigned,
}

impl Deref for Post {
    type Target = TestApp;

    fn deref(&self) -> &TestApp {
        &self.app
    }
}

async fn mailing_to(url: String, certificate: &SelfSigned) -> TestApp {
    let app = TestApp::with(|config| {
        (config.smtp_url, config.mail_from) = (Some(url.into()), Some("hooks@acme.example".to_owned()));
        config.ca_file = Some(certificate.alone.path().to_owned());
    });
    app.await
}

impl Post {
    async fn start() -> Option<Self> {
        let certificate = MailServer::is_installed().then(SelfSigned::new)?;
        let server = MailServer::start("starttls", 0, &certificate).await;
        let url = format!("smtp://{}@127.0.0.1:{}?tls=required", MailServer::LOGIN, server.port);
        Some(Self { app: mailing_to(url, &certificate).await, server, receiver: Receiver::answering(500), certificate })
    }

    async fn endpoint(&self, addresses: &[&str]) -> Endpoint {
        self.subscribe(&self.receiver, merged(one_attempt(), json!({"notifyEmails": addresses}))).await
    }

    /// Has each of a tenant's endpoints get this answer five times.
    async fn answer(&self, tenant: &Api, status: u16) {
        self.receiver.answer(status);
        tenant.publish_many(5, |_| json!({"type": "a.b", "data": "the payload"})).await;
        tenant.deliveries("pending", 0).await;
    }

    /// Waits until nothing is left that has been released, and returns the last word of each subject so far.
    async fn told(&self) -> Vec<String> {
        let now = self.clock.now().millis();
        let sql = format!("SELECT count(*) FROM mails WHERE due_at IS NOT NULL AND released_at <= {now}");
        eventually(async || {
            ensure!(self.on_writer(&sql).await == Integer(0), "mail is waiting");
            Ok(())
        })
        .await;
        let last_word = |mail: &Value| text(&mail["headers"]["Subject"]).rsplit(' ').next().unwrap().to_owned();
        self.server.mails().iter().map(last_word).collect()
    }

    async fn until_tried(&self, times: i64) {
        eventually(async || {
            ensure!(
                self.on_writer("SELECT max(failures) FROM mails").await == Integer(times),
                "not tried {times} times"
            );
            Ok(())
        })
        .await;
    }
}

#[tokio::test]
async fn a_customer_hears_of_an_outage_a_pause_and_the_recovery_and_nothing_that_is_private() {
    let Some(post) = Post::start().await else { return };
    post.put("/api/v1/branding", json!({"name": "Acme Café", "supportUrl": "https://acme.example/help"}))
        .await
        .expect(200);
    post.put("/api/v1/tenants/their-id", json!({"displayName": "their name"})).await.expect(200);
    let tenant = post.in_tenant("their-id");
    let options = json!({
        "url": format!("http://their-login:their-password@{}/their-path?their-query", post.receiver.address),
        "description": "their description",
        "headers": {"X-Key": "their header"},
        "retryDelaysSeconds": [1, 1, 1, 1, 1],
        "notifyEmails": [" OPS@Customer.example "],
    });
    let endpoint = tenant.subscribe(&post.receiver, options).await;

    post.receiver.script(|_| Answer::response(500, &[], "their response"));
    let event = tenant.publish("their.type", json!("their payload")).await;
    for count in 1..=6 {
        tenant.delivery(&endpoint, &event, json!({"attemptCount": count})).await;
        post.advance(SECOND);
    }
    post.receiver.answer(200);
    tenant.act(endpoint.to("resume")).await.expect(200);
    tenant.publish("their.type", json!(1)).await;

    post.server.mail(3).await;
    assert_eq!(post.told().await, ["failing", "paused", "recovered"]);
    let mails = post.server.mails();
    assert_eq!(mails[0]["headers"]["Subject"], "Acme Café: your webhook endpoint at 127.0.0.1 is failing");
    assert!(
        text(&mails[0]["text"]).contains("HTTP status 500.\r\nWhat to do: Check your server's logs"),
        "{}",
        mails[0]
    );
    assert!(text(&mails[1]["text"]).contains("resume the endpoint"), "{}", mails[1]);
    for mail in mails {
        assert_has(
            &mail,
            json!({"to": [OPS], "loggedIn": true, "headers": {"From": "Acme Café <hooks@acme.example>"}}),
        );
        let whole = mail.to_string().to_lowercase();
        assert!(whole.contains(&endpoint.id) && whole.contains("https://acme.example/help"), "{whole}");
        assert!(["their", "hookwell", "whsec_"].iter().all(|private| !whole.contains(private)), "{whole}");
    }
}

#[tokio::test]
async fn mail_outlasts_a_dead_server_and_a_restart_in_order_and_holds_up_no_delivery() {
    let Some(mut post) = Post::start().await else { return };
    post.endpoint(&[OPS]).await;
    // It still accepts connections, and says nothing on them.
    post.server.process.signal("STOP").await;

    post.answer(&post, 500).await;
    post.until_tried(1).await;
    post.answer(&post, 200).await;
    post.deliveries("succeeded", 5).await;
    post.app.stop().await;
    post.server.process.kill().await;
    post.advance(MINUTE);
    post.app.restart().await;
    post.until_tried(2).await;

    post.server = MailServer::start("starttls", post.server.port, &post.certificate).await;
    post.advance(MINUTE);
    assert_eq!(post.told().await, ["failing", "recovered"]);
}

#[tokio::test]
async fn a_refused_address_is_given_up_and_a_busy_one_holds_up_no_other() {
    let Some(post) = Post::start().await else { return };
    post.endpoint(&["nobody@customer.example", "busy@customer.example", OPS]).await;
    post.answer(&post, 500).await;
    assert_eq!(post.server.mail(1).await["to"], json!([OPS]));
    let owner = Client::user(&post, Role::Owner).await;
    eventually(async || {
        ensure!(owner.open(SETTINGS).await.words("main").contains("yet to take 1 mail."));
        Ok(())
    })
    .await;

    post.advance(3 * DAY);

    assert_eq!(post.told().await, ["failing"]);
    let refusals = post.server.process.stdout();
    assert_eq!(["refused nobody", "refused busy"].map(|line| refusals.matches(line).count()), [1, 2]);
}

#[tokio::test]
async fn a_flapping_endpoint_sends_four_a_day_and_then_how_it_ended() {
    let Some(post) = Post::start().await else { return };
    post.endpoint(&[OPS]).await;
    for status in [500, 200].repeat(5).into_iter().chain([500]) {
        post.answer(&post, status).await;
        post.advance(MINUTE);
    }
    assert_eq!(post.told().await, ["failing", "recovered", "failing", "recovered"]);

    post.advance(DAY);

    assert_eq!(post.told().await[4..], ["failing"]);
}

#[tokio::test]
async fn a_tenant_cannot_flood_one_address_or_many() {
    let Some(post) = Post::start().await else { return };
    for number in 0..30 {
        let others = [1, 2, 3, 4].map(|other| format!("a{number}-{other}@customer.example"));
        post.endpoint(&[OPS, &others[0], &others[1], &others[2], &others[3]][..if number < 25 { 1 } else { 5 }]).await;
    }
    post.answer(&post, 500).await;
    assert_eq!(post.told().await.len(), 20 + 5 * 4);

    for id in post.read("T/webhooks").await.as_array().unwrap().iter().map(|it| text(&it["id"])) {
        post.delete(format!("T/webhooks/{id}")).await.expect(204);
    }
    for number in 0..15 {
        let addresses = [1, 2, 3, 4, 5].map(|other| format!("b{number}-{other}@customer.example"));
        post.endpoint(&addresses.each_ref().map(String::as_str)).await;
    }
    post.answer(&post, 500).await;
    assert_eq!(post.told().await.len(), 100);

    let other = post.new_tenant("other").await;
    other.subscribe(&post.receiver, merged(one_attempt(), json!({"notifyEmails": [OPS]}))).await;
    post.answer(&other, 500).await;
    assert_eq!(post.told().await.len(), 101);
}

#[tokio::test]
async fn one_click_stops_a_tenants_mail_to_an_address_however_it_is_listed_again() {
    let Some(post) = Post::start().await else { return };
    let endpoint = post.endpoint(&[OPS]).await;
    post.answer(&post, 500).await;
    let mail = post.server.mail(1).await;
    let link = text(&mail["headers"]["List-Unsubscribe"]).trim().trim_matches(['<', '>']).to_owned();
    assert_eq!(mail["headers"]["List-Unsubscribe-Post"], "List-Unsubscribe=One-Click");
    assert!(text(&mail["text"]).contains(&link), "{mail}");
    let stranger = Client::new(&post);

    stranger.open(&link).await.shows("Stop this mail?");
    post.answer(&post, 200).await;
    assert_eq!(post.told().await.len(), 2, "opening the link stops nothing");
    let click = [("List-Unsubscribe".to_owned(), "One-Click".to_owned())];
    stranger.send(Method::POST, &link, &click).await.has_status(200).shows("is stopped");
    post.endpoint(&["OPS@customer.example"]).await;
    post.answer(&post, 500).await;
    assert_eq!(post.told().await.len(), 2);
    let customer = Client::customer(&post, true).await;
    customer.open(&format!("/console/t/default/endpoints/{}", endpoint.id)).await.shows("has stopped this mail");

    stranger.send(Method::POST, &format!("{link}?resume"), &[]).await.shows("Stop this mail?");
    post.answer(&post, 200).await;
    assert_eq!(post.told().await.len(), 4);
    stranger.send(Method::POST, &format!("{link}0"), &click).await.has_status(404).shows("no longer works");
}

#[tokio::test]
async fn a_test_mail_shows_the_servers_own_answer() {
    if !MailServer::is_installed() {
        return;
    }
    let (certificate, login) = (SelfSigned::new(), MailServer::LOGIN);
    for (mode, url, answer) in [
        ("plain", "smtp://HOST".to_owned(), "250 2.0.0 Queued as T35T"),
        ("tls", format!("smtps://{login}@HOST"), "250 2.0.0 Queued as T35T"),
        ("starttls", "smtp://mailer:wrong-password@HOST?tls=required".to_owned(), "Authentication credentials invalid"),
        ("starttls", "smtp://HOST".to_owned(), "Must issue a STARTTLS command first"),
        ("plain", format!("smtp://{login}@HOST?tls=required"), "STARTTLS is not supported"),
    ] {
        let server = MailServer::start(mode, 0, &certificate).await;
        let app = mailing_to(url.replace("HOST", &format!("127.0.0.1:{}", server.port)), &certificate).await;
        let page = Client::user(&app, Role::Owner).await.submit(SETTINGS, &[]).await;
        page.has_status(200).shows(answer).lacks("wrong-password").lacks("p%2Fss");
        let recipients: Vec<_> = server.mails().iter().map(|mail| text(&mail["to"][0])).collect();
        assert_eq!(recipients, Vec::from_iter(answer.contains("250").then_some("owner@example.com")), "{url}");
    }

    let server = MailServer::start("tls", 0, &SelfSigned::new()).await;
    let app = mailing_to(format!("smtps://{login}@127.0.0.1:{}", server.port), &certificate).await;
    Client::user(&app, Role::Owner).await.submit(SETTINGS, &[]).await.shows("was not sent").shows("certificate");
}

#[tokio::test]
async fn the_form_asks_for_addresses_only_when_there_is_a_mail_server() {
    let (closed, receiver) = (ClosedPort::new(), Receiver::start());
    let mut app = TestApp::start().await;
    let endpoint = app.subscribe(&receiver, json!({"notifyEmails": [OPS]})).await;
    let (customer, form) =
        (Client::customer(&app, false).await, format!("/console/t/default/endpoints/{}/edit", endpoint.id));
    customer.open(&form).await.lacks("name=\"notifyEmails\"");
    customer.submit(&form, &[]).await.has_status(303);
    assert_eq!(app.read(&endpoint.path).await["notifyEmails"], json!([OPS]));

    app.config.smtp_url = Some(format!("smtp://{}", closed.address()).into());
    app.config.mail_from = Some("hooks@acme.example".to_owned());
    app.restart().await;

    let customer = customer.moved_to(&app);
    customer
        .submit(&form, &[("notifyEmails", "a@b.example, ops")])
        .await
        .has_status(400)
        .shows("\"ops\" is not an email");
    customer.submit(&form, &[("notifyEmails", "A@b.example; c@b.example a@b.example,")]).await.has_status(303);
    assert_eq!(app.read(&endpoint.path).await["notifyEmails"], json!(["a@b.example", "c@b.example"]));
    let six: Vec<_> = (0..6).map(|number| format!("a{number}@b.example")).collect();
    let body = json!({"url": receiver.url(), "eventFilters": ["*"], "notifyEmails": six});
    app.put(&endpoint.path, body).await.refused(400, "at most 5");
    assert_eq!(app.edit(&endpoint, json!({"notifyEmails": null})).await["notifyEmails"], json!([]));
}

#[tokio::test]
async fn a_bad_mail_setting_stops_the_start_and_shows_no_password() {
    let installation = Installation::new();
    for (url, from, naming) in [
        ("", "hooks@acme.example", "HOOKWELL_SMTP_URL"),
        ("smtp://a:hunter2@127.0.0.1:1", "", "--mail-from"),
        ("smtp://a:hunter2@127.0.0.1:1", "hooks", "--mail-from must be"),
        ("http://a:hunter2@127.0.0.1:1", "hooks@acme.example", "must be smtp://"),
        ("smtp://a:hunter2#@127.0.0.1:1", "hooks@acme.example", "Percent-encode"),
        ("smtp://a:hunter2@127.0.0.1:1?tls=maybe", "hooks@acme.example", "tls=required"),
    ] {
        let mut command = installation.command("serve");
        std::fs::write(installation.path("url"), format!("{url}\r\n")).unwrap();
        command.envs([("HOOKWELL_SMTP_URL_FILE", "url")].into_iter().filter(|_| !url.is_empty()));
        let mut process = Process::spawn(command.args(["--mail-from", from].into_iter().filter(|_| !from.is_empty())));
        process.fails(naming).await;
        assert!(!process.stderr().contains("hunter2"), "{}", process.stderr());
    }
}

#[tokio::test]
async fn a_mail_about_a_failing_template_promises_no_retries() {
    let Some(post) = Post::start().await else { return };
    let template = "{% if livemode %}{{ 1 // 0 }}{% else %}{}{% endif %}";
    post.subscribe(&post.receiver, json!({"bodyTemplate": template, "notifyEmails": [OPS]})).await;

    post.answer(&post, 200).await;

    assert!(text(&post.server.mail(1).await["text"]).contains("are not retried"));
}
