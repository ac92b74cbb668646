//! The least distance between the tracks of two vehicles within a zone.

use nalgebra::Point2;
use record::EndReason;
use rstar::primitives::Line;
use rstar::{PointDistance, RTree};

use super::meter::{Meter, MeterContext, MeterResult, RunningMinimum};
use crate::MetricValue;
use crate::run_state::TimeAndPlace;

/// In metres, between the points of a track.
const SPACING: f64 = 0.5;

pub(super) struct TrackSeparationMeter<'a> {
    zone: &'a str,
    leader: usize,
    own: Vec<TimeAndPlace>,
    leader_track: Vec<Line<[f64; 2]>>,
    /// Where that track ends, while the leader is in the zone.
    leader_last: Option<Point2<f64>>,
}

impl<'a> TrackSeparationMeter<'a> {
    pub fn new(zone: &'a str, leader: usize) -> Self {
        Self { zone, leader, own: Vec::new(), leader_track: Vec::new(), leader_last: None }
    }
}

impl Meter for TrackSeparationMeter<'_> {
    fn sample(&mut self, context: &MeterContext) {
        let region = &context.situation.manifest.script.zones[self.zone];
        let (own, leader) = (context.position(), context.situation.vehicles[self.leader].motion.position());
        if region.contains(own) && self.own.last().is_none_or(|last| (last.position - own).norm() > SPACING) {
            self.own.push(context.time_and_place());
        }
        if !region.contains(leader) {
            self.leader_last = None;
            return;
        }
        let last = *self.leader_last.get_or_insert(leader);
        if (leader - last).norm() > SPACING {
            self.leader_track.push(Line::new(last.into(), leader.into()));
            self.leader_last = Some(leader);
        }
    }

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult {
        let (leader, zone, mut least) = (context.name_of(self.leader), self.zone, RunningMinimum::default());
        let track = RTree::bulk_load(self.leader_track.clone());
        for &moment in &self.own {
            let point: [f64; 2] = moment.position.into();
            if let Some(nearest) = track.nearest_neighbor(point) {
                least.offer(nearest.distance_2(&point).sqrt(), moment);
            }
        }
        let finding = match least.0 {
            Some((distance, moment)) => {
                let words = format!(
                    "came within {} m of the track of `{leader}` in `{zone}`",
                    context.shown(distance, 2)
                );
                MeterResult::new(MetricValue::Amount(distance), words).at(moment)
            }
            None => MeterResult::unmeasured(format!(
                "and `{leader}` had not both been in `{zone}` when {ending},"
            )),
        };
        finding.with(leader).with(zone)
    }
}
