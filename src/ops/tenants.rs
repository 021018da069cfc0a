//! Tenants. A caller who is granted some sees and changes only those.

use super::{
    Permit, TenantPermit,
    permit::{ManageTenants, ReadTenants, ReadWebhooks},
    precondition::Observation,
};
use crate::{
    clock::Clock,
    domain::{
        error::{Code, Error, Result},
        page::{List, Page, PageQuery},
        tenant::{self, BUILT_IN_TENANTS, Tenant, TenantInput},
    },
    ledger::alert,
    signals::{Effect, LaneSignal},
    store::{
        Tx,
        access::{audit, keys},
        settings::{endpoints, tenants},
    },
};

pub async fn list(permit: &Permit<ReadTenants>, page: &PageQuery) -> Result<Page<Tenant>> {
    let paging = page.paging(List::Tenants)?;
    let mut page = permit.read(move |db, permit| tenants::list(db, &permit.caller.tenants, paging)).await?;
    page.items.retain(|tenant| permit.caller.is_granted(&tenant.id));
    Ok(page)
}

pub async fn get(permit: &Permit<ReadTenants>, id: String) -> Result<Tenant> {
    permit.caller.require_grant(&id)?;
    permit.read(move |db, _| tenants::get(db, &id)?.ok_or_else(|| Error::not_found("tenant"))).await
}

/// The permit's own tenant, which its customer may see too.
pub async fn own(permit: &TenantPermit<ReadWebhooks>) -> Result<Tenant> {
    permit.read(|db, permit| tenants::get(db, &permit.tenant.id)?.ok_or_else(|| Error::not_found("tenant"))).await
}

pub async fn create(permit: &Permit<ManageTenants>, input: TenantInput) -> Result<Tenant> {
    let id = input.id.as_ref().map_or_else(|| new_id(&permit.app.clock), |id| id.trim().to_owned());
    check(permit, &id, &input)?;
    let create = permit.change(move |tx, permit| match tenants::get(tx, &id)? {
        Some(_) => Err(Error::taken("id")),
        None => save(tx, permit, id, input),
    });
    create.await
}

pub(super) fn new_id(clock: &Clock) -> String {
    format!("ten_{}", clock.uuid().simple())
}

/// Creates or updates.
pub async fn put(permit: &Permit<ManageTenants>, id: String, input: TenantInput) -> Result<Tenant> {
    check(permit, &id, &input)?;
    if input.id.as_ref().is_some_and(|stated| *stated != id) {
        return Err(Error::invalid("id", "differs from the one in the path, and cannot be changed. Leave it out."));
    }
    permit.change(move |tx, permit| save(tx, permit, id, input)).await
}

pub(super) fn check(permit: &Permit<ManageTenants>, id: &str, input: &TenantInput) -> Result<()> {
    permit.caller.require_grant(id)?;
    tenant::check_id("id", id)?;
    input.check()
}

pub(super) fn save(tx: &mut Tx, permit: &Permit<ManageTenants>, id: String, input: TenantInput) -> Result<Tenant> {
    let stored = tenants::get(tx, &id)?;
    let action = if stored.is_some() { "tenant.update" } else { "tenant.create" };
    let entry = audit::write(tx, &permit.caller.actor, action, Some(&id), &id)?;
    let tenant = Tenant { updated_at: tx.now, ..input.apply(stored.clone().unwrap_or(Tenant::new(id, tx.now)))? };
    for (field, name) in [("id", Some(&tenant.id)), ("uid", tenant.uid.as_ref())] {
        if name.map(|name| tenants::named(tx, name)).transpose()?.flatten().is_some_and(|other| other.id != tenant.id) {
            return Err(Error::new(Code::Conflict, "is taken, as an id or a uid. Choose another.").at(field));
        }
    }
    if let Some(stored) = stored {
        entry.changed(&Observation::of(&stored)?.changed_fields(&Observation::of(&tenant)?))?;
        if stored.uid != tenant.uid {
            tx.after_commit(Effect::UidsChanged);
        }
        if stored.rate_limit_per_second != tenant.rate_limit_per_second {
            for (endpoint, _) in endpoints::keys_of_tenant(tx, tenants::find(tx, &tenant.id)?.key)? {
                tx.after_commit(Effect::Lane(endpoint, LaneSignal::Changed));
            }
        }
    }
    tenants::put(tx, &tenant).map(|()| tenant)
}

/// Nothing of the tenant can be reached or is sent after this. `upkeep` then erases its rows.
pub async fn delete(permit: &Permit<ManageTenants>, id: String) -> Result<()> {
    permit.caller.require_grant(&id)?;
    if BUILT_IN_TENANTS.contains(&id.as_str()) {
        return Err(Error::new(Code::Conflict, format_args!("The tenant `{id}` is built in, and always exists.")));
    }
    let delete = permit.change(move |tx, permit| {
        let tenant = tenants::find(tx, &id)?;
        for (endpoint, _) in endpoints::keys_of_tenant(tx, tenant.key)? {
            alert::about_deletion(tx, &permit.app.config, endpoint)?;
            endpoints::mark_deleted(tx, endpoint)?;
        }
        tenants::mark_deleted(tx, &tenant)?;
        for key in keys::withdraw_grant(tx, &id)? {
            audit::write(tx, &permit.caller.actor, "key.revoke", Some(&id), &key.id.to_string())?.about_key(&key)?;
        }
        audit::insert(tx, &permit.caller.actor, "tenant.delete", Some(&id), &id)
    });
    delete.await
}
