//! For how long the vehicle was stuck.

use nalgebra::Point3;
use record::Ending;

use super::definition::{ByDefault, Prerequisite, Scale, SimpleMetric};
use super::meter::{Context, Finding, Least, Meter};
use crate::situation::Moment;
use crate::{Category, Value};

pub(super) const STUCK_TIME: SimpleMetric = SimpleMetric {
    name: "stuck_time",
    category: Category::Safety,
    scale: Scale::SECONDS,
    requires: Prerequisite::Nothing,
    by_default: ByDefault::LeftOut,
    meter: |_| Box::new(Stuck::default()),
};

/// The longest that it stayed in one spot while it had somewhere to go.
#[derive(Default)]
struct Stuck {
    since: Option<(Moment, Point3<f64>)>,
    /// Of the time's negative.
    longest: Least,
}

impl Meter for Stuck {
    fn sample(&mut self, context: &Context) {
        /// In metres: the size of a spot, and how far from its slot a follower has somewhere to go.
        const SPOT: f64 = 1.0;
        const ASTRAY: f64 = 10.0;
        let duty = &context.vehicle().duty;
        let off_slot = context.situation.off_slot(context.index);
        let must_move = !duty.is_waiting
            && duty.manoeuvre.is_none()
            && off_slot.map_or(duty.next_waypoint().is_some(), |off| off > ASTRAY);
        let stayed = self.since.filter(|(_, spot)| must_move && (spot - context.point()).norm() < SPOT);
        let (since, _) = *self.since.insert(stayed.unwrap_or((context.moment(), context.point())));
        self.longest.offer(-context.seconds_since(since.tick), since);
    }

    fn finding(&self, context: &Context, _ending: &Ending) -> Finding {
        let Some((time, moment)) = self.longest.0 else {
            return Finding::unmeasured("had no recorded state");
        };
        Finding::new(
            Value::Amount(time.abs()),
            format!("was stuck for {} s, starting", context.shown(time.abs(), 1)),
        )
        .at(moment)
    }
}
