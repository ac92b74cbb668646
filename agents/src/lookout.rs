//! Reporting the objects that a detector shows.

use std::collections::BTreeMap;

use nalgebra::{Isometry3, Point2, Point3};
use sensors::Detection;
use world::objects::Class;

/// An object is reported when it has been detected so many times.
const CONFIRMATIONS: u32 = 5;

/// Keeps watch for all the built-in drivers, so that no two report one object.
#[derive(Default)]
pub struct Lookout {
    /// The number of detections by each vehicle of each object.
    counts: BTreeMap<(usize, u32), u32>,
    reported: Vec<u32>,
}

impl Lookout {
    /// The class and place of a detected object, if now is the time to report it.
    pub fn consider(
        &mut self,
        vehicle: usize,
        detection: &Detection,
        world_from_sensor: &Isometry3<f64>,
        wanted: &[Class],
    ) -> Option<(Class, Point2<f64>)> {
        let class = *wanted.iter().find(|class| **class as u32 == detection.class)?;
        let count = self.counts.entry((vehicle, detection.id)).or_default();
        *count = count.saturating_add(1);
        if *count < CONFIRMATIONS || self.reported.contains(&detection.id) {
            return None;
        }
        self.reported.push(detection.id);
        Some((class, (world_from_sensor * Point3::from(detection.position).cast()).xy()))
    }
}
