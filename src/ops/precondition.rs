//! Making a change only if its subject is still as a person saw it.
//!
//! A form can stay open for days. It carries an [`Observation`] of what it edits or deletes. Its permit compares that
//! with what is stored, inside the transaction that makes the change. So no operation has to know of this.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use crate::{
    app::App,
    crypto::{
        digest::{ShortHash, short_hash},
        seal::MasterKey,
    },
    domain::{
        access::{Caller, Right},
        endpoint::EndpointRecord,
        error::{Code, Error, Result},
        ids::{EndpointId, UserId},
        user::normal_email,
    },
    store::{
        Db,
        access::{links, users},
        settings::{branding, catalog, endpoints, profiles, tenants},
    },
};

/// How much of each value a form carries, to say later what it was.
const BRIEF_CHARS: usize = 120;

const SEALED_FOR: &[u8] = b"snapshot";

/// What a form edits or deletes.
#[derive(Clone, Debug)]
pub enum Subject {
    /// An endpoint's settings. Pausing it or rotating its secret does not change them.
    Endpoint(String, EndpointId),
    SigningSecret(String, EndpointId),
    Tenant(String),
    Profile(String),
    Branding,
    EventType(String),
    Version(String),
    User(UserId),
    /// By email.
    Invitation(String),
}

impl Subject {
    fn noun(&self) -> &'static str {
        match self {
            Self::Endpoint(..) | Self::SigningSecret(..) => "endpoint",
            Self::Tenant(_) => "tenant",
            Self::Profile(_) => "profile",
            Self::Branding => "brand",
            Self::EventType(_) => "event type",
            Self::Version(_) => "version",
            Self::User(_) => "user",
            Self::Invitation(_) => "invitation",
        }
    }

    /// For a form that is submitted after its subject has gone.
    pub fn deleted(&self) -> Error {
        let detail = format!("This {} was deleted after you opened the form, so nothing was changed.", self.noun());
        Error::new(Code::NotFound, detail)
    }

    /// As it is now, or `None` if it does not exist.
    pub async fn observe(&self, app: &App, caller: &Caller) -> Result<Option<Observation>> {
        match self {
            Self::Endpoint(tenant_id, _) | Self::SigningSecret(tenant_id, _) => {
                caller.require(Right::ReadWebhooks).and_then(|()| caller.require_grant(tenant_id))?;
            }
            Self::User(_) | Self::Invitation(_) => caller.require(Right::ManageUsers)?,
            _ => caller.require(Right::Inspect)?,
        }
        let (subject, shared) = (self.clone(), app.clone());
        app.store.read(move |db| subject.read(db, &shared)).await
    }

    fn read(&self, db: &Db, app: &App) -> Result<Option<Observation>> {
        let endpoint = |tenant_id, id| endpoints::find(db, tenants::find(db, tenant_id)?.key, id);
        let gone = || self.deleted();
        let read = || match self {
            Self::Endpoint(tenant_id, id) => Observation::of_endpoint(&endpoint(tenant_id, *id)?, app.master_key()),
            Self::SigningSecret(tenant_id, id) => {
                let credentials = app.master_key().open_credentials(&endpoint(tenant_id, *id)?)?;
                Observation::default().with("signingSecret", &(), &credentials.secret)
            }
            // Its key tells it from a later tenant with the same id, whatever the clock says.
            Self::Tenant(id) => {
                let tenant = tenants::get(db, id)?.ok_or_else(gone)?;
                Observation::of(&tenant)?.with(CREATION, &tenant.created_at, &tenants::find(db, id)?.key.0)
            }
            Self::Profile(name) => Observation::of(&profiles::get(db, name)?.ok_or_else(gone)?),
            Self::Branding => {
                let whole = branding::get(db)?;
                Observation::of(&whole)?.with("logo", &(), &whole.logo)
            }
            Self::EventType(name) => Observation::of(&catalog::event_type(db, name)?.ok_or_else(gone)?),
            Self::Version(name) => {
                let mut versions = catalog::versions(db)?.into_iter();
                Observation::of(&versions.find(|stored| stored.version.to_string() == *name).ok_or_else(gone)?)
            }
            Self::User(id) => {
                let role = users::find(db, *id)?.role.to_string();
                Observation::default().with("role", &role, &())
            }
            Self::Invitation(email) => {
                let mut open = links::invitations(db, app.clock.now())?.into_iter();
                let invitation = open.find(|it| it.email == normal_email(email)).ok_or_else(gone)?;
                Observation::default().with("role", &invitation.role.to_string(), &invitation.expires_at)
            }
        };
        match read() {
            Err(error) if error.code == Code::NotFound => Ok(None),
            found => found.map(Some),
        }
    }
}

/// The field that differs when the subject has been deleted, and another made under its name.
const CREATION: &str = "createdAt";

/// A subject's fields at one moment, under the API's names.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Observation(IndexMap<String, ObservedField>);

#[derive(Clone, Serialize, Deserialize)]
struct ObservedField {
    digest: ShortHash,
    brief: String,
    /// A form does not carry this.
    #[serde(skip)]
    whole: String,
}

