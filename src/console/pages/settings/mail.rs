//! Whether mail to customers is set up, and trying it.

use askama::Template;

use crate::{
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::Frame,
        pages::ADMIN,
        router::{PageRouter, Response},
        view::words,
    },
    ops::mail,
    smtp::Smtp,
};

pub fn routes(router: &mut PageRouter) {
    router.form("/settings/mail", ADMIN, async |context| show(context, None).await, send_test);
}

#[derive(Template)]
#[template(path = "settings/mail.html")]
struct MailSettings<'a> {
    page: Frame,
    form: &'a Form,
    smtp: Option<Smtp>,
    has_public_url: bool,
    retrying: u64,
    /// What the server said to a test.
    answer: Option<Result<String, String>>,
}

async fn show(context: &mut RequestContext, answer: Option<Result<String, String>>) -> Response {
    let page = Frame::new(context).await?;
    if !context.is_submission() {
        context.form.set("to", &page.who);
    }
    render(&MailSettings {
        retrying: mail::count_retrying(&context.permit()?).await?,
        smtp: mail::server(&context.permit()?)?,
        has_public_url: context.app.config.public_url.is_some(),
        answer,
        page,
        form: &context.form,
    })
}

async fn send_test(context: &mut RequestContext) -> Response {
    let answer = mail::send_test(&context.permit()?, context.form.value("to")).await?;
    show(context, Some(answer)).await
}
