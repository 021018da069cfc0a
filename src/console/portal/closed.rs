//! The page for a customer who cannot get in. It leads back to where they came from.

use actix_web::{HttpRequest, HttpResponse, http::StatusCode};
use askama::Template;

use super::look::Look;
use crate::{
    console::context::render,
    domain::{
        error::{Code, Error},
        portal,
    },
    web::{
        self,
        problem::{self, Problem},
    },
};

#[derive(Template)]
#[template(path = "portal/closed.html")]
struct Closed<'a> {
    look: Look,
    title: &'a str,
    detail: &'a str,
    /// What the parent of a frame is told.
    reason: Option<&'a str>,
    /// By label.
    typed: Vec<(String, String)>,
}

/// `NotFound` means that the link is spent, and `Unauthorized` that its session has ended.
pub async fn respond(
    request: &HttpRequest,
    link_id: Option<&str>,
    error: &Error,
    typed: Vec<(String, String)>,
) -> HttpResponse {
    let (app, problem) = (web::app(request), Problem::report(request, error));
    let look = Look::new(app, link_id).await.unwrap_or_else(|_| Look::plain(app));
    let (title, detail, reason) = match error.code {
        Code::NotFound => (
            "This link no longer works",
            "It has been used already, or has expired. Go back to where you got it, and you will get a new one.".into(),
            Some("link"),
        ),
        Code::Unauthorized => (
            "Your session has ended",
            "Your endpoints go on as before. To carry on, go back and open the webhook settings again.".into(),
            Some("session"),
        ),
        Code::Internal => ("Something went wrong", fault(&problem), None),
        _ => ("That did not work", portal::for_customer(error.clone()).detail, None),
    };
    let mut page = match render(&Closed { look, title, detail: &detail, reason, typed }) {
        Ok(page) => page,
        Err(error) => return problem::respond(request, &error),
    };
    match error.code {
        // A 401 would have to name a way to authenticate.
        Code::Unauthorized => *page.status_mut() = StatusCode::FORBIDDEN,
        _ => problem::mark(&mut page, error),
    }
    page
}

/// A fault of Hookwell's own, for someone who has no access to its log.
pub fn fault(problem: &Problem) -> String {
    format!("The service failed. Try again, and if it goes on, give its support this id: {}.", problem.correlation_id)
}

/// For an address that is meant for a customer and leads nowhere, such as a link that has been mangled.
pub async fn astray(request: HttpRequest) -> HttpResponse {
    respond(&request, None, &Error::not_found("link"), Vec::new()).await
}
