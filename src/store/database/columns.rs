//! How the domain's types are stored.

use rusqlite::{
    Result, ToSql,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};
use uuid::Uuid;

use crate::domain::{
    access::Role,
    attempt::Cause,
    branding::Color,
    delivery::State,
    endpoint::PausedReason,
    ids::{ApiKeyId, EndpointId, EndpointKey, EventId, EventKey, RecoveryId, RevisionKey, TenantKey, UserId},
    portal::Theme,
    shaping::envelope::Envelope,
    time::Time,
    version::ApiVersion,
};

/// Stores each listed type as `$stored`, by the two conversions.
macro_rules! stored {
    ($stored:ty, |$value:ident| $write:expr, |$column:ident| $read:expr, for $($type:ty),+) => {$(
        impl ToSql for $type {
            fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
                let $value = self;
                Ok($write.into())
            }
        }

        impl FromSql for $type {
            fn column_result(column: ValueRef<'_>) -> FromSqlResult<Self> {
                let $column = <$stored>::column_result(column)?;
                $read.ok_or(FromSqlError::InvalidType)
            }
        }
    )+};
}

stored!(i64, |key| key.0, |key| Some(Self(key)), for TenantKey, EndpointKey, EventKey, RevisionKey);
stored!(i64, |time| time.millis(), |millis| Some(Self::from_millis(millis)), for Time);
stored!(u32, |version| version.0, |date| Some(Self(date)), for ApiVersion);
stored!(u8, |variant| *variant as u8, |number| Self::from_repr(number), for State, Envelope);
stored!(String, |variant| <&str>::from(variant), |name| name.parse().ok(), for Cause, PausedReason, Role, Theme);
stored!(String, |color| color.to_string(), |text| text.parse().ok(), for Color);
stored!(
    [u8; 16], |id| id.0.as_bytes().as_slice(), |bytes| Some(Self(Uuid::from_bytes(bytes))),
    for EventId, EndpointId, RecoveryId, ApiKeyId, UserId
);

/// A column of JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> Result<ToSqlOutput<'_>> {
        let json = serde_json::to_string(&self.0);
        json.map(Into::into).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(column: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(column.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

/// Reads a column of JSON text.
pub fn json<T: DeserializeOwned>(row: &rusqlite::Row, column: impl rusqlite::RowIndex) -> Result<T> {
    row.get(column).map(|Json(value)| value)
}

/// Reads a column of JSON text that may be NULL.
pub fn optional_json<T: DeserializeOwned>(row: &rusqlite::Row, column: impl rusqlite::RowIndex) -> Result<Option<T>> {
    Ok(row.get::<_, Option<_>>(column)?.map(|Json(value)| value))
}
