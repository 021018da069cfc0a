//! Downgrades, which edit the JSON tree: the result is JSON within the limits, and is what `json_patch` makes.

use hookwell::domain::{
    json::{MAX_DEPTH, nests_deeper_than, to_value},
    shaping::patch::{self, COPY_ALLOWANCE_BYTES, OperationError, Patch, PatchError},
};

use super::{data_and_program, is_json, plain};

pub fn check(input: &str) {
    let (data, text) = data_and_program(input);
    let Ok(patch) = Patch::parse(text) else { return };
    let ours = match patch::apply(data, [&patch]) {
        Err(PatchError::Failed { failure: OperationError::TooDeep | OperationError::TooLarge, .. }) => return,
        result => result.ok(),
    };
    if let Some(result) = &ours {
        assert!(is_json(result) && !nests_deeper_than(result, MAX_DEPTH), "{result}");
        assert!(result.len() <= 3 * data.len() + text.len() + COPY_ALLOWANCE_BYTES);
    }

    // Where the reference fails, Hookwell may have skipped an operation whose source is absent.
    if let (Some(mut theirs), Some(operations)) = (plain(data), plain(text))
        && let Ok(json_patch::Patch(operations)) = serde_json::from_value(operations)
        && json_patch::patch(&mut theirs, &operations).is_ok()
    {
        assert_eq!(ours.as_deref().map(to_value), Some(theirs));
    }
}
