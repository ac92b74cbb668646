//! The error of dead reckoning. It begins as an error of the velocities, and the pose is their integral.
//!
//! The error per metre of x, y and yaw is a Gauss-Markov process over the distance, as slip is: it holds for some
//! metres, and then is another. Over a longer way, the error of the pose grows with the root of the distance.

use nalgebra::{Isometry3, Matrix3, Matrix6, Matrix6x3, Point3, UnitQuaternion, Vector2, Vector3};
use world::Motion;
use world::random::RandomStream;

use crate::noise::normal_vector;

/// In metres: the distance that drift is given for, and that over which an error holds, which is an estimate.
const REFERENCE_DISTANCE: f64 = 100.0;
const CORRELATION_DISTANCE: f64 = 5.0;
/// A longer way between two measurements is taken in parts.
const LONGEST_STEP: f64 = 1.0;

#[derive(Clone)]
pub(crate) struct OdometryDrift {
    pub odom_from_map: Isometry3<f64>,
    /// The present error per metre of x, y and yaw, along the axes of `odom`.
    error: Vector3<f64>,
    /// Its standard deviations.
    deviations: Vector3<f64>,
    /// Of the errors of the pose, and then of the errors per metre.
    covariance: Matrix6<f64>,
    last_point: Option<Point3<f64>>,
}

impl OdometryDrift {
    /// With the standard deviations that build up over the reference distance.
    pub fn new(position: f64, heading: f64) -> Self {
        let spans = REFERENCE_DISTANCE / CORRELATION_DISTANCE;
        let growth = CORRELATION_DISTANCE * (2.0 * (spans - 1.0 + libm::exp(-spans))).sqrt();
        let deviations = Vector3::new(position, position, heading) / growth;
        let mut covariance = Matrix6::zeros();
        covariance.fixed_view_mut::<3, 3>(3, 3).set_diagonal(&deviations.component_mul(&deviations));
        let (odom_from_map, error, last_point) = (Isometry3::identity(), Vector3::zeros(), None);
        Self { odom_from_map, error, deviations, covariance, last_point }
    }

    /// Goes on to the vehicle's present motion, and gives that as it is reckoned.
    pub fn follow(&mut self, truth: &Motion, random: &mut RandomStream) -> Motion {
        if self.deviations == Vector3::zeros() {
            return *truth;
        }
        match self.last_point.replace(truth.point()) {
            None => self.error = normal_vector(random, self.deviations),
            Some(last) => {
                let way = truth.point() - last;
                let parts = (way.xy().norm() / LONGEST_STEP).ceil();
                for part in 1..=parts as usize {
                    self.advance(last + way * part as f64 / parts, way.xy() / parts, random);
                }
            }
        }
        let world_from_body = self.odom_from_map * truth.world_from_body;
        let error = self.error * truth.velocity_in_world().xy().norm();
        let in_body = |error: Vector3<f64>| world_from_body.inverse_transform_vector(&error);
        Motion {
            world_from_body,
            velocity: truth.velocity + in_body(error.xy().push(0.0)),
            angular_velocity: truth.angular_velocity + in_body(Vector3::z() * error.z),
        }
    }

    /// Of x, y and yaw.
    pub fn pose_covariance(&self) -> Matrix3<f64> {
        self.covariance.fixed_view::<3, 3>(0, 0).into()
    }

    /// Of the rates of x, y and yaw.
    pub fn twist_variances(&self, reckoned: &Motion) -> Vector3<f64> {
        self.deviations.component_mul(&self.deviations) * reckoned.velocity_in_world().xy().norm_squared()
    }

    /// Takes one true step, which ends at `point`.
    fn advance(&mut self, point: Point3<f64>, step: Vector2<f64>, random: &mut RandomStream) {
        let kept = libm::exp(-step.norm() / CORRELATION_DISTANCE);
        self.error = self.error * kept + normal_vector(random, self.deviations) * (1.0 - kept * kept).sqrt();
        let gained = self.error * step.norm();
        // The covariance goes by the reckoned step, since the true distance could be read from it otherwise.
        self.propagate((self.odom_from_map * step.push(0.0)).xy() + gained.xy());
        let here = self.odom_from_map * point;
        self.odom_from_map
            .append_rotation_wrt_point_mut(&UnitQuaternion::new(Vector3::z() * gained.z), &here);
        self.odom_from_map.translation.vector += gained.xy().push(0.0);
    }

    fn propagate(&mut self, step: Vector2<f64>) {
        let (length, kept) = (step.norm(), libm::exp(-step.norm() / CORRELATION_DISTANCE));
        let mut gain = Matrix6x3::zeros();
        gain.fixed_rows_mut::<3>(0).fill_diagonal(length);
        gain.fixed_rows_mut::<3>(3).fill_diagonal(1.0);
        let mut transition = Matrix6::identity();
        transition.fixed_columns_mut::<3>(3).copy_from(&(gain * kept));
        // An error of heading so far has turned this step aside.
        (transition[(0, 2)], transition[(1, 2)]) = (-step.y, step.x);
        let fresh =
            Matrix3::from_diagonal(&self.deviations.component_mul(&self.deviations)) * (1.0 - kept * kept);
        self.covariance =
            transition * self.covariance * transition.transpose() + gain * fresh * gain.transpose();
    }
}
