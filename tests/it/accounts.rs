//! Who can get in to the console, and for how long: users, sessions and single-use links, beneath the pages.

use std::sync::Arc;

use hookwell::app::App;
use hookwell::domain::access::{Caller, Role};
use hookwell::domain::error::Code;
use hookwell::domain::{portal::PortalLinkInput, user::User};
use hookwell::ops::sessions::{self, Session};
use hookwell::ops::{Permit, permit::ManageUsers, portal, users};
use serde_json::json;

use crate::harness::*;

const PASSWORD: &str = "correct horse";

fn operator(app: &App) -> Permit<ManageUsers> {
    Permit::for_instance(app, Arc::new(Caller::operator())).unwrap()
}

async fn signed_in(app: &App, email: &str, role: Role) -> (User, Session) {
    let user = users::create(&operator(app), email, role, PASSWORD).await.unwrap();
    (user, sessions::sign_in(app, email, PASSWORD).await.unwrap())
}

async fn holds(app: &App, session: &Session) -> bool {
    sessions::person(app, &session.token).await.unwrap().is_some()
}

fn token(link: &str) -> &str {
    link.rsplit('/').next().unwrap()
}

#[tokio::test]
async fn only_the_latest_setup_link_works_and_only_once() {
    let test = TestApp::start().await;
    let app = test.server().app();
    let old = sessions::setup_link(app).await.unwrap().unwrap();
    let new = sessions::setup_link(app).await.unwrap().unwrap();

    assert!(sessions::set_up(app, token(&old), "a@example.com", PASSWORD).await.is_err());
    let (first, second) = tokio::join!(
        sessions::set_up(app, token(&new), "b@example.com", PASSWORD),
        sessions::set_up(app, token(&new), "c@example.com", PASSWORD)
    );

    assert!(first.is_ok() != second.is_ok());
    assert_eq!(Vec::from_iter(users::list(&operator(app)).await.unwrap().iter().map(|user| user.role)), [Role::Owner]);
    assert_eq!(sessions::setup_link(app).await.unwrap(), None);
}

#[tokio::test]
async fn a_session_ends_with_a_new_password_with_its_user_and_with_time() {
    let test = TestApp::start().await;
    let app = test.server().app();
    let (owner, elsewhere) = signed_in(app, "owner@example.com", Role::Owner).await;
    let (viewer, viewing) = signed_in(app, "viewer@example.com", Role::Viewer).await;

    let renewed = sessions::change_password(app, &owner, PASSWORD, "battery staple").await.unwrap();
    assert!(!holds(app, &elsewhere).await && holds(app, &viewing).await);
    users::remove(&operator(app), viewer.id).await.unwrap();
    assert!(!holds(app, &viewing).await);
    test.advance(14 * DAY - SECOND);
    assert!(holds(app, &renewed).await);
    test.advance(SECOND);
    assert!(!holds(app, &renewed).await);
}

#[tokio::test]
async fn the_last_owner_stays() {
    let test = TestApp::start().await;
    let app = test.server().app();
    let (owner, session) = signed_in(app, "owner@example.com", Role::Owner).await;

    assert_eq!(users::remove(&operator(app), owner.id).await.unwrap_err().code, Code::Conflict);
    assert_eq!(users::set_role(&operator(app), owner.id, Role::Admin).await.unwrap_err().code, Code::Conflict);

    assert_eq!(users::get(&operator(app), owner.id).await.unwrap().role, Role::Owner);
    assert!(holds(app, &session).await);
}

#[tokio::test]
async fn a_demoted_user_cannot_come_back_by_links_that_they_made() {
    let test = TestApp::start().await;
    let app = test.server().app();
    signed_in(app, "stays@example.com", Role::Owner).await;
    let (demoted, own) = signed_in(app, "demoted@example.com", Role::Owner).await;
    let caller = Arc::new(Caller::user(&demoted.email, demoted.role));
    let inviter = Permit::for_instance(app, caller.clone()).unwrap();
    let invitation = users::invite(&inviter, "spare@example.com", Role::Owner).await.unwrap();
    let manager = Permit::for_tenant(app, caller, "default").await.unwrap();
    let link = portal::create_link(&manager, PortalLinkInput::default()).await.unwrap();
    let as_customer = portal::enter(app, token(&link.url)).await.unwrap();

    users::set_role(&operator(app), demoted.id, Role::Viewer).await.unwrap();

    assert!(sessions::accept_invitation(app, token(&invitation.url), PASSWORD).await.is_err());
    assert!(!holds(app, &as_customer).await);
    assert!(holds(app, &own).await);
}

#[tokio::test]
async fn revoking_a_key_ends_its_portal_links_and_their_sessions() {
    let test = TestApp::start().await;
    let app = test.server().app();
    let product = test.new_key(&["webhook:manage"], &["default"]).await;
    let link = async || product.post("T/portal-links", json!({})).await.expect(201);
    let (used, unused) = (link().await, link().await);
    let session = portal::enter(app, token(&text(&used["url"]))).await.unwrap();
    assert!(holds(app, &session).await);

    test.delete(format!("/api/v1/keys/{}", test.column("/api/v1/keys", "id").await[0])).await.expect(204);

    assert!(!holds(app, &session).await);
    assert!(portal::enter(app, token(&text(&unused["url"]))).await.is_err());
}

#[tokio::test]
async fn commands_create_a_user_and_reset_a_password_beside_a_running_server() {
    let (test, installation) = (TestApp::start().await, Installation::new());
    let app = test.server().app();
    let run = async |arguments: &str, stdin: &str| {
        let typed = installation.path("stdin");
        std::fs::write(&typed, stdin).unwrap();
        let mut command = installation.command(&format!("user {arguments} --password-stdin"));
        command.env("HOOKWELL_DATA", &test.config.data).stdin(std::fs::File::open(typed).unwrap());
        let output = command.output().await.unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };

    let (created, why) = run("create --email ops@example.com --role owner", "short\n").await;
    assert!(!created && why.contains("password"), "{why}");
    assert!(run("create --email Ops@Example.com --role Owner", "\u{feff}correct horse\r\n").await.0);
    let session = sessions::sign_in(app, " ops@example.COM", PASSWORD).await.unwrap();
    assert!(run("reset-password --email ops@example.com", "battery staple").await.0);

    assert!(!holds(app, &session).await);
    assert!(sessions::sign_in(app, "ops@example.com", PASSWORD).await.is_err());
    assert!(sessions::sign_in(app, "ops@example.com", "battery staple").await.is_ok());
}

#[tokio::test]
async fn a_keys_portal_links_and_sign_ins_end_when_it_expires() {
    let test = TestApp::start().await;
    let app = test.server().app();
    let key = json!({"name": "n", "scopes": ["webhook:manage"], "expiresAt": test.time_in(MINUTE)});
    let key = test.with_key(&text(&test.post("/api/v1/keys", key).await.expect(201)["key"]));
    let link = async || text(&key.act("T/portal-links").await.expect(201)["url"]);
    let (session, unused) = (portal::enter(app, token(&link().await)).await.unwrap(), link().await);
    assert!(holds(app, &session).await);

    test.advance(MINUTE);

    assert!(!holds(app, &session).await);
    assert!(portal::enter(app, token(&unused)).await.is_err());
}
