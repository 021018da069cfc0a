//! What the frame round every signed-in page shows, and the helpers that templates reach through `page`.

use askama::Template;

use super::{
    ROOT,
    context::{RequestContext, Response, render, rooted, tenant_path},
    cookies::Name,
    form::Form,
    portal::look::Look,
    view::words,
};
use crate::{
    config::DEFAULT_PROFILE,
    domain::{
        access::Right,
        error::{Code, Result},
        ids::EndpointId,
        page::PageQuery,
        tenant::{ALERT_TENANT, Tenant},
        time::Time,
        user::Person,
    },
    ops::tenants,
};

/// The switcher offers the newest few, and links to the rest.
const TENANTS_IN_SWITCHER: usize = 10;

pub struct Frame {
    pub now: Time,
    /// Of this page.
    pub path: String,
    query: Form,
    /// The tenant of the address or, where that names none, the one last looked at.
    pub tenant: Named,
    pub tenants: Vec<Named>,
    pub who: String,
    /// Their role, or what their portal link allows.
    pub role: String,
    pub is_portal: bool,
    /// In the portal alone.
    pub look: Option<Look>,
    /// For how much longer a customer is signed in.
    pub seconds_left: u64,
    /// What the reader's addresses start with.
    pub root: String,
    pub may_manage: bool,
    pub may_administer: bool,
    pub may_manage_users: bool,
    pub flash: Option<String>,
    pub warnings: Vec<Warning>,
    api: String,
    default_profile: String,
}

pub struct Named {
    pub id: String,
    pub name: String,
}

impl From<Tenant> for Named {
    fn from(Tenant { id, display_name, .. }: Tenant) -> Self {
        let unnamed = || if id == ALERT_TENANT { "Hookwell alerts".to_owned() } else { id.clone() };
        Self { name: display_name.filter(|name| !name.trim().is_empty()).unwrap_or_else(unnamed), id }
    }
}

/// Something about the server that every page must say.
pub struct Warning {
    pub title: &'static str,
    pub detail: String,
}

impl Frame {
    pub async fn new(context: &mut RequestContext) -> Result<Self> {
        let caller = context.caller()?;
        let tenant = current_tenant(context).await?;
        // The pages of alerts are reached from Settings, and are no choice of where to work or publish next.
        let is_chosen = !context.is_customer() && !["", ALERT_TENANT].contains(&context.param("tenantId"));
        if is_chosen && context.cookies.get(Name::Tenant).as_ref() != Some(&tenant.id) {
            context.cookies.set(Name::Tenant, &tenant.id, None);
        }
        if context.flash.is_some() {
            context.cookies.remove(Name::Flash);
        }
        let (who, role, tenants) = match &context.person {
            Some(Person::User(user)) => {
                let newest = PageQuery { limit: Some(TENANTS_IN_SWITCHER), cursor: None };
                let tenants = tenants::list(&context.permit()?, &newest).await?.items;
                (user.email.clone(), format!("{:?}", user.role), tenants.into_iter().map(Named::from).collect())
            }
            customer => {
                let actor = if let Some(Person::Customer { actor, .. }) = customer { actor.clone() } else { None };
                let role = if caller.has(Right::ManageWebhooks) { "Full access" } else { "Read-only" };
                (actor.unwrap_or_else(|| tenant.name.clone()), role.to_owned(), Vec::new())
            }
        };
        let is_portal = !caller.has(Right::Inspect);
        let now = context.app.clock.now();
        let (look, seconds_left) = match context.person {
            Some(Person::Customer { until, .. }) => {
                (Some(Look::new(&context.app, context.link_id()).await?), until.since(now).as_secs() + 1)
            }
            _ => (None, 0),
        };
        Ok(Self {
            now,
            look,
            seconds_left,
            root: context.root(),
            default_profile: context.app.config.default_profile.clone(),
            path: context.request.path().to_owned(),
            query: context.query(),
            api: context.app.config.link(&format!("/api/v1/tenants/{}", tenant.id)),
            tenant,
            tenants,
            who,
            role,
            is_portal,
            may_manage: caller.has(Right::ManageWebhooks),
            may_administer: caller.has(Right::Administer),
            may_manage_users: caller.has(Right::ManageUsers),
            flash: context.flash.take(),
            warnings: if is_portal { Vec::new() } else { warnings(context) },
        })
    }

