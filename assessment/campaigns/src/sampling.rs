//! Where in the space of parameters the sample lies.

use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::parameter::Parameter;

/// A coordinate for each parameter.
pub(crate) type ParameterPoint = Vec<f64>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SamplingMethod {
    /// Every combination of steps.
    #[default]
    Grid,
    /// So many independent points.
    Random(u32),
    /// So many points, of which one lies in each equal part of each parameter's values.
    LatinHypercube(u32),
}

impl SamplingMethod {
    pub fn size(self, parameters: &[Parameter]) -> f64 {
        match self {
            Self::Grid => parameters.iter().map(|parameter| parameter.steps().len() as f64).product(),
            Self::Random(count) | Self::LatinHypercube(count) => count.into(),
        }
    }

    /// Each seed draws points of its own: runs that shared one would not be independent, as intervals assume.
    pub fn points(self, parameters: &[Parameter], seed: u64) -> Vec<ParameterPoint> {
        let (Self::Random(count) | Self::LatinHypercube(count)) = self else { return grid(parameters) };
        let mut points = vec![ParameterPoint::new(); count as usize];
        for parameter in parameters {
            let mut random = world::random::stream(seed, &format!("campaign {}", parameter.name));
            let mut shares: Vec<f64> = (0..count).map(|_| random.random()).collect();
            if let Self::LatinHypercube(_) = self {
                for (part, share) in shares.iter_mut().enumerate() {
                    *share = (part as f64 + *share) / f64::from(count);
                }
                shares.shuffle(&mut random);
            }
            points.iter_mut().zip(shares).for_each(|(point, share)| point.push(parameter.at(share)));
        }
        points
    }
}

fn grid(parameters: &[Parameter]) -> Vec<ParameterPoint> {
    parameters.iter().fold(vec![ParameterPoint::new()], |points, parameter| {
        let steps = parameter.steps();
        points
            .iter()
            .flat_map(|point| steps.iter().map(|step| [point.as_slice(), &[*step]].concat()))
            .collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parameter::ParameterValues;

    fn parameters() -> [Parameter; 2] {
        let soils = ParameterValues::OneOf(["sand", "clay", "peat", "snow"].map(String::from).into());
        [Parameter::between("speed", [0.1, 0.7], 3, None), Parameter { name: "soil".into(), values: soils }]
    }

    #[test]
    fn a_grid_has_every_combination_in_round_numbers() {
        let points = SamplingMethod::Grid.points(&parameters(), 1);
        assert_eq!((points.len(), &points[5], &points[11]), (12, &vec![0.4, 1.0], &vec![0.7, 3.0]));
    }

    #[test]
    fn a_latin_hypercube_has_a_point_in_each_part_of_each_parameter() {
        for seed in 0..20 {
            let points = SamplingMethod::LatinHypercube(12).points(&parameters(), seed);
            let mut speeds: Vec<f64> = points.iter().map(|point| point[0]).collect();
            assert!(!speeds.is_sorted());
            speeds.sort_by(f64::total_cmp);
            let middle = |part: usize| 0.125 + 0.05 * part as f64;
            assert!(speeds.iter().enumerate().all(|(part, speed)| (speed - middle(part)).abs() < 0.02501));
            assert!(
                (0..4).all(|soil| points.iter().filter(|point| point[1] == f64::from(soil)).count() == 3)
            );
        }
    }

    #[test]
    fn more_points_or_parameters_leave_the_earlier_draws_as_they_were() {
        let speeds = |count, parameters: &[Parameter], seed| -> Vec<f64> {
            SamplingMethod::Random(count).points(parameters, seed).iter().map(|point| point[0]).collect()
        };
        assert!(speeds(20, &parameters(), 1).starts_with(&speeds(10, &parameters()[..1], 1)));
        assert_ne!(speeds(10, &parameters(), 1), speeds(10, &parameters(), 2));
    }
}
