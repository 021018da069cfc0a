//! Getting in and out: signing in, the setup link, invitations, and changing one's password.

use actix_web::HttpRequest;
use askama::Template;

use super::{READER, settings::endings};
use crate::{
    config::Config,
    console::{
        context::{RequestContext, redirect, render},
        cookies::Name,
        entrance::{SIGN_IN, enter, return_address},
        form::Form,
        frame::Frame,
        router::{Access, PageRouter, Response},
    },
    domain::{
        error::{Error, Result},
        user::{Invitation, Person},
    },
    ops::{
        permit::Inspect,
        sessions::{self, Session},
        sign_on, users,
    },
    web::throttle::Throttle,
};

pub fn routes(router: &mut PageRouter) {
    router.form("/sign-in", Access::Anyone, sign_in_form, sign_in);
    router.form("/setup/{token}", Access::Anyone, setup_form, set_up);
    router.form("/invitations/{token}", Access::Anyone, invitation_form, accept_invitation);
    router.post("/sign-out", READER, sign_out);
    // A second click comes with the session that the first has ended, so here the permits alone ask for a user.
    router.form("/account", Access::Anyone, account_form, change_password);
}

#[derive(Template)]
#[template(path = "access/sign_in.html")]
struct SignIn<'a> {
    form: &'a Form,
    config: &'a Config,
    needs_setup: bool,
    /// The address that begins single sign-on, and comes back to the same page as the form would.
    sign_on: String,
}

pub(super) async fn sign_in_form(context: &mut RequestContext) -> Response {
    let (form, mut query) = (&context.form, Form::default());
    for name in ["next", "again"] {
        query.set_all(name, form.text(name));
    }
    let sign_on = format!("/console/sign-on?{}", query.to_query()).trim_end_matches('?').to_owned();
    render(&SignIn {
        form,
        config: &context.app.config,
        needs_setup: sessions::needs_setup(&context.app).await?,
        sign_on,
    })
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

async fn sign_out(context: &mut RequestContext) -> Response {
    context.end_session().await?;
    context.cookies.remove(Name::Session);
    redirect(&context.local(SIGN_IN))
}

#[derive(Template)]
#[template(path = "access/join.html")]
struct Join<'a> {
    form: &'a Form,
    config: &'a Config,
    /// `None` for the setup link.
    invitation: Option<Invitation>,
}

async fn setup_form(context: &mut RequestContext) -> Response {
    sessions::check_setup_link(&context.app, context.param("token")).await?;
    render(&Join { form: &context.form, config: &context.app.config, invitation: None })
}

async fn set_up(context: &mut RequestContext) -> Response {
    let (app, token, form) = (context.app.clone(), context.param("token").to_owned(), context.form.clone());
    let begin = async move { sessions::set_up(&app, &token, form.value("email"), form.value("password")).await };
    enter(context, "Hookwell is set up, and you are its Owner.", begin).await
}

async fn invitation_form(context: &mut RequestContext) -> Response {
    let invitation = sessions::invitation(&context.app, context.param("token")).await?;
    render(&Join { form: &context.form, config: &context.app.config, invitation: Some(invitation) })
}

async fn accept_invitation(context: &mut RequestContext) -> Response {
    let (app, token, form) = (context.app.clone(), context.param("token").to_owned(), context.form.clone());
    let begin = async move { sessions::accept_invitation(&app, &token, form.value("password")).await };
    enter(context, "Your account is ready.", begin).await
}

#[derive(Template)]
#[template(path = "access/account.html")]
struct Account<'a> {
    page: Frame,
    form: &'a Form,
    /// What a new password would end, besides the user's other sessions.
    endings: Option<String>,
    uses_password: bool,
}

async fn account_form(context: &mut RequestContext) -> Response {
    let endings = endings::of_loans(&users::own_loans(&context.permit()?).await?);
    let uses_password = sign_on::uses_password(&context.permit()?).await?;
    render(&Account { page: Frame::new(context).await?, form: &context.form, endings, uses_password })
}

async fn change_password(context: &mut RequestContext) -> Response {
    let (app, request, form) = (context.app.clone(), context.request.clone(), context.form.clone());
    let (person, permit) = (context.person.clone(), context.permit::<Inspect>());
    let begin = async move {
        let Some(Person::User(user)) = permit.map(|_| person)? else { return Err(Error::not_found("user")) };
        let change = sessions::change_password(&app, &user, form.value("currentPassword"), form.value("password"));
        guess(&request, &user.email, change).await
    };
    enter(context, "Your password is changed, and your other sessions have ended.", begin).await
}
