//! Proof that a caller has been checked. There is no other way into an operation.

use std::{marker::PhantomData, sync::Arc, time::Instant};

use serde::{Serialize, de::DeserializeOwned};

use super::{IdempotencyKey, precondition::Precondition};
use crate::{
    app::App,
    crypto::digest::{ShortHash, short_hash},
    domain::{
        access::{Caller, Identity, Right, WhichKey},
        catalog::{Catalog, Rules},
        error::{Code, Error, Result},
        profile::Profile,
        tenant::TenantRef,
        time::DAY,
    },
    sharing::Party,
    store::{Db, Tx, access::audit, ledger::replies::Lifetime, settings::tenants},
};

/// A [`Right`] as a type.
pub trait Need: Clone + Send + Sync + 'static {
    const RIGHT: Right;
}

macro_rules! needs {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy)]
        pub struct $name;

        impl Need for $name {
            const RIGHT: Right = Right::$name;
        }
    )*};
}

needs!(Publish, ReadEvents, ReadWebhooks, ManageWebhooks, ReadTenants, ManageTenants, ReadMetrics);
needs!(Inspect, Administer, ManageUsers);

/// What a permit is for: one tenant, or `()` for the instance.
pub trait Reach: Clone + Send + Sync + 'static {
    fn tenant(&self) -> Option<&TenantRef>;
}

impl Reach for () {
    fn tenant(&self) -> Option<&TenantRef> {
        None
    }
}

impl Reach for TenantRef {
    fn tenant(&self) -> Option<&TenantRef> {
        Some(self)
    }
}

#[derive(Clone)]
pub struct Permit<N, R = ()> {
    pub(super) app: App,
    pub(super) caller: Arc<Caller>,
    pub(super) tenant: R,
    pub(super) idempotency_key: Option<IdempotencyKey>,
    precondition: Option<Arc<Precondition>>,
    /// What the caller named the tenant by, if that was not its id. An import may give it to another.
    pub(super) uid: Option<Arc<str>>,
    need: PhantomData<N>,
}

pub type TenantPermit<N> = Permit<N, TenantRef>;

impl<N: Need> Permit<N> {
    pub fn for_instance(app: &App, caller: Arc<Caller>) -> Result<Self> {
        caller.require(N::RIGHT)?;
        Ok(Self::checked(app, caller, ()))
    }
}

impl<N: Need> TenantPermit<N> {
    /// The grant is checked before the tenant is looked up, so nobody learns which others exist.
    pub async fn for_tenant(app: &App, caller: Arc<Caller>, tenant_id: &str) -> Result<Self> {
        caller.require(N::RIGHT)?;
        caller.require_grant(tenant_id)?;
        let tenant = match app.signals.routing.get(tenant_id) {
            Some(routing) => routing.tenant.clone(),
            None => {
                let id = tenant_id.to_owned();
                app.store.read(move |db| tenants::find(db, &id)).await?
            }
        };
        Ok(Self::checked(app, caller, tenant))
    }

    pub fn tenant(&self) -> &TenantRef {
        &self.tenant
    }

    /// Whether the caller can give this profile to an endpoint that now has `current`.
    pub(super) fn may_choose(&self, profile: &Profile, current: Option<&str>) -> bool {
        !self.caller.is_customer() || profile.is_open_to_customers(&self.app.config.default_profile, current)
    }

    pub(super) fn rules<'a>(&'a self, catalog: &'a Catalog) -> Rules<'a> {
        Rules { catalog, tenant: &self.tenant, strict: self.app.config.strict_catalog, admits_archived: false }
    }
}

impl<N: Need, R: Reach> Permit<N, R> {
    /// For a caller whose right and grant have just been checked.
    fn checked(app: &App, caller: Arc<Caller>, tenant: R) -> Self {
        let app = app.clone();
        Self { app, caller, tenant, idempotency_key: None, precondition: None, uid: None, need: PhantomData }
    }

    /// Makes the next change happen once, however often it is asked for.
    pub fn idempotency_key(self, idempotency_key: Option<IdempotencyKey>) -> Self {
        Self { idempotency_key, ..self }
    }

    /// Makes the next change happen only if its subject is still as it was seen.
    pub fn only_if(self, precondition: Option<Arc<Precondition>>) -> Self {
        Self { precondition, ..self }
    }

    /// The same caller and reach, for another right.
    pub fn to<M: Need>(&self) -> Result<Permit<M, R>> {
        self.caller.require(M::RIGHT)?;
        Ok(Permit::checked(&self.app, self.caller.clone(), self.tenant.clone()))
    }

