//! An LQR autopilot that designs itself from a craft's own model, so that a vehicle file needs no gains.
//!
//! Ten times a second it finds the steady motion that gives the wanted speed, climb and turn, linearises the model
//! there, and solves the Riccati equation. In between it steers towards that motion. Having the true model, it has
//! no integral terms.

use nalgebra::{Rotation3, SMatrix, SVector, UnitQuaternion, Vector3};

use super::{Craft, FluidRelativeState, up};
use crate::body::RigidBody;
use crate::{Controls, Twist};

/// In seconds: between two designs, and the step for which the gains are designed.
const DESIGN_INTERVAL: f64 = 0.1;
const DESIGN_STEP: f64 = 0.02;
/// The time constant, in seconds, with which it takes up a new order.
const EASING: f64 = 0.5;

/// Velocity through the fluid, angular velocity, roll and pitch.
type LqrState = SVector<f64, 8>;
/// Throttle, steer, pitch and roll.
type LqrInputs = SVector<f64, 4>;
type StateMatrix = SMatrix<f64, 8, 8>;

/// The error in each that is worth a whole control. The first three are shares of the speed.
#[derive(Clone, Copy)]
pub(super) struct LqrTolerances {
    pub speed: f64,
    pub slip: f64,
    pub path: f64,
    pub bank: f64,
    pub rates: f64,
}

/// A steady motion, and the controls that keep it up.
#[derive(Clone, Copy)]
pub(super) struct Trim {
    state: LqrState,
    inputs: LqrInputs,
}

impl Trim {
    pub fn level(craft: &Craft, speed: f64) -> Self {
        let twist = Twist::level(craft.envelope().speed(speed), 0.0);
        let start = Self { state: LqrState::ith(0, twist.speed), inputs: LqrInputs::zeros() };
        (0..12).fold(start, |trim, _| trim.refined(twist, craft))
    }

    /// One step of Gauss and Newton's method, in the velocity, the attitude and the inputs.
    fn refined(self, twist: Twist, craft: &Craft) -> Self {
        /// A craft with ailerons is free to choose its slip, and one without is not: so that wish weighs little.
        const SLIP_WEIGHT: f64 = 1e-3;
        let of = |unknowns: SVector<f64, 9>| {
            let [u, v, w, roll, pitch, ..] = unknowns.data.0[0];
            let turn = up(&Rotation3::from_euler_angles(roll, pitch, 0.0)) * twist.yaw_rate;
            Self {
                state: [u, v, w, turn.x, turn.y, turn.z, roll, pitch].into(),
                inputs: unknowns.fixed_rows::<4>(5).into(),
            }
        };
        let residuals = |unknowns: SVector<f64, 9>| {
            let Self { state, inputs } = of(unknowns);
            let (change, velocity) = (rate_of_change(state, inputs, craft), state.xyz());
            let mut residuals = change.push(SLIP_WEIGHT * (velocity.y - twist.sideways));
            (residuals[6], residuals[7]) =
                (velocity.norm() - twist.speed, up(&attitude(state)).dot(&velocity) - twist.climb);
            residuals
        };
        let picked = [0, 1, 2, 6, 7].map(|index| self.state[index]);
        let unknowns =
            SVector::<f64, 9>::from_iterator(picked.into_iter().chain(self.inputs.iter().copied()));
        let slopes = jacobian(residuals, unknowns);
        let normal = slopes.tr_mul(&slopes) + SMatrix::identity() * 1e-12;
        let step = normal.cholesky().map(|factors| factors.solve(&slopes.tr_mul(&residuals(unknowns))));
        step.map_or(self, |step| of(unknowns - step.cap_magnitude(0.1 * twist.speed.max(5.0))))
    }

    /// Whether it is in flight as a pilot would call it. An order that cannot be met leads the search astray.
    fn is_sane(&self) -> bool {
        self.state[0] > 0.0 && self.state.fixed_rows::<2>(6).amax() < 1.2 && self.inputs.amax() < 5.0
    }

    pub fn impose_on(self, craft: &mut Craft) {
        let body = &mut craft.body;
        body.rotation *= UnitQuaternion::from(attitude(self.state));
        body.velocity += body.rotation * self.state.xyz();
        craft.effectors = craft.model.kind.demands(&controls(self.inputs).clamped(), &craft.immersion());
    }
}

#[derive(Clone)]
pub(super) struct LqrRegulator {
    tolerances: LqrTolerances,
    sensor_lag: f64,
    running: Option<RegulatorState>,
}

#[derive(Clone)]
struct RegulatorState {
    measured: LqrState,
    /// The order, as far as it has been taken up.
    eased: Twist,
    trim: Trim,
    gains: SMatrix<f64, 4, 8>,
    since_design: f64,
}

impl LqrRegulator {
    pub fn new(tolerances: LqrTolerances, sensor_lag: f64) -> Self {
        Self { tolerances, sensor_lag, running: None }
    }

    /// Forgets all that it was doing, while something else has the controls.
    pub fn reset(&mut self) {
        self.running = None;
    }

