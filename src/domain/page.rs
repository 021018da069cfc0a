//! Paging by position rather than by offset, so that rows written meanwhile shift nothing.

use std::fmt;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use utoipa::{
    IntoParams, PartialSchema, ToSchema,
    openapi::{ArrayBuilder, ObjectBuilder, Ref, RefOr, Schema, Type, schema::SchemaType},
};

use super::{
    error::{Code, Error, Result},
    input,
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next_cursor: Option<String>,
}

impl<T: ToSchema> PartialSchema for Page<T> {
    fn schema() -> RefOr<Schema> {
        let items = ArrayBuilder::new().items(RefOr::<Schema>::from(Ref::from_schema_name(T::name())));
        let next_cursor = ObjectBuilder::new()
            .schema_type(SchemaType::from_iter([Type::String, Type::Null]))
            .description(Some("Pass it as `cursor` for the next page, even if this one is short. Null on the last."));
        ObjectBuilder::new().property("items", items).required("items").property("nextCursor", next_cursor).into()
    }
}

/// Not derived, because that refers to the item's schema without defining it.
impl<T: ToSchema> ToSchema for Page<T> {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        schemas.push((T::name().into(), T::schema()));
        T::schemas(schemas);
    }
}

impl<T> Page<T> {
    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct PageQuery {
    #[param(minimum = 1, maximum = 250, default = 50)]
    pub limit: Option<usize>,
    /// The previous page's `nextCursor`.
    pub cursor: Option<String>,
}

/// Which list a cursor belongs to. The numbers are inside cursors that clients hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Events = 1,
    Deliveries = 2,
    Feed = 3,
    Tenants = 4,
    Keys = 5,
    Endpoints = 6,
    Profiles = 7,
    Audit = 8,
}

/// The sort key of a row. Lists that sort by one integer leave the second at 0.
pub type Position = (i64, i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor(pub List, pub Position);

impl Cursor {
    pub fn parse(list: List, text: &str) -> Result<Self> {
        let parse = || {
            let bytes = BASE64_URL_SAFE_NO_PAD.decode(text.trim()).ok()?;
            let (&[first, second], []) = bytes.strip_prefix(&[list as u8])?.as_chunks() else { return None };
            let position = (i64::from_be_bytes(first), i64::from_be_bytes(second));
            (0..i64::MAX).contains(&position.0).then_some(Self(list, position))
        };
        parse().ok_or_else(|| Error::new(Code::InvalidCursor, "is not from this list. Pass a cursor on unchanged."))
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(list, (first, second)) = *self;
        let bytes = [&[list as u8][..], &first.to_be_bytes(), &second.to_be_bytes()].concat();
        f.write_str(&BASE64_URL_SAFE_NO_PAD.encode(bytes))
    }
}

/// A checked request for one page.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    list: List,
    limit: usize,
    /// Rows sort strictly before this.
    pub before: Position,
}

impl Paging {
    pub fn new(list: List, limit: Option<usize>, cursor: Option<&str>) -> Result<Self> {
        let before = match cursor {
            Some(text) => Cursor::parse(list, text).map_err(|error| error.at("cursor"))?.1,
            None => (i64::MAX, i64::MAX),
        };
        Ok(Self { list, limit: page_size(limit)?, before })
    }

    /// How many rows to fetch: one more than fits shows whether there is a next page.
    pub fn fetch(&self) -> usize {
        self.limit + 1
    }

    /// Cuts rows, newest first, to a page.
    pub fn page<T>(&self, rows: Vec<(Position, T)>) -> Page<T> {
        self.page_to(rows, None)
    }

    /// The same for a search that may have stopped short. The next page then goes on from there.
    pub fn page_to<T>(&self, mut rows: Vec<(Position, T)>, stopped_at: Option<Position>) -> Page<T> {
        let next = if rows.len() > self.limit { Some(rows[self.limit - 1].0) } else { stopped_at };
        rows.truncate(self.limit);
        let next_cursor = next.map(|position| Cursor(self.list, position).to_string());
        Page { items: rows.into_iter().map(|(_, item)| item).collect(), next_cursor }
    }
}

pub fn page_size(limit: Option<usize>) -> Result<usize> {
    input::within("limit", limit.unwrap_or(50), 1..=250)
}

impl PageQuery {
    pub fn paging(&self, list: List) -> Result<Paging> {
        Paging::new(list, self.limit, self.cursor.as_deref())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::btree_set, prelude::*};

    use super::*;
    use crate::domain::json::arbitrary::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_cursor_is_url_safe_and_reads_back_in_its_own_list_only(position in (0..i64::MAX, any::<i64>())) {
            let cursor = Cursor(List::Deliveries, position);
            let text = cursor.to_string();
            prop_assert!(text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)));
            prop_assert_eq!(Cursor::parse(List::Deliveries, &format!(" {text}\r\n"))?, cursor);
            prop_assert_eq!(Cursor::parse(List::Events, &text).unwrap_err().code, Code::InvalidCursor);
        }

        #[test]
        fn only_what_a_list_could_have_written_is_a_cursor(text in "A[Q-Z][A-Za-z0-9_-]{19,21}[AE=é]") {
            if let Ok(cursor) = Cursor::parse(List::Events, &text) {
                prop_assert!(cursor.1.0 >= 0);
                prop_assert_eq!(cursor.to_string(), text);
            }
        }

        #[test]
        fn following_the_cursors_gives_every_row_once(rows in btree_set((0..6_i64, 0..4_i64), 0..20), limit in 1..6_usize) {
            let (mut pages, mut cursor) = (Vec::new(), None);
            while pages.is_empty() || cursor.is_some() {
                let paging = Paging::new(List::Events, Some(limit), cursor.as_deref())?;
                let page = paging.page(rows.range(..paging.before).rev().take(paging.fetch()).map(|row| (*row, *row)).collect());
                pages.push(page.items);
                cursor = page.next_cursor;
            }
            prop_assert_eq!(pages.len(), rows.len().div_ceil(limit).max(1));
            prop_assert_eq!(pages.concat(), Vec::from_iter(rows.into_iter().rev()));
        }
    }
}
