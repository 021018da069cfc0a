//! Getting in and out: signing in, the setup link, invitations, and changing one's password.

use askama::Template;

use super::{READER, STAFF};
use crate::{
    console::{
        cookies::Name,
        form::Form,
        page::Page,
        router::{Access, ROOT, Reply, Router},
        visit::{Visit, redirect, render},
    },
    domain::{
        error::Error,
        user::{Invitation, Person},
    },
    ops::sessions,
    web::throttle::Throttle,
};

pub fn routes(router: &mut Router) {
    router.form("/sign-in", Access::Anyone, sign_in_form, sign_in);
    router.form("/setup/{token}", Access::Anyone, setup_form, set_up);
    router.form("/invitations/{token}", Access::Anyone, invitation_form, accept_invitation);
    router.post("/sign-out", READER, sign_out);
    router.form("/account", STAFF, account_form, change_password);
}

#[derive(Template)]
#[template(path = "access/sign_in.html")]
struct SignIn<'a> {
    form: &'a Form,
    needs_setup: bool,
}

async fn sign_in_form(visit: &mut Visit) -> Reply {
    render(&SignIn { form: &visit.form, needs_setup: sessions::needs_setup(&visit.app).await? })
}

async fn sign_in(visit: &mut Visit) -> Reply {
    Throttle::of(&visit.request).count_guess(&visit.request, visit.form.value("email"))?;
    let session = sessions::sign_in(&visit.app, visit.form.value("email"), visit.form.value("password")).await?;
    visit.begin_session(session).await?;
    redirect(return_address(visit.form.value("next")))
}

/// Only a page of the console. Whatever follows this prefix, a browser stays on the same host.
fn return_address(next: &str) -> &str {
    if next.starts_with("/console/") && next.bytes().all(|byte| byte.is_ascii_graphic()) { next } else { ROOT }
}

async fn sign_out(visit: &mut Visit) -> Reply {
    visit.end_session().await?;
    visit.cookies.remove(Name::Session);
    redirect("/console/sign-in")
}

#[derive(Template)]
#[template(path = "access/join.html")]
struct Join<'a> {
    form: &'a Form,
    /// `None` for the setup link.
    invitation: Option<Invitation>,
}

async fn setup_form(visit: &mut Visit) -> Reply {
    sessions::check_setup_link(&visit.app, visit.param("token")).await?;
    render(&Join { form: &visit.form, invitation: None })
}

async fn set_up(visit: &mut Visit) -> Reply {
    let (email, password) = (visit.form.value("email"), visit.form.value("password"));
    let session = sessions::set_up(&visit.app, visit.param("token"), email, password).await?;
    visit.begin_session(session).await?;
    visit.done(ROOT, "Hookwell is set up, and you are its Owner.")
}

async fn invitation_form(visit: &mut Visit) -> Reply {
    let invitation = sessions::invitation(&visit.app, visit.param("token")).await?;
    render(&Join { form: &visit.form, invitation: Some(invitation) })
}

async fn accept_invitation(visit: &mut Visit) -> Reply {
    let session = sessions::accept_invitation(&visit.app, visit.param("token"), visit.form.value("password")).await?;
    visit.begin_session(session).await?;
    visit.done(ROOT, "Your account is ready.")
}

#[derive(Template)]
#[template(path = "access/account.html")]
struct Account<'a> {
    page: Page,
    form: &'a Form,
}

async fn account_form(visit: &mut Visit) -> Reply {
    render(&Account { page: Page::new(visit).await?, form: &visit.form })
}

async fn change_password(visit: &mut Visit) -> Reply {
    let Some(Person::User(user)) = &visit.person else { return Err(Error::not_found("user")) };
    Throttle::of(&visit.request).count_guess(&visit.request, &user.email)?;
    let (current, new) = (visit.form.value("currentPassword"), visit.form.value("password"));
    let session = sessions::change_password(&visit.app, user, current, new).await?;
    visit.begin_session(session).await?;
    visit.done(ROOT, "Your password is changed, and your other sessions have ended.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_return_address_stays_on_this_site() {
        assert_eq!(return_address("/console/t/acme/events?tag=a%3A1"), "/console/t/acme/events?tag=a%3A1");
        for next in ["", "//example.com/console/", "/\\example.com", "https://example.com", "/console/\r\nX: y"] {
            assert_eq!(return_address(next), ROOT, "{next}");
        }
    }
}
