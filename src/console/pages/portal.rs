//! The portal's links: making one for a customer, and following one.

use actix_web::{HttpResponse, http::Method};
use askama::Template;

use super::ADMIN;
use crate::{
    console::{
        context::{RequestContext, redirect, render},
        entrance,
        form::Form,
        frame::Frame,
        router::{Access, PageRouter, ROOT, Response},
        view::snippet,
    },
    domain::user::{Link, Person, PortalLinkInput},
    ops::{issued, permit::ManageWebhooks, portal},
};

pub fn routes(router: &mut PageRouter) {
    router.form("T/portal", ADMIN, async |context| show(context, None).await, create);
    router.form("/portal/{token}", Access::Anyone, follow, leave_for_portal);
}

#[derive(Template)]
#[template(path = "portal.html")]
struct Portal<'a> {
    page: Frame,
    form: &'a Form,
    link: Option<Link>,
}

async fn show(context: &mut RequestContext, link: Option<Link>) -> Response {
    context.tenant::<ManageWebhooks>().await?;
    render(&Portal { page: Frame::new(context).await?, form: &context.form, link })
}

async fn create(context: &mut RequestContext) -> Response {
    let input = PortalLinkInput {
        expires_in_seconds: context.form.number("expiresInSeconds")?,
        read_only: Some(context.form.is_checked("readOnly")),
    };
    let permit = context.tenant().await?;
    let link = portal::create_link(&permit, input).await?;
    if !issued::link_works(&permit, &link).await? {
        return context.no_longer_works(&context.at("/portal"), "link");
    }
    show(context, Some(link)).await
}

#[derive(Template)]
#[template(path = "access/leave_for_portal.html")]
struct LeaveForPortal<'a> {
    form: &'a Form,
    email: &'a str,
}

/// A customer goes straight in. A user is asked first, since any page could send their browser to such a link.
async fn follow(context: &mut RequestContext) -> Response {
    match &context.person {
        Some(Person::User(user)) => render(&LeaveForPortal { form: &context.form, email: &user.email }),
        // A link checker must not spend it.
        _ if context.request.method() == Method::HEAD => Ok(HttpResponse::Ok().finish()),
        _ => enter(context).await,
    }
}

async fn enter(context: &mut RequestContext) -> Response {
    let session = portal::enter(&context.app, context.param("token")).await?;
    context.begin_session(session).await?;
    redirect(ROOT)
}

async fn leave_for_portal(context: &mut RequestContext) -> Response {
    let (app, token) = (context.app.clone(), context.param("token").to_owned());
    let begin = async move { portal::enter(&app, &token).await };
    entrance::enter(context, "You are signed out of your own account, and in the customer’s portal.", begin).await
}
