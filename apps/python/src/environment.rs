//! Episodes that are stepped side by side, for Gymnasium.

use std::ffi::OsString;
use std::sync::{Arc, Mutex};

use config::{InputError, InputErrors};
use episodes::{Episode, StepInfo, Task, TaskOptions};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use robots::ImportOptions;
use serde_json::json;

use crate::errors::{raised, to_json};
use crate::interrupts::frontend;
use crate::messages::{array, array_over};
use crate::mission::Mission;
use crate::output::{ReportParts, parts, parts_of_run, run_options};
use crate::threads::{compute, compute_apart, lock, share_work};

/// A number of episodes of one task.
#[pyclass(frozen)]
pub struct Episodes {
    task: Arc<Task>,
    import_options: ImportOptions,
    /// The most threads that share the episodes.
    threads: usize,
    episodes: Mutex<Vec<Option<Episode>>>,
}

/// A flat array for each field of the observation, and one with a row of [`info_row`] for each episode.
type Batch<'py> = (Vec<Bound<'py, PyAny>>, Bound<'py, PyAny>);

#[pymethods]
impl Episodes {
    #[new]
    fn new(
        py: Python,
        mission: &Mission,
        counts: (usize, Option<usize>),
        vehicle: Option<String>,
        period: Option<f64>,
        ends_at_collision: bool,
        action_scale: Option<Vec<f64>>,
    ) -> PyResult<Self> {
        let (count, threads) = counts;
        let options = TaskOptions { vehicle, period, ends_at_collision, action_scale };
        let task = mission.read(py, move |source, settings| {
            // Later resets may read files, from whatever working folder. Errors name the file as the user did.
            let with_options = |source| Task::new(source, settings.into(), options.clone());
            with_options(source.absolute()).or_else(move |_| with_options(source.clone()))
        })?;
        task.first.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(Self {
            task: task.into(),
            import_options: mission.import_options.clone(),
            threads: threads.unwrap_or(count).clamp(1, count),
            episodes: Mutex::new(std::iter::repeat_with(|| None).take(count).collect()),
        })
    }

    /// The fields, the scale of the actions and the period, as JSON.
    fn describe(&self) -> String {
        let task = &self.task;
        to_json(
            &json!({ "fields": task.fields(), "action_scale": task.action_scale(), "period": task.period().seconds() }),
        )
    }

    /// Starts each episode anew that is given a seed. Steps the others, if there are `actions`: a row of `f64` for each.
    fn advance<'py>(
        &self,
        py: Python<'py>,
        actions: Option<&[u8]>,
        seeds: Vec<Option<u64>>,
    ) -> PyResult<Batch<'py>> {
        let actions: Option<Vec<f64>> = actions.map(bytemuck::pod_collect_to_vec);
        if !actions.iter().flatten().all(|number| number.is_finite()) {
            return Err(raised(InputError::new("the action holds NaN or infinity")));
        }
        compute(py, || {
            let mut episodes = lock(&self.episodes)?;
            let size = actions.as_ref().map_or(0, Vec::len) / episodes.len();
            let advance = |(index, episode): (usize, &mut Option<Episode>)| -> Result<(), InputErrors> {
                match (seeds[index], episode.as_mut(), &actions) {
                    (Some(seed), ..) => {
                        *episode = None;
                        *episode = Some(self.import_options.apply(|| Episode::start(&self.task, seed))?);
                    }
                    (None, Some(episode), Some(actions)) => episode.step(&actions[index * size..][..size])?,
                    _ => {}
                }
                Ok(())
            };
            share_work(episodes.iter_mut().enumerate(), self.threads, advance).map_err(raised)
        })?;
        self.batch(py)
    }

    /// The seed of an episode, the values of its parameters as JSON, and its digest.
    fn identify(&self, index: usize) -> PyResult<(u64, String, String)> {
        self.with(index, |episode| {
            let scenario = episode.simulation().scenario();
            Ok((scenario.seed, to_json(&scenario.script.parameters), episode.simulation().digest()))
        })
    }

    fn action_scale(&self, index: usize) -> PyResult<Vec<f64>> {
        self.with(index, |episode| Ok(episode.action_scale().into()))
    }

    fn report(&self, index: usize) -> PyResult<Option<ReportParts>> {
        self.with(index, |episode| Ok(episode.report().map(|report| parts(report, None))))
    }

    /// The pixels of a picture, and its height.
    fn render<'py>(&self, py: Python<'py>, index: usize) -> PyResult<(Bound<'py, PyAny>, usize)> {
        let picture = compute(py, || {
            self.with(index, |episode| Ok(episode.picture().expect("a camera gives a picture")))
        })?;
        Ok((array(py, picture.pixels.as_flattened(), "uint8")?, picture.size[1]))
    }

    fn save(&self, py: Python, index: usize, flags: Vec<OsString>) -> PyResult<ReportParts> {
        let (options, (seed, ..)) = (run_options(flags)?, self.identify(index)?);
        let (task, import_options) = (self.task.clone(), self.import_options.clone());
        let run = compute_apart(py, move || import_options.apply(|| task.prepare_run(seed)))?;
        compute(py, || {
            self.with(index, |episode| {
                parts_of_run(run.save(episode.playback(), &options, &frontend()).map_err(raised)?)
            })
        })
    }
}

impl Episodes {
    fn with<T>(&self, index: usize, work: impl FnOnce(&Episode) -> PyResult<T>) -> PyResult<T> {
        let episodes = lock(&self.episodes)?;
        let missing =
            || raised(InputError::new(format!("there is no environment {index} among {}", episodes.len())));
        work(episodes.get(index).ok_or_else(missing)?.as_ref().ok_or_else(not_started)?)
    }

    fn batch<'py>(&self, py: Python<'py>) -> PyResult<Batch<'py>> {
        let episodes = lock(&self.episodes)?;
        let episodes: Vec<&Episode> =
            episodes.iter().map(Option::as_ref).collect::<Option<_>>().ok_or_else(not_started)?;
        let gather = |(index, field): (usize, &episodes::ObservationField)| {
            let bytes = PyByteArray::new_with(py, episodes.len() * field.size(), |bytes| {
                for (part, episode) in bytes.chunks_mut(field.size()).zip(&episodes) {
                    let values = episode.observation().get(index).filter(|it| it.len() == part.len());
                    part.copy_from_slice(values.ok_or_else(not_started)?);
                }
                Ok(())
            });
            array_over(bytes?, field.dtype)
        };
        let rows: Vec<f64> = episodes.iter().flat_map(|episode| info_row(episode.info())).collect();
        let fields = self.task.fields().iter().enumerate().map(gather).collect::<PyResult<_>>()?;
        Ok((fields, array(py, bytemuck::cast_slice(&rows), "float64")?))
    }
}

fn not_started() -> PyErr {
    PyRuntimeError::new_err("the environment has no episode: call reset() first")
}

/// In the order that `fieldtrial/_episodes.py` reads.
fn info_row(info: &StepInfo) -> impl Iterator<Item = f64> {
    let flags = [info.is_terminated, info.is_truncated, info.is_success, info.has_collided].map(f64::from);
    flags.into_iter().chain([info.time, info.progress, info.slot_error]).chain(info.true_state)
}
