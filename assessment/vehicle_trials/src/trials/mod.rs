//! The manoeuvres. Each is a function, and a line of [`ALL`].

mod obstacles;
mod straight;
mod traction;
mod turning;

use crate::DivergenceError;
use crate::chart::Chart;
use crate::rig::VehicleUnderTest;

type Trial = fn(&VehicleUnderTest) -> Result<TrialOutcome, DivergenceError>;

pub(crate) const ALL: &[(&str, Trial)] = &[
    ("turning", turning::full_lock),
    ("acceleration", straight::acceleration),
    ("coast_down", straight::coast_down),
    ("gear_shift", straight::gear_shift),
    ("braking", straight::braking),
    ("cornering", turning::constant_radius),
    ("half_round", obstacles::half_round),
    ("vertical_step", obstacles::vertical_step),
    ("v_ditch", obstacles::v_ditch),
    ("gradeability", traction::gradeability),
    ("drawbar_pull", traction::drawbar_pull),
];

/// One km/h, in m/s.
const KMH: f64 = 1.0 / 3.6;

#[derive(Default)]
pub(crate) struct TrialOutcome {
    /// Name, value and unit.
    pub figures: Vec<(String, Option<f64>, &'static str)>,
    pub charts: Vec<Chart>,
}

impl TrialOutcome {
    fn figure(&mut self, name: impl Into<String>, value: impl Into<Option<f64>>, unit: &'static str) {
        self.figures.push((name.into(), value.into(), unit));
    }

    fn with(mut self, chart: Chart) -> Self {
        self.charts.push(chart);
        self
    }
}

/// The greatest value up to `most` for which `attempt` gives something, by bisection, and what it gave.
fn greatest<T>(
    most: f64,
    attempt: impl Fn(f64) -> Result<Option<T>, DivergenceError>,
) -> Result<Option<(f64, T)>, DivergenceError> {
    const BISECTIONS: usize = 9;
    let (mut low, mut high, mut best) = (0.0, most, None);
    for _ in 0..BISECTIONS {
        let middle = f64::midpoint(low, high);
        match attempt(middle)? {
            Some(result) => (low, best) = (middle, Some((middle, result))),
            None => high = middle,
        }
    }
    Ok(best)
}
