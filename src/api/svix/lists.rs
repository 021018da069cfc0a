//! Lists as Svix pages them. `iterator` leads on in the list's order, and `prevIterator`, which starts with `-`, leads back.

#![allow(unused_qualifications, reason = "utoipa writes one for a parameter that is inlined")]

use serde::{Deserialize, Serialize};
use utoipa::{
    IntoParams, PartialSchema, ToSchema,
    openapi::{ArrayBuilder, ObjectBuilder, Ref, RefOr, Schema, Type, schema::SchemaType},
};

use super::errors::QUERY;
use crate::domain::{
    error::{Error, Result},
    input,
    page::{Cursor, Haul, List, Paging, Position, Toward, page_size},
    time::Time,
};

const BACK: char = '-';

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListResponse<T> {
    data: Vec<T>,
    iterator: Option<String>,
    prev_iterator: Option<String>,
    done: bool,
}

impl<T: ToSchema> PartialSchema for ListResponse<T> {
    fn schema() -> RefOr<Schema> {
        let iterator = || ObjectBuilder::new().schema_type(SchemaType::from_iter([Type::String, Type::Null]));
        let done = "Whether the list ends here, in the direction that was asked for. Until then a page can be short.";
        ObjectBuilder::new()
            .property("data", ArrayBuilder::new().items(RefOr::<Schema>::from(Ref::from_schema_name(T::name()))))
            .property("iterator", iterator())
            .property("prevIterator", iterator())
            .property("done", ObjectBuilder::new().schema_type(Type::Boolean).description(Some(done)))
            .required("data")
            .required("done")
            .into()
    }
}

/// Not derived, because that refers to the item's schema without defining it.
impl<T: ToSchema> ToSchema for ListResponse<T> {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        schemas.push((T::name().into(), T::schema()));
        T::schemas(schemas);
    }
}

#[derive(Deserialize, IntoParams)]
pub struct PagerQuery {
    #[param(minimum = 1, maximum = 250, default = 50)]
    limit: Option<usize>,
    /// An earlier page's `iterator` or `prevIterator`.
    iterator: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ordering {
    Ascending,
    Descending,
}

#[derive(Deserialize, IntoParams)]
pub struct OrderQuery {
    #[param(inline)]
    pub order: Option<Ordering>,
}

/// A checked request for one page.
pub struct Pager {
    pub limit: usize,
    /// Where the iterator points, without its direction.
    pub place: Option<String>,
    is_backward: bool,
    /// The way to go from there.
    pub toward: Toward,
}

impl PagerQuery {
    pub fn pager(self, order: Ordering) -> Result<Pager> {
        let iterator = self.iterator.filter(|text| !text.is_empty());
        let is_backward = iterator.as_ref().is_some_and(|text| text.starts_with(BACK));
        Ok(Pager {
            limit: page_size(self.limit).map_err(|error| error.at(QUERY))?,
            place: iterator.map(|text| text[usize::from(is_backward)..].to_owned()),
            is_backward,
            toward: if is_backward == (order == Ordering::Ascending) { Toward::Older } else { Toward::Newer },
        })
    }

    pub fn of(self, list: List, order: Ordering) -> Result<PositionPager> {
        let pager = self.pager(order)?;
        let origin = pager.place.as_ref().map(|text| Cursor::parse(list, text)).transpose();
        let origin = origin.map_err(|error| error.at("iterator").at(QUERY))?.map(|Cursor(_, position)| position);
        Ok(PositionPager { paging: Paging::from_position(list, pager.limit, origin, pager.toward), pager, list })
    }
}

impl Pager {
    /// `data` is in the order in which it was found, from the place `near` to the place `far`. An empty page that leads
    /// back keeps its iterator, so that a client can poll with it for what is new.
    pub fn reply<T>(self, mut data: Vec<T>, near: Option<String>, far: Option<String>, done: bool) -> ListResponse<T> {
        let (onward, back) = match self.is_backward {
            true => {
                data.reverse();
                (near.or_else(|| self.place.clone()), far.or(self.place))
            }
            false => (far, near.or(self.place)),
        };
        ListResponse { data, iterator: onward, prev_iterator: back.map(|place| format!("{BACK}{place}")), done }
    }
}

/// For a list whose rows have positions.
pub struct PositionPager {
    pub paging: Paging,
    pager: Pager,
    list: List,
}

impl PositionPager {
    pub fn reply<T, U>(self, Haul { mut rows, stopped_at }: Haul<T>, convert: impl FnMut(T) -> U) -> ListResponse<U> {
        let (is_full, toward) = (rows.len() > self.pager.limit, self.pager.toward);
        rows.truncate(self.pager.limit);
        let near = rows.first().map(|(first, _)| toward.pick(Toward::Newer, Toward::Older).past(*first));
        let far = stopped_at.filter(|_| !is_full).or(rows.last().map(|(last, _)| toward.past(*last)));
        let place = |position: Position| Cursor(self.list, position).to_string();
        let data = rows.into_iter().map(|(_, row)| row).map(convert).collect();
        self.pager.reply(data, near.map(place), far.map(place), !is_full && stopped_at.is_none())
    }
}

/// What every list of messages or attempts can be narrowed by.
#[derive(Deserialize, IntoParams)]
pub struct MessageFilters {
    pub channel: Option<String>,
    pub tag: Option<String>,
    pub before: Option<Time>,
    after: Option<Time>,
    /// Set apart by commas, or given again.
    #[serde(default, alias = "event_types[]")]
    #[param(value_type = Option<Vec<String>>)]
    event_types: Vec<String>,
}

impl MessageFilters {
    /// `after` leaves its own instant out.
    pub fn since(&self) -> Option<Time> {
        self.after.map(|after| Time::from_millis(after.millis() + 1))
    }

    pub fn event_types(&self) -> Result<Vec<String>> {
        let names: Vec<_> =
            self.event_types.iter().flat_map(|list| input::comma_separated(list)).map(str::to_owned).collect();
        input::count("event_types", names.len(), 0..=100, "types").map_err(|error: Error| error.at(QUERY))?;
        Ok(names)
    }
}
