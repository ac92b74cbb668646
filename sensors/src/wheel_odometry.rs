//! Odometry from the encoders of the wheels alone. It is level, and it is wrong by as much as the wheels slip.

use config::InputError;
use nalgebra::{Isometry3, Matrix3};
use world::Tick;

use crate::{
    Measurement, MeasurementKind, Odometry, OutputFrame, Sensor, SensorKind, SensorModel, SensorOutput,
    SensorView,
};

/// Of x, y and yaw, and of their rates. An encoder cannot know its error, so drivers state constants such as these.
const VARIANCES: [f64; 3] = [0.001, 0.001, 0.01];

sensor_spec!(WheelOdometrySpec {});

#[derive(Clone, Default)]
struct WheelOdometer {
    odom_from_map: Isometry3<f64>,
}

impl WheelOdometrySpec {
    pub fn build(&self) -> Result<Sensor, InputError> {
        if self.on_demand {
            return Err(InputError::new("wheel odometry has to run all the time").help("remove `on_demand`"));
        }
        Ok(Sensor {
            outputs: vec![SensorOutput {
                topic: String::new(),
                kind: MeasurementKind::Odometry,
                frame: OutputFrame::Odom,
            }],
            reads_wheels: true,
            ..self.sensor(SensorKind::Odometry, 50.0, WheelOdometer::default())
        })
    }
}

impl SensorModel for WheelOdometer {
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        let (motion, [x, y, yaw]) = (view.scene.track.dead_reckoning, VARIANCES);
        self.odom_from_map =
            motion.world_from_body * view.scene.track.motion(Tick(0)).world_from_body.inverse();
        vec![Measurement::Odometry(Odometry {
            motion,
            pose_covariance: Matrix3::from_diagonal(&VARIANCES.into()),
            twist_variances: [x, y, x, x, y, yaw],
        })]
    }

    fn odom_from_map(&self) -> Option<Isometry3<f64>> {
        Some(self.odom_from_map)
    }
}
