//! The people who sign in to the console: users, those invited to become one, and customers in the portal.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    access::{Caller, Role},
    error::{Error, Result},
    ids::UserId,
    input,
    time::{DAY, Time},
};

pub const SETUP_LINK_LIFE: Duration = DAY;
pub const INVITATION_LIFE: Duration = Duration::from_hours(7 * 24);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct User {
    pub id: UserId,
    pub email: String,
    pub role: Role,
    pub created_at: Time,
}

/// An invitation that has not been used yet. An email has at most one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Invitation {
    pub email: String,
    pub role: Role,
    pub expires_at: Time,
}

/// Who a session belongs to.
#[derive(Clone, Debug)]
pub enum Person {
    User(User),
    Customer {
        tenant_id: String,
        read_only: bool,
        /// Whom their link was made for.
        actor: Option<String>,
        until: Time,
    },
}

impl Person {
    pub fn caller(&self) -> Caller {
        match self {
            Self::User(user) => Caller::user(&user.email, user.role),
            Self::Customer { tenant_id, read_only, actor, .. } => {
                let mut caller = Caller::portal(tenant_id, *read_only);
                // No tenant's id has a slash, so no actor can pose as another tenant's.
                caller.actor.extend(actor.iter().flat_map(|actor| ["/", actor]));
                caller
            }
        }
    }
}

pub const USER_SESSION_LIFE: Duration = Duration::from_hours(14 * 24);

/// A link that invites a user or signs one in, and works once.
// Not `Debug`, so that it cannot reach a log.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    pub url: String,
    pub expires_at: Time,
}

/// An email as it is stored and compared.
pub fn normal_email(typed: &str) -> String {
    typed.trim().to_lowercase()
}

pub fn check_email(typed: &str) -> Result<String> {
    let email = normal_email(typed);
    let is_whole = email.split_once('@').is_some_and(|(name, host)| !name.is_empty() && !host.is_empty());
    if is_whole && email.len() <= 254 && !email.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return Ok(email);
    }
    Err(Error::invalid("email", "must be an email address, such as name@example.com."))
}

pub fn check_password(password: &str) -> Result<()> {
    input::length("password", password, 10..=1024)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_email_is_the_same_however_it_is_typed() {
        assert_eq!(check_email(" Ops@Example.COM\r\n").unwrap(), "ops@example.com");
        for typed in ["", "ops", "@example.com", "ops@", "o ps@example.com", "cli", "portal:default"] {
            assert_eq!(check_email(typed).unwrap_err().field.as_deref(), Some("email"), "{typed}");
        }
    }
}