    /// The same caller, for a tenant that a transaction has found or made.
    pub fn within<M: Need>(&self, tenant: TenantRef) -> Result<TenantPermit<M>> {
        self.caller.require(M::RIGHT).and_then(|()| self.caller.require_grant(&tenant.id))?;
        Ok(Permit::checked(&self.app, self.caller.clone(), tenant))
    }

    /// Whether its change turned out to be a repeat, and got the first result.
    pub fn was_replayed(&self) -> bool {
        self.idempotency_key.as_ref().is_some_and(IdempotencyKey::was_replayed)
    }

    /// Whose turn its work takes.
    pub fn party(&self) -> Party {
        self.tenant.tenant().map_or(Party::Instance, |tenant| Party::Requests(tenant.key))
    }

    pub(super) async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Db, &Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.clone();
        self.app.store.read_for(self.party(), move |db| query(db, &permit)).await
    }

    /// For a job that parses one event or document at a time.
    pub(super) async fn heavy<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.app.heavy(self.party(), self.app.config.max_payload_bytes, job).await
    }

    /// Refuses a customer who has used up their tenant's allowance. For costly work that comes before a change.
    pub(super) fn check_allowance(&self) -> Result<()> {
        self.draw_on_allowance(false)
    }

    /// The same, and counts one against it. Every change does so, whichever door it came by.
    pub(super) fn spend_allowance(&self) -> Result<()> {
        self.draw_on_allowance(true)
    }

    fn draw_on_allowance(&self, counts: bool) -> Result<()> {
        let Some(tenant) = self.tenant.tenant().filter(|_| self.caller.is_customer()) else { return Ok(()) };
        let (mut changes, now) = (self.app.portal_changes.lock(), Instant::now());
        if !changes.has_room(&tenant.key, now) {
            return Err(Error::new(Code::Throttled, "Too many changes. Wait a minute, then try again."));
        }
        if counts {
            changes.count(tenant.key, now);
        }
        Ok(())
    }

    /// Makes a change, and commits it with its idempotency key. A repeat gets the first result instead.
    pub(super) async fn change<T: Serialize + DeserializeOwned + Send + 'static>(
        &self,
        change: impl FnOnce(&mut Tx, &Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.spend_allowance()?;
        let permit = self.clone();
        let write = self.app.store.write_for(self.party(), 1, move |tx| {
            let tenant = permit.tenant.tenant().map(|tenant| tenant.key);
            // It may have been deleted since the permit was made.
            tenant.map(|tenant| tenants::revisions(tx, tenant)).transpose()?;
            let change = |tx: &mut Tx| {
                permit.precondition.as_ref().map(|precondition| precondition.check(tx, &permit.app)).transpose()?;
                change(tx, &permit)
            };
            let Some(idempotency_key) = &permit.idempotency_key else { return change(tx) };
            let (master_key, hash) = (permit.app.master_key(), permit.key_hash(idempotency_key));
            if let Some(first) = idempotency_key.recall(tx, master_key, hash, tx.now)? {
                return Ok(first);
            }
            let result = change(tx)?;
            idempotency_key.remember(tx, master_key, hash, tenant, Lifetime::Until(tx.now + DAY), &result)?;
            Ok(result)
        });
        write.await
    }

    /// The first result, if this is a repeat. For changes that do much before they reach [`Self::change`].
    pub(super) async fn recall<T: DeserializeOwned + Send + 'static>(&self) -> Result<Option<T>> {
        let Some(idempotency_key) = self.idempotency_key.clone() else { return Ok(None) };
        self.read(move |db, permit| {
            idempotency_key.recall(
                db,
                permit.app.master_key(),
                permit.key_hash(&idempotency_key),
                permit.app.clock.now(),
            )
        })
        .await
    }

    pub(super) fn key_hash(&self, idempotency_key: &IdempotencyKey) -> ShortHash {
        let tenant = self.tenant.tenant().map_or(0, |tenant| tenant.key.0);
        let owner = match &self.caller.identity {
            Identity::Key { which: WhichKey::Admin(hash), .. } => hash,
            _ => self.caller.actor.as_bytes(),
        };
        short_hash([owner, &tenant.to_be_bytes(), idempotency_key.key().as_bytes()])
    }

    pub(super) fn audit(&self, tx: &Tx, action: &str, target: &str) -> Result<()> {
        audit::insert(tx, &self.caller.actor, action, self.tenant.tenant().map(|tenant| &*tenant.id), target)
    }
}
