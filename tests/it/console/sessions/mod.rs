//! Getting in, and each way in which a user's session ends.

mod proxy;
mod repeats;

use std::process::Stdio;

use futures_util::future::join_all;
use hookwell::{domain::access::Role, ops::sessions};
use reqwest::Method;
use tokio::io::AsyncWriteExt;

use super::{
    client::{Client, PASSWORD, SIGN_IN, add_user},
    scene::encoded,
};
use crate::harness::*;

const OWNER: &str = "owner@example.com";

#[tokio::test]
async fn the_setup_link_makes_the_first_owner_once() {
    let app = TestApp::start().await;
    let link = sessions::setup_link(app.server().app()).await.unwrap().unwrap();
    let (first, second) = (Client::new(&app), Client::new(&app));
    first.open(SIGN_IN).await.shows("Nobody has an account yet");
    let left_open = second.open(&link).await.filled(&[("email", "late@example.com"), ("password", PASSWORD)]);

    first.submit(&link, &[("email", OWNER), ("password", "too short")]).await.has_status(400).lacks("too short");
    first.submit(&link, &[("email", " Owner@Example.com "), ("password", PASSWORD)]).await.leads_to("/console");

    first.open("/console/settings/users").await.shows(OWNER);
    second.send(Method::POST, &link, &left_open).await.has_status(404);
    assert_eq!(sessions::setup_link(app.server().app()).await.unwrap(), None);
    Client::signed_in(&app, "OWNER@example.com ", PASSWORD).await;
}

#[tokio::test]
async fn a_wrong_password_and_an_unknown_email_get_the_same_answer() {
    let app = TestApp::start().await;
    add_user(&app, OWNER, Role::Owner).await;
    let client = Client::new(&app);
    let mut answers = Vec::new();
    for email in [OWNER, "other@example.com"] {
        let page = client.sign_in(email, "not the password").await.has_status(400).lacks("not the password");
        answers.push((page.words("main"), page.text.len(), page.cookies().len()));
    }
    assert_eq!(answers[0], answers[1]);
    assert!(!client.is_signed_in().await);
}

#[tokio::test]
async fn signing_in_gives_a_new_token_that_is_stored_only_as_a_hash() {
    for (public_url, is_secure) in [(None, false), (Some("https://hooks.example.com"), true)] {
        let app = TestApp::with(|config| config.public_url = public_url.map(|url| url.parse().unwrap())).await;
        add_user(&app, OWNER, Role::Owner).await;
        let client = Client::new(&app);
        client.open(SIGN_IN).await;
        let with_the_earlier_token = client.copy();

        let page = client.sign_in(OWNER, PASSWORD).await;

        let [cookie] = page.cookies()[..] else { panic!("{:?}", page.cookies()) };
        assert!(cookie.contains("; HttpOnly; SameSite=Lax"), "{cookie}");
        assert_eq!(cookie.contains("; Secure"), is_secure, "{cookie}");
        assert!(client.is_signed_in().await && !with_the_earlier_token.is_signed_in().await);
        let token = percent_encoding::percent_decode_str(cookie.split(['=', ';']).nth(1).unwrap()).decode_utf8_lossy();
        let invited = client.submit("/console/settings/users/invite", &[("email", "new@example.com")]).await;
        assert!(invited.words("#secret").starts_with(public_url.unwrap_or(&app.base)));
        for secret in [&*token, PASSWORD] {
            assert!(files_holding(&app.config.data, secret).is_empty());
        }
    }
}

#[tokio::test]
async fn a_form_that_was_opened_over_plain_http_leads_to_the_https_public_url() {
    let app = TestApp::with(|config| config.public_url = Some("https://hooks.example.com".parse().unwrap())).await;
    add_user(&app, OWNER, Role::Owner).await;
    let fields = Client::new(&app).open(SIGN_IN).await.filled(&[("email", OWNER), ("password", PASSWORD)]);
    let refusal = async |client: Client| client.send(Method::POST, SIGN_IN, &fields).await.has_status(403);

    refusal(Client::new(&app)).await.shows("plain HTTP").shows("https://hooks.example.com").lacks("out of date");

    let with_another_cookie = Client::new(&app);
    with_another_cookie.open(SIGN_IN).await;
    let over_https = Client::new(&app).with_header("x-forwarded-proto", "https");
    let from_another_site = Client::new(&app).with_header("sec-fetch-site", "cross-site");
    for client in [with_another_cookie, over_https, from_another_site] {
        refusal(client).await.shows("out of date");
    }
}

#[tokio::test]
async fn signing_in_returns_to_the_page_that_was_asked_for_and_never_to_another_site() {
    let app = TestApp::start().await;
    add_user(&app, OWNER, Role::Owner).await;
    let credentials = [("email", OWNER), ("password", PASSWORD)];

    let (client, wanted) = (Client::new(&app), "/console/t/default/events?tag=order%3A1&type=a.b");
    let sign_in = client.get(wanted).await.location();
    client.submit(&sign_in, &credentials).await.leads_to(wanted);

    for next in ["//example.com/console/", "https://example.com/console/", "/\\example.com", "/console/\r\nX-A: b"] {
        Client::new(&app).submit(&format!("{SIGN_IN}?next={}", encoded(next)), &credentials).await.leads_to("/console");
    }
}

