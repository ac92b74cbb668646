//! Finds the parameters with which a model comes nearest to some logs, by the Levenberg-Marquardt method.

use std::sync::Arc;

use config::{InputError, InputErrors, YamlDocument};
use rmpfit::{MPConfig, MPError, MPFitter, MPPar, MPResult};
use serde::Serialize;
use serde_json::json;
use vehicles::GroundModel;

use crate::parameters::{self, Parameter, Setting, Target, rounded};
use crate::prediction::Prediction;
use crate::window::{LogWindows, ROWS, STEP, Window};
use crate::{Conditions, Validation};

/// The kinds of measurement: position, yaw, yaw by the gyro, and the spins of the wheels.
const KINDS: usize = 4;
/// The gyro counts most, because it is neither late nor held between updates.
const WEIGHTS: [f64; KINDS] = [1.0, 0.8, 1.5, 1.0];
/// The standard error of a logarithm. A parameter with a greater one is not determined.
const MOST_UNCERTAINTY: f64 = 0.2;
/// For each round, the most windows of all logs together, and its iterations. Between two rounds, each kind of
/// measurement is weighted anew by how well it can be met. Only the last round sees the windows that are held out.
const ROUNDS: [[usize; 2]; 5] = [[36, 4], [60, 4], [60, 4], [110, 2], [180, 4]];

/// What became of one parameter.
#[derive(Serialize)]
pub struct FittedParameter {
    /// Its key in the vehicle file, or words for it.
    pub name: &'static str,
    /// The log that it belongs to, if it is not the vehicle's.
    pub log: Option<String>,
    /// `None` if the model has no such limit or effect.
    pub before: Option<f64>,
    /// Likewise.
    pub value: Option<f64>,
    /// `x` for a factor on what the model had.
    pub unit: &'static str,
    /// Its standard error, as a share of it.
    pub uncertainty: f64,
    /// Whether the logs tell it. If not, it is left as it was wherever that fits as well.
    pub determined: bool,
}

/// The result of a fit.
pub struct Calibration {
    /// The vehicle's, and then those of each log.
    pub parameters: Vec<FittedParameter>,
    /// On the last third of each log: the model as it was, and as it was fitted to the first two thirds.
    pub held_out: [Validation; 2],
}

#[derive(Default)]
struct Simulated {
    values: Vec<Option<f64>>,
    predictions: Vec<Prediction>,
}

struct Problem<'a> {
    model: &'a GroundModel,
    whole_file: &'a YamlDocument,
    parameters: &'a [Parameter],
    /// Those of each log.
    windows: Vec<Vec<Window>>,
    /// For each log. Derivatives are taken from this point, and many parameters do not change it.
    bases: Vec<Simulated>,
    /// For each log and kind of measurement, the size of a usual miss.
    scales: Vec<[f64; KINDS]>,
    count: usize,
    bounds: Vec<MPPar>,
    config: MPConfig,
    on_evaluation: &'a mut dyn FnMut(usize),
}

