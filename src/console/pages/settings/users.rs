//! Users and invitations, which only an Owner sees.

use std::collections::HashMap;

use askama::Template;
use strum::VariantArray;

use super::endings;
use crate::{
    config::Config,
    console::{
        context::{RequestContext, render},
        form::Form,
        frame::{Confirm, Frame},
        pages::OWNER,
        router::{PageRouter, ROOT, Response},
    },
    domain::{
        access::Role,
        error::{Error, Result},
        ids::UserId,
        sign_on::{WaysIn, is_in_domains},
        user::{Invitation, Link, User, normal_email},
    },
    ops::{issued, permit::ManageUsers, precondition::Subject, sign_on, users},
};

const LIST: &str = "/console/settings/users";

pub fn routes(router: &mut PageRouter) {
    router.get("/settings/users", OWNER, list);
    router.form("/settings/users/invite", OWNER, invitation_form, invite);
    let invitation = |context: &RequestContext| Ok(Subject::Invitation(context.query().value("email").to_owned()));
    router.edit("/settings/users/revoke-invitation", OWNER, invitation, ask_to_revoke, revoke);
    let user = |context: &RequestContext| context.id().map(Subject::User);
    router.edit("/settings/users/{id}/role", OWNER, user, role_form, set_role);
    router.edit("/settings/users/{id}/remove", OWNER, user, ask_to_remove, remove);
}

#[derive(Template)]
#[template(path = "settings/users.html")]
struct List<'a> {
    page: Frame,
    form: &'a Form,
    users: Vec<User>,
    invitations: Vec<Invitation>,
    config: &'a Config,
    ways_in: HashMap<UserId, WaysIn>,
}

impl List<'_> {
    fn signs_in_with(&self, user: &User) -> &'static str {
        let WaysIn { has_password, has_signed_on } = self.ways_in.get(&user.id).copied().unwrap_or_default();
        match (has_signed_on, has_password && !self.config.no_password_sign_in) {
            (true, true) => "Single sign-on, or password",
            (true, false) => "Single sign-on",
            (false, true) => "Password",
            (false, false) => "Has not signed on yet",
        }
    }

    fn is_last_owner(&self, user: &User) -> bool {
        self.users.iter().all(|other| other.role != Role::Owner || other.id == user.id)
    }
}

async fn list(context: &mut RequestContext) -> Response {
    let permit = context.permit()?;
    let (users, invitations) = (users::list(&permit).await?, users::invitations(&permit).await?);
    let (page, ways_in) = (Frame::new(context).await?, sign_on::ways_in(&permit).await?);
    render(&List { page, form: &context.form, users, invitations, config: &context.app.config, ways_in })
}

fn allows(role: &Role) -> &'static str {
    match role {
        Role::Owner => "Everything, including users.",
        Role::Admin => "Everything but users.",
        Role::Viewer => "Reads, payloads included, and changes nothing.",
    }
}

fn chosen_role(form: &Form) -> Result<Role> {
    form.choice("role")?.ok_or_else(|| Error::invalid("role", "must be chosen."))
}

#[derive(Template)]
#[template(path = "settings/invitation_form.html")]
struct Invite<'a> {
    page: Frame,
    form: &'a Form,
}

async fn invitation_form(context: &mut RequestContext) -> Response {
    if !context.form.uses(&["role"]) {
        context.form.set("role", Role::Viewer);
    }
    render(&Invite { page: Frame::new(context).await?, form: &context.form })
}

#[derive(Template)]
#[template(path = "settings/invitation_created.html")]
struct Invited<'a> {
    page: Frame,
    form: &'a Form,
    email: String,
    link: Link,
}

async fn invite(context: &mut RequestContext) -> Response {
    let email = normal_email(context.form.value("email"));
    let link = users::invite(&context.permit()?, &email, chosen_role(&context.form)?).await?;
    if !issued::link_works(&context.permit::<ManageUsers>()?, &link.url).await? {
        return context.no_longer_works(LIST, "invitation link");
    }
    render(&Invited { page: Frame::new(context).await?, form: &context.form, email, link })
}

async fn ask_to_revoke(context: &mut RequestContext) -> Response {
    let (email, invitations) = (context.query().text("email"), users::invitations(&context.permit()?).await?);
    let invitation = invitations.into_iter().find(|invitation| email.as_ref() == Some(&invitation.email));
    let confirm = Confirm {
        question: format!("Revoke the invitation of {}?", invitation.ok_or(Error::not_found("invitation"))?.email),
        consequence: "Its link stops working. You can invite them again.".to_owned(),
        verb: "Revoke invitation",
        back: LIST.to_owned(),
    };
    confirm.ask(context).await
}

async fn revoke(context: &mut RequestContext) -> Response {
    users::revoke_invitation(&context.permit()?, context.query().value("email")).await?;
    context.done(LIST, "The invitation is revoked.")
}

#[derive(Template)]
#[template(path = "settings/role_form.html")]
struct ChangeRole<'a> {
    page: Frame,
    form: &'a Form,
    user: User,
    /// What a demotion would end.
    endings: Option<String>,
}

async fn role_form(context: &mut RequestContext) -> Response {
    let user = users::get(&context.permit()?, context.id()?).await?;
    if !context.is_submission() {
        context.form.set("role", user.role);
    }
    let endings = endings::of_loans(&users::loans(&context.permit()?, user.id).await?);
    render(&ChangeRole { page: Frame::new(context).await?, form: &context.form, user, endings })
}

async fn set_role(context: &mut RequestContext) -> Response {
    let user = users::set_role(&context.permit()?, context.id()?, chosen_role(&context.form)?).await?;
    let has_stepped_down = user.email == context.caller()?.actor && user.role != Role::Owner;
    context
        .done(if has_stepped_down { ROOT } else { LIST }, &format!("{} now has the role {:?}.", user.email, user.role))
}

async fn ask_to_remove(context: &mut RequestContext) -> Response {
    let user = users::get(&context.permit()?, context.id()?).await?;
    let endings = endings::of_loans(&users::loans(&context.permit()?, user.id).await?);
    let endings =
        endings.map(|endings| format!(" This also ends {endings}, since they made the links.")).unwrap_or_default();
    let may_return =
        context.app.config.oidc.as_ref().is_some_and(|oidc| is_in_domains(&user.email, &oidc.allow_domain));
    let returning = match may_return {
        true => {
            " Their domain is allowed, so they can sign in again as a Viewer unless the identity provider refuses them."
        }
        false => "",
    };
    let confirm = Confirm {
        question: format!("Remove {}?", user.email),
        consequence: format!(
            "Their access ends at once.{endings} API keys that they created go on working until you revoke them.\
             {returning}"
        ),
        verb: "Remove user",
        back: LIST.to_owned(),
    };
    confirm.ask(context).await
}

async fn remove(context: &mut RequestContext) -> Response {
    users::remove(&context.permit()?, context.id()?).await?;
    context.done(LIST, "The user is removed.")
}
