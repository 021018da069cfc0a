//! Choosing, from the names in a replica, the objects that make the newest whole state.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{
    census::Census,
    name::{Base, Generation, ObjectKind, ObjectName, Point, Segment},
};
use crate::domain::time::Time;

#[derive(Debug, PartialEq, Eq)]
pub struct RestorePlan {
    /// A base's parts and then the log, in the order in which to write them.
    pub objects: Vec<ObjectName>,
    pub reaches: Time,
}

/// The newest state up to `until` that can be made of `names`. `missing` gets what a newer one, or a shorter way to
/// this one, would have needed: the start of each such object's name.
pub fn plan(names: &BTreeSet<ObjectName>, until: Option<Time>, missing: &mut BTreeSet<String>) -> Option<RestorePlan> {
    let mut logs = BTreeMap::<Generation, Vec<Segment>>::new();
    for name in names {
        if let ObjectKind::Segment(segment) = name.kind {
            logs.entry(name.generation).or_default().push(segment);
        }
    }
    logs.into_iter().rev().find_map(|(generation, log)| Search { names, generation, missing }.newest(&log, until))
}

/// The time of the oldest point whose base has not been pruned.
pub fn oldest(names: &BTreeSet<ObjectName>) -> Option<Time> {
    let mut census = Census::default();
    names.iter().for_each(|name| census.count(*name));
    census.bases().filter(|(.., found_parts)| *found_parts > 0).map(|(_, point, _)| point.at).min()
}

struct Search<'a> {
    names: &'a BTreeSet<ObjectName>,
    generation: Generation,
    missing: &'a mut BTreeSet<String>,
}

