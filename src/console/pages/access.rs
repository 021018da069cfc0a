//! Getting in and out: signing in, the setup link, invitations, and changing one's password.

use actix_web::HttpRequest;
use askama::Template;

use super::{READER, STAFF, settings::endings};
use crate::{
    console::{
        context::{RequestContext, redirect, render},
        cookies::Name,
        form::Form,
        frame::Frame,
        router::{Access, PageRouter, ROOT, Response},
    },
    domain::{
        error::{Error, Result},
        user::{Invitation, Person},
    },
    ops::{
        sessions::{self, Session},
        users,
    },
    web::throttle::Throttle,
};

pub fn routes(router: &mut PageRouter) {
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

async fn sign_in_form(context: &mut RequestContext) -> Response {
    render(&SignIn { form: &context.form, needs_setup: sessions::needs_setup(&context.app).await? })
}

async fn sign_in(context: &mut RequestContext) -> Response {
    let (email, password) = (context.form.value("email"), context.form.value("password"));
    let session = guess(&context.request, email, sessions::sign_in(&context.app, email, password)).await?;
    context.begin_session(session).await?;
    redirect(return_address(context.form.value("next")))
}

async fn guess(request: &HttpRequest, email: &str, compare: impl Future<Output = Result<Session>>) -> Result<Session> {
    Throttle::of(request).guess(request, email, compare, sessions::is_wrong_password).await
}

/// Only a page of the console. Whatever follows this prefix, a browser stays on the same host.
fn return_address(next: &str) -> &str {
    if next.starts_with("/console/") && next.bytes().all(|byte| byte.is_ascii_graphic()) { next } else { ROOT }
}

async fn sign_out(context: &mut RequestContext) -> Response {
    context.end_session().await?;
    context.cookies.remove(Name::Session);
    redirect("/console/sign-in")
}

#[derive(Template)]
#[template(path = "access/join.html")]
struct Join<'a> {
    form: &'a Form,
    /// `None` for the setup link.
    invitation: Option<Invitation>,
}

async fn setup_form(context: &mut RequestContext) -> Response {
    sessions::check_setup_link(&context.app, context.param("token")).await?;
    render(&Join { form: &context.form, invitation: None })
}

async fn set_up(context: &mut RequestContext) -> Response {
    let (email, password) = (context.form.value("email"), context.form.value("password"));
    let session = sessions::set_up(&context.app, context.param("token"), email, password).await?;
    context.begin_session(session).await?;
    context.done(ROOT, "Hookwell is set up, and you are its Owner.")
}

async fn invitation_form(context: &mut RequestContext) -> Response {
    let invitation = sessions::invitation(&context.app, context.param("token")).await?;
    render(&Join { form: &context.form, invitation: Some(invitation) })
}

async fn accept_invitation(context: &mut RequestContext) -> Response {
    let session =
        sessions::accept_invitation(&context.app, context.param("token"), context.form.value("password")).await?;
    context.begin_session(session).await?;
    context.done(ROOT, "Your account is ready.")
}

#[derive(Template)]
#[template(path = "access/account.html")]
struct Account<'a> {
    page: Frame,
    form: &'a Form,
    /// What a new password would end, besides the user's other sessions.
    endings: Option<String>,
}

async fn account_form(context: &mut RequestContext) -> Response {
    let endings = endings::of_loans(&users::own_loans(&context.permit()?).await?);
    render(&Account { page: Frame::new(context).await?, form: &context.form, endings })
}

async fn change_password(context: &mut RequestContext) -> Response {
    let Some(Person::User(user)) = &context.person else { return Err(Error::not_found("user")) };
    let (current, new) = (context.form.value("currentPassword"), context.form.value("password"));
    let session =
        guess(&context.request, &user.email, sessions::change_password(&context.app, user, current, new)).await?;
    context.begin_session(session).await?;
    context.done(ROOT, "Your password is changed, and your other sessions have ended.")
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
