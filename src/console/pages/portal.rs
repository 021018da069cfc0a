//! The portal's links: making one for a customer, and following one.

use actix_web::{HttpResponse, http::Method};
use askama::Template;

use super::ADMIN;
use crate::{
    console::{
        form::Form,
        page::Page,
        router::{Access, ROOT, Reply, Router},
        view::snippet,
        visit::{Visit, redirect, render},
    },
    domain::user::{Link, Person, PortalLinkInput},
    ops::{permit::ManageWebhooks, portal},
};

pub fn routes(router: &mut Router) {
    router.form("T/portal", ADMIN, async |visit| show(visit, None).await, create);
    router.form("/portal/{token}", Access::Anyone, follow, enter);
}

#[derive(Template)]
#[template(path = "portal.html")]
struct Portal<'a> {
    page: Page,
    form: &'a Form,
    link: Option<Link>,
}

async fn show(visit: &mut Visit, link: Option<Link>) -> Reply {
    visit.tenant::<ManageWebhooks>().await?;
    render(&Portal { page: Page::new(visit).await?, form: &visit.form, link })
}

async fn create(visit: &mut Visit) -> Reply {
    let input = PortalLinkInput {
        expires_in_seconds: visit.form.number("expiresInSeconds")?,
        read_only: Some(visit.form.is_checked("readOnly")),
    };
    let link = portal::create_link(&visit.tenant().await?, input).await?;
    show(visit, Some(link)).await
}

#[derive(Template)]
#[template(path = "access/leave_for_portal.html")]
struct LeaveForPortal<'a> {
    form: &'a Form,
    email: &'a str,
}

/// A customer goes straight in. A user is asked first, since any page could send their browser to such a link.
async fn follow(visit: &mut Visit) -> Reply {
    match &visit.person {
        Some(Person::User(user)) => render(&LeaveForPortal { form: &visit.form, email: &user.email }),
        // A link checker must not spend it.
        _ if visit.request.method() == Method::HEAD => Ok(HttpResponse::Ok().finish()),
        _ => enter(visit).await,
    }
}

async fn enter(visit: &mut Visit) -> Reply {
    let session = portal::enter(&visit.app, visit.param("token")).await?;
    visit.begin_session(session).await?;
    redirect(ROOT)
}