impl Search<'_> {
    /// `log` is sorted by tenure and then by sequence number.
    fn newest(&mut self, log: &[Segment], until: Option<Time>) -> Option<RestorePlan> {
        let is_in_time = |point: &Point| until.is_none_or(|until| point.at <= until);
        // Each is taken out as it is walked over: if a point cannot be reached, nor can those on the way to it.
        let mut unwalked: HashMap<_, _> =
            log.iter().map(|segment| ((segment.sequence, segment.tenure), *segment)).collect();
        for tip in log.iter().rev() {
            let Some(point) = tip.point.filter(is_in_time) else { continue };
            if !unwalked.contains_key(&(tip.sequence, tip.tenure)) {
                continue;
            }
            self.note_gap_after(log, tip.sequence);
            let (mut chain, mut bases) = (Vec::new(), HashMap::<Base, bool>::new());
            let (mut next, mut whole) = ((tip.sequence, tip.tenure), None);
            while let Some(segment) = unwalked.remove(&next) {
                chain.push(self.name(ObjectKind::Segment(segment)));
                // An older base does as well, with a longer log. Those before the first whole one may have been pruned.
                let mut is_whole = |point: &Point| *bases.entry(point.base).or_insert_with(|| self.has_parts(*point));
                whole = whole.or_else(|| segment.point.filter(&mut is_whole));
                if let Some(from) = whole.filter(|from| from.base.start == segment.sequence) {
                    let objects = self.parts(from).chain(chain.into_iter().rev()).collect();
                    return Some(RestorePlan { objects, reaches: point.at });
                }
                next = (segment.sequence.saturating_sub(1), segment.previous);
            }
            let is_absent = !log.iter().any(|segment| (segment.sequence, segment.tenure) == next);
            if is_absent && whole.is_some() {
                self.missing.insert(self.generation.segment(next.0));
            }
        }
        None
    }

    /// Notes a segment that is missing between `sequence` and the next point, since it may have been a point itself.
    fn note_gap_after(&mut self, log: &[Segment], sequence: u64) {
        let later = log.iter().filter(|segment| segment.sequence > sequence);
        let next_point = later.clone().filter(|segment| segment.point.is_some()).map(|segment| segment.sequence).min();
        let present: HashSet<u64> = later.map(|segment| segment.sequence).collect();
        let end = next_point.or_else(|| present.iter().copied().max()).unwrap_or(sequence);
        let gap = (sequence..end).skip(1).find(|gap| !present.contains(gap));
        self.missing.extend(gap.map(|gap| self.generation.segment(gap)));
    }

    fn has_parts(&mut self, point: Point) -> bool {
        let absent = self.parts(point).find(|part| !self.names.contains(part));
        self.missing.extend(absent.map(|part| part.to_string()));
        absent.is_none()
    }

    fn parts(&self, point: Point) -> impl Iterator<Item = ObjectName> {
        (0..point.parts).map(move |part| self.name(ObjectKind::Part(point.base, part)))
    }

    fn name(&self, kind: ObjectKind) -> ObjectName {
        ObjectName { generation: self.generation, kind }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::{domain::json::arbitrary::seeded, replica::name::Tenure};

    const GENERATION: Generation = Generation { number: 1, database: 7 };

    /// The objects of a history, and for each point on its true line the sets of objects that can make it.
    /// A step is `(is a point, begins a base, follows a kill that left a stray segment)`.
    fn history(steps: &[(bool, bool, bool)]) -> (Vec<ObjectName>, Vec<(Time, Vec<ObjectName>)>) {
        let name = |kind| ObjectName { generation: GENERATION, kind };
        let (mut tenure, mut previous) = (Tenure::default().next(), Tenure::default());
        let (mut objects, mut line, mut bases, mut ways) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (sequence, &(is_point, begins_base, follows_kill)) in (1..).zip(steps) {
            if follows_kill {
                objects.push(name(ObjectKind::Segment(Segment { sequence, tenure, previous, point: None })));
                tenure = tenure.next();
            }
            let parts = |base| [0, 1].map(|part| name(ObjectKind::Part(base, part)));
            if begins_base || sequence == 1 {
                let base = Base { start: sequence, tenure };
                objects.extend(parts(base));
                bases.push((base, false));
            }
            let at = Time::from_millis(sequence as i64);
            let (base, is_named) = bases.last_mut().unwrap();
            *is_named |= is_point;
            let point = is_point.then_some(Point { at, base: *base, parts: 2 });
            line.push(name(ObjectKind::Segment(Segment { sequence, tenure, previous, point })));
            previous = tenure;
            let usable = bases.iter().filter(|(_, is_named)| is_point && *is_named);
            ways.extend(usable.map(|(base, _)| (at, [&parts(*base), &line[base.start as usize - 1..]].concat())));
        }
        (objects.into_iter().chain(line).collect(), ways)
    }

    #[test]
    fn a_pruned_base_is_not_missed_though_points_made_while_the_next_was_written_name_it() {
        let (name, tenure) = (|kind| ObjectName { generation: GENERATION, kind }, Tenure::default().next());
        let (pruned, kept) = (Base { start: 1, tenure }, Base { start: 5, tenure });
        let segment = |sequence: u64, base| {
            let point = Some(Point { at: Time::from_millis(sequence as i64), base, parts: 1 });
            name(ObjectKind::Segment(Segment { sequence, tenure, previous: tenure, point }))
        };
        let objects = vec![name(ObjectKind::Part(kept, 0)), segment(5, pruned), segment(6, pruned), segment(7, kept)];
        let (names, mut missing) = (BTreeSet::from_iter(objects.clone()), BTreeSet::new());

        let plan = plan(&names, None, &mut missing);

        assert_eq!((plan, missing), (Some(RestorePlan { objects, reaches: Time::from_millis(7) }), BTreeSet::new()));
        assert_eq!(oldest(&names), Some(Time::from_millis(7)));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_plan_is_the_newest_state_whose_objects_are_all_there(
            steps in vec((prop::bool::weighted(0.7), prop::bool::weighted(0.2), prop::bool::weighted(0.2)), 1..20),
            lost in vec(any::<prop::sample::Index>(), 0..3),
            until in prop::option::of(0..20_i64),
        ) {
            let (objects, ways) = history(&steps);
            prop_assert!(objects.iter().all(|name| ObjectName::parse(&name.to_string()) == Some(*name)));
            let mut names = BTreeSet::from_iter(objects.iter().copied());
            lost.iter().for_each(|index| _ = names.remove(index.get(&objects)));
            let (until, mut missing) = (until.map(Time::from_millis), BTreeSet::new());

            let plan = plan(&names, until, &mut missing);

            let in_time = ways.into_iter().filter(|(at, _)| until.is_none_or(|until| *at <= until));
            let best = in_time.rev().find(|(_, way)| way.iter().all(|name| names.contains(name)));
            prop_assert_eq!(plan, best.map(|(reaches, objects)| RestorePlan { objects, reaches }));
            prop_assert!(missing.is_empty() || !lost.is_empty(), "{missing:?}");
        }
    }
}
