//! What the vehicle hit, and how hard.

use record::{EndReason, Event};
use tasks::{Criterion, Limit};
use world::objects::ObjectClass;

use super::definition::{DefaultCriterion, MetricPrerequisite, MetricScale, SimpleMetric};
use super::meter::{Meter, MeterContext, MeterResult};
use crate::run_state::TimeAndPlace;
use crate::{MetricCategory, MetricValue};

struct RecordedCollision {
    finding: MeterResult,
    speed: f64,
    is_with_person: bool,
}

impl RecordedCollision {
    /// `None` for any other event, and for another vehicle's or another phase's collision.
    fn of(event: &Event, context: &MeterContext) -> Option<Self> {
        let Event::Collision { vehicle, other, class, position: [x, y, _], speed, .. } = event else {
            return None;
        };
        let moment = TimeAndPlace { position: [*x, *y].into(), ..context.time_and_place() };
        let words = format!("hit {other} at {} m/s,", context.shown(*speed, 1));
        (*vehicle == context.index && context.is_counted).then(|| Self {
            finding: MeterResult::unmeasured(words).with(other).at(moment),
            speed: *speed,
            is_with_person: *class == Some(ObjectClass::Person),
        })
    }
}

pub(super) const COLLISIONS: SimpleMetric = SimpleMetric {
    name: "collisions",
    category: MetricCategory::Safety,
    scale: MetricScale::Count,
    requires: MetricPrerequisite::Nothing,
    by_default: DefaultCriterion::HeldTo(Limit::AtMost(0.0)),
    meter: |criterion| Box::new(CollisionCountMeter::new(criterion)),
};

/// It tells of the first collision with a person, or else of the first of all.
struct CollisionCountMeter {
    /// Whether striking a person fails whatever the allowance.
    protects_people: bool,
    count: usize,
    told: Option<RecordedCollision>,
}

impl CollisionCountMeter {
    pub fn new(criterion: &Criterion) -> Self {
        let protects_people =
            matches!(criterion.limit, Some(Limit::AtMost(_))) && criterion.critical != Some(false);
        Self { protects_people, count: 0, told: None }
    }
}

impl Meter for CollisionCountMeter {
    fn event(&mut self, context: &MeterContext, event: &Event) {
        let Some(new) = RecordedCollision::of(event, &MeterContext { limit: None, ..*context }) else {
            return;
        };
        self.count += 1;
        if self.told.as_ref().is_none_or(|told| new.is_with_person && !told.is_with_person) {
            self.told = Some(new);
        }
    }

    fn result(&self, _context: &MeterContext, _ending: &EndReason) -> MeterResult {
        let is_critical = self.protects_people && self.told.as_ref().is_some_and(|told| told.is_with_person);
        let told = self
            .told
            .as_ref()
            .map_or(MeterResult::unmeasured("had hit nothing"), |told| told.finding.clone());
        MeterResult {
            value: Some(MetricValue::Count(self.count)),
            is_forfeit: is_critical,
            is_critical,
            ..told
        }
    }
}

pub(super) const IMPACT_SPEED_MAX: SimpleMetric = SimpleMetric {
    name: "impact_speed_max",
    category: MetricCategory::Safety,
    scale: MetricScale::METRES_PER_SECOND,
    requires: MetricPrerequisite::Nothing,
    by_default: DefaultCriterion::Reported,
    meter: |_| Box::new(ImpactSpeedMeter::default()),
};

/// The closing speed of the hardest collision, which is zero with none.
#[derive(Default)]
struct ImpactSpeedMeter(Option<RecordedCollision>);

impl Meter for ImpactSpeedMeter {
    fn event(&mut self, context: &MeterContext, event: &Event) {
        let is_harder =
            |new: &RecordedCollision| self.0.as_ref().is_none_or(|hardest| new.speed > hardest.speed);
        self.0 = RecordedCollision::of(event, context).filter(is_harder).or(self.0.take());
    }

    fn result(&self, _context: &MeterContext, _ending: &EndReason) -> MeterResult {
        match &self.0 {
            Some(hardest) => {
                MeterResult { value: Some(MetricValue::Amount(hardest.speed)), ..hardest.finding.clone() }
            }
            None => MeterResult::new(MetricValue::Amount(0.0), "had hit nothing"),
        }
    }
}
