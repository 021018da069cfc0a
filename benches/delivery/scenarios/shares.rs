//! Hookwell beside the relay: throughput and latency, and the memory and disk that those runs used.

use std::rc::Rc;

use anyhow::Result;

use crate::events::KIB;
use crate::load::PUBLISHERS;
use crate::options::Options;
use crate::race::{Course, Race};
use crate::report::{Samples, Table};

/// Runs each course once, however many scenarios report on it.
pub struct Races<'a> {
    options: &'a Options,
    finished: Vec<(Course, Rc<Race>)>,
}

impl<'a> Races<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, finished: Vec::new() }
    }

    pub async fn share(&mut self, title: &str, course: Course) -> Result<()> {
        let race = self.race(course).await?;
        let table = Race::table(&format!("{title}: {} KiB events, {PUBLISHERS} publishers", course.data_bytes / KIB));
        race.compare(&table, "Deliveries/s", |run| run.deliveries_per_second);
        race.compare(&table, "Server CPU per delivery, µs", |run| run.cpu_micros_per_delivery);
        race.compare(&table, "Publish to 202, p99, ms", |run| run.accept_p99_ms);
        race.compare(&table, "Connections opened to the receiver", |run| run.connections as f64);
        race.compare(&table, "Peak resident memory, MiB", |run| run.peak_mib);
        if race.hookwell.iter().any(|run| run.refused > 0) {
            table.row("Publishes refused with 503", [&Samples::of(&race.hookwell, |run| run.refused as f64), &"", &""]);
        }
        Ok(())
    }

    pub async fn latency(&mut self) -> Result<()> {
        let race = self.race(Course { paced: true, ..Course::ONE }).await?;
        let table = Race::table("Publish to receipt at 100 events/s");
        race.compare(&table, "p50, ms", |run| run.p50_ms);
        race.compare(&table, "p99, ms", |run| run.p99_ms);
        race.compare(&table, "Longest, ms", |run| run.max_ms);
        Ok(())
    }

    pub async fn memory(&mut self) -> Result<()> {
        let (one, ten) = (self.race(Course::ONE).await?, self.race(Course::TEN).await?);
        let table = Race::table("Resident memory");
        one.compare(&table, "Idle, MiB", |run| run.idle_mib);
        one.compare(&table, "Idle, not counting pages of the executable, MiB", |run| run.idle_data_mib);
        one.compare(&table, "Peak with 1 endpoint, MiB", |run| run.peak_mib);
        ten.compare(&table, "Peak with 10 endpoints, MiB", |run| run.peak_mib);
        Ok(())
    }

    pub async fn disk(&mut self) -> Result<()> {
        let (one, ten) = (self.race(Course::ONE).await?, self.race(Course::TEN).await?);
        let further_endpoints = (Course::TEN.endpoints - Course::ONE.endpoints) as f64;
        let rounds = one.disk_bytes_per_event.iter().zip(&ten.disk_bytes_per_event);
        let further: Samples = rounds.map(|(one, ten)| (ten - one) / further_endpoints).collect();
        let table = Table::new("Disk", ["Bytes"]);
        table.row("A 1 KiB event with one delivery", [&Samples::of(&one.disk_bytes_per_event, |bytes| *bytes)]);
        table.row("Each further delivery", [&further]);
        Ok(())
    }

    async fn race(&mut self, course: Course) -> Result<Rc<Race>> {
        if let Some((_, race)) = self.finished.iter().find(|(finished, _)| *finished == course) {
            return Ok(race.clone());
        }
        let race = Rc::new(Race::run(self.options, course).await?);
        self.finished.push((course, race.clone()));
        Ok(race)
    }
}
