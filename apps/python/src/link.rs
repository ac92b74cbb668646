//! A simulation and its topics, for `fieldtrial.Simulation` and for a stack's function.

use std::ffi::OsString;
use std::sync::{Arc, Mutex};

use config::InputError;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use runtime::{LocalLink, PreparedRun, SharedLink};

use crate::errors::{raised, to_json};
use crate::interrupts::{frontend, is_interrupted};
use crate::messages::to_python;
use crate::mission::Mission;
use crate::output::{ReportParts, parts_of_run, run_options};
use crate::threads::{compute, lock};

/// See [`LocalLink`].
#[pyclass(frozen)]
pub struct Link {
    link: SharedLink,
    /// That of a function has none: its run is stepped and saved by `runtime`.
    run: Option<PreparedRun>,
}

impl Link {
    pub fn of_function(link: SharedLink) -> Self {
        Self { link, run: None }
    }

    fn of_run(link: LocalLink, run: PreparedRun) -> Self {
        Self { link: Arc::new(Mutex::new(Some(link))), run: Some(run) }
    }

    fn with<T>(&self, work: impl FnOnce(&mut LocalLink) -> PyResult<T>) -> PyResult<T> {
        let closed = || {
            PyRuntimeError::new_err("a stack can use its connection only while its function is being called")
        };
        work(lock(&self.link)?.as_mut().ok_or_else(closed)?)
    }

    fn own_run(&self) -> PyResult<PreparedRun> {
        self.run.clone().ok_or_else(|| PyRuntimeError::new_err("a stack cannot step, copy or save its run"))
    }
}

#[pymethods]
impl Link {
    #[new]
    fn new(py: Python, mission: &Mission) -> PyResult<Self> {
        let run = mission.prepare_run(py)?;
        compute(py, || Ok(Self::of_run(LocalLink::new(run.scenario().clone()).map_err(raised)?, run)))
    }

    /// The mission's time, the clock, and the period.
    fn times(&self) -> PyResult<[f64; 3]> {
        self.with(
            |link| Ok([link.simulation().tick(), link.clock(), link.period()].map(world::Tick::seconds)),
        )
    }

    fn vehicles(&self) -> PyResult<Vec<String>> {
        self.with(|link| Ok(link.vehicles().into_iter().map(String::from).collect()))
    }

    fn topics(&self) -> PyResult<Vec<(String, &'static str)>> {
        self.with(|link| Ok(link.published_topics().map(|(name, kind)| (name.into(), kind)).collect()))
    }

    /// The topic's type, and its messages.
    fn read<'py>(
        &self,
        py: Python<'py>,
        topic: &str,
        is_latest: bool,
    ) -> PyResult<(&'static str, Vec<Bound<'py, PyAny>>)> {
        let (schema, messages) = compute(py, || {
            self.with(|link| {
                let (schema, messages) = link.read(topic, is_latest).map_err(raised)?;
                let decode = |cdr| (schema.to_cbor)(cdr).expect("it was encoded here");
                Ok((schema, messages.into_iter().map(decode).collect::<Vec<_>>()))
            })
        })?;
        Ok((schema.message_type, messages.iter().map(|it| to_python(py, it)).collect::<PyResult<_>>()?))
    }

    fn publish(&self, topic: &str, fields: &str) -> PyResult<()> {
        let refusal = |_| {
            raised(InputError::new(format!(
                "the message on {topic} cannot be used: it holds NaN or infinity"
            )))
        };
        self.with(|link| link.publish(topic, serde_json::from_str(fields).map_err(refusal)?).map_err(raised))
    }

    fn true_state(&self, name: &str) -> PyResult<Option<[f64; 12]>> {
        self.with(|link| Ok(link.true_motion(name).map_err(raised)?.map(|motion| motion.with_angles())))
    }

    fn step(&self, py: Python, seconds: f64) -> PyResult<()> {
        self.own_run()?;
        compute(py, || self.with(|link| link.advance(seconds, &is_interrupted).map_err(raised)))
    }

    fn copy(&self) -> PyResult<Self> {
        self.with(|link| Ok(Self::of_run(link.branch(), self.own_run()?)))
    }

    fn digest(&self) -> PyResult<String> {
        self.with(|link| Ok(link.simulation().digest()))
    }

    fn ending(&self) -> PyResult<Option<String>> {
        self.with(|link| Ok(link.simulation().ending().map(ToString::to_string)))
    }

    /// The seed, and the values of the parameters as JSON.
    fn draw(&self) -> PyResult<(u64, String)> {
        let run = self.own_run()?;
        Ok((run.scenario().seed, to_json(&run.scenario().script.parameters)))
    }

    fn save(&self, py: Python, flags: Vec<OsString>) -> PyResult<ReportParts> {
        let (run, options) = (self.own_run()?, run_options(flags)?);
        compute(py, || {
            self.with(|link| parts_of_run(run.save(link.playback(), &options, &frontend()).map_err(raised)?))
        })
    }
}
