//! The six equations of motion of a rigid body, which every kind of vehicle shares.
//!
//! All is along the body's axes and about its centre of mass. A kind adds its forces to [`Loads`], and to the mass
//! matrix there whatever else must be accelerated with the body: wheels, or the fluid round it.

use nalgebra::{Isometry3, Matrix3, Matrix6, Point3, Rotation3, UnitQuaternion, Vector3, Vector6};
use world::{GRAVITY, Motion};

/// A linear and an angular part.
pub(crate) type SpatialVector = [Vector3<f64>; 2];

#[derive(Clone, Copy, Debug)]
pub(crate) struct RigidBody {
    /// Of its mass, in the world.
    pub centre: Point3<f64>,
    pub rotation: UnitQuaternion<f64>,
    /// Along the world's axes.
    pub velocity: Vector3<f64>,
    /// About its own axes.
    pub angular_velocity: Vector3<f64>,
}

/// The body during one step, with every vector along its own axes.
#[derive(Clone, Copy)]
pub(crate) struct BodyFrameState {
    pub centre: Point3<f64>,
    pub world_from_body: Rotation3<f64>,
    pub velocity: Vector3<f64>,
    pub angular_velocity: Vector3<f64>,
    pub gravity: Vector3<f64>,
}

/// A vehicle as one rigid body.
#[derive(Debug)]
pub(crate) struct MassProperties {
    pub mass: f64,
    pub centre: Point3<f64>,
    pub inverse_inertia: Matrix3<f64>,
}

/// Linear then angular.
pub(crate) struct Acceleration(pub Vector6<f64>);

pub(crate) struct Loads {
    pub mass: Matrix6<f64>,
    pub force: Vector3<f64>,
    pub moment: Vector3<f64>,
}

impl RigidBody {
    pub fn at(centre: Point3<f64>, rotation: UnitQuaternion<f64>) -> Self {
        Self { centre, rotation, velocity: Vector3::zeros(), angular_velocity: Vector3::zeros() }
    }

    /// The inverse of [`Self::motion`].
    pub fn moving(motion: &Motion, centre_of_mass: Point3<f64>) -> Self {
        let Motion { world_from_body, velocity, angular_velocity } = *motion;
        Self {
            centre: world_from_body * centre_of_mass,
            rotation: world_from_body.rotation,
            velocity: world_from_body * (velocity + angular_velocity.cross(&centre_of_mass.coords)),
            angular_velocity,
        }
    }

    pub fn frame(&self) -> BodyFrameState {
        let world_from_body = self.rotation.to_rotation_matrix();
        BodyFrameState {
            centre: self.centre,
            world_from_body,
            velocity: world_from_body.inverse_transform_vector(&self.velocity),
            angular_velocity: self.angular_velocity,
            gravity: world_from_body.inverse_transform_vector(&Vector3::new(0.0, 0.0, -GRAVITY)),
        }
    }

    /// That of the frame in which the centre of mass is at this point.
    pub fn motion(&self, centre_of_mass: Point3<f64>) -> Motion {
        let (Self { centre, rotation, velocity, angular_velocity }, arm) = (*self, -centre_of_mass.coords);
        Motion {
            world_from_body: Isometry3::from_parts((centre + rotation * arm).into(), rotation),
            velocity: rotation.inverse_transform_vector(&velocity) + angular_velocity.cross(&arm),
            angular_velocity,
        }
    }

    /// Semi-implicit Euler, which does not feed energy into springs.
    pub fn advance(&mut self, acceleration: &Acceleration, step: f64) {
        self.velocity += self.rotation * acceleration.linear() * step;
        self.angular_velocity += acceleration.angular() * step;
        self.centre += self.velocity * step;
        let turn = nalgebra::Quaternion::from_parts(1.0, self.angular_velocity * step / 2.0);
        self.rotation = UnitQuaternion::new_normalize(self.rotation.into_inner() * turn);
    }

