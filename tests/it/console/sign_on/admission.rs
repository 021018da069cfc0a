//! Who gets in, and as whom.

use super::*;

async fn invite(owner: &Client, email: &str) {
    owner.submit("/console/settings/users/invite", &[("email", email), ("role", "admin")]).await.has_status(200);
}

#[tokio::test]
async fn a_verified_email_lets_in_a_user_an_invited_person_and_a_member_of_the_domain() {
    let Some((provider, app, owner)) = site(json!({})).await else { return };
    provider.set_accounts(&json!({
        "owner": verified("Owner@Example.com"),
        "invited": verified("invited@staff.example"),
        "late": verified("late@example.com"),
        "member": verified("member@staff.example"),
        "stranger": verified("stranger@sub.staff.example"),
        "unverified": {"email": "owner@example.com", "email_verified": false},
        "silent": {"email": "silent@staff.example"},
    }));
    invite(&owner, "late@example.com").await;
    app.advance(7 * DAY);
    invite(&owner, "invited@staff.example").await;

    for subject in ["unverified", "silent", "unknown"] {
        refused(&app, subject, 403, "no verified email").await;
    }
    for subject in ["stranger", "late"] {
        refused(&app, subject, 403, "has no account here").await;
    }
    for (subject, role) in [("owner", "Owner"), ("invited", "Admin"), ("member", "Viewer")] {
        let shown = admitted(&app, subject).await;
        assert!(shown.contains(&format!("{subject}@")) && shown.contains(role), "{shown}");
    }

    let users = owner.open("/console/settings/users").await;
    assert!(users.select("#invitations").is_empty(), "the invitation is spent");
    let users = users.shows("Owner Single sign-on, or password").shows("Viewer Single sign-on");
    assert_eq!(users.select("#users tbody tr").len(), 3);
    let audit = app.list("/api/v1/audit?actor=member@staff.example").await;
    assert_eq!(Vec::from_iter(audit.iter().map(|entry| text(&entry["action"]))), ["user.link_sign_on", "user.create"]);
    Client::new(&app).sign_in("member@staff.example", "").await.has_status(400).shows("is wrong");
}

#[tokio::test]
async fn after_the_first_time_the_subject_counts_and_the_email_does_not() {
    // This provider puts the email in the ID token, and takes the client's secret only in the body.
    let settings = json!({"conformIdTokenClaims": false, "clientAuthMethods": ["client_secret_post"]});
    let Some((provider, app, _)) = site(settings).await else { return };
    provider.set_accounts(&json!({"first": verified("owner@example.com")}));
    let (first, _) = sign_on(&app, "first").await;

    provider.set_accounts(&json!({"first": {"email": "new@example.com"}, "heir": verified("owner@example.com")}));

    assert!(admitted(&app, "first").await.contains("owner@example.com"));
    let page = refused(&app, "heir", 403, "another account").await;
    let again = page.attributes("a.button", "href").remove(0);
    assert!(Client::new(&app).get(&again).await.location().contains("prompt=login"));

    let unlink = format!("user unlink --email owner@example.com --data {}", app.config.data.display());
    Installation::new().run(&unlink).await;
    assert!(!first.is_signed_in().await);
    assert!(admitted(&app, "heir").await.contains("owner@example.com"));
    refused(&app, "first", 403, "no verified email").await;
}

#[tokio::test]
async fn the_same_subject_of_another_issuer_is_another_person() {
    let Some((provider, mut app, _)) = site(json!({})).await else { return };
    provider.set_accounts(&json!({"1": verified("owner@example.com")}));
    admitted(&app, "1").await;
    let other = super::provider(json!({})).await.unwrap();
    other.set_accounts(&json!({"1": verified("stranger@example.com"), "2": verified("owner@example.com")}));

    app.config.oidc = Some(config(&other.issuer));
    app.restart().await;

    refused(&app, "1", 403, "has no account here").await;
    assert!(admitted(&app, "2").await.contains("Owner"));
}

#[tokio::test]
async fn a_domain_makes_no_first_user_and_a_session_lasts_half_a_day() {
    let Some(provider) = provider(json!({})).await else { return };
    let app = TestApp::with(|own| own.oidc = Some(config(&provider.issuer))).await;
    provider.set_accounts(&json!({"member": verified("member@staff.example")}));
    refused(&app, "member", 403, "has no account here").await;
    let owner = Client::user(&app, Role::Owner).await;

    let (member, _) = sign_on(&app, "member").await;

    member.open("/console/account").await.shows("no password").lacks("currentPassword");
    let remove = owner.open("/console/settings/users").await.attributes("a[aria-label^=Remove]", "href").remove(0);
    owner.open(&remove).await.shows("again as a Viewer");
    app.advance(12 * HOUR);
    assert!(!member.is_signed_in().await && owner.is_signed_in().await);
}
