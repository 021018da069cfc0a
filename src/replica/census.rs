//! What the names in a replica say of its bases.

use std::collections::BTreeMap;

use super::name::{Base, Generation, ObjectKind, ObjectName, Point, Segment};

#[derive(Default)]
pub struct Census(BTreeMap<(Generation, Base), Tally>);

#[derive(Default)]
struct Tally {
    found_parts: u64,
    first_point: Option<Point>,
}

impl Census {
    pub fn count(&mut self, ObjectName { generation, kind }: ObjectName) {
        match kind {
            ObjectKind::Part(base, _) => self.0.entry((generation, base)).or_default().found_parts += 1,
            ObjectKind::Segment(Segment { point: Some(point), .. }) => {
                let first = &mut self.0.entry((generation, point.base)).or_default().first_point;
                *first = Some(first.map_or(point, |first| first.min(point)));
            }
            _ => {}
        }
    }

    /// Each base that a point names, oldest first, with the first such point and how many of its parts were found.
    pub fn bases(self) -> impl Iterator<Item = ((Generation, Base), Point, u64)> {
        self.0.into_iter().filter_map(|(base, tally)| Some((base, tally.first_point?, tally.found_parts)))
    }
}