    /// An address within the current tenant.
    pub fn at(&self, rest: &str) -> String {
        self.local(tenant_path(&self.tenant.id, rest))
    }

    /// An address of the console, as the reader reaches it.
    pub fn local(&self, address: impl AsRef<str>) -> String {
        rooted(&self.root, address.as_ref())
    }

    /// What the reader calls a profile. Under a brand, the one that bears Hookwell's name goes by another.
    pub fn profile<'a>(&self, name: &'a str) -> &'a str {
        match &self.look {
            Some(look) if look.brand.is_set() && name == DEFAULT_PROFILE => {
                if name == self.default_profile {
                    "default"
                } else {
                    "classic"
                }
            }
            _ => name,
        }
    }

    pub fn endpoint(&self, id: EndpointId) -> String {
        self.at(&format!("/endpoints/{id}"))
    }

    /// The current tenant's address in the API.
    pub fn api(&self) -> &str {
        &self.api
    }

    /// This page with one parameter changed, or dropped if `value` is empty. Any change starts a list from its top.
    pub fn with(&self, name: &str, value: &str) -> String {
        let mut query = self.query.clone();
        query.set("cursor", "");
        query.set(name, value);
        format!("{}?{}", self.path, query.to_query()).trim_end_matches('?').to_owned()
    }

    /// Whether the navigation's link to `section` should be marked as current.
    pub fn is_within(&self, section: &str) -> bool {
        match section {
            ROOT => [ROOT, "/console/endpoints"].contains(&self.path.as_str()),
            _ => self.path.starts_with(section),
        }
    }

    /// The same section in another tenant.
    pub fn switch_to(&self, tenant: &Named) -> String {
        let section =
            ["/deliveries", "/events", "/catalog"].into_iter().find(|section| self.is_within(&self.at(section)));
        tenant_path(&tenant.id, section.unwrap_or("/endpoints"))
    }

    pub fn relative(&self, at: Time) -> String {
        words::relative(at, self.now)
    }

    pub fn exact(&self, at: Time) -> String {
        words::exact(at)
    }
}

/// The first that exists and is granted: a page about a tenant that is gone still needs a frame to say so in.
async fn current_tenant(context: &RequestContext) -> Result<Named> {
    let caller = context.caller()?;
    let remembered = context.cookies.get(Name::Tenant).filter(|id| id != ALERT_TENANT).unwrap_or_default();
    let own = async |id: &str| tenants::own(&context.permit_for(id).await?).await.map(Named::from);
    for id in [context.param("tenantId"), &remembered].into_iter().filter(|id| !id.is_empty() && caller.is_granted(id))
    {
        match own(id).await {
            Err(error) if error.code == Code::NotFound => {}
            found => return found,
        }
    }
    own(caller.implied_tenant()?).await
}

fn warnings(context: &RequestContext) -> Vec<Warning> {
    let failing = context.app.store.check_writable().err().map(|error| Warning {
        title: "New events are refused, and nothing is being sent",
        detail: format!(
            "{} Accepted events are safe. Once the data folder can be written to again, everything resumes by itself.",
            error.detail.trim_end_matches(" Try again shortly.")
        ),
    });
    let held = context.app.config.hold.then(|| Warning {
        title: "Nothing is being sent",
        detail: "The server was started with --hold. Start it without, and what waits goes out.".to_owned(),
    });
    failing.into_iter().chain(held).collect()
}

/// The question that a destructive action asks first. Its page posts back to its own address.
pub struct Confirm {
    pub question: String,
    pub consequence: String,
    /// On the button.
    pub verb: &'static str,
    /// Where Cancel leads.
    pub back: String,
}

#[derive(Template)]
#[template(path = "confirm.html")]
struct ConfirmPage<'a> {
    page: Frame,
    form: &'a Form,
    confirm: Confirm,
}

impl Confirm {
    pub async fn ask(self, context: &mut RequestContext) -> Response {
        render(&ConfirmPage { page: Frame::new(context).await?, form: &context.form, confirm: self })
    }
}
