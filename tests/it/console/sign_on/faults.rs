//! Answers that are not for this sign-in, and a provider that is down or set up wrongly.

use hookwell::clock::Clock;
use url::Url;

use super::*;

fn parameter(address: &str, name: &str) -> String {
    Url::parse(address).unwrap().query_pairs().find(|(key, _)| key == name).unwrap().1.into_owned()
}

#[tokio::test]
async fn an_answer_counts_only_in_the_browser_and_for_the_sign_in_that_asked() {
    let Some((provider, app, _)) = site(json!({})).await else { return };
    provider.set_accounts(&json!({"owner": verified("owner@example.com")}));
    let client = Client::new(&app);
    let leave = async || client.get(&format!("{START}?next=/console/settings/users")).await.location();
    let answer = async || at_provider(leave().await, "owner").await;
    assert_eq!(parameter(&leave().await, "code_challenge_method"), "S256");

    let (back, other) = (answer().await, answer().await);
    Client::new(&app).get(&back).await.has_status(400).shows("another browser");
    client.get(&back.replace("state=", "state=A")).await.has_status(400);
    // PKCE: the code of one sign-in with the state of another.
    let crossed = other.replace(&parameter(&other, "state"), &parameter(&back, "state"));
    client.get(&crossed).await.has_status(503);
    let asked = leave().await;
    client.get(&at_provider(asked.replace(&parameter(&asked, "nonce"), "other"), "owner").await).await.has_status(503);
    let denied = format!("{START}/callback?error=access_denied&state={}", parameter(&back, "state"));
    client.get(&denied).await.has_status(403).shows("access_denied");
    app.advance(15 * MINUTE);
    client.get(&back).await.has_status(400).shows("too long");
    assert!(!client.is_signed_in().await);

    let (first_tab, second_tab, before) = (answer().await, answer().await, client.copy());
    client.get(&first_tab).await.leads_to("/console/settings/users");
    client.get(&second_tab).await.leads_to("/console");
    assert!(client.is_signed_in().await && !before.is_signed_in().await);
    before.get(&first_tab).await.has_status(503);
}

#[tokio::test]
async fn the_way_back_stays_on_this_site_and_an_expired_token_is_refused() {
    let Some(provider) = provider(json!({})).await else { return };
    let clock = Clock::manual(Clock::system().now());
    let app = TestApp::on_clock(clock, |own| own.oidc = Some(config(&provider.issuer))).await;
    add_user(&app, "owner@example.com", Role::Owner).await;
    provider.set_accounts(&json!({"owner": verified("owner@example.com")}));
    let client = Client::new(&app);

    let back = at_provider(client.get(&format!("{START}?next=//other.example/")).await.location(), "owner").await;
    client.get(&back).await.leads_to("/console");

    app.advance(DAY);
    refused(&app, "owner", 503, "did not answer as it should").await;
}

fn serve(installation: &Installation, issuer: &str, secret: &str) -> Process {
    std::fs::write(installation.path("secret"), format!("{secret}\r\n")).unwrap();
    let mut command = installation.command(&format!("serve --oidc-issuer {issuer} --oidc-client-id hookwell"));
    Process::spawn(command.env("HOOKWELL_OIDC_CLIENT_SECRET_FILE", "secret"))
}

#[tokio::test]
async fn a_provider_that_is_down_stops_neither_the_start_nor_a_delivery() {
    let (installation, receiver) = (Installation::new(), Receiver::start());
    let down = Receiver::scripted(|_| Answer::Hang);
    let (server, api) = serve(&installation, &down.url(), SECRET).serving().await;
    api.subscribe(&receiver, json!({})).await;
    assert_eq!(down.count(), 0);
    let client = Client::new(&api);

    let deliver = async {
        down.request(1).await;
        api.publish("a.b", json!(1)).await;
        receiver.request(1).await;
    };
    let (page, ()) = tokio::join!(client.get(START), deliver);

    page.has_status(503).shows("did not answer as it should");
    assert!(server.stderr().contains("a sign-in failed at the identity provider"));
}

#[tokio::test]
async fn a_wrong_setup_is_explained_in_the_log_and_no_secret_is() {
    let Some(provider) = provider(json!({})).await else { return };
    let installation = Installation::new();

    let (mut server, api) = serve(&installation, &format!("{}/", provider.issuer), SECRET).serving().await;
    Client::new(&api).get(START).await.has_status(503);
    assert!(server.stderr().contains(&format!("unexpected issuer URI `{}`", provider.issuer)), "{}", server.stderr());
    server.stop().await;

    let (server, api) = serve(&installation, &provider.issuer, "the wrong secret").serving().await;
    let client = Client::new(&api);
    let back = at_provider(client.get(START).await.location(), "owner").await;
    client.get(&back).await.has_status(503).lacks("invalid_client");
    let log = server.stderr();
    assert!(
        log.contains("invalid_client") && !log.contains("wrong secret") && !log.contains(&parameter(&back, "code"))
    );
}

#[tokio::test]
async fn flags_that_do_not_add_up_are_refused_with_the_fix() {
    let installation = Installation::new();
    let whole = "--oidc-issuer http://127.0.0.1:1 --oidc-client-id a";
    for (flags, naming) in [
        ("--oidc-issuer http://127.0.0.1:1", "--oidc-client-id"),
        ("--oidc-client-id a", "--oidc-issuer"),
        ("--oidc-allow-domain example.com", "--oidc-issuer"),
        ("--no-password-sign-in", "--oidc-issuer"),
        (whole, "HOOKWELL_OIDC_CLIENT_SECRET"),
        (format!("{whole} --oidc-allow-domain *.example.com").as_str(), "such as example.com"),
        ("--oidc-issuer login.example --oidc-client-id a", "such as https://"),
        ("--oidc-issuer http://login.example --oidc-client-id a", "must be https"),
    ] {
        let mut command = installation.command(&format!("serve {flags}"));
        Process::spawn(command.env_remove("HOOKWELL_ALLOW_HTTP")).fails(naming).await;
    }

    let app = TestApp::start().await;
    add_user(&app, "owner@example.com", Role::Owner).await;
    Client::new(&app).open(SIGN_IN).await.lacks("sign-on");
    Client::new(&app).get(START).await.has_status(404);
}