/// Fits the model of a whole vehicle file, and sets the keys that it changes in `out`. `progress` is given the share done.
pub fn calibrate(
    whole_file: &YamlDocument,
    logs: &[LogWindows],
    out: &mut YamlDocument,
    mut progress: impl FnMut(f64),
) -> Result<Calibration, InputErrors> {
    let model = GroundModel::from_document(whole_file)?;
    let parameters = parameters::of(&model, logs);
    let available: usize = logs.iter().map(|log| log.windows.len()).sum();
    let work: usize = ROUNDS.iter().map(|[windows, iterations]| available.min(*windows) * iterations).sum();
    let (mut done, expected) = (0.0, (work * (parameters.len() + 1)) as f64);
    let mut on_evaluation = |windows: usize| {
        done += windows as f64;
        progress(f64::min(done / expected, 1.0));
    };
    let bound = |parameter: &Parameter| {
        let [limit_low, limit_up] = parameter.range.map(libm::log);
        MPPar { limited_low: true, limited_up: true, limit_low, limit_up, step: 0.03, ..MPPar::default() }
    };
    let mut problem = Problem {
        model: &model,
        whole_file,
        parameters: &parameters,
        windows: Vec::new(),
        bases: Vec::new(),
        scales: Vec::new(),
        count: 0,
        bounds: parameters.iter().map(bound).collect(),
        config: MPConfig { ftol: 2e-3, step_factor: 1.0, ..MPConfig::new() },
        on_evaluation: &mut on_evaluation,
    };
    let (fitted, judged): (Vec<_>, Vec<_>) =
        logs.iter().map(|log| log.windows.split_at(2 * log.windows.len() / 3)).unzip();
    let mut logarithms: Vec<f64> = parameters.iter().map(|it| libm::log(it.start)).collect();
    problem.choose_windows(&fitted, ROUNDS[0][0]);
    problem.choose_frictions(&mut logarithms)?;
    problem.improve(&mut logarithms, ROUNDS[0][1])?;
    // While the controller is still wrong, soft ground can pass for its lag. So the next round also starts from hard ground.
    let mut on_hard_ground: Vec<_> = parameters
        .iter()
        .zip(&logarithms)
        .map(|(it, own)| it.on_hard_ground().map_or(*own, libm::log))
        .collect();
    problem.choose_windows(&fitted, ROUNDS[1][0]);
    problem.improve(&mut logarithms, ROUNDS[1][1])?;
    problem.improve(&mut on_hard_ground, ROUNDS[2][1])?;
    if problem.cost(&on_hard_ground)? < problem.cost(&logarithms)? {
        logarithms = on_hard_ground;
    }
    problem.choose_windows(&fitted, ROUNDS[3][0]);
    problem.improve(&mut logarithms, ROUNDS[3][1])?;
    let setting = problem.setting(&logarithms);
    let held_out = [
        Validation::new(
            &model,
            judged.iter().map(|windows| (Conditions::on(&world::cover::Surface::firm_ground()), *windows)),
        ),
        Validation::new(
            &problem.model_with(&setting)?,
            problem.conditions(&setting)?.into_iter().zip(judged.iter().copied()),
        ),
    ];

    let [windows, iterations] = ROUNDS[ROUNDS.len() - 1];
    problem.choose_windows(&logs.iter().map(|log| &log.windows[..]).collect::<Vec<_>>(), windows);
    let uncertainties = problem.improve(&mut logarithms, iterations)?;
    let mut setting = problem.setting(&logarithms);
    setting.values.iter_mut().for_each(|value| *value = value.map(rounded));
    problem.restore_undetermined(&mut setting, &uncertainties)?;
    setting.apply(&model, out)?;
    let conditions = problem.conditions(&setting)?;
    let named = |value: &dyn Fn(&Conditions) -> serde_json::Value| -> serde_json::Map<_, _> {
        logs.iter().zip(&conditions).map(|(log, conditions)| (log.name.clone(), value(conditions))).collect()
    };
    let surfaces = named(
        &|it| json!({ "friction": it.friction, "rolling_resistance": it.rolling_resistance, "slip_stiffness": it.slip_stiffness }),
    );
    let rest = named(
        &|it| json!({ "pose_delay": format!("{} s", it.pose_delay), "lasting_disturbance": it.lasting_disturbance }),
    );
    out.set(&format!("calibration={}", json!({ "surfaces": surfaces, "logs": rest })))?;

    let told = |((parameter, value), uncertainty): ((&Parameter, &Option<f64>), f64)| FittedParameter {
        name: parameter.name,
        log: parameter.target.log().map(|log| logs[log].name.clone()),
        before: parameter.own,
        value: value.or(parameter.own),
        unit: parameter.unit,
        uncertainty,
        determined: uncertainty <= MOST_UNCERTAINTY,
    };
    Ok(Calibration {
        parameters: parameters.iter().zip(&setting.values).zip(uncertainties).map(told).collect(),
        held_out,
    })
}

/// By kind. Each kind of a window has as much weight as one number, since its misses go together.
fn misses(
    window: &Window,
    prediction: &Prediction,
    [pose_delay, wheel_delay]: [f64; 2],
) -> [Vec<f64>; KINDS] {
    const PART: usize = ROWS / 4;
    const END: usize = ROWS - 1;
    let off = window.poses.as_ref().map(|poses| prediction.poses_late_by(pose_delay)[END] - poses[END]);
    let by_gyro =
        window.gyro_yaws().map(|yaws| [END / 2, END].map(|row| prediction.yaws[row] - yaws[row]).to_vec());
    let spins = window.spins.as_ref().map(|spins| {
        let miss = |row: usize, side: usize| {
            let late = (row as f64 - wheel_delay / STEP).max(0.0);
            let [before, after] = [late.floor(), late.ceil()].map(|row| prediction.spins[row as usize][side]);
            before + (after - before) * late.fract() - spins[row][side]
        };
        let mean =
            |first: usize, side| (first..first + PART).map(|row| miss(row, side)).sum::<f64>() / PART as f64;
        (0..ROWS).step_by(PART).flat_map(|first| [mean(first, 0), mean(first, 1)]).collect()
    });
    [off.map(|off| vec![off.x, off.y]), off.map(|off| vec![off.z]), by_gyro, spins].map(
        |misses: Option<Vec<f64>>| {
            let misses = misses.unwrap_or_default();
            // A model that diverges is as far off as can be.
            misses
                .iter()
                .map(|miss| if miss.is_finite() { miss / (misses.len() as f64).sqrt() } else { 1e3 })
                .collect()
        },
    )
}

