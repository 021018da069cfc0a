//! Reading what people send: the checks and serde adapters that many request bodies share.

use std::{fmt::Display, marker::PhantomData, ops::RangeInclusive};

use indexmap::IndexMap;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};

use super::{
    error::{Code, Error, Result},
    json::tokens::{self, Tokens},
};

/// Parses a JSON object. An error names the field at fault.
pub fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    // Left to itself, serde also fills a struct from an array, by position.
    if !json.trim_start().starts_with('{') {
        return Err(Error::new(Code::InvalidJson, "The body must be a JSON object, starting with `{`."));
    }
    let malformed = |cause| Error::new(Code::InvalidJson, format_args!("The body is not valid JSON: {cause}."));
    let mut reader = serde_json::Deserializer::from_str(json);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| match error.inner().is_data() {
        true => misread(&error),
        false => malformed(error.into_inner()),
    })?;
    reader.end().map_err(malformed)?;
    Ok(value)
}

/// As [`parse`], passing over the named fields. Of a field that is given twice, the last counts.
pub fn parse_ignoring<T: DeserializeOwned>(json: &str, ignored: &[&str]) -> Result<T> {
    if ignored.is_empty() {
        return parse(json);
    }
    parse::<IndexMap<String, IgnoredAny>>(json)?;
    let start = |part: &str| part.as_ptr().addr() - json.as_ptr().addr();
    let (mut tokens, mut members) = (Tokens::new(json), IndexMap::new());
    tokens.next();
    while tokens.has_item() {
        let (name, value) = (tokens.key(), tokens.value());
        members.insert(tokens::text(name), start(name)..start(value) + value.len());
    }
    members.retain(|name, _| !ignored.contains(&&**name));
    members.sort_by_cached_key(|_, member| member.start);

    // What is passed over becomes space, so that an error's line and column are still those of the text as it was sent.
    let (mut kept, mut mark) = (String::with_capacity(json.len()), b'{');
    for member in members.into_values() {
        let gap = &json[kept.len()..member.start];
        let marked = gap.bytes().position(|byte| byte == mark);
        let blank = |(at, byte)| if byte == b'\n' || Some(at) == marked { char::from(byte) } else { ' ' };
        kept.extend(gap.bytes().enumerate().map(blank));
        kept.push_str(&json[member]);
        mark = b',';
    }
    kept.push_str(if kept.is_empty() { "{}" } else { "}" });
    parse(&kept)
}

/// Turns serde's complaint about a well-formed body or query into a refusal.
pub fn misread(error: &serde_path_to_error::Error<impl Display>) -> Error {
    // The complaint quotes the value, which can be as long as the body.
    let refusal = Error::new(Code::InvalidRequest, format_args!("{:.600}", in_json_terms(error.inner().to_string())));
    match error.path().iter().next() {
        Some(_) => refusal.at(format_args!("{:.200}", error.path().to_string())),
        None => refusal,
    }
}

/// serde names the Rust type that it expected, which tells a client nothing.
fn in_json_terms(complaint: String) -> String {
    let Some((found, rest)) = complaint.rsplit_once(", expected ") else { return complaint };
    let (expected, place) = rest.split_at(rest.find(" at line ").unwrap_or(rest.len()));
    let expected = match expected {
        "u16" | "u32" | "u64" | "usize" => "a whole number within this field's range, in plain digits",
        "f64" => "a number",
        "a sequence" => "an array",
        _ if expected == "a map" || expected.starts_with("struct ") => "an object",
        _ => expected,
    };
    format!("{found}, expected {expected}{place}")
}

/// For `#[serde(default, deserialize_with)]`: tells a field that is `null` from one that is left out.
pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// For `#[serde(deserialize_with)]`: keeps at most `LIMIT + 1` items, enough to see that there are too many.
pub fn bounded<'de, const LIMIT: usize, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    struct Items<T>(usize, PhantomData<T>);

    impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an array")
        }

        fn visit_unit<E>(self) -> Result<Vec<T>, E> {
            Ok(Vec::new())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Vec<T>, A::Error> {
            let mut items = Vec::new();
            while items.len() <= self.0 {
                match array.next_element()? {
                    Some(item) => items.push(item),
                    None => return Ok(items),
                }
            }
            while array.next_element::<IgnoredAny>()?.is_some() {}
            Ok(items)
        }
    }

    deserializer.deserialize_any(Items(LIMIT, PhantomData))
}

