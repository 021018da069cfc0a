//! How the OpenAPI document describes patches. Nothing is ever read into these types.

use std::collections::HashMap;

use utoipa::ToSchema;

/// For each type, the JSON Patch that turns a version's data into that of the version before.
#[derive(ToSchema)]
#[schema(as = Downgrades)]
pub struct PatchesByType(pub HashMap<String, Vec<PatchOperation>>);

/// One operation of an RFC 6902 JSON Patch.
#[derive(ToSchema)]
pub struct PatchOperation {
    pub op: PatchVerb,
    /// A JSON Pointer.
    #[schema(example = "/total")]
    pub path: String,
    /// For `move` and `copy`.
    pub from: Option<String>,
    /// For `add`, `replace` and `test`.
    pub value: Option<serde_json::Value>,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum PatchVerb {
    Remove,
    Add,
    Replace,
    Move,
    Copy,
    Test,
}