    /// Changes velocity and pose along the world's axes and about a point of it. Gives the spin gained, on its own axes.
    pub fn apply_impulse(
        &mut self,
        about: Point3<f64>,
        kick: SpatialVector,
        shift: SpatialVector,
    ) -> Vector3<f64> {
        let arm = self.centre - about;
        self.velocity += kick[0] + kick[1].cross(&arm);
        let gained = self.rotation.inverse_transform_vector(&kick[1]);
        self.angular_velocity += gained;
        self.centre += shift[0] + shift[1].cross(&arm);
        self.rotation = UnitQuaternion::new(shift[1]) * self.rotation;
        gained
    }
}

impl BodyFrameState {
    /// That of the point at `arm` from the centre of mass.
    pub fn velocity_at(&self, arm: Vector3<f64>) -> Vector3<f64> {
        self.velocity + self.angular_velocity.cross(&arm)
    }
}

impl Loads {
    /// The body alone, under its weight.
    pub fn new(mass: f64, inertia: &Matrix3<f64>, frame: &BodyFrameState) -> Self {
        let mut matrix = Matrix6::from_diagonal_element(mass);
        matrix.fixed_view_mut::<3, 3>(3, 3).copy_from(inertia);
        let moment = -frame.angular_velocity.cross(&(inertia * frame.angular_velocity));
        Self { mass: matrix, force: frame.gravity * mass, moment }
    }

    /// Adds a force at `arm` from the centre of mass.
    pub fn push(&mut self, force: Vector3<f64>, arm: Vector3<f64>) {
        self.force += force;
        self.moment += arm.cross(&force);
    }

    /// Adds a fluid that resists each change in the body's own six velocities, which `frame` has relative to it.
    pub fn add_fluid_mass(&mut self, mass: &Matrix6<f64>, frame: &BodyFrameState) {
        // Those change less than the body accelerates, by as much as its axes turn.
        let turning = mass.fixed_columns::<3>(0) * frame.angular_velocity.cross(&frame.velocity);
        self.force += turning.fixed_rows::<3>(0);
        self.moment += turning.fixed_rows::<3>(3);
        self.mass += mass;
    }

    /// By Gauss's elimination, which needs no pivoting for a symmetric mass matrix. What is not finite is passed on.
    pub fn solve(self) -> Acceleration {
        let mut rows: [[f64; 6]; 6] = self.mass.into();
        let mut loads: [f64; 6] = joined([self.force, self.moment]).into();
        for pivot in 0..6 {
            let (upper, inverse) = (rows[pivot], rows[pivot][pivot].recip());
            for row in pivot + 1..6 {
                let factor = upper[row] * inverse;
                (row..6).for_each(|column| rows[row][column] -= factor * upper[column]);
                loads[row] -= factor * loads[pivot];
            }
            rows[pivot][pivot] = inverse;
        }
        for row in (0..6).rev() {
            loads[row] *= rows[row][row];
            (0..row).for_each(|above| loads[above] -= rows[above][row] * loads[row]);
        }
        Acceleration(loads.into())
    }

    /// The same, more slowly, for a mass matrix that a fluid has left unsymmetric.
    pub fn solve_unsymmetric(self) -> Acceleration {
        Acceleration(
            self.mass.lu().solve(&joined([self.force, self.moment])).unwrap_or(Vector6::repeat(f64::NAN)),
        )
    }
}

impl Acceleration {
    pub fn linear(&self) -> Vector3<f64> {
        self.0.fixed_rows::<3>(0).into_owned()
    }

    pub fn angular(&self) -> Vector3<f64> {
        self.0.fixed_rows::<3>(3).into_owned()
    }
}

pub(crate) fn joined([linear, angular]: SpatialVector) -> Vector6<f64> {
    Vector6::new(linear.x, linear.y, linear.z, angular.x, angular.y, angular.z)
}
