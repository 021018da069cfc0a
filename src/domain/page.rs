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
    Attempts = 9,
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

/// Which way from its cursor a page lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toward {
    Older,
    Newer,
}

impl Toward {
    pub fn pick<T>(self, older: T, newer: T) -> T {
        if self == Self::Older { older } else { newer }
    }

    /// The cursor that leads this way from a row, and leaves that row out. A cursor lies just below its position.
    pub fn past(self, (first, second): Position) -> Position {
        self.pick((first, second), if second == 0 { (first + 1, 0) } else { (first, second + 1) })
    }
}

/// Starts a cursor that leads to newer rows. No other begins with a small letter.
const NEWER: char = 'n';

/// What one read has found for a page, in the order in which it was found.
pub struct Haul<T> {
    pub rows: Vec<(Position, T)>,
    /// Where the search must go on, if it stopped short.
    pub stopped_at: Option<Position>,
}

impl<T> Haul<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Haul<U> {
        let rows = self.rows.into_iter().map(|(position, row)| (position, convert(row)));
        Haul { rows: rows.collect(), stopped_at: self.stopped_at }
    }
}

/// A checked request for one page.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    list: List,
    limit: usize,
    /// The cursor's position. `None` on the first page.
    origin: Option<Position>,
    pub toward: Toward,
    /// Rows sort at or after this,
    pub from: Position,
    /// and strictly before this.
    pub before: Position,
}

impl Paging {
    pub fn new(list: List, limit: Option<usize>, cursor: Option<&str>) -> Result<Self> {
        Self::starting(list, limit, cursor, Toward::Older)
    }

    /// For a list that also takes the `newer` cursor of a [`Listing`].
    pub fn either_way(list: List, limit: Option<usize>, cursor: Option<&str>) -> Result<Self> {
        match cursor.and_then(|text| text.strip_prefix(NEWER)) {
            Some(text) => Self::starting(list, limit, Some(text), Toward::Newer),
            None => Self::new(list, limit, cursor),
        }
    }

    fn starting(list: List, limit: Option<usize>, cursor: Option<&str>, toward: Toward) -> Result<Self> {
        let cursor = cursor.map(|text| Cursor::parse(list, text)).transpose().map_err(|error| error.at("cursor"))?;
        Ok(Self::from_position(list, page_size(limit)?, cursor.map(|Cursor(_, position)| position), toward))
    }

    /// With no `origin`, it starts at whichever end `toward` leads away from.
    pub fn from_position(list: List, limit: usize, origin: Option<Position>, toward: Toward) -> Self {
        let whole = Self { list, limit, origin, toward, from: (0, 0), before: (i64::MAX, i64::MAX) };
        origin.map_or(whole, |origin| whole.resumed(origin))
    }

    /// The rows to fetch, out of a short list that is whole in memory.
    pub fn select<T>(&self, all: impl Iterator<Item = (Position, T)>) -> Vec<(Position, T)> {
        let mut rows: Vec<_> = all.filter(|(position, _)| (self.from..self.before).contains(position)).collect();
        rows.sort_unstable_by(|(one, _), (other, _)| self.toward.pick(other.cmp(one), one.cmp(other)));
        rows.truncate(self.fetch());
        rows
    }

    /// The same page, for a search that goes on from where it stopped.
    pub fn resumed(self, at: Position) -> Self {
        self.toward.pick(Self { before: at, ..self }, Self { from: at, ..self })
    }

    /// How many rows to fetch: one more than fits shows whether there is a next page.
    pub fn fetch(&self) -> usize {
        self.limit + 1
    }

    /// Cuts rows, newest first, to a page.
    pub fn page<T>(&self, rows: Vec<(Position, T)>) -> Page<T> {
        self.listing(Haul { rows, stopped_at: None }).into()
    }

    /// Cuts what was found to a page, newest first whichever way it was found.
    pub fn listing<T>(&self, Haul { mut rows, stopped_at }: Haul<T>) -> Listing<T> {
        // A cursor lies just below its position, so on the way up it has that of the first row that did not fit.
        let is_full = rows.len() > self.limit;
        let onward = if is_full { Some(rows[self.toward.pick(self.limit - 1, self.limit)].0) } else { stopped_at };
        rows.truncate(self.limit);
        if self.toward == Toward::Newer {
            rows.reverse();
        }
        let (older, newer) = self.toward.pick((onward, self.origin), (self.origin, onward));
        Listing {
            total: (older.is_none() && newer.is_none()).then_some(Total::Exactly(rows.len() as u64)),
            items: rows.into_iter().map(|(_, item)| item).collect(),
            older: older.map(|position| Cursor(self.list, position).to_string()),
            newer: newer.map(|position| format!("{NEWER}{}", Cursor(self.list, position))),
            toward: self.toward,
            is_cut_short: !is_full && stopped_at.is_some(),
        }
    }
}

/// A page for a person, who can go both ways from it.
#[derive(Debug)]
pub struct Listing<T> {
    pub items: Vec<T>,
    pub older: Option<String>,
    pub newer: Option<String>,
    /// The way that led to it.
    pub toward: Toward,
    /// The search stopped before it had filled the page or come to the end.
    pub is_cut_short: bool,
    /// Of all pages, where that is cheap to learn.
    pub total: Option<Total>,
}

impl<T> From<Listing<T>> for Page<T> {
    fn from(listing: Listing<T>) -> Self {
        Self { items: listing.items, next_cursor: listing.older }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Total {
    Exactly(u64),
    MoreThan(u64),
}

/// Adds up counts of rows, and gives up where counting stops being cheap.
#[derive(Default)]
pub struct BoundedCount(u64);

impl BoundedCount {
    const MOST: u64 = 10_000;

    /// `count` is told how far it need go.
    pub fn add(&mut self, count: impl FnOnce(u64) -> Result<u64>) -> Result<()> {
        if self.0 <= Self::MOST {
            self.0 += count(Self::MOST + 1 - self.0)?;
        }
        Ok(())
    }

    pub fn total(self) -> Total {
        if self.0 > Self::MOST { Total::MoreThan(Self::MOST) } else { Total::Exactly(self.0) }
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
