//! Turning passwords off, and the way back from the command line.

use hookwell::{clock::Clock, ops::sessions};
use reqwest::Method;

use super::*;

#[tokio::test]
async fn with_passwords_off_none_opens_anything_until_they_are_on_again() {
    let Some((provider, mut app, by_password)) = site(json!({})).await else { return };
    provider.set_accounts(&json!({"owner": verified("owner@example.com"), "new": verified("new@example.com")}));
    let ((owner, _), customer) = (sign_on(&app, "owner").await, Client::customer(&app, false).await);

    app.config.no_password_sign_in = true;
    app.restart().await;

    let (owner, stranger) = (owner.moved_to(&app), Client::new(&app));
    assert!(!by_password.moved_to(&app).is_signed_in().await);
    assert!(owner.is_signed_in().await && customer.moved_to(&app).is_signed_in().await);
    let invited =
        owner.submit("/console/settings/users/invite", &[("email", "new@example.com")]).await.words("#secret");
    let invitation = invited.as_str();
    // A form from before the change still has its token.
    let csrf = owner.csrf().await;
    for address in [SIGN_IN, invitation, "/console/account"] {
        assert!(owner.open(address).await.select("[type=password]").is_empty(), "{address}");
        let typed = [("email", "owner@example.com"), ("password", PASSWORD), ("currentPassword", PASSWORD)];
        let mut fields = Vec::from(typed.map(|(name, value)| (name.to_owned(), value.to_owned())));
        fields.push(csrf.clone());
        owner.send(Method::POST, address, &fields).await.has_status(403).shows("Passwords are turned off");
    }
    assert_eq!(stranger.open(invitation).await.attributes("a.button", "href"), [START]);
    assert!(admitted(&app, "new").await.contains("Viewer"));

    app.config.no_password_sign_in = false;
    app.restart().await;
    Client::signed_in(&app, "owner@example.com", PASSWORD).await;
}

#[tokio::test]
async fn with_the_provider_down_the_setup_link_and_a_link_from_the_command_line_let_the_owner_in() {
    let down = ClosedPort::new();
    let app = TestApp::on_clock(Clock::manual(Clock::system().now()), |own| {
        (own.oidc, own.no_password_sign_in) = (Some(config(&format!("http://{}", down.address()))), true);
    });
    let (app, installation) = (app.await, Installation::new());
    let setup = sessions::setup_link(app.server().app()).await.unwrap().unwrap();
    let first = Client::new(&app);
    first.open(&setup).await.lacks("type=\"password\"");
    first.submit(&setup, &[("email", "owner@example.com")]).await.leads_to("/console");
    assert!(first.is_signed_in().await);
    let command = |email| {
        let arguments = format!("user sign-in-link --email {email} --data {}", app.config.data.display());
        Process::spawn(installation.command(&arguments).env("HOOKWELL_PUBLIC_URL", &app.base))
    };
    let link = async || command("Owner@example.com").succeeds().await.trim().to_owned();
    command("nobody@example.com").fails("belongs to no user").await;

    let (replaced, newest, client) = (link().await, link().await, Client::new(&app));

    assert!(newest.starts_with(&app.base));
    client.get(&replaced).await.has_status(404);
    client.open(&newest).await.shows("owner@example.com");
    client.submit(&newest, &[]).await.leads_to("/console");
    client.open("/console/settings/users").await;
    Client::new(&app).get(&newest).await.has_status(404);
    assert_eq!(app.list("/api/v1/audit?actor=cli").await[0]["action"], "user.sign_in_link");
    let unused = link().await;
    app.advance(HOUR);
    Client::new(&app).get(&unused).await.has_status(404);
}
