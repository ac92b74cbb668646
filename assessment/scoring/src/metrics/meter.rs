//! What a metric is measured with: a meter, what it is shown, and what it finds.

use nalgebra::{Point2, Point3};
use record::{EndReason, Event};
use world::{Medium, Motion, Tick};

use crate::rounding::beside;
use crate::run_state::{RunState, TimeAndPlace, VehicleState};
use crate::{MetricValue, PhaseTimes, SignalPlot};

/// Follows the record for one vehicle and one criterion.
pub(crate) trait Meter: Send {
    /// Sees a sample of true state, while the criterion's phase lasts.
    fn sample(&mut self, _context: &MeterContext) {}

    /// Sees the first sample after that. A phase can end between two, on the very thing that is watched for.
    fn close(&mut self, _context: &MeterContext) {}

    /// Sees an actor that was not there before. Its entry comes after the sample of its tick.
    fn actor_appeared(&mut self, _context: &MeterContext) {}

    /// Sees every event, which may be another vehicle's or outside the phase.
    fn event(&mut self, _context: &MeterContext, _event: &Event) {}

    fn result(&self, context: &MeterContext, ending: &EndReason) -> MeterResult;
}

/// The vehicle being watched, and all round it.
pub(crate) struct MeterContext<'a> {
    pub situation: &'a RunState<'a>,
    pub index: usize,
    /// The criterion's, if it has one.
    pub phase: Option<&'a PhaseTimes>,
    /// Whether that is under way.
    pub is_counted: bool,
    /// What the criterion holds the value to.
    pub limit: Option<f64>,
}

impl MeterContext<'_> {
    pub fn vehicle(&self) -> &VehicleState {
        &self.situation.vehicles[self.index]
    }

    pub fn name(&self) -> &str {
        self.name_of(self.index)
    }

    pub fn name_of(&self, vehicle: usize) -> &str {
        &self.situation.manifest.tasks[vehicle].vehicle
    }

    pub fn actor_name(&self, actor: usize) -> &str {
        &self.situation.manifest.script.actors[actor].name
    }

    pub fn position(&self) -> Point2<f64> {
        self.vehicle().motion.position()
    }

    /// With a craft's height. Like its route, a ground vehicle is at zero.
    pub fn point(&self) -> Point3<f64> {
        let height = if self.medium() == Medium::Ground { 0.0 } else { self.vehicle().motion.point().z };
        self.position().coords.push(height).into()
    }

    /// Whether it is a craft that cannot hover.
    pub fn drifts(&self) -> bool {
        self.situation.manifest.tasks[self.index].drifts
    }

    /// The measured value to so many decimals, or to more if it would look like its limit.
    pub fn shown(&self, value: f64, decimals: usize) -> String {
        beside(value, self.limit.unwrap_or(value), decimals)
    }

    pub fn medium(&self) -> Medium {
        self.situation.manifest.tasks[self.index].medium
    }

    /// Over the ground, leaving out the bouncing of a ground vehicle.
    pub fn speed(&self, motion: &Motion) -> f64 {
        if self.medium() == Medium::Ground { motion.velocity.xy().norm() } else { motion.velocity.norm() }
    }

    pub fn seconds_since(&self, tick: Tick) -> f64 {
        seconds_between(tick, self.situation.tick)
    }

    pub fn phase_start(&self) -> Tick {
        Tick::from_seconds(self.phase.and_then(|phase| phase.start_s).unwrap_or(0.0))
    }

    pub fn time_and_place(&self) -> TimeAndPlace {
        TimeAndPlace { tick: self.situation.tick, position: self.position() }
    }
}

/// Ticks are subtracted exactly, where seconds would not be.
pub(super) fn seconds_between(start: Tick, end: Tick) -> f64 {
    Tick(end.0.saturating_sub(start.0)).seconds()
}

/// What a meter measured, and how to tell it should that fail.
#[derive(Clone, Default)]
pub(crate) struct MeterResult {
    pub value: Option<MetricValue>,
    /// What the vehicle did. The time and place will follow.
    pub words: String,
    /// `None` for the end of the run.
    pub moment: Option<TimeAndPlace>,
    pub objects: Vec<String>,
    /// The mission gave no occasion to measure it.
    pub is_withheld: bool,
    /// A report leaves it out, unless a criterion asks for it.
    pub is_unremarkable: bool,
    /// It has no value, since that is greater than any number.
    pub is_infinite: bool,
    /// It fails whatever the limit.
    pub is_forfeit: bool,
    /// Its failure makes the score 0, unless the criterion says otherwise.
    pub is_critical: bool,
    /// The most that it may be, where that depends on what was measured and not on the criterion.
    pub allowance: Option<f64>,
    pub plots: Vec<SignalPlot>,
}

impl MeterResult {
    pub fn new(value: MetricValue, words: impl Into<String>) -> Self {
        Self { value: Some(value), words: words.into(), ..Self::default() }
    }

    pub fn unmeasured(words: impl Into<String>) -> Self {
        Self { words: words.into(), ..Self::default() }
    }

    pub fn at(self, moment: impl Into<Option<TimeAndPlace>>) -> Self {
        Self { moment: moment.into(), ..self }
    }

    pub fn with(mut self, object: &str) -> Self {
        self.objects.push(object.trim_matches('`').into());
        self
    }
}

/// The least of some values, and when it was.
#[derive(Clone, Copy, Default)]
pub(super) struct RunningMinimum(pub Option<(f64, TimeAndPlace)>);

impl RunningMinimum {
    /// Says whether it is the least so far.
    pub fn offer(&mut self, value: f64, moment: TimeAndPlace) -> bool {
        let is_least = self.0.is_none_or(|(least, _)| value < least);
        if is_least {
            self.0 = Some((value, moment));
        }
        is_least
    }
}
