//! A run's record, as arrays and events.

use std::path::PathBuf;

use pyo3::prelude::*;
use record::{RecordEntry, RecordReader, RunFolder};
use serde_json::json;

use crate::errors::to_json;
use crate::messages::array;
use crate::threads::compute_apart;

/// Each name, with rows of the time and [`world::Motion::with_angles`].
type Tracks<Rows> = Vec<(String, Rows)>;

/// The tracks of the vehicles and of the actors, and the events as JSON.
#[pyfunction]
pub fn read_record(py: Python<'_>, folder: PathBuf) -> PyResult<([Tracks<Bound<'_, PyAny>>; 2], String)> {
    let (tracks, events) = compute_apart(py, move || {
        let reader = RecordReader::open(&RunFolder::existing(&folder))?;
        let manifest = reader.manifest();
        let mut vehicles: Tracks<Vec<f64>> =
            manifest.tasks.iter().map(|it| (it.vehicle.clone(), Vec::new())).collect();
        let mut actors: Tracks<Vec<f64>> =
            manifest.script.actors.iter().map(|it| (it.name.clone(), Vec::new())).collect();
        let mut events = Vec::new();
        for (tick, entry) in reader {
            let (rows, motion) = match entry {
                RecordEntry::State { vehicle, motion } => (&mut vehicles[vehicle].1, motion),
                RecordEntry::Actor { actor, motion } => (&mut actors[actor].1, motion),
                RecordEntry::Event(event) => {
                    events.push(to_json(&json!([tick.seconds(), event])));
                    continue;
                }
            };
            rows.extend([tick.seconds()].into_iter().chain(motion.with_angles()));
        }
        Ok(([vehicles, actors], format!("[{}]", events.join(","))))
    })?;
    let [vehicles, actors] = tracks.map(|tracks| {
        let convert =
            |(name, rows): (String, Vec<f64>)| Ok((name, array(py, bytemuck::cast_slice(&rows), "float64")?));
        tracks.into_iter().map(convert).collect::<PyResult<_>>()
    });
    Ok(([vehicles?, actors?], events))
}