fn cost_of_log(windows: &[[Vec<f64>; KINDS]]) -> f64 {
    let squares = |kind: usize| windows.iter().flat_map(|it| &it[kind]).map(|miss| miss * miss).sum::<f64>();
    (0..KINDS).map(|kind| WEIGHTS[kind].powi(2) * libm::log(squares(kind) + 1e-9)).sum()
}

/// Huber's loss, as a miss: a window in which the vehicle got stuck must not decide the fit.
fn softened(miss: f64) -> f64 {
    if miss.abs() <= 1.0 { miss } else { (2.0 * miss.abs() - 1.0).sqrt().copysign(miss) }
}

impl<'a> Problem<'a> {
    /// Those of each log. How long a disturbance lasts is found apart, so that it can hide no error of the parameters.
    fn conditions(&self, setting: &Setting) -> Result<Vec<Conditions>, InputErrors> {
        let model = self.model_with(setting)?;
        let of_log = |(log, windows): (usize, &Vec<Window>)| {
            let tried = |lasting_disturbance| {
                let conditions = Conditions { lasting_disturbance, ..setting.conditions(log) };
                let errors = Validation::new(&model, [(conditions, &windows[..])]).errors();
                (errors.gyro_yaw_rmse_rad.or(errors.yaw_rmse_rad).unwrap_or(0.0), conditions)
            };
            let [none, some @ ..] = [0.0, 0.2, 0.4, 0.6].map(tried);
            some.into_iter().fold(none, |best, other| if other.0 < 0.98 * best.0 { other } else { best }).1
        };
        Ok(self.windows.iter().enumerate().map(of_log).collect())
    }

    /// Of those in which the vehicle is driven, an even share.
    fn choose_windows(&mut self, logs: &[&[Window]], most: usize) {
        let chosen = |windows: &&[Window]| {
            let driven: Vec<_> = windows.iter().filter(|window| window.is_driven()).collect();
            let count = driven.len().min(most.div_ceil(logs.len()));
            // Steps of the golden ratio fall in with no rhythm of the commands.
            let mut order: Vec<_> = (0..driven.len()).collect();
            order.sort_by(|a, b| (*a as f64 * 0.618_034).fract().total_cmp(&(*b as f64 * 0.618_034).fract()));
            order[..count].iter().map(|index| driven[*index].clone()).collect()
        };
        self.windows = logs.iter().map(chosen).collect();
        self.bases = logs.iter().map(|_| Simulated::default()).collect();
    }

    /// From the friction of a road, the search would not find its way to that of ice. So each log starts from the best of a few.
    fn choose_frictions(&mut self, logarithms: &mut [f64]) -> Result<(), InputErrors> {
        let (mut best, mut tried) = (vec![f64::INFINITY; self.windows.len()], logarithms.to_vec());
        let places: Vec<_> = (0..tried.len())
            .filter(|it| matches!(self.parameters[*it].target, Target::Friction(_)))
            .collect();
        for friction in [0.8, 0.3, 0.1].map(libm::log) {
            places.iter().for_each(|place| tried[*place] = friction);
            for (log, windows) in self.misses(&self.setting(&tried))?.iter().enumerate() {
                let cost = cost_of_log(windows);
                if cost < best[log] {
                    (best[log], logarithms[places[log]]) = (cost, friction);
                }
            }
        }
        Ok(())
    }

    /// One that does not depend on the present scales, so that two searches can be compared.
    fn cost(&mut self, logarithms: &[f64]) -> Result<f64, InputErrors> {
        Ok(self.misses(&self.setting(logarithms))?.iter().map(|windows| cost_of_log(windows)).sum())
    }

