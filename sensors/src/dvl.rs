//! A Doppler velocity log: four beams that look down, and give the velocity over the bed and the height above it.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, FRAC_PI_6};
use std::ops::Range;

use config::{InputError, quantity};
use nalgebra::{Point3, UnitQuaternion, Vector3};
use world::Tick;

use crate::noise::normal_vector;
use crate::settings::{self, Distance, MountSpec};
use crate::sonar::ping;
use crate::{
    Measurement, MeasurementKind, OutputFrame, Sensor, SensorKind, SensorModel, SensorOutput, SensorView,
    aids,
};

/// Of each beam from straight down.
const SLANT: f64 = FRAC_PI_6;

quantity!(Deviation: SPEED, 0.0..=10.0);

sensor_spec!(DvlSpec {
    #[serde(default)]
    mount: MountSpec,
    /// Along each beam.
    range: Option<[Distance; 2]>,
    noise: Option<Deviation>,
});

#[derive(Clone)]
struct DopplerVelocityLog {
    reach: Range<f32>,
    noise: f64,
}

impl DvlSpec {
    pub fn build(&self) -> Result<Sensor, InputError> {
        let log = DopplerVelocityLog {
            reach: settings::reach(self.range, 0.3..90.0)?,
            noise: self.noise.map_or(0.0, |noise| *noise),
        };
        let downwards = OutputFrame::Attached(
            "_down".into(),
            nalgebra::convert(UnitQuaternion::new(Vector3::y() * FRAC_PI_2)),
        );
        let mut outputs =
            vec![SensorOutput { topic: "/altitude".into(), kind: MeasurementKind::Range, frame: downwards }];
        outputs.extend(SensorOutput::own("/twist", MeasurementKind::Velocity));
        Ok(Sensor {
            body_from_sensor: self.mount.or_at(Point3::origin()),
            outputs,
            aids: aids([(log.noise == 0.0, "ideal_dvl")]),
            ..self.sensor(SensorKind::Dvl, 5.0, log)
        })
    }
}

impl SensorModel for DopplerVelocityLog {
    /// It needs three beams on the bed to give a velocity.
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        let (outward, down) = libm::sincos(SLANT);
        let beam = |index: u8| {
            let (left, forward) = libm::sincos(FRAC_PI_4 + FRAC_PI_2 * f64::from(index));
            ping(view, &view.pose(0.0), &self.reach, |_, _| {
                Vector3::new(outward * forward, outward * left, -down)
            })[0]
        };
        let echoes: Vec<f32> = (0..4).map(beam).filter(|range| range.is_finite()).collect();
        let altitude = |range| Measurement::Range {
            range,
            reach: self.reach.start * down as f32..self.reach.end * down as f32,
        };
        if echoes.len() < 3 {
            return vec![altitude(f32::INFINITY)];
        }
        let (motion, mount) = (view.scene.track.motion(Tick(0)), view.body_from_sensor);
        let velocity = motion.velocity + motion.angular_velocity.cross(&mount.translation.vector);
        let velocity = mount.inverse_transform_vector(&velocity)
            + normal_vector(&mut view.random(0), Vector3::repeat(self.noise));
        vec![
            altitude(echoes.iter().sum::<f32>() / echoes.len() as f32 * down as f32),
            Measurement::Velocity { velocity, variance: self.noise * self.noise },
        ]
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;
    use crate::fixtures::{SensorTestRig, circling, sea};

    #[test]
    fn it_tells_its_own_velocity_and_height_while_the_bed_is_in_range() {
        let last = |spec| SensorTestRig::new(spec, sea(50.0)).run(1, 0.0, &circling(1.5, 0.1));
        let [(_, Measurement::Range { range, .. }), (_, Measurement::Velocity { velocity, .. })] =
            last("dvl: {mount: {x: 2 m, z: 12 m, yaw: 90 deg}}")[..]
        else {
            panic!()
        };
        assert_abs_diff_eq!(range, 12.0, epsilon = 1e-3);
        assert_abs_diff_eq!(velocity, Vector3::new(0.2, -1.5, 0.0), epsilon = 1e-9);
        let lost = last("dvl: {mount: {z: 12 m}, range: [1 m, 13 m]}");
        assert!(matches!(lost[..], [(_, Measurement::Range { range: f32::INFINITY, .. })]));
    }
}
