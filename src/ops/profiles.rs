//! Custom profiles.

use super::{
    Permit, TenantPermit,
    existing::Existing,
    permit::{Administer, Inspect, ReadWebhooks},
};
use crate::{
    domain::{
        error::{Code, Error, Result},
        page::{List, Page, PageQuery},
        profile::{self, Profile, ProfileInput},
    },
    store::{Db, settings::profiles},
};

pub async fn list(permit: &Permit<Inspect>, page: &PageQuery) -> Result<Page<Profile>> {
    let paging = page.paging(List::Profiles)?;
    permit.read(move |db, _| profiles::list(db, paging)).await
}

/// The profiles that an endpoint can be given, oldest first.
pub async fn choices(permit: &TenantPermit<ReadWebhooks>) -> Result<Vec<Profile>> {
    permit.read(|db, _| profiles::names(db)?.iter().map(|name| find(db, name)).collect()).await
}

pub async fn get(permit: &Permit<Inspect>, name: String) -> Result<Profile> {
    permit.read(move |db, _| find(db, &name)).await
}

fn find(db: &Db, name: &str) -> Result<Profile> {
    profiles::get(db, name)?.ok_or_else(|| Error::not_found("profile"))
}

fn check_is_custom(profile: &Profile) -> Result<()> {
    if profile.built_in {
        return Err(Error::new(Code::Conflict, "is a built-in profile, which is read-only. Add your own.").at("name"));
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
    profile::check_name(&name)?;
    let put = permit.change(move |tx, permit| {
        let stored = profiles::get(tx, &name)?;
        existing.check("name", stored.is_some())?;
        let start = match stored {
            Some(stored) => check_is_custom(&stored).map(|()| stored.definition)?,
            None => find(tx, &permit.app.config.default_profile)?.definition.without_own_headers(),
        };
        let profile = Profile { name, built_in: false, definition: start.edited(input)? };
        profiles::put(tx, &profile)?;
        permit.audit(tx, "profile.put", &profile.name)?;
        Ok(profile)
    });
    put.await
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
