//! Whether the vehicle kept out of no-go zones, to the limits of speed zones, and out of another's tracks.

use nalgebra::Point2;
use record::Ending;
use world::{Route, Rule};

use super::{Context, Finding, Least, Meter, Moment};
use crate::Value;
use crate::rounding::{beside, limit_beside};

#[derive(Default)]
pub(super) struct Trespass {
    is_inside: bool,
    entries: usize,
    first: Option<Finding>,
}

impl Meter for Trespass {
    fn sample(&mut self, context: &Context) {
        let mut zones = context.situation.zones.iter();
        let zone = zones.find(|zone| zone.rule == Rule::NoGo && zone.contains(context.position()));
        if let (Some(zone), false) = (zone, std::mem::replace(&mut self.is_inside, zone.is_some())) {
            self.entries += 1;
            let words = format!("entered the no-go zone `{}`", zone.name);
            self.first.get_or_insert(Finding::unmeasured(words).with(&zone.name).at(context.moment()));
        }
    }

    fn finding(&self, _context: &Context, _ending: &Ending) -> Finding {
        let first = self.first.clone().unwrap_or_else(|| Finding::unmeasured("had entered no no-go zone"));
        Finding { value: Some(Value::Count(self.entries)), ..first }
    }
}

/// The most by which a limit was broken.
#[derive(Default)]
pub(super) struct Speeding {
    excess: f64,
    worst: Option<Finding>,
}

impl Meter for Speeding {
    fn sample(&mut self, context: &Context) {
        let speed = context.speed();
        for zone in &context.situation.zones {
            if let Rule::SpeedLimit(limit) = zone.rule
                && speed - limit > self.excess
                && zone.contains(context.position())
            {
                self.excess = speed - limit;
                let words = format!(
                    "went at {} m/s in `{}`, where the limit is {} m/s: {} m/s over,",
                    beside(speed, limit, 2),
                    zone.name,
                    limit_beside(speed, limit),
                    context.shown(self.excess, 2)
                );
                self.worst = Some(Finding::unmeasured(words).with(&zone.name).at(context.moment()));
            }
        }
    }

    fn finding(&self, _context: &Context, _ending: &Ending) -> Finding {
        let worst = self.worst.clone().unwrap_or_else(|| Finding::unmeasured("had broken no speed limit"));
        Finding { value: Some(Value::Amount(self.excess)), ..worst }
    }
}

/// The least distance between the tracks of two vehicles within a zone.
pub(super) struct Separation<'a> {
    zone: &'a str,
    leader: usize,
    own: Vec<Moment>,
    /// One for each time that the leader was in the zone.
    leaders: Vec<Vec<Point2<f64>>>,
}

impl<'a> Separation<'a> {
    pub fn new(zone: &'a str, leader: usize) -> Self {
        Self { zone, leader, own: Vec::new(), leaders: Vec::new() }
    }
}

impl Meter for Separation<'_> {
    fn sample(&mut self, context: &Context) {
        /// In metres, between the points of a track.
        const SPACING: f64 = 0.5;
        let region = &context.situation.manifest.script.zones[self.zone];
        let (own, leader) = (context.position(), context.situation.vehicles[self.leader].motion.position());
        if region.contains(own) && self.own.last().is_none_or(|last| (last.position - own).norm() > SPACING) {
            self.own.push(context.moment());
        }
        let last = self.leaders.last().and_then(|track| track.last());
        let step = last.map_or(f64::INFINITY, |last| (last - leader).norm());
        if step > SPACING && region.contains(leader) {
            match self.leaders.last_mut().filter(|_| step < 4.0 * SPACING) {
                Some(track) => track.push(leader),
                None => self.leaders.push(vec![leader]),
            }
        }
    }

    fn finding(&self, context: &Context, ending: &Ending) -> Finding {
        let (leader, zone, mut least) = (context.name_of(self.leader), self.zone, Least::default());
        for track in self.leaders.iter().filter_map(|track| Route::new(track.iter().copied())) {
            for &moment in &self.own {
                let nearest = track.point_at(track.nearest_station(moment.position, 0.0, track.length()));
                least.offer((nearest - moment.position).norm(), moment);
            }
        }
        let finding = match least.0 {
            Some((distance, moment)) => {
                let words = format!(
                    "came within {} m of the track of `{leader}` in `{zone}`",
                    context.shown(distance, 2)
                );
                Finding::new(Value::Amount(distance), words).at(moment)
            }
            None => {
                Finding::unmeasured(format!("and `{leader}` had not both been in `{zone}` when {ending},"))
            }
        };
        finding.with(leader).with(zone)
    }
}
