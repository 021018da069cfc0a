//! Invitations, roles, removal, and the last Owner.

use hookwell::domain::access::Role;
use reqwest::Method;

use super::client::{Client, PASSWORD, add_user};
use crate::harness::*;

const USERS: &str = "/console/settings/users";

async fn invite(owner: &Client, email: &str, role: &str) -> String {
    owner.submit(&format!("{USERS}/invite"), &[("email", email), ("role", role)]).await.has_status(200).words("#secret")
}

#[tokio::test]
async fn an_invitation_makes_one_account_with_its_role() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let link = invite(&owner, " New@Example.com", "admin").await;
    assert!(owner.open(USERS).await.words("#invitations").contains("new@example.com Admin"));

    let guest = Client::new(&app);
    guest.open(&link).await.shows("new@example.com");
    guest.submit(&link, &[("password", PASSWORD)]).await.leads_to("/console");

    guest.open("/console/settings/keys/new").await;
    guest.get(USERS).await.has_status(403);
    Client::new(&app).get(&link).await.has_status(404);
    assert!(owner.open(USERS).await.lacks("invitations").words("#users").contains("new@example.com Admin"));
    let again = owner.submit(&format!("{USERS}/invite"), &[("email", "NEW@example.com")]).await;
    again.has_status(409).shows("has an account already");
}

#[tokio::test]
async fn an_invitation_ends_when_it_is_replaced_revoked_or_a_week_old() {
    let app = TestApp::start().await;
    let (owner, guest) = (Client::user(&app, Role::Owner).await, Client::new(&app));
    let (replaced, revoked) =
        (invite(&owner, "a+b@example.com", "owner").await, invite(&owner, "a+b@example.com", "viewer").await);
    guest.get(&replaced).await.has_status(404);
    guest.open(&revoked).await.shows("Viewer");

    let revoke = owner.open(USERS).await.attributes("#invitations a", "href").remove(0);
    owner.submit(&revoke, &[]).await.leads_to(USERS);
    guest.get(&revoked).await.has_status(404);

    let old = invite(&owner, "c@example.com", "viewer").await;
    app.advance(7 * DAY - SECOND);
    let left_open = guest.open(&old).await.filled(&[("password", PASSWORD)]);
    app.advance(SECOND);
    guest.send(Method::POST, &old, &left_open).await.has_status(404);
    owner.open(USERS).await.lacks("c@example.com");
}

#[tokio::test]
async fn the_last_owner_can_be_neither_demoted_nor_removed() {
    let app = TestApp::start().await;
    let first = add_user(&app, "first@example.com", Role::Owner).await;
    let second = add_user(&app, "second@example.com", Role::Admin).await;
    let owner = Client::signed_in(&app, "first@example.com", PASSWORD).await;
    let set_role = async |id, role| owner.submit(&format!("{USERS}/{id}/role"), &[("role", role)]).await;

    set_role(&first, "admin").await.has_status(409).shows("This is the last Owner");
    owner.submit(&format!("{USERS}/{first}/remove"), &[]).await.has_status(409).shows("This is the last Owner");

    set_role(&second, "owner").await.leads_to(USERS);
    set_role(&first, "viewer").await.leads_to("/console");
    owner.get("/console/settings/keys/new").await.has_status(403);
}

#[tokio::test]
async fn removing_a_user_ends_their_session_and_the_links_that_they_made() {
    let app = TestApp::start().await;
    let owner = Client::user(&app, Role::Owner).await;
    let id = add_user(&app, "leaver@example.com", Role::Owner).await;
    let (leaver, customer) = (Client::signed_in(&app, "leaver@example.com", PASSWORD).await, Client::new(&app));
    let invitation = invite(&leaver, "friend@example.com", "owner").await;
    customer.get(&leaver.submit("/console/t/default/portal", &[]).await.words("#secret")).await.leads_to("/console");

    owner.submit(&format!("{USERS}/{id}/remove"), &[]).await.leads_to(USERS);

    assert!(!leaver.is_signed_in().await && !customer.is_signed_in().await);
    leaver.sign_in("leaver@example.com", PASSWORD).await.has_status(400);
    leaver.get(&invitation).await.has_status(404);
}
