//! Taking back the newest API version, for as long as nothing has come to depend on it.

use crate::{
    domain::{
        error::{Code, Error, Result},
        version::ApiVersion,
    },
    ops::{Permit, permit::Administer},
    store::{
        Db,
        ledger::{
            events,
            timeline::{self, KeyRange},
        },
        settings::{catalog, versions},
    },
};

/// Events that one read looks through.
const STEP_KEYS: i64 = 20_000;

/// Why [`delete_version`] would refuse, as far as a quick look can tell.
pub async fn obstacle(permit: &Permit<Administer>, version: ApiVersion) -> Result<Option<Error>> {
    match permit.read(move |db, _| check_newest(db, version)).await {
        Err(error) if error.code == Code::Conflict => Ok(Some(error)),
        checked => checked.map(|_| None),
    }
}

pub async fn delete_version(permit: &Permit<Administer>, version: ApiVersion) -> Result<()> {
    if permit.recall::<()>().await?.is_some() {
        return Ok(());
    }
    // A version that is in use nearly always shows among the newest events. To be sure that it is not takes them all,
    // so they are read in steps, outside the writer, which then looks only at those that came meanwhile.
    let KeyRange { start: mut end, end: unread_from } = permit.read(move |db, _| check_newest(db, version)).await?;
    let oldest = permit.read(|db, _| events::oldest(db, &(0..i64::MAX), 1)).await?.pop().map_or(end, |key| key.0);
    while end > oldest {
        let keys = end - STEP_KEYS..end;
        end = keys.start;
        permit.read(move |db, _| check_events(db, version, &keys)).await?;
    }
    let delete = permit.change(move |tx, permit| {
        check_settings(tx, version)?;
        check_events(tx, version, &(unread_from..i64::MAX))?;
        versions::delete(tx, version)?;
        catalog::changed(tx)?;
        permit.audit(tx, "version.delete", &version.to_string())
    });
    delete.await
}

/// Checks the settings and the newest events, and returns the keys of those.
fn check_newest(db: &Db, version: ApiVersion) -> Result<KeyRange> {
    let end = timeline::last_key(db)?.0 + 1;
    let keys = end - STEP_KEYS..end;
    check_settings(db, version)?;
    check_events(db, version, &keys).map(|()| keys)
}

fn check_settings(db: &Db, version: ApiVersion) -> Result<()> {
    let known: Vec<_> = catalog::versions(db)?.into_iter().map(|stored| stored.version).collect();
    let why = match (known.as_slice(), versions::pinned_endpoints(db, version)?.as_slice()) {
        _ if !known.contains(&version) => return Err(Error::not_found("version")),
        _ if version == ApiVersion::FIRST => "it is the first, and there is always one.".to_owned(),
        ([.., newest], _) if *newest != version => format!("only the newest can be, which is {newest}."),
        (_, []) => return Ok(()),
        (_, [only]) => format!("the endpoint {only} is pinned to it. Pin that to an earlier version first."),
        (_, pinned @ [oldest, ..]) => {
            format!(
                "{} endpoints are pinned to it, such as {oldest}. Pin them to an earlier version first.",
                pinned.len()
            )
        }
    };
    Err(refusal(version, &why))
}

fn check_events(db: &Db, version: ApiVersion, keys: &KeyRange) -> Result<()> {
    let Some(event) = versions::event_in(db, version, keys)? else { return Ok(()) };
    let why =
        format!("events have been published in it, such as {event}. It can go once they have expired or been erased.");
    Err(refusal(version, &why))
}

fn refusal(version: ApiVersion, why: &str) -> Error {
    Error::new(Code::Conflict, format_args!("The version {version} cannot be deleted: {why}"))
}
