//! The errors of a model at the ends of a log's windows.

use std::sync::Arc;

use serde::Serialize;
use vehicles::GroundModel;

use crate::prediction::{Conditions, Prediction};
use crate::window::{ROWS, Window};

/// Each is a root mean square over the windows, and `None` if the log has nothing to compare with.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Errors {
    /// Against the log's poses.
    pub position_rmse_m: Option<f64>,
    /// Likewise.
    pub yaw_rmse_rad: Option<f64>,
    /// Against its gyro.
    pub gyro_yaw_rmse_rad: Option<f64>,
}

/// A model beside a log.
pub struct Validation {
    pub(crate) windows: Vec<Window>,
    pub(crate) predictions: Vec<Prediction>,
    pub(crate) ideals: Vec<Prediction>,
    model: Arc<GroundModel>,
}

/// In position, in yaw, and in yaw against the gyro.
pub(crate) fn misses(window: &Window, prediction: &Prediction) -> [Option<f64>; 3] {
    let miss = window.poses.as_ref().map(|poses| prediction.poses[ROWS - 1] - poses[ROWS - 1]);
    let by_gyro = window.gyro_yaws().map(|yaws| prediction.yaws[ROWS - 1] - yaws[ROWS - 1]);
    [miss.map(|miss| miss.xy().norm()), miss.map(|miss| miss.z), by_gyro]
}

impl Validation {
    /// Of one log or several, each under its own conditions.
    pub fn new<'a>(
        model: &Arc<GroundModel>,
        logs: impl IntoIterator<Item = (Conditions, &'a [Window])>,
    ) -> Self {
        let (mut windows, mut predictions) = (Vec::new(), Vec::new());
        for (conditions, own) in logs {
            predictions.extend(Prediction::all(model, conditions, own));
            windows.extend_from_slice(own);
        }
        let ideals = windows.iter().map(|window| Prediction::ideal(model, window)).collect();
        Self { windows, predictions, ideals, model: model.clone() }
    }

    /// How many there are.
    pub fn window_count(&self) -> usize {
        self.windows.len()
    }

    /// Those of the model.
    pub fn errors(&self) -> Errors {
        self.errors_of(&self.predictions)
    }

    /// Those of a robot that does at once what it is told.
    pub fn ideal_errors(&self) -> Errors {
        self.errors_of(&self.ideals)
    }

    /// Whether the model's state stopped being finite.
    pub fn has_diverged(&self) -> bool {
        !self.predictions.iter().all(|it| it.poses[ROWS - 1].norm().is_finite())
    }

    fn errors_of(&self, predictions: &[Prediction]) -> Errors {
        let [position_rmse_m, yaw_rmse_rad, gyro_yaw_rmse_rad] = [0, 1, 2].map(|kind| {
            let own: Vec<_> = self
                .windows
                .iter()
                .zip(predictions)
                .filter_map(|(window, it)| misses(window, it)[kind])
                .collect();
            (!own.is_empty())
                .then(|| (own.iter().map(|miss| miss * miss).sum::<f64>() / own.len() as f64).sqrt())
        });
        Errors { position_rmse_m, yaw_rmse_rad, gyro_yaw_rmse_rad }
    }

    /// How fast the real vehicle and the model turned, as a share of what their wheels implied.
    pub fn turn_shares(&self) -> [Option<f64>; 2] {
        let per_spin = *self.model.spec().tyre.radius / (2.0 * self.model.half_track());
        let means = |rates: &[f64], spins: &[[f64; 2]]| {
            [rates.iter().sum::<f64>(), spins.iter().map(|[left, right]| (right - left) * per_spin).sum()]
        };
        let slope = |pairs: Vec<[f64; 2]>| {
            let [product, square] =
                [0, 1].map(|first| pairs.iter().map(|pair| pair[first] * pair[1]).sum::<f64>());
            (square > 1.0).then(|| product / square)
        };
        let logged =
            self.windows.iter().filter_map(|it| Some(means(it.yaw_rates.as_ref()?, it.spins.as_ref()?)));
        [
            slope(logged.collect()),
            slope(self.predictions.iter().map(|it| means(&it.yaw_rates, &it.spins)).collect()),
        ]
    }
}
