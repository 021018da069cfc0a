//! An application is a tenant.

use serde::Deserialize;
use utoipa::ToSchema;

use super::{Stated, needed, rate_limit};
use crate::domain::{
    error::{Error, Result},
    input::present,
    names::Metadata,
    tenant::TenantInput,
};

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApplicationIn {
    /// Needed, except in a PATCH.
    pub name: Option<String>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    pub uid: Stated<String>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub metadata: Stated<Metadata>,
    /// Attempts in a second, for each of its endpoints that has no rate of its own.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<u16>, minimum = 1)]
    pub throttle_rate: Stated<u16>,
    /// The older name of `throttleRate`.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<u16>, minimum = 1)]
    pub rate_limit: Stated<u16>,
}

impl ApplicationIn {
    pub fn patch(self) -> Result<TenantInput> {
        if self.name.as_ref().is_some_and(String::is_empty) {
            return Err(Error::invalid("name", "must not be empty."));
        }
        Ok(TenantInput {
            display_name: self.name.map(Some),
            uid: self.uid,
            metadata: self.metadata,
            rate_limit_per_second: rate_limit(self.throttle_rate, self.rate_limit)?,
            ..TenantInput::default()
        })
    }

    pub fn whole(self) -> Result<TenantInput> {
        let patch = self.patch()?;
        Ok(TenantInput {
            display_name: Some(needed("name", patch.display_name)?),
            uid: patch.uid.or(Some(None)),
            metadata: patch.metadata.or(Some(None)),
            rate_limit_per_second: patch.rate_limit_per_second.or(Some(None)),
            ..TenantInput::default()
        })
    }
}
