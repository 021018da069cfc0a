//! Finding stored settings that this release cannot read. They fail deliveries, never a publish, so `check` names them.

use super::{catalog, endpoints};
use crate::{
    domain::{error::Result, shaping::schema::Schema},
    store::{
        Db,
        database::{connection::open_reader, db::first, folder::Folder},
    },
};

/// A sentence for each.
pub fn find(folder: &Folder) -> Result<Vec<String>> {
    let connection = open_reader(&folder.database())?;
    let db = Db::new(&connection);
    let mut faults = Vec::new();
    for key in db.all("SELECT key FROM endpoints WHERE deleted_at IS NULL", [], first)? {
        let Some(endpoint) = endpoints::get(&db, key)? else { continue };
        let errors = [endpoint.settings.parsed_condition().err(), endpoint.settings.parsed_template().err()];
        let (label, tenant) = (endpoint.label(), &endpoint.tenant.id);
        faults.extend(
            errors.into_iter().flatten().map(|why| {
                format!("Endpoint {label} of tenant {tenant} fails every delivery until it is edited: {why}")
            }),
        );
    }
    for version in catalog::versions(&db)? {
        let name = version.version;
        faults.extend(version.patches().err().map(|why| format!("Version {name} cannot be downgraded: {why}")));
    }
    for entry in catalog::event_types(&db)? {
        let why = entry.enforced_schema().and_then(|schema| Schema::compile(schema.get()).err());
        faults.extend(why.map(|why| format!("The schema of {} is not enforced until it is edited: {why}", entry.name)));
    }
    Ok(faults)
}
