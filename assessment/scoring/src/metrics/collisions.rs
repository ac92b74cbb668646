//! What the vehicle hit, and how hard.

use record::{Ending, Event};
use tasks::{Criterion, Limit};
use world::objects::Class;

use super::definition::{ByDefault, Prerequisite, Scale, SimpleMetric};
use super::meter::{Context, Finding, Meter};
use crate::situation::Moment;
use crate::{Category, Value};

struct Collision {
    finding: Finding,
    speed: f64,
    is_with_person: bool,
}

impl Collision {
    /// `None` for any other event, and for another vehicle's or another phase's collision.
    fn of(event: &Event, context: &Context) -> Option<Self> {
        let Event::Collision { vehicle, other, class, position: [x, y, _], speed, .. } = event else {
            return None;
        };
        let moment = Moment { position: [*x, *y].into(), ..context.moment() };
        let words = format!("hit {other} at {} m/s,", context.shown(*speed, 1));
        (*vehicle == context.index && context.is_counted).then(|| Self {
            finding: Finding::unmeasured(words).with(other).at(moment),
            speed: *speed,
            is_with_person: *class == Some(Class::Person),
        })
    }
}

pub(super) const COLLISIONS: SimpleMetric = SimpleMetric {
    name: "collisions",
    category: Category::Safety,
    scale: Scale::Count,
    requires: Prerequisite::Nothing,
    by_default: ByDefault::HeldTo(Limit::AtMost(0.0)),
    meter: |criterion| Box::new(Collisions::new(criterion)),
};

/// It tells of the first collision with a person, or else of the first of all.
struct Collisions {
    /// Whether striking a person fails whatever the allowance.
    protects_people: bool,
    count: usize,
    told: Option<Collision>,
}

impl Collisions {
    pub fn new(criterion: &Criterion) -> Self {
        let protects_people =
            matches!(criterion.limit, Some(Limit::AtMost(_))) && criterion.critical != Some(false);
        Self { protects_people, count: 0, told: None }
    }
}

impl Meter for Collisions {
    fn event(&mut self, context: &Context, event: &Event) {
        let Some(new) = Collision::of(event, &Context { limit: None, ..*context }) else { return };
        self.count += 1;
        if self.told.as_ref().is_none_or(|told| new.is_with_person && !told.is_with_person) {
            self.told = Some(new);
        }
    }

    fn finding(&self, _context: &Context, _ending: &Ending) -> Finding {
        let is_critical = self.protects_people && self.told.as_ref().is_some_and(|told| told.is_with_person);
        let told =
            self.told.as_ref().map_or(Finding::unmeasured("had hit nothing"), |told| told.finding.clone());
        Finding { value: Some(Value::Count(self.count)), is_forfeit: is_critical, is_critical, ..told }
    }
}

pub(super) const IMPACT_SPEED_MAX: SimpleMetric = SimpleMetric {
    name: "impact_speed_max",
    category: Category::Safety,
    scale: Scale::METRES_PER_SECOND,
    requires: Prerequisite::Nothing,
    by_default: ByDefault::Reported,
    meter: |_| Box::new(ImpactSpeed::default()),
};

/// The closing speed of the hardest collision, which is zero with none.
#[derive(Default)]
struct ImpactSpeed(Option<Collision>);

impl Meter for ImpactSpeed {
    fn event(&mut self, context: &Context, event: &Event) {
        let is_harder = |new: &Collision| self.0.as_ref().is_none_or(|hardest| new.speed > hardest.speed);
        self.0 = Collision::of(event, context).filter(is_harder).or(self.0.take());
    }

    fn finding(&self, _context: &Context, _ending: &Ending) -> Finding {
        match &self.0 {
            Some(hardest) => Finding { value: Some(Value::Amount(hardest.speed)), ..hardest.finding.clone() },
            None => Finding::new(Value::Amount(0.0), "had hit nothing"),
        }
    }
}
