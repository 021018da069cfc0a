//! Users and invitations, which only an Owner sees.

use askama::Template;
use strum::VariantArray;

use crate::{
    console::{
        form::Form,
        page::{Confirm, Page},
        pages::OWNER,
        router::{ROOT, Reply, Router},
        visit::{Visit, render},
    },
    domain::{
        access::Role,
        error::{Error, Result},
        user::{Invitation, Link, User, normal_email},
    },
    ops::users,
};

const LIST: &str = "/console/settings/users";

pub fn routes(router: &mut Router) {
    router.get("/settings/users", OWNER, list);
    router.form("/settings/users/invite", OWNER, invitation_form, invite);
    router.form("/settings/users/revoke-invitation", OWNER, ask_to_revoke, revoke);
    router.form("/settings/users/{id}/role", OWNER, role_form, set_role);
    router.form("/settings/users/{id}/remove", OWNER, ask_to_remove, remove);
}

#[derive(Template)]
#[template(path = "settings/users.html")]
struct List<'a> {
    page: Page,
    form: &'a Form,
    users: Vec<User>,
    invitations: Vec<Invitation>,
}

impl List<'_> {
    fn is_last_owner(&self, user: &User) -> bool {
        self.users.iter().all(|other| other.role != Role::Owner || other.id == user.id)
    }
}

async fn list(visit: &mut Visit) -> Reply {
    let permit = visit.permit()?;
    let (users, invitations) = (users::list(&permit).await?, users::invitations(&permit).await?);
    render(&List { page: Page::new(visit).await?, form: &visit.form, users, invitations })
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
    page: Page,
    form: &'a Form,
}

async fn invitation_form(visit: &mut Visit) -> Reply {
    if !visit.form.uses(&["role"]) {
        visit.form.set("role", Role::Viewer);
    }
    render(&Invite { page: Page::new(visit).await?, form: &visit.form })
}

#[derive(Template)]
#[template(path = "settings/invitation_created.html")]
struct Invited<'a> {
    page: Page,
    form: &'a Form,
    email: String,
    link: Link,
}

async fn invite(visit: &mut Visit) -> Reply {
    let email = normal_email(visit.form.value("email"));
    let link = users::invite(&visit.permit()?, &email, chosen_role(&visit.form)?).await?;
    render(&Invited { page: Page::new(visit).await?, form: &visit.form, email, link })
}

async fn ask_to_revoke(visit: &mut Visit) -> Reply {
    let (email, invitations) = (visit.query().text("email"), users::invitations(&visit.permit()?).await?);
    let invitation = invitations.into_iter().find(|invitation| email.as_ref() == Some(&invitation.email));
    let confirm = Confirm {
        question: format!("Revoke the invitation of {}?", invitation.ok_or(Error::not_found("invitation"))?.email),
        consequence: "Its link stops working. You can invite them again.".to_owned(),
        verb: "Revoke invitation",
        back: LIST.to_owned(),
    };
    confirm.ask(visit).await
}

async fn revoke(visit: &mut Visit) -> Reply {
    users::revoke_invitation(&visit.permit()?, visit.query().value("email")).await?;
    visit.done(LIST, "The invitation is revoked.")
}

#[derive(Template)]
#[template(path = "settings/role_form.html")]
struct ChangeRole<'a> {
    page: Page,
    form: &'a Form,
    user: User,
}

async fn role_form(visit: &mut Visit) -> Reply {
    let user = users::get(&visit.permit()?, visit.id()?).await?;
    if !visit.is_submission() {
        visit.form.set("role", user.role);
    }
    render(&ChangeRole { page: Page::new(visit).await?, form: &visit.form, user })
}

async fn set_role(visit: &mut Visit) -> Reply {
    let user = users::set_role(&visit.permit()?, visit.id()?, chosen_role(&visit.form)?).await?;
    let has_stepped_down = user.email == visit.caller()?.actor && user.role != Role::Owner;
    visit.done(if has_stepped_down { ROOT } else { LIST }, &format!("{} now has the role {:?}.", user.email, user.role))
}

async fn ask_to_remove(visit: &mut Visit) -> Reply {
    let user = users::get(&visit.permit()?, visit.id()?).await?;
    let confirm = Confirm {
        question: format!("Remove {}?", user.email),
        consequence: "They are signed out at once, and the invitations and portal links that they made stop working. \
                      API keys that they created go on working until you revoke them."
            .to_owned(),
        verb: "Remove user",
        back: LIST.to_owned(),
    };
    confirm.ask(visit).await
}

async fn remove(visit: &mut Visit) -> Reply {
    users::remove(&visit.permit()?, visit.id()?).await?;
    visit.done(LIST, "The user is removed.")
}
