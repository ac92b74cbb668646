//! The vehicle file. Positions are from `base_link`, with the vehicle at rest on level ground.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_3;

use config::{Located, quantity};
use nalgebra::{Matrix3, Point3};
use serde::Deserialize;

pub use crate::curve::LookupTable;

quantity!(#[doc = "A coordinate on the vehicle."] pub Offset: LENGTH, -30.0..=30.0);
quantity!(#[doc = "The size of a part."] pub Size: LENGTH, 0.001..=30.0);
quantity!(#[doc = "A mass."] pub Mass: MASS, 0.01..=2e5);
quantity!(#[doc = "A moment of inertia."] pub Inertia: INERTIA, 1e-5..=1e7);
quantity!(#[doc = "A product of inertia."] pub InertiaProduct: INERTIA, -1e7..=1e7);
quantity!(#[doc = "An acceleration."] pub Acceleration: ACCELERATION, 0.01..=100.0);
quantity!(#[doc = "An angular acceleration."] pub AngularAcceleration: ANGULAR_ACCELERATION, 0.01..=1000.0);
quantity!(#[doc = "Drag coefficient times frontal area."] pub DragArea: AREA, 0.0..=50.0);
quantity!(#[doc = "A force."] pub Force: FORCE, 0.0..=1e7);
quantity!(#[doc = "The load on a tyre."] pub Load: FORCE, 1.0..=1e6);
quantity!(#[doc = "A torque."] pub Torque: TORQUE, 0.0..=1e6);
quantity!(#[doc = "A spring rate."] pub Stiffness: STIFFNESS, 100.0..=1e8);
quantity!(#[doc = "A damping rate."] pub Damping: DAMPING, 0.0..=1e6);
quantity!(#[doc = "The speed of a strut."] pub StrutSpeed: SPEED, 1e-3..=20.0);
quantity!(#[doc = "The speed of a vehicle."] pub Speed: SPEED, 0.0..=100.0);
quantity!(#[doc = "A time constant."] pub Lag: TIME, 1e-3..=5.0);
quantity!(#[doc = "A time by which something is late."] pub Delay: TIME, 0.0..=2.0);
quantity!(#[doc = "The time constant of an integrator."] pub IntegralTime: TIME, 0.01..=100.0);
quantity!(#[doc = "A force for each unit of error in speed."] pub LoopGain: DAMPING, 0.01..=1e8);
quantity!(#[doc = "The friction of a surface."] pub SurfaceFriction: NUMBER, 0.02..=1.5);
quantity!(#[doc = "The speed of an engine."] pub EngineSpeed: ANGULAR_SPEED, 0.0..=3000.0);
quantity!(#[doc = "A ratio of speeds."] pub Ratio: NUMBER, 0.05..=500.0);
quantity!(#[doc = "A share of a whole."] pub Share: NUMBER, 0.0..=1.0);
quantity!(#[doc = "A coefficient of friction."] pub Friction: NUMBER, 0.05..=2.5);
quantity!(#[doc = "Force per unit of slip, per unit of load."] pub SlipStiffness: NUMBER, 1.0..=100.0);
quantity!(#[doc = "The Magic Formula's C."] pub ShapeFactor: NUMBER, 1.0..=1.8);
quantity!(#[doc = "A steering angle."] pub Lock: ANGLE, 0.01..=FRAC_PI_3);
quantity!(#[doc = "How fast wheels are steered."] pub SteeringRate: ANGULAR_SPEED, 0.01..=20.0);
quantity!(#[doc = "How fast a vehicle turns."] pub TurnRate: ANGULAR_SPEED, 0.05..=20.0);
quantity!(#[doc = "Work as a share of the energy for it."] pub Efficiency: NUMBER, 0.05..=1.0);
quantity!(#[doc = "A power."] pub Power: POWER, 0.0..=1e6);
quantity!(#[doc = "An angle of toe per angle of roll."] pub RollSteer: NUMBER, -0.5..=0.5);
quantity!(#[doc = "The factor of a tyre's radius over that of its path."] pub TurnSlip: NUMBER, 0.0..=20.0);

/// A whole vehicle file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VehicleSpec {
    /// The version of the file format.
    pub version: f64,
    /// What the vehicle is called.
    pub name: String,
    /// All that rides on the springs.
    pub chassis: ChassisSpec,
    /// The boxes that make up its shape, wheels aside.
    pub body: Located<Vec<Located<BoxSpec>>>,
    /// Where sensors go unless the mission says otherwise.
    pub mounts: Mounts,
    /// From front to back.
    pub axles: Located<Vec<AxleSpec>>,
    /// Whether a track runs round the wheels of each side; by default none does.
    pub tracks: Option<Located<bool>>,
    /// The two wheels of each side are on a rocker; by default they are not.
    pub rockers: Option<Located<RockersSpec>>,
    /// The tyre on every wheel. With tracks, a road wheel and the length of track that it presses down.
    pub tyre: Located<TyreSpec>,
    /// How it turns.
    pub steering: SteeringSpec,
    /// Engine, gears and driveline.
    pub powertrain: Located<PowertrainSpec>,
    /// With one, the stack's twists go to the wheels as speeds. With none, they are followed with the pedals.
    pub base_controller: Option<BaseControllerSpec>,
    /// On each wheel, at full pedal.
    pub brake_torque: Torque,
    /// The deepest water that it can drive through; by default, half the height of the top of its body.
    pub wading_depth: Option<Size>,
    /// The share of its body's boxes that keeps water out.
    pub sealed: Option<Share>,
    /// What driving costs.
    #[serde(default)]
    pub energy: EnergySpec,
    /// What `calibrate` found of its logs. Missions do not read it.
    #[serde(default)]
    pub calibration: CalibrationSpec,
}

/// What belongs to the logs that a vehicle was fitted to, and not to the vehicle. Each entry has the name of its log.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct CalibrationSpec {
    /// In the form of a site's `surfaces`.
    pub surfaces: BTreeMap<String, FittedSurface>,
    /// What else `validate` needs to follow such a log.
    pub logs: BTreeMap<String, FittedLog>,
}

/// What belongs neither to the vehicle of a log nor to its surface.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FittedLog {
    /// How late its poses are.
    pub pose_delay: Delay,
    /// How much of the yaw moment from ruts and slopes at the start of a window lasts through it.
    pub lasting_disturbance: Share,
}

/// The ground that a log was driven on.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FittedSurface {
    /// Dry pavement has 0.8.
    pub friction: SurfaceFriction,
    /// On top of the tyre's own.
    pub rolling_resistance: Share,
    /// As a share of that on pavement.
    pub slip_stiffness: Share,
}

/// What a vehicle draws from its battery or its tank.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnergySpec {
    /// By default, a battery.
    #[serde(default)]
    pub source: EnergySource,
    /// By default, the usual one for the source.
    pub efficiency: Option<Efficiency>,
    /// What it draws all the time.
    pub load: Option<Power>,
    /// The drag of its gears, belts and seals, as a share of its weight. It costs energy, but not pull.
    pub friction: Option<Share>,
}

/// What a vehicle runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EnergySource {
    /// Electric motors.
    #[default]
    Battery,
    /// An engine.
    Diesel,
}

impl EnergySpec {
    /// The work at its shafts as a share of the energy for that.
    pub fn efficiency(&self) -> f64 {
        let usual = if self.source == EnergySource::Battery { 0.75 } else { 0.31 };
        self.efficiency.map_or(usual, |share| *share)
    }
}

impl VehicleSpec {
    /// Whether it runs on tracks.
    pub fn has_tracks(&self) -> bool {
        self.tracks.as_ref().is_some_and(|tracks| **tracks)
    }
}

/// The sprung mass.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChassisSpec {
    /// Without the unsprung masses.
    pub mass: Mass,
    /// x, y and z.
    pub centre_of_mass: Located<[Offset; 3]>,
    /// In roll, pitch and yaw, about the centre of mass.
    pub inertia: [Inertia; 3],
    /// The entries xy, xz and yz of the inertia tensor; by default they are zero.
    pub inertia_products: Option<Located<[InertiaProduct; 3]>>,
    /// Drag coefficient times frontal area.
    pub drag_area: DragArea,
}

impl ChassisSpec {
    /// About its centre of mass.
    pub fn inertia_tensor(&self) -> Matrix3<f64> {
        let [xx, yy, zz] = self.inertia.map(|inertia| *inertia);
        let [xy, xz, yz] = self.inertia_products.as_ref().map_or([0.0; 3], |all| all.map(|product| *product));
        Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz)
    }
}

/// A box along the axes of `base_link`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoxSpec {
    /// Its back and front.
    pub x: [Offset; 2],
    /// From side to side.
    pub width: Size,
    /// Of its middle; by default it is on the centre line.
    pub y: Option<Offset>,
    /// Its bottom and top.
    pub z: [Offset; 2],
}

impl BoxSpec {
    /// Its least and its greatest corner.
    pub fn corners(&self) -> [Point3<f64>; 2] {
        let middle = self.y.map_or(0.0, |y| *y);
        [0, 1].map(|end| Point3::new(*self.x[end], middle + (end as f64 - 0.5) * *self.width, *self.z[end]))
    }
}

/// Default places for sensors.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mounts {
    /// With a view all round: for a LiDAR.
    pub roof: [Offset; 3],
    /// With a view ahead: for a camera.
    pub front: [Offset; 3],
    /// Where ride is measured; by default, the chassis's centre of mass.
    pub seat: Option<[Offset; 3]>,
}

/// A pair of wheels.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AxleSpec {
    /// Its place along the vehicle.
    pub x: Offset,
    /// Between the middles of its tyres.
    pub track: Size,
    /// Whether its wheels steer; by default they do not.
    #[serde(default)]
    pub steered: bool,
    /// Whether the engine turns its wheels; by default it does.
    #[serde(default = "yes")]
    pub driven: bool,
    /// Of each wheel, with what moves up and down with it.
    pub unsprung_mass: Mass,
    /// Of each wheel, independent of the other. Without one, the wheels are fixed to the chassis.
    pub suspension: Option<SuspensionSpec>,
    /// How far its wheels are off the ground, as a track's idlers are; by default they stand on it.
    pub lift: Option<Size>,
    /// Its wheels swivel freely, and are neither driven nor braked; by default they are ordinary wheels.
    pub caster: Option<CasterSpec>,
    /// Its roll steer: how far its wheels toe out, both together, as the body rolls; by default they do not.
    pub roll_toe: Option<RollSteer>,
}

/// The wheels of an axle of casters. A single caster is two that are very close together.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CasterSpec {
    /// Of each wheel.
    pub radius: Size,
}

/// Two rockers, linked by a differential.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RockersSpec {
    /// How far each wheel can move up, and how far down.
    pub travel: Size,
}

/// What turns a twist into the speeds of the wheels. A limit that is left out does not apply.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BaseControllerSpec {
    /// The radius that it calculates with; by default, that of the tyre.
    pub wheel_radius: Option<Size>,
    /// The track that it calculates with; by default, one that is wider than the true one by the usual skid.
    pub track: Option<Size>,
    /// The highest speed that it passes on.
    pub max_speed: Option<Speed>,
    /// The same backwards; by default, `max_speed`.
    pub max_reverse_speed: Option<Speed>,
    /// The fastest turn that it passes on.
    pub max_yaw_rate: Option<TurnRate>,
    /// How quickly it raises the speed.
    pub acceleration: Option<Acceleration>,
    /// How quickly it lowers the speed; by default, `acceleration`.
    pub deceleration: Option<Acceleration>,
    /// How quickly it raises the yaw rate.
    pub angular_acceleration: Option<AngularAcceleration>,
    /// How quickly it lowers the yaw rate; by default, `angular_acceleration`.
    pub angular_deceleration: Option<AngularAcceleration>,
    /// From a twist to the motors; by default none.
    pub delay: Option<Delay>,
    /// How the motors hold their speeds; by default, exactly, as far as their torque allows.
    pub speed_loop: Option<SpeedLoopSpec>,
}

/// A proportional and integral controller on each motor.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpeedLoopSpec {
    /// The force of all the wheels together, for each m/s by which they are too slow.
    pub gain: LoopGain,
    /// The time in which a steady error adds as much force again.
    pub integral_time: IntegralTime,
}

fn yes() -> bool {
    true
}

/// One wheel's strut. Forces, travels and speeds are along the strut, from where it is at rest.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SuspensionSpec {
    /// Strut travel per wheel travel.
    pub motion_ratio: Ratio,
    /// Of the coil. Its preload is whatever carries the vehicle at rest.
    pub spring_rate: Stiffness,
    /// A gas spring beside the coil.
    pub air_spring: Option<AirSpringSpec>,
    /// Free travel in compression.
    pub bump_travel: Size,
    /// Free travel in extension.
    pub rebound_travel: Size,
    /// Force against travel past either end.
    pub stop: LookupTable<Size, Force>,
    /// Force against speed.
    pub damper: DamperSpec,
    /// A bar that resists the difference between the axle's two struts.
    pub anti_roll: Option<AntiRollSpec>,
}

/// A column of gas.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AirSpringSpec {
    /// At rest.
    pub force: Force,
    /// Volume over area, at rest.
    pub length: Size,
}

/// A damper, which may be frequency selective.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DamperSpec {
    /// While the strut shortens.
    pub compression: LookupTable<StrutSpeed, Force>,
    /// While it lengthens.
    pub extension: LookupTable<StrutSpeed, Force>,
    /// Added in extension, but only as fast as a lag allows: firm on the body, soft on bumps.
    pub slow_extension: Option<FrequencySelectiveDampingSpec>,
}

/// The slow path of a frequency-selective damper.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrequencySelectiveDampingSpec {
    /// The time constant with which it follows the strut's speed.
    pub lag: Lag,
    /// Force against the lower of the speed and the lagged speed.
    pub curve: LookupTable<StrutSpeed, Force>,
}

/// An anti-roll bar.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AntiRollSpec {
    /// Force on each strut per difference in travel.
    pub rate: Stiffness,
    /// The same per difference in speed.
    pub damping: Damping,
}

/// A tyre on its wheel.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TyreSpec {
    /// Unloaded.
    pub radius: Size,
    /// Where the tyre bottoms out; by default, 60 % of `radius`.
    pub rim_radius: Option<Size>,
    /// Of the tread.
    pub width: Size,
    /// Of all that spins with it.
    pub spin_inertia: Inertia,
    /// Radial.
    pub stiffness: Stiffness,
    /// Radial.
    pub damping: Damping,
    /// Drag per unit of load, on hard ground.
    pub rolling_resistance: Share,
    /// The load at which the first of each pair in `along` and `across` holds.
    pub nominal_load: Load,
    /// In driving and braking.
    pub along: GripSpec,
    /// In cornering.
    pub across: GripSpec,
    /// How far behind the hub a small side force acts, which gives the aligning moment; by default it has none.
    pub trail: Option<Size>,
    /// How much side grip it loses as it twists on the ground in a tight turn; by default none.
    pub turn_slip: Option<TurnSlip>,
}

impl TyreSpec {
    /// The radius of the rigid rim.
    pub fn rim(&self) -> f64 {
        self.rim_radius.map_or(0.6 * *self.radius, |rim| *rim)
    }

    /// The wheel of an axle, which is this tyre unless it is a caster.
    pub(crate) fn on(&self, axle: &AxleSpec) -> Self {
        let Some(CasterSpec { radius }) = axle.caster else { return self.clone() };
        let width = Size(self.width.min(*radius));
        Self { radius, width, rim_radius: None, spin_inertia: Inertia(1e-5), ..self.clone() }
    }

    /// How far it rolls per radian with its hub at a height. The belt hardly shortens, so this is more than that.
    pub fn rolling_radius(&self, hub_height: f64) -> f64 {
        (2.0 * *self.radius + hub_height.min(*self.radius)) / 3.0
    }
}

/// A tyre's grip in one direction, on dry pavement. Each pair is at the nominal load and at twice that.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GripSpec {
    /// Peak force per unit of load.
    pub friction: [Friction; 2],
    /// The slope of force against slip at zero, per unit of load.
    pub stiffness: [SlipStiffness; 2],
    /// The higher, the more grip falls off past its peak.
    pub shape: ShapeFactor,
}

/// How a vehicle turns.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SteeringSpec {
    /// The wheels of the `steered` axles swivel.
    Linkage(LinkageSpec),
    /// One side's wheels are driven faster than the other's.
    Skid(SkidSpec),
}

/// The steering linkage and its actuator.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkageSpec {
    /// The mean angle of the front wheels at full lock.
    pub lock: Lock,
    /// 0 keeps the wheels parallel; 1 aims them all at the centre of the turn.
    pub ackermann: Share,
    /// The fastest that the wheels can be turned.
    pub rate: SteeringRate,
}

/// A servo that holds a difference in speed between the sides, as far as the powertrain's torque allows.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SkidSpec {
    /// At full steer, if nothing slipped.
    pub turn_rate: TurnRate,
    /// The least time from straight ahead to full steer.
    pub response: Lag,
}

/// Which driven wheels may spin at different speeds. Skid steering ties those of each side together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Differentials {
    /// All may, and all get the same torque.
    #[default]
    Open,
    /// The two wheels of an axle turn together.
    LockedAxles,
    /// All turn together.
    Locked,
}

/// An engine, or all the motors taken together, and an automatic gearbox.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PowertrainSpec {
    /// Torque against engine speed. Below the first point, it is that point's; past the last, none.
    pub full_throttle: LookupTable<EngineSpeed, Torque>,
    /// Drag against engine speed with the throttle shut.
    pub engine_braking: LookupTable<EngineSpeed, Torque>,
    /// Reductions, from first gear up.
    pub gears: Vec<Ratio>,
    /// The reduction in reverse.
    pub reverse: Ratio,
    /// The reduction after the gearbox.
    pub final_drive: Ratio,
    /// The engine speed above which the next gear is taken. A single gear needs none.
    pub shift_up: Option<EngineSpeed>,
    /// The engine speed below which the gear before is taken. A single gear needs none.
    pub shift_down: Option<EngineSpeed>,
    /// Open by default.
    pub differentials: Option<Differentials>,
}

pub(crate) const FORMAT_VERSION: u32 = 1;