/// A struct inside a body. Like the body itself, it must be written as an object and not as an array of its fields.
#[derive(Clone, Debug)]
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Members<T> {
            type Value = T;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(members))
            }
        }

        deserializer.deserialize_map(Members(PhantomData)).map(Self)
    }
}

pub fn within<T: PartialOrd + Display>(field: impl Display, value: T, range: RangeInclusive<T>) -> Result<T> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Error::invalid(field, format_args!("must be from {} to {}, not {value}.", range.start(), range.end())))
}

/// The items of a list such as `a, b,`, trimmed and without the empty ones.
pub fn comma_separated(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

pub fn rate_limit(per_second: Option<f64>) -> Result<()> {
    if per_second.is_some_and(|rate| !(rate > 0.0 && rate.is_finite())) {
        return Err(Error::invalid("rateLimitPerSecond", "must be above 0, or null for no limit."));
    }
    Ok(())
}

/// Checks a text's length in characters.
pub fn length(field: impl Display, text: &str, range: RangeInclusive<usize>) -> Result<()> {
    count(field, text.chars().count(), range, "characters")
}

/// A name or a label, without the space round it. `None` if that leaves nothing.
pub fn one_line(field: &str, typed: Option<&str>, most: usize) -> Result<Option<String>> {
    let Some(text) = typed.map(str::trim).filter(|text| !text.is_empty()) else { return Ok(None) };
    length(field, text, 0..=most)?;
    if text.contains(char::is_control) {
        return Err(Error::invalid(field, "must be one line, with no control characters."));
    }
    Ok(Some(text.to_owned()))
}

/// An address that a page can link to.
pub fn web_address(field: &str, typed: Option<&str>) -> Result<Option<String>> {
    let Some(text) = one_line(field, typed, 2048)? else { return Ok(None) };
    // Without its slashes, a browser would take `https:x` for a path on the page's own site.
    let is_whole = |url: url::Url| {
        matches!(url.scheme(), "http" | "https")
            && text.get(url.scheme().len()..).is_some_and(|it| it.starts_with("://"))
    };
    if url::Url::parse(&text).is_ok_and(is_whole) {
        return Ok(Some(text));
    }
    Err(Error::invalid(field, "must be a whole http or https URL, such as https://example.com/settings."))
}

pub fn count(field: impl Display, count: usize, range: RangeInclusive<usize>, of: &str) -> Result<()> {
    match (range.contains(&count), range.into_inner()) {
        (true, _) => Ok(()),
        (false, (0, most)) => Err(Error::invalid(field, format_args!("must have at most {most} {of}."))),
        (false, (least, most)) => Err(Error::invalid(field, format_args!("must have {least} to {most} {of}."))),
    }
}

/// Reads an enum from its name alone. A derived `Deserialize` would also take `{"name": null}`, and would call any
/// other type a syntax error.
macro_rules! by_name {
    ($type:ty) => {
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(|_| {
                    let names: Vec<_> = <Self as strum::VariantArray>::VARIANTS.iter().map(Self::to_string).collect();
                    serde::de::Error::custom(format_args!("must be one of {}", names.join(", ")))
                })
            }
        }
    };
}
pub(crate) use by_name;

/// Gives a type with `Display` and `FromStr` the same form in JSON, and in the OpenAPI document.
macro_rules! as_text {
    ($type:ty, $format:expr, $example:expr) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                String::deserialize(deserializer)?.trim().parse().map_err(serde::de::Error::custom)
            }
        }

        impl utoipa::PartialSchema for $type {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                let format: Option<utoipa::openapi::KnownFormat> = $format;
                utoipa::openapi::ObjectBuilder::new()
                    .schema_type(utoipa::openapi::Type::String)
                    .format(format.map(utoipa::openapi::SchemaFormat::KnownFormat))
                    .examples([$example])
                    .into()
            }
        }

        impl utoipa::ToSchema for $type {}
    };
}
pub(crate) use as_text;
