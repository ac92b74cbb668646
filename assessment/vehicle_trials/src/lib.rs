//! A proving ground for the vehicles themselves: standard manoeuvres, scaled to any ground vehicle.

pub mod chart;
pub mod courses;
mod rig;
#[cfg(test)]
mod tests;
mod trials;

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use vehicles::GroundModel;

use crate::chart::Chart;
use crate::rig::VehicleUnderTest;

/// One measured result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TrialMeasurement {
    /// The manoeuvre that it comes from.
    pub test: &'static str,
    /// What was measured.
    pub name: String,
    /// `None` if the vehicle cannot do what is asked.
    pub value: Option<f64>,
    /// That of the value.
    pub unit: &'static str,
}

/// All that the manoeuvres found.
pub struct TrialResults {
    /// In the order of the manoeuvres.
    pub figures: Vec<TrialMeasurement>,
    title: String,
    charts: Vec<Chart>,
}

/// The vehicle's state stopped being finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DivergenceError;

/// How finely the vehicle's motion is integrated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegrationStep {
    /// As in a mission.
    Usual,
    /// In steps half as long.
    Halved,
}

/// Puts a vehicle through every manoeuvre.
pub fn prove(model: &Arc<GroundModel>, step: IntegrationStep) -> Result<TrialResults, DivergenceError> {
    let subject = VehicleUnderTest::new(model.clone(), step)?;
    let outcomes: Vec<_> = trials::ALL.par_iter().map(|(_, run)| run(&subject)).collect::<Result<_, _>>()?;
    let mut results =
        TrialResults { figures: Vec::new(), title: model.spec().name.clone(), charts: Vec::new() };
    for (&(test, _), outcome) in trials::ALL.iter().zip(outcomes) {
        let figures = outcome.figures.into_iter();
        results.figures.extend(figures.map(|(name, value, unit)| TrialMeasurement {
            test,
            name,
            value,
            unit,
        }));
        results.charts.extend(outcome.charts);
    }
    Ok(results)
}

impl TrialResults {
    /// One sheet of plots, as an SVG document.
    pub fn plots(&self) -> String {
        chart::sheet(&self.title, &self.charts)
    }
}
