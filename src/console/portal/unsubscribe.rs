//! The link in each mail that stops it. Opening it changes nothing, since mail scanners open every link. A POST does,
//! from the page's button or from a mail program's own, which has neither a cookie nor a CSRF token.

use actix_web::{
    HttpRequest, HttpResponse,
    http::{Method, StatusCode},
    web::Path,
};
use askama::Template;

use super::{closed, look::Look};
use crate::{
    console::context::{Response, render},
    ops::mail::{self, Recipient},
    web,
};

/// Within the console's scope, beside the portal's links.
pub const ROUTE: &str = "/portal/mail/{token}";

#[derive(Template)]
#[template(path = "portal/unsubscribe.html")]
struct Unsubscribe<'a> {
    look: Look,
    path: &'a str,
    /// `None` if the link is too old.
    recipient: Option<Recipient>,
}

pub async fn respond(request: HttpRequest, token: Path<String>) -> HttpResponse {
    match act_and_show(&request, &token).await {
        Ok(page) => page,
        Err(error) => closed::respond(&request, None, &error, Vec::new()).await,
    }
}

async fn act_and_show(request: &HttpRequest, token: &str) -> Response {
    let app = web::app(request);
    let mut recipient = mail::recipient(app, token).await?;
    if let Some(recipient) = recipient.as_mut().filter(|_| request.method() == Method::POST) {
        recipient.has_stopped = request.query_string() != "resume";
        mail::set_stopped(app, token, recipient.has_stopped).await?;
    }
    let status = if recipient.is_some() { StatusCode::OK } else { StatusCode::NOT_FOUND };
    let mut page = render(&Unsubscribe { look: Look::new(app, None).await?, path: request.path(), recipient })?;
    *page.status_mut() = status;
    Ok(page)
}
