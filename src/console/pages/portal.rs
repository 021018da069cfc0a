//! Making a portal link for a customer.

use askama::Template;

use super::ADMIN;
use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::Frame,
        router::{PageRouter, Response},
        view::snippet,
    },
    domain::portal::{PortalLink, PortalLinkInput},
    ops::{issued, permit::ManageWebhooks, portal},
};

pub fn routes(router: &mut PageRouter) {
    router.form("T/portal", ADMIN, async |context| show(context, None).await, create);
}

#[derive(Template)]
#[template(path = "portal.html")]
struct Portal<'a> {
    page: Frame,
    form: &'a Form,
    link: Option<PortalLink>,
}

async fn show(context: &mut RequestContext, link: Option<PortalLink>) -> Response {
    context.tenant::<ManageWebhooks>().await?;
    render(&Portal { page: Frame::new(context).await?, form: &context.form, link })
}

async fn create(context: &mut RequestContext) -> Response {
    let input = PortalLinkInput {
        expires_in_seconds: context.form.number("expiresInSeconds")?,
        read_only: Some(context.form.is_checked("readOnly")),
        return_url: context.form.text("returnUrl"),
        theme: context.form.choice("theme")?,
        actor: context.form.text("actor"),
        ..PortalLinkInput::default()
    };
    let permit = context.tenant().await?;
    let link = portal::create_link(&permit, input).await?;
    if !issued::link_works(&permit, &link.url).await? {
        return context.no_longer_works(&context.at("/portal"), "link");
    }
    show(context, Some(link)).await
}
