//! Custom profiles.

use super::{
    Permit, TenantPermit,
    existing::Existing,
    permit::{Administer, Inspect, ReadWebhooks},
};
use crate::{
    domain::{
        endpoint::Endpoint,
        error::{Code, Error, Result},
        page::{List, Page, PageQuery},
        profile::{self, Profile, ProfileDefinition, ProfileInput},
    },
    store::{
        Db,
        settings::{endpoints, profiles},
    },
};

pub async fn list(permit: &Permit<Inspect>, page: &PageQuery) -> Result<Page<Profile>> {
    let paging = page.paging(List::Profiles)?;
    permit.read(move |db, _| profiles::list(db, paging)).await
}

/// The profiles that the caller can give an endpoint that now has `current`, oldest first.
pub async fn choices(permit: &TenantPermit<ReadWebhooks>, current: Option<&str>) -> Result<Vec<Profile>> {
    let mut profiles = permit.read(|db, _| profiles::all(db)).await?;
    profiles.retain(|profile| permit.may_choose(profile, current));
    Ok(profiles)
}

pub async fn get(permit: &Permit<Inspect>, name: String) -> Result<Profile> {
    permit.read(move |db, _| find(db, &name)).await
}

fn find(db: &Db, name: &str) -> Result<Profile> {
    profiles::get(db, name)?.ok_or_else(|| Error::not_found("profile"))
}

fn check_is_custom(profile: &Profile) -> Result<()> {
    if profile.built_in {
        return Err(Error::new(
            Code::Conflict,
            "is a built-in profile, of which only `portal` can be set. Add your own.",
        )
        .at("name"));
    }
    Ok(())
}

pub async fn create(permit: &Permit<Administer>, name: String, input: ProfileInput) -> Result<Profile> {
    save(permit, name, input, Existing::Refuse).await
}

/// Creates or updates.
pub async fn put(permit: &Permit<Administer>, name: String, input: ProfileInput) -> Result<Profile> {
    save(permit, name, input, Existing::Update).await
}

async fn save(permit: &Permit<Administer>, name: String, input: ProfileInput, existing: Existing) -> Result<Profile> {
    let put = permit.change(move |tx, permit| {
        let stored = profiles::get(tx, &name)?;
        existing.check("name", stored.is_some())?;
        let start = match stored.clone() {
            Some(stored) => stored,
            None => {
                // Only a new name is checked, because a built-in one may have a dot.
                profile::check_name(&name)?;
                let definition = find(tx, &permit.app.config.default_profile)?.definition.without_own_headers();
                Profile { name, built_in: false, portal: false, definition }
            }
        };
        let (portal, definition) = (input.portal, start.definition.clone().edited(input));
        if portal.is_none() || definition.as_ref() != Ok(&start.definition) {
            check_is_custom(&start)?;
        }
        let profile = Profile { portal: portal.unwrap_or(start.portal), definition: definition?, ..start };
        if let Some(field) = profile.definition.hmac_field()
            && let count @ 1.. = profiles::count_ed25519_endpoints(tx, &profile.name)?
        {
            let detail = format!(
                "cannot be sent to endpoints that sign with ed25519, of which this profile has {count}. Give them the \
                 profile standard first."
            );
            return Err(Error::invalid(field, detail));
        }
        profiles::put(tx, &profile)?;
        permit.audit_put(tx, "profile.put", &profile.name, stored.as_ref(), &profile)?;
        Ok(profile)
    });
    put.await
}

/// An endpoint's fixed header that its profile would begin to set, and so replace.
pub struct Clash {
    pub header: String,
    pub tenant_id: String,
    pub endpoint: Endpoint,
}

/// What an edit would clash with. Clashes that the profile has already are not its doing.
pub async fn clashes(permit: &Permit<Inspect>, name: String, input: ProfileInput) -> Result<Vec<Clash>> {
    let clashes = permit.read(move |db, permit| {
        let stored = find(db, &name)?.definition;
        let sets = |profile: &ProfileDefinition| -> Vec<_> {
            profile.headers().into_iter().map(|(header, _)| header.to_ascii_lowercase()).collect()
        };
        let before = sets(&stored);
        let mut added = sets(&stored.edited(input)?);
        added.retain(|header| !before.contains(header));
        let mut clashes = Vec::new();
        for key in if added.is_empty() { Vec::new() } else { profiles::endpoints(db, &name)? } {
            let Some(record) = endpoints::get(db, key)? else { continue };
            let (tenant_id, endpoint) = (record.tenant.id.to_string(), record.view(permit.app.clock.now()));
            for header in endpoint.headers.keys().filter(|header| added.contains(&header.to_ascii_lowercase())) {
                clashes.push(Clash {
                    header: header.clone(),
                    tenant_id: tenant_id.clone(),
                    endpoint: endpoint.clone(),
                });
            }
        }
        Ok(clashes)
    });
    clashes.await
}

pub async fn delete(permit: &Permit<Administer>, name: String) -> Result<()> {
    let delete = permit.change(move |tx, permit| {
        let default = &permit.app.config.default_profile;
        check_is_custom(&find(tx, &name)?)?;
        let in_use = match profiles::count_endpoints(tx, &name)? {
            0 if name == *default => "It is the --default-profile. Start Hookwell with another first.".to_owned(),
            0 => return profiles::delete(tx, &name, default).and_then(|()| permit.audit(tx, "profile.delete", &name)),
            count => format!("Endpoints that use it: {count}. Give them another profile first."),
        };
        Err(Error::new(Code::Conflict, format_args!("This profile is in use. {in_use}")))
    });
    delete.await
}