    pub fn follow(&mut self, twist: Twist, craft: &Craft, duration: f64) -> Controls {
        let (state, envelope) = (state_of(craft), craft.envelope());
        let own = self.running.get_or_insert_with(|| RegulatorState {
            measured: state,
            eased: Twist { climb: craft.body.velocity.z, ..Twist::default() },
            trim: Trim::level(craft, state.xyz().norm()),
            gains: SMatrix::zeros(),
            since_design: f64::INFINITY,
        });
        own.measured += (state - own.measured) * duration / (duration + self.sensor_lag);
        let (speed, share) = (own.measured.xyz().norm(), self.tolerances.speed);
        // It aims only a little past its present speed, or it would trade height for the rest.
        own.eased.speed = envelope.speed(twist.speed.min(speed * (1.0 + share)).max(speed * (1.0 - share)));
        for (eased, wanted, most) in [
            (&mut own.eased.yaw_rate, twist.yaw_rate, envelope.turn_rate(speed)),
            (&mut own.eased.climb, twist.climb, envelope.climb_rate(speed)),
            (&mut own.eased.sideways, twist.sideways, 0.25 * speed),
        ] {
            *eased += (wanted.min(most).max(-most) - *eased) * duration / EASING;
        }
        own.since_design += duration;
        if own.since_design >= DESIGN_INTERVAL {
            let refined = Some(own.trim.refined(own.eased, craft)).filter(Trim::is_sane);
            (own.trim, own.since_design) =
                (refined.unwrap_or_else(|| Trim::level(craft, own.eased.speed)), 0.0);
            own.gains = gains(&own.trim, self.tolerances, craft).unwrap_or(own.gains);
        }
        controls(own.trim.inputs - own.gains * (own.measured - own.trim.state))
    }
}

fn controls(inputs: LqrInputs) -> Controls {
    Controls {
        throttle: inputs[0],
        steer: inputs[1],
        pitch: inputs[2],
        roll: inputs[3],
        ..Controls::default()
    }
}

fn attitude(state: LqrState) -> Rotation3<f64> {
    Rotation3::from_euler_angles(state[6], state[7], 0.0)
}

fn state_of(craft: &Craft) -> LqrState {
    let frame = craft.immersion().frame;
    let (up, [u, v, w], [p, q, r]) =
        (up(&frame.world_from_body), frame.velocity.into(), frame.angular_velocity.into());
    [u, v, w, p, q, r, libm::atan2(up.y, up.z), libm::atan2(-up.x, up.yz().norm())].into()
}

/// With the effectors where the inputs put them, and well under any surface.
fn rate_of_change(state: LqrState, inputs: LqrInputs, craft: &Craft) -> LqrState {
    let (rotation, spin) = (attitude(state), Vector3::new(state[3], state[4], state[5]));
    let body = RigidBody {
        velocity: rotation * state.xyz(),
        angular_velocity: spin,
        rotation: rotation.into(),
        ..craft.body
    };
    let flow = FluidRelativeState { frame: body.frame(), density: craft.fluid.density, depth: f64::INFINITY };
    let effectors = craft.model.kind.demands(&controls(inputs), &flow);
    let acceleration = craft.model.loads(&flow, &effectors).solve_unsymmetric();
    let ([u, v, w], [p, q, r]) =
        ((acceleration.linear() - spin.cross(&state.xyz())).into(), acceleration.angular().into());
    let (sin, cos) = libm::sincos(state[6]);
    [
        u,
        v,
        w,
        p,
        q,
        r,
        spin.x + (spin.y * sin + spin.z * cos) * libm::tan(state[7]),
        spin.y * cos - spin.z * sin,
    ]
    .into()
}

fn jacobian<const ROWS: usize, const COLUMNS: usize>(
    function: impl Fn(SVector<f64, COLUMNS>) -> SVector<f64, ROWS>,
    at: SVector<f64, COLUMNS>,
) -> SMatrix<f64, ROWS, COLUMNS> {
    const NUDGE: f64 = 1e-5;
    let here = function(at);
    let column = |index: usize| {
        let mut nudged = at;
        nudged[index] += NUDGE;
        (function(nudged) - here) / NUDGE
    };
    SMatrix::from_columns(&std::array::from_fn::<_, COLUMNS, _>(column))
}

/// `None` if the Riccati equation has no solution.
fn gains(trim: &Trim, tolerances: LqrTolerances, craft: &Craft) -> Option<SMatrix<f64, 4, 8>> {
    /// In 1/s. A motion that no control reaches and nothing damps, such as a hull's roll, must still cost only so much.
    const DISCOUNT: f64 = 0.05;
    let a = jacobian(|state| rate_of_change(state, trim.inputs, craft), trim.state)
        - StateMatrix::identity() * DISCOUNT;
    let a = (StateMatrix::identity() - a * DESIGN_STEP).try_inverse()?;
    let b = a * jacobian(|inputs| rate_of_change(trim.state, inputs, craft), trim.inputs) * DESIGN_STEP;

    let (speed, LqrTolerances { slip, path, bank, rates, .. }) = (trim.state.xyz().norm(), tolerances);
    let weights =
        LqrState::from([tolerances.speed * speed, slip * speed, speed, rates, rates, rates, bank, 1.0]);
    let off_path = (LqrState::ith(2, 1.0 / speed) - LqrState::ith(7, 1.0)) / path;
    let mut cost = StateMatrix::from_diagonal(&weights.map(|tolerance| tolerance.powi(-2)))
        + off_path * off_path.transpose();

    // The doubling algorithm: each round looks twice as far ahead.
    let (mut ahead, mut reach) = (a, b * b.transpose());
    for _ in 0..11 {
        let shared = (StateMatrix::identity() + reach * cost).try_inverse()?;
        (cost, reach, ahead) = (
            cost + ahead.tr_mul(&(cost * shared * ahead)),
            reach + ahead * shared * reach * ahead.transpose(),
            ahead * shared * ahead,
        );
    }
    let gains = (SMatrix::identity() + b.tr_mul(&(cost * b))).try_inverse()? * b.tr_mul(&(cost * a));
    gains.iter().all(|gain| gain.is_finite()).then_some(gains)
}
