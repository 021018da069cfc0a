//! Catalog files: what is imported can be exported and imported again, and a schema lifted from OpenAPI stands alone.

use std::collections::HashSet;

use hookwell::domain::{
    catalog::{EventType, file::CatalogFile},
    json::to_value,
    shaping::schema::subschemas,
};

pub fn check(text: &str) {
    for enforce in [false, true] {
        // What cannot be read without its schemas cannot be read with them.
        let Ok(file) = CatalogFile::read(text, Some(enforce)) else { return };
        let types = types(&file);
        let exported = export(&file);
        assert_eq!(export(&CatalogFile::read(&exported, None).expect("an export can be imported")), exported);

        if file.is_openapi {
            assert_eq!(types.iter().map(|entry| &entry.name).collect::<HashSet<_>>().len(), types.len());
        }
        // A schema that the public catalog describes is taken back as it is.
        if file.is_openapi && !text.contains("x-event") {
            types.iter().filter_map(|entry| entry.schema.as_ref()).for_each(|schema| stands_alone(schema.get()));
        }
    }
}

fn types(file: &CatalogFile) -> Vec<EventType> {
    file.events.iter().map(|(name, entry)| entry.clone().apply(name.clone(), None)).collect()
}

fn export(file: &CatalogFile) -> String {
    let (events, versions) = (serde_json::to_string(&types(file)), serde_json::to_string(&file.versions));
    format!(r#"{{"events":{},"versions":{}}}"#, events.unwrap(), versions.unwrap())
}

fn stands_alone(schema: &str) {
    let root = to_value(schema);
    subschemas::each(&mut root.clone(), &mut |members| {
        if let Some(reference) = members.get("$ref").and_then(|reference| reference.as_str()) {
            let target = reference.strip_prefix('#').and_then(|pointer| root.pointer(pointer));
            assert!(target.is_some() || !root.is_object(), "{reference} leads out of {schema}");
        }
    });
}
