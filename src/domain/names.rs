//! What callers name and note for themselves: uids, channels and metadata.

use indexmap::IndexMap;

use super::{
    error::{Error, Result},
    input,
};

pub type Metadata = IndexMap<String, String>;

const MAX_METADATA_BYTES: usize = 4096;

/// A name can stand in a URL's path as it is.
fn check(field: impl std::fmt::Display, name: &str, longest: usize) -> Result<()> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.:-".contains(&byte);
    if (1..=longest).contains(&name.len()) && name.bytes().all(allowed) && !matches!(name, "." | "..") {
        return Ok(());
    }
    Err(Error::invalid(field, format_args!("must be 1 to {longest} letters, digits, _, ., : and -.")))
}

/// Trims it.
pub fn uid(field: &str, typed: &str) -> Result<String> {
    check(field, typed.trim(), 256).map(|()| typed.trim().to_owned())
}

/// Trims them, and drops repeats.
pub fn channels(typed: &[String], most: usize) -> Result<Vec<String>> {
    input::count("channels", typed.len(), 0..=most, "channels")?;
    let mut channels = Vec::<String>::new();
    for (index, name) in typed.iter().map(|name| name.trim()).enumerate() {
        check(format_args!("channels[{index}]"), name, 128)?;
        if !channels.iter().any(|known| known == name) {
            channels.push(name.to_owned());
        }
    }
    Ok(channels)
}

pub fn check_metadata(metadata: &Metadata) -> Result<()> {
    let bytes = metadata.iter().map(|(name, value)| name.len() + value.len()).sum();
    input::count("metadata", bytes, 0..=MAX_METADATA_BYTES, "bytes in its names and values")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_trimmed_and_can_stand_in_a_path() {
        assert_eq!(uid("uid", " org:7.a-b_c\n").unwrap(), "org:7.a-b_c");
        for bad in ["", " ", "a b", "a/b", "..", "é", &"a".repeat(257)] {
            assert_eq!(uid("uid", bad).unwrap_err().field.as_deref(), Some("uid"), "{bad}");
        }
        assert_eq!(channels(&["a", " b", "a "].map(str::to_owned), 3).unwrap(), ["a", "b"]);
    }
}
