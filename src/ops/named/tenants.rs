//! Tenants by id or uid. These are a team's customers, so the tenant that gets alerts is never among them.

use std::sync::Arc;

use super::Saved;
use crate::{
    app::App,
    domain::{
        access::{Caller, Right},
        error::{Code, Error, Result},
        page::{Haul, Paging},
        tenant::{ALERT_TENANT, Tenant, TenantInput},
    },
    ops::{
        self, Permit, TenantPermit,
        permit::{ManageTenants, Need, ReadTenants},
    },
    store::settings::tenants,
};

/// `None` if no tenant has that name. A caller who is granted only some is refused instead, as for any other that is not
/// theirs, so nobody learns which exist.
pub async fn permit<N: Need>(app: &App, caller: Arc<Caller>, name: &str) -> Result<Option<TenantPermit<N>>> {
    caller.require(N::RIGHT)?;
    // A publish is spared this read, and finds out in the writer.
    if N::RIGHT != Right::Publish {
        app.heed_commands().await.ok();
    }
    let permit = async {
        match id_of(app, name).await {
            Ok(id) if *id != ALERT_TENANT => TenantPermit::for_tenant(app, caller.clone(), &id).await,
            Err(error) if error.code != Code::NotFound => Err(error),
            _ if name == ALERT_TENANT || caller.tenants.is_empty() => Err(Error::not_found("tenant")),
            _ => caller.require_grant(name).and(Err(Error::not_found("tenant"))),
        }
    };
    match permit.await {
        Err(error) if error.code == Code::NotFound => Ok(None),
        Err(error) => Err(error),
        Ok(mut permit) => {
            permit.uid = (name != &*permit.tenant.id).then(|| name.into());
            Ok(Some(permit))
        }
    }
}

/// For a publish that has learned of a change since its permit was made.
pub(in crate::ops) async fn check_uid<N>(permit: &TenantPermit<N>) -> Result<()> {
    match &permit.uid {
        Some(uid) if **id_of(&permit.app, uid).await? != *permit.tenant.id => {
            Err(Error::new(Code::Overloaded, "This uid has just been given to another application. Send it again."))
        }
        _ => Ok(()),
    }
}

async fn id_of(app: &App, name: &str) -> Result<Arc<String>> {
    if let Some(id) = app.signals.uids.get(name) {
        return Ok(id);
    }
    let name: Arc<str> = name.into();
    let asked = name.clone();
    let read = app.store.read(move |db| Ok(tenants::named(db, &asked)?.ok_or_else(|| Error::not_found("tenant"))?.id));
    app.signals.uids.load(name, read).await
}

pub async fn list(permit: &Permit<ReadTenants>, paging: Paging) -> Result<Haul<Tenant>> {
    permit.read(move |db, permit| tenants::customers(db, &permit.caller.tenants, paging)).await
}

pub async fn get(permit: &TenantPermit<ReadTenants>) -> Result<Tenant> {
    ops::tenants::get(&Permit::for_instance(&permit.app, permit.caller.clone())?, permit.tenant.id.to_string()).await
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfUidIsTaken {
    Refuse,
    /// Returns the tenant that has it, unchanged.
    Get,
}

/// Its id is made up.
pub async fn create(
    permit: &Permit<ManageTenants>,
    input: TenantInput,
    if_taken: IfUidIsTaken,
) -> Result<Saved<Tenant>> {
    let create = permit.change(move |tx, permit| {
        if let (IfUidIsTaken::Get, Some(Some(uid))) = (if_taken, &input.uid)
            && let Some(tenant) = tenants::named(tx, uid.trim())?.filter(|tenant| tenant.id != ALERT_TENANT)
        {
            return permit.caller.require_grant(&tenant.id).map(|()| Saved { subject: tenant, is_new: false });
        }
        let id = ops::tenants::new_id(tx.clock);
        ops::tenants::check(permit, &id, &input)?;
        Ok(Saved { subject: ops::tenants::save(tx, permit, id, input)?, is_new: true })
    });
    create.await
}

/// Unlike a PUT by id, this does not bring back a tenant that has just been deleted.
pub async fn update(permit: &TenantPermit<ManageTenants>, input: TenantInput) -> Result<Tenant> {
    let (instance, id) = (Permit::for_instance(&permit.app, permit.caller.clone())?, permit.tenant.id.to_string());
    ops::tenants::check(&instance, &id, &input)?;
    permit.change(move |tx, _| ops::tenants::save(tx, &instance, id, input)).await
}

pub async fn delete(permit: &TenantPermit<ManageTenants>) -> Result<()> {
    ops::tenants::delete(&Permit::for_instance(&permit.app, permit.caller.clone())?, permit.tenant.id.to_string()).await
}
