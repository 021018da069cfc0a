//! An error as a page.

use actix_web::{HttpResponse, http::StatusCode};
use askama::Template;

use super::{
    ROOT,
    context::{RequestContext, redirect, render},
    form::Form,
    frame::Frame,
    portal::closed,
    view::refusal::Labels,
};
use crate::{
    domain::error::{Code, Error},
    web::problem::{self, Problem},
};

#[derive(Template)]
#[template(path = "failure.html")]
struct Framed<'a> {
    page: Frame,
    form: Form,
    title: &'a str,
    detail: &'a str,
    /// By label.
    typed: Vec<(String, String)>,
}

/// For someone who is not signed in, or when not even the frame can be read.
#[derive(Template)]
#[template(path = "access/failure.html")]
struct Bare<'a> {
    title: &'a str,
    detail: &'a str,
    typed: Vec<(String, String)>,
    onward: String,
}

pub async fn respond(context: &mut RequestContext, error: &Error) -> HttpResponse {
    let typed = context.typed();
    if context.link_id().is_some() && context.person.is_none() {
        return closed::respond(&context.request, context.link_id(), error, typed).await;
    }
    let reply = if error.code == Code::Unauthorized && !typed.is_empty() {
        let mut query = Form::default();
        query.set_all("next", context.request.uri().path_and_query());
        let onward = format!("/console/sign-in?{}", query.to_query());
        let detail = "Sign in again, and you will come back to the form.";
        render(&Bare { title: "Your sign-in has ended", detail, typed, onward }).map(|mut page| {
            // A 401 would have to name a way to authenticate.
            *page.status_mut() = StatusCode::FORBIDDEN;
            page
        })
    } else if error.code == Code::Unauthorized {
        let mut query = Form::default();
        // A submission cannot be repeated by a redirect.
        query.set_all("next", context.request.uri().path_and_query().filter(|_| !context.is_submission()));
        redirect(format!("/console/sign-in?{}", query.to_query()).trim_end_matches('?'))
    } else {
        let problem = Problem::report(&context.request, error);
        let worded = Labels::default().explain(&context.worded_for_reader(error.clone()));
        let (title, detail) = match error.code {
            Code::NotFound => ("Nothing is here", worded),
            Code::Forbidden => ("That is not allowed", worded),
            Code::Internal if context.is_customer() => ("Something went wrong", closed::fault(&problem)),
            Code::Internal => ("Something went wrong", format!("{} ({})", problem.detail, problem.correlation_id)),
            _ => ("That did not work", worded),
        };
        let form = Form::parse(b"", context.form.csrf_token().to_owned());
        let page = match Frame::new(context).await {
            Ok(page) => render(&Framed { page, form, title, detail: &detail, typed }),
            Err(why) if context.is_customer() => {
                return closed::respond(&context.request, context.link_id(), &why, typed).await;
            }
            Err(_) => render(&Bare { title, detail: &detail, typed, onward: ROOT.to_owned() }),
        };
        page.map(|mut page| {
            problem::mark(&mut page, error);
            page
        })
    };
    reply.unwrap_or_else(|error| problem::respond(&context.request, &error))
}
