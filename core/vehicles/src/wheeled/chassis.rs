//! What wheels add to the equations of a rigid chassis: point masses that slide along its z axis.
//!
//! A wheel moves with the chassis in x and y, and freely in z. So it adds to the chassis's mass matrix
//! in those two directions only, which leaves six equations however many wheels there are. The wheels'
//! gyroscopic moments are left out.

use nalgebra::Vector3;

use crate::body::{Acceleration, BodyFrameState, Loads};

/// A force on a wheel's hub, and a moment on what carries it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wrench {
    pub force: Vector3<f64>,
    pub moment: Vector3<f64>,
}

/// How a wheel accelerates along its strut, once the chassis's acceleration is known.
#[derive(Clone, Copy, Debug)]
pub(super) struct StrutAcceleration {
    if_chassis_held: f64,
    arm: Vector3<f64>,
}

impl Loads {
    /// Adds a wheel at `arm`, on which the ground acts, and which `strut` pushes down and the chassis up.
    /// With no strut, the wheel is fixed to the chassis and does not slide.
    pub(super) fn add_wheel(
        &mut self,
        frame: &BodyFrameState,
        arm: Vector3<f64>,
        mass: f64,
        travel_speed: f64,
        ground: Wrench,
        strut: Option<f64>,
    ) -> Option<StrutAcceleration> {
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
        strut.map(|strut| StrutAcceleration { if_chassis_held: (free.z - strut) / mass, arm })
    }

    /// Adds the inertia that a wheel has about its unit `axle`, and the torque that speeds up its relative spin.
    pub(super) fn add_spin(&mut self, inertia: f64, axle: Vector3<f64>, spinning_up: f64) {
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
}

impl StrutAcceleration {
    pub fn acceleration(&self, Acceleration(chassis): &Acceleration) -> f64 {
        self.if_chassis_held - (chassis[2] + chassis[3] * self.arm.y - chassis[4] * self.arm.x)
    }
}