    fn setting(&self, logarithms: &[f64]) -> Setting<'a> {
        Setting {
            parameters: self.parameters,
            values: logarithms.iter().map(|it| Some(libm::exp(*it))).collect(),
        }
    }

    fn model_with(&self, setting: &Setting) -> Result<Arc<GroundModel>, InputErrors> {
        let mut file = self.whole_file.clone();
        setting.apply(self.model, &mut file)?;
        GroundModel::from_document(&file)
    }

    /// For each log and each window.
    fn misses(&mut self, setting: &Setting) -> Result<Vec<Vec<[Vec<f64>; KINDS]>>, InputErrors> {
        (self.on_evaluation)(self.windows.iter().map(Vec::len).sum());
        let model = self.model_with(setting)?;
        let of_log = |(log, (windows, base)): (usize, (&Vec<Window>, &mut Simulated))| {
            let conditions = setting.conditions(log);
            let wheel_delay = setting.get(Target::WheelDelay(log)).unwrap_or(0.0);
            let of_all = |predictions: &[Prediction]| {
                let pairs = windows.iter().zip(predictions);
                pairs.map(|(window, it)| misses(window, it, [conditions.pose_delay, wheel_delay])).collect()
            };
            let values = setting.values_that_move(log);
            let changes = values.iter().zip(&base.values).filter(|(new, old)| new != old).count();
            match if base.values.is_empty() { usize::MAX } else { changes } {
                0 => of_all(&base.predictions),
                1 => of_all(&Prediction::all(&model, conditions, windows)),
                _ => {
                    *base = Simulated { values, predictions: Prediction::all(&model, conditions, windows) };
                    of_all(&base.predictions)
                }
            }
        };
        Ok(self.windows.iter().zip(&mut self.bases).enumerate().map(of_log).collect())
    }

    fn weighted_misses(&mut self, setting: &Setting) -> Result<Vec<f64>, InputErrors> {
        let logs = self.misses(setting)?;
        let kinds = logs
            .iter()
            .zip(&self.scales)
            .flat_map(|(log, scales)| log.iter().flat_map(move |it| it.iter().zip(scales).zip(WEIGHTS)));
        Ok(kinds
            .flat_map(|((misses, scale), weight)| {
                misses.iter().map(move |miss| weight * softened(miss / scale))
            })
            .collect())
    }

    /// One round. It gives the standard error of each logarithm.
    fn improve(&mut self, logarithms: &mut [f64], iterations: usize) -> Result<Vec<f64>, InputErrors> {
        /// No measurement is taken to be better than this, in SI units.
        const LEAST_SCALE: f64 = 0.003;
        let logs = self.misses(&self.setting(logarithms))?;
        let scale = |log: &[[Vec<f64>; KINDS]], kind: usize| {
            let squares: f64 = log.iter().flat_map(|window| &window[kind]).map(|miss| miss * miss).sum();
            (squares / log.iter().filter(|window| !window[kind].is_empty()).count() as f64)
                .sqrt()
                .max(LEAST_SCALE)
        };
        self.scales = logs.iter().map(|log| std::array::from_fn(|kind| scale(log, kind))).collect();
        self.count = logs.iter().flatten().flatten().map(Vec::len).sum();
        self.config.max_iter = iterations;
        let status = self.mpfit(logarithms).map_err(|error| {
            InputError::new(format!("the fit has failed: {error}"))
                .help("try the model on the log with `fieldtrial validate`")
        })?;
        // The library gives no error for a parameter that has ended at a bound.
        Ok(status.xerror.iter().map(|error| if *error > 0.0 { *error } else { 1.0 }).collect())
    }

    /// Gives each parameter that the logs do not tell its old value, unless that fits clearly worse.
    fn restore_undetermined(
        &mut self,
        setting: &mut Setting,
        uncertainties: &[f64],
    ) -> Result<(), InputErrors> {
        /// In the sum of the squared misses. It is what two standard errors add.
        const TOLERANCE: f64 = 4.0;
        let mut cost = |setting: &Setting| {
            Ok::<f64, InputErrors>(self.weighted_misses(setting)?.iter().map(|it| it * it).sum())
        };
        let least = cost(setting)?;
        for index in (0..uncertainties.len()).filter(|index| uncertainties[*index] > MOST_UNCERTAINTY) {
            let fitted = setting.values[index].take();
            if cost(setting)? > least + TOLERANCE {
                setting.values[index] = fitted;
            }
        }
        Ok(())
    }
}

impl MPFitter for Problem<'_> {
    /// After the misses, a weak pull towards its start keeps each parameter from wandering where the logs say nothing.
    fn eval(&mut self, logarithms: &[f64], deviates: &mut [f64]) -> MPResult<()> {
        let misses = self.weighted_misses(&self.setting(logarithms)).map_err(|_| MPError::Eval)?;
        let pulls = logarithms
            .iter()
            .zip(self.parameters)
            .map(|(logarithm, parameter)| (logarithm - libm::log(parameter.start)) * parameter.prior_weight);
        deviates
            .iter_mut()
            .zip(misses.into_iter().chain(pulls))
            .for_each(|(deviate, value)| *deviate = value);
        Ok(())
    }

    fn number_of_points(&self) -> usize {
        self.count + self.parameters.len()
    }

    fn config(&self) -> &MPConfig {
        &self.config
    }

    fn parameters(&self) -> &[MPPar] {
        &self.bounds
    }
}
