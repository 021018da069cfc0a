//! An error as a page.

use actix_web::HttpResponse;
use askama::Template;

use super::{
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
}

pub async fn respond(context: &mut RequestContext, error: &Error) -> HttpResponse {
    if context.link_id().is_some() && context.person.is_none() {
        return closed::respond(&context.request, context.link_id(), error).await;
    }
    let reply = if error.code == Code::Unauthorized {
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
        // A forbidden form may have come from another site, whose words are not to be shown as the reader's own.
        let is_own = context.is_submission() && error.code != Code::Forbidden;
        let typed = if is_own { context.form.typed() } else { Vec::new() };
        let form = Form::parse(b"", context.form.csrf_token().to_owned());
        let page = match Frame::new(context).await {
            Ok(page) => render(&Framed { page, form, title, detail: &detail, typed }),
            Err(why) if context.is_customer() => {
                return closed::respond(&context.request, context.link_id(), &why).await;
            }
            Err(_) => render(&Bare { title, detail: &detail }),
        };
        page.map(|mut page| {
            problem::mark(&mut page, error);
            page
        })
    };
    reply.unwrap_or_else(|error| problem::respond(&context.request, &error))
}