/// One field that differs between two observations. Credentials are masked in both values, which can then be equal.
#[derive(Clone, Debug)]
pub struct Difference {
    pub field: String,
    /// Cut short, if it is long.
    pub was: String,
    pub now: String,
}

impl Difference {
    /// The portal shows neither the team's own names and notes, nor a profile's name as it is stored.
    pub fn for_customer(self) -> Option<Self> {
        match self.field.as_str() {
            "uid" | "metadata" => None,
            "profile" => Some(Self { was: String::new(), now: String::new(), ..self }),
            _ => Some(self),
        }
    }
}

impl Observation {
    pub(super) fn of(subject: &impl Serialize) -> Result<Self> {
        // By way of text, which keeps the order and the digits of stored JSON.
        let json = serde_json::to_string(subject).map_err(Error::internal)?;
        let mut fields: IndexMap<String, &RawValue> = serde_json::from_str(&json).map_err(Error::internal)?;
        // It moves with every save, whether or not that changed anything.
        fields.shift_remove("updatedAt");
        fields.iter().try_fold(Self::default(), |all, (name, value)| all.with(&camel_case(name), value, &()))
    }

    pub(super) fn of_endpoint(endpoint: &EndpointRecord, master_key: &MasterKey) -> Result<Self> {
        // One whose credentials are damaged can still be deleted.
        let (settings, credentials) = (&endpoint.settings, master_key.open_credentials(endpoint).ok());
        let mut observation = Self::of(settings)?;
        observation.0.retain(|field, _| field != "headerNames" && field != "publicKey");
        let secrets = credentials.as_ref().map(|it| (&it.client_secret, &it.client_key)).unzip();
        let (oauth2, tls) = (settings.oauth2.as_ref(), settings.tls.as_ref());
        observation
            .with("oauth2", &oauth2.map(|it| &it.token_url), &(oauth2, secrets.0))?
            .with("tls", &tls.and_then(|it| it.subject.as_ref().or(it.ca_subject.as_ref())), &(tls, secrets.1))?
            .with("profile", &endpoint.profile_name, &())?
            .with("url", &settings.url, &credentials.as_ref().map(|it| &it.url))?
            .with("headers", &settings.header_names, &credentials.as_ref().map(|it| &it.headers))
    }

    /// Sets a field. A change in `hidden` counts, but is never shown.
    fn with(mut self, field: &str, shown: &impl Serialize, hidden: &impl Serialize) -> Result<Self> {
        let shown = serde_json::to_string(shown).map_err(Error::internal)?;
        let digest = short_hash([shown.as_bytes(), &serde_json::to_vec(hidden).map_err(Error::internal)?]);
        let whole = in_words(&shown);
        let brief =
            if whole.chars().nth(BRIEF_CHARS).is_some() { format!("{whole:.BRIEF_CHARS$}…") } else { whole.clone() };
        self.0.insert(field.to_owned(), ObservedField { digest, brief, whole });
        Ok(self)
    }

    /// For a form to carry. Sealed, or a weak credential could be guessed from its digest.
    pub fn seal(&self, app: &App) -> Result<String> {
        Ok(BASE64_URL_SAFE_NO_PAD.encode(app.master_key().seal(SEALED_FOR, self)?))
    }

    pub fn open(app: &App, sealed: &str) -> Option<Self> {
        app.master_key().open(SEALED_FOR, &BASE64_URL_SAFE_NO_PAD.decode(sealed).ok()?).ok()
    }

    /// A field that only one of them has came or went with an upgrade, and is no difference.
    pub fn differences(&self, now: &Self) -> Vec<Difference> {
        let differ = |(field, now): (&String, &ObservedField)| {
            let was = self.0.get(field).filter(|was| was.digest != now.digest)?;
            Some(Difference { field: field.clone(), was: was.brief.clone(), now: now.whole.clone() })
        };
        now.0.iter().filter_map(differ).collect()
    }

    pub(super) fn changed_fields(&self, now: &Self) -> Vec<String> {
        self.differences(now).into_iter().map(|difference| difference.field).collect()
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_ascii_uppercase() + &word[1..])
}

/// A field's JSON as a form would hold it.
fn in_words(json: &str) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match serde_json::from_str(json) {
        Ok(Value::Null) => String::new(),
        Ok(Value::Bool(on)) => if on { "on" } else { "off" }.to_owned(),
        Ok(Value::String(text)) => text,
        Ok(Value::Array(items)) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        _ => json.to_owned(),
    }
}

#[derive(Clone)]
pub struct Precondition {
    pub subject: Subject,
    pub seen: Observation,
}

impl Precondition {
    pub(super) fn check(&self, db: &Db, app: &App) -> Result<()> {
        let now = self.subject.read(db, app)?.ok_or_else(|| self.subject.deleted())?;
        let happened = match self.seen.differences(&now).as_slice() {
            [] => return Ok(()),
            found if found.iter().any(|it| it.field == CREATION) => "deleted, and another was made under its id,",
            _ => "changed",
        };
        let detail = format!("This {} was {happened} after you opened the form.", self.subject.noun());
        Err(Error::new(Code::Conflict, detail))
    }
}
