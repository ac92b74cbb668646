//! The equations of motion of a rigid chassis with point masses that slide along its z axis.
//!
//! A wheel moves with the chassis in x and y, and freely in z. So it adds to the chassis's mass matrix
//! in those two directions only, which leaves six equations however many wheels there are. All is along
//! the chassis's axes and about its centre of mass. The wheels' gyroscopic moments are left out.

use nalgebra::{Matrix6, Point3, Rotation3, UnitQuaternion, Vector3, Vector6};
use world::GRAVITY;

use crate::spec::ChassisSpec;

#[derive(Clone, Copy, Debug)]
pub(super) struct Chassis {
    /// Of its mass, in the world.
    pub centre: Point3<f64>,
    pub rotation: UnitQuaternion<f64>,
    /// Along the world's axes.
    pub velocity: Vector3<f64>,
    /// About its own axes.
    pub angular_velocity: Vector3<f64>,
}

/// The chassis during one step, with every vector along its own axes.
pub(super) struct Frame {
    pub centre: Point3<f64>,
    pub world_from_chassis: Rotation3<f64>,
    pub velocity: Vector3<f64>,
    pub angular_velocity: Vector3<f64>,
    gravity: Vector3<f64>,
}

/// A force on a wheel's hub, and a moment on what carries it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wrench {
    pub force: Vector3<f64>,
    pub moment: Vector3<f64>,
}

/// Linear then angular.
pub(super) struct Acceleration(Vector6<f64>);

/// How a wheel accelerates along its strut, once the chassis's acceleration is known.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slide {
    if_chassis_held: f64,
    arm: Vector3<f64>,
}

pub(super) struct Loads {
    mass: Matrix6<f64>,
    force: Vector3<f64>,
    moment: Vector3<f64>,
}

impl Chassis {
    pub fn at(centre: Point3<f64>, rotation: UnitQuaternion<f64>) -> Self {
        Self { centre, rotation, velocity: Vector3::zeros(), angular_velocity: Vector3::zeros() }
    }

    pub fn frame(&self) -> Frame {
        let world_from_chassis = self.rotation.to_rotation_matrix();
        Frame {
            centre: self.centre,
            world_from_chassis,
            velocity: world_from_chassis.inverse_transform_vector(&self.velocity),
            angular_velocity: self.angular_velocity,
            gravity: world_from_chassis.inverse_transform_vector(&Vector3::new(0.0, 0.0, -GRAVITY)),
        }
    }

    /// Semi-implicit Euler, which does not feed energy into springs.
    pub fn advance(&mut self, acceleration: &Acceleration, step: f64) {
        self.velocity += self.rotation * acceleration.0.fixed_rows::<3>(0).into_owned() * step;
        self.angular_velocity += acceleration.angular() * step;
        self.centre += self.velocity * step;
        let turn = nalgebra::Quaternion::from_parts(1.0, self.angular_velocity * step / 2.0);
        self.rotation = UnitQuaternion::new_normalize(self.rotation.into_inner() * turn);
    }
}

impl Loads {
    /// The chassis alone, under its weight.
    pub fn new(spec: &ChassisSpec, frame: &Frame) -> Self {
        let (mass, inertia) = (*spec.mass, Vector3::from(spec.inertia.map(|inertia| *inertia)));
        Self {
            mass: Matrix6::from_diagonal(&Vector6::new(mass, mass, mass, inertia.x, inertia.y, inertia.z)),
            force: frame.gravity * mass,
            moment: -frame.angular_velocity.cross(&inertia.component_mul(&frame.angular_velocity)),
        }
    }

    /// Adds a force at `arm` from the centre of mass.
    pub fn push(&mut self, force: Vector3<f64>, arm: Vector3<f64>) {
        self.force += force;
        self.moment += arm.cross(&force);
    }

    /// Adds a wheel at `arm`, on which the ground acts, and which `strut` pushes down and the chassis up.
    /// With no strut, the wheel is fixed to the chassis and does not slide.
    pub fn add_wheel(
        &mut self,
        frame: &Frame,
        arm: Vector3<f64>,
        mass: f64,
        travel_speed: f64,
        ground: Wrench,
        strut: Option<f64>,
    ) -> Option<Slide> {
        let turning = frame.angular_velocity;
        let centripetal_and_coriolis =
            turning.cross(&(turning.cross(&arm) + Vector3::z() * 2.0 * travel_speed));
        let free = ground.force + (frame.gravity - centripetal_and_coriolis) * mass;
        self.push(Vector3::new(free.x, free.y, strut.unwrap_or(free.z)), arm);
        self.moment += ground.moment;
        self.carry(mass, [(0, 1.0), (4, arm.z), (5, -arm.y)]);
        self.carry(mass, [(1, 1.0), (3, -arm.z), (5, arm.x)]);
        if strut.is_none() {
            self.carry(mass, [(2, 1.0), (3, arm.y), (4, -arm.x)]);
        }
        strut.map(|strut| Slide { if_chassis_held: (free.z - strut) / mass, arm })
    }

    /// Adds the inertia that a wheel has about its unit `axle`, and the torque that speeds up its relative spin.
    pub fn add_spin(&mut self, inertia: f64, axle: Vector3<f64>, spinning_up: f64) {
        self.carry(inertia, [(3, axle.x), (4, axle.y), (5, axle.z)]);
        self.moment -= axle * (inertia * spinning_up);
    }

    /// Adds a mass that moves in one direction, at a speed that is this weighted sum of the chassis's six.
    #[inline]
    fn carry(&mut self, mass: f64, jacobian: [(usize, f64); 3]) {
        for (row, down) in jacobian {
            for (column, across) in jacobian {
                self.mass[(row, column)] += mass * down * across;
            }
        }
    }

    /// The mass matrix fails to factor only if the state is no longer finite, which is passed on.
    pub fn solve(self) -> Acceleration {
        let Self { mass, force, moment } = self;
        let loads = Vector6::new(force.x, force.y, force.z, moment.x, moment.y, moment.z);
        Acceleration(mass.cholesky().map_or(Vector6::repeat(f64::NAN), |factors| factors.solve(&loads)))
    }
}

impl Acceleration {
    pub fn angular(&self) -> Vector3<f64> {
        self.0.fixed_rows::<3>(3).into_owned()
    }
}

impl Slide {
    pub fn acceleration(&self, Acceleration(chassis): &Acceleration) -> f64 {
        self.if_chassis_held - (chassis[2] + chassis[3] * self.arm.y - chassis[4] * self.arm.x)
    }
}