/// Tries wrong passwords, each as forwarded for the address that it is given, until one is throttled.
async fn guess_until_throttled(app: &TestApp, forwarded_for: impl Fn(usize) -> String) {
    for count in 0..25 {
        let client = Client::new(app).with_header("x-forwarded-for", &forwarded_for(count));
        let page = client.sign_in(&format!("guess{count}@example.com"), "not the password").await;
        if page.status == 429 {
            return assert!(count >= 10 && page.header("retry-after").is_some(), "throttled after {count}");
        }
    }
    panic!("guessing is not throttled");
}

#[tokio::test]
async fn guessing_is_throttled_whatever_an_untrusted_peer_says_it_forwards() {
    let app = TestApp::start().await;
    add_user(&app, OWNER, Role::Owner).await;
    guess_until_throttled(&app, |count| format!("192.0.2.{count}")).await;
}

#[tokio::test]
async fn behind_a_trusted_proxy_each_client_is_throttled_alone() {
    let app = TestApp::with(|config| config.trusted_proxy = vec!["127.0.0.1/32".parse().unwrap()]).await;
    add_user(&app, OWNER, Role::Owner).await;
    guess_until_throttled(&app, |count| format!("198.51.100.{count}, 192.0.2.1")).await;
    Client::new(&app).with_header("x-forwarded-for", "192.0.2.2").sign_in(OWNER, PASSWORD).await.leads_to("/console");
}

#[tokio::test]
async fn only_wrong_passwords_count_towards_the_throttle() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    // All at once, as when an office starts its day.
    join_all((0..12).map(|_| Client::signed_in(&app, OWNER, PASSWORD))).await;
    for _ in 0..12 {
        owner.submit("/console/account", &[("currentPassword", PASSWORD), ("password", "short")]).await.has_status(400);
    }
    guess_until_throttled(&app, |_| String::new()).await;
}

#[tokio::test]
async fn guesses_that_come_together_are_counted_one_by_one() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let form = owner.open("/console/account").await;
    let guess = async |count: u64| {
        let fields = form.filled(&[("currentPassword", &count.to_string()), ("password", "a new password")]);
        owner.send(Method::POST, "/console/account", &fields).await.status
    };
    let started = std::time::Instant::now();

    let statuses = join_all((0..25).map(guess)).await;

    let compared = statuses.iter().filter(|status| **status != 429).count() as u64;
    assert!((10..=10 + started.elapsed().as_secs() / 10).contains(&compared), "{statuses:?}");
}

#[tokio::test]
async fn a_session_lasts_fourteen_days() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    app.advance(14 * DAY - SECOND);
    assert!(owner.is_signed_in().await);
    app.advance(SECOND);
    assert!(!owner.is_signed_in().await);
}

#[tokio::test]
async fn signing_out_ends_that_session_on_the_server_and_no_other() {
    let app = TestApp::start().await;
    let (here, elsewhere) = (Client::user(&app, Role::Owner).await, Client::signed_in(&app, OWNER, PASSWORD).await);
    let with_the_cookie = here.copy();
    here.send(Method::POST, "/console/sign-out", &[here.csrf().await]).await.leads_to(SIGN_IN);
    assert!(!with_the_cookie.is_signed_in().await);
    assert!(elsewhere.is_signed_in().await);
}

#[tokio::test]
async fn changing_the_password_needs_the_current_one_and_ends_all_other_sessions() {
    let app = TestApp::start().await;
    let (here, elsewhere) = (Client::user(&app, Role::Owner).await, Client::signed_in(&app, OWNER, PASSWORD).await);
    let change = async |current| {
        here.submit("/console/account", &[("currentPassword", current), ("password", "a new password")]).await
    };
    change("not the password").await.has_status(400);
    assert!(elsewhere.is_signed_in().await);

    change(PASSWORD).await.leads_to("/console");

    assert!(here.is_signed_in().await && !elsewhere.is_signed_in().await);
    elsewhere.sign_in(OWNER, PASSWORD).await.has_status(400);
    elsewhere.sign_in(OWNER, "a new password").await.leads_to("/console");
}

/// Runs `hookwell user …` with a password on stdin. The error is what it printed.
async fn user_command(installation: &Installation, arguments: &str, stdin: &str) -> Result<(), String> {
    let mut command = installation.command(&format!("user {arguments} --password-stdin"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(stdin.as_bytes()).await.unwrap();
    let output = child.wait_with_output().await.unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

#[tokio::test]
async fn the_user_commands_work_beside_a_running_server() {
    let installation = Installation::new();
    let (mut server, api) = installation.serve().await;
    let setup_link = server.line("/console/setup/").await;
    let run = async |arguments, stdin| user_command(&installation, arguments, stdin).await;

    run("create --email Owner@example.com --role owner", "\u{feff}the first password\r\n").await.unwrap();
    let client = Client::signed_in(&api, OWNER, "the first password").await;
    Client::new(&api).get(&setup_link).await.has_status(404);
    assert!(run("create --email owner@example.com --role admin", PASSWORD).await.unwrap_err().contains("already"));
    assert!(run("reset-password --email other@example.com", PASSWORD).await.unwrap_err().contains("no user"));

    run("reset-password --email owner@example.com", "the second password\n").await.unwrap();
    assert!(!client.is_signed_in().await);
    client.sign_in(OWNER, "the first password").await.has_status(400);
    client.sign_in(OWNER, "the second password").await.leads_to("/console");
    assert!(!server.stderr().contains("the second password"));
}
