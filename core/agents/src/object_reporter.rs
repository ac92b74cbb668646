//! Reporting the objects that a detector shows, and what a sonar finds on the sea bed.

use std::collections::BTreeMap;

use nalgebra::{Isometry3, Point2, Point3, Rotation2, Vector2};
use sensors::{Detection, Scan};
use world::Ground;
use world::objects::ObjectClass;

/// An object is reported when it has been detected so many times.
const CONFIRMATIONS: u32 = 5;

/// Keeps watch for all the built-in drivers, so that no two report one object.
#[derive(Clone, Default)]
pub struct ObjectReporter {
    /// The number of detections by each vehicle of each object.
    counts: BTreeMap<(usize, u32), u32>,
    reported: Vec<u32>,
    /// The sum of the places of each contact's echoes, and their number.
    contacts: Vec<(Vector2<f64>, u32)>,
}

impl ObjectReporter {
    /// The class and place of a detected object, if now is the time to report it.
    pub fn consider(
        &mut self,
        vehicle: usize,
        detection: &Detection,
        world_from_sensor: &Isometry3<f64>,
        wanted: &[ObjectClass],
    ) -> Option<(ObjectClass, Point2<f64>)> {
        let class = *wanted.iter().find(|class| **class as u32 == detection.class)?;
        let count = self.counts.entry((vehicle, detection.id)).or_default();
        *count = count.saturating_add(1);
        if *count < CONFIRMATIONS || self.reported.contains(&detection.id) {
            return None;
        }
        self.reported.push(detection.id);
        Some((class, (world_from_sensor * Point3::from(detection.position).cast()).xy()))
    }

    /// The places of the contacts that a sonar's sweep confirms. A contact is whatever stands proud of the charted bed.
    pub fn search(
        &mut self,
        scan: &Scan,
        world_from_sensor: &Isometry3<f64>,
        bed: &Ground,
    ) -> Vec<Point2<f64>> {
        /// In metres: how high an echo must be, and how near to others to be of the same thing.
        const PROUD: f64 = 0.35;
        const SAME_CONTACT: f64 = 8.0;
        let echoes =
            scan.ranges.iter().enumerate().filter(|(_, range)| range.is_finite()).map(|(beam, range)| {
                let in_plane =
                    Rotation2::new(scan.first_angle + scan.angle_step * beam as f64) * Vector2::x();
                world_from_sensor * Point3::from(in_plane.push(0.0) * f64::from(*range))
            });
        let mut confirmed = Vec::new();
        for echo in echoes.filter(|echo| bed.at(echo.xy()).is_some_and(|bed| echo.z - bed.height > PROUD)) {
            let is_same = |(sum, count): &(Vector2<f64>, u32)| {
                (sum / f64::from(*count) - echo.coords.xy()).norm() < SAME_CONTACT
            };
            let index = self.contacts.iter().position(is_same).unwrap_or_else(|| {
                self.contacts.push(Default::default());
                self.contacts.len() - 1
            });
            let (sum, count) = &mut self.contacts[index];
            (*sum, *count) = (*sum + echo.coords.xy(), *count + 1);
            confirmed.extend((*count == CONFIRMATIONS).then(|| Point2::from(*sum / f64::from(*count))));
        }
        confirmed
    }
}
