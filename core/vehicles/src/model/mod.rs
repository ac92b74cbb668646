//! A ground vehicle's file, checked, with what follows from it.

mod checks;
pub(crate) mod springs;
mod step;

use std::sync::Arc;

use config::{InputErrors, YamlDocument};
use nalgebra::{Matrix3, Point3, Vector2, Vector3};
use world::{ConvexShape, GRAVITY};

pub(crate) use self::checks::check_body;
use crate::body::MassProperties;
use crate::hull::Hull;
use crate::spec::{AxleSpec, Differentials, FORMAT_VERSION, Offset, SteeringSpec, TyreSpec, VehicleSpec};

/// All that does not change about a kind of vehicle. Any number of [`crate::GroundVehicle`]s share one.
#[derive(Debug)]
pub struct GroundModel {
    pub(crate) spec: VehicleSpec,
    /// Left then right, axle by axle.
    pub(crate) corners: Vec<WheelMount>,
    /// With skid steering, the left and the right side come first.
    pub(crate) shafts: Vec<CoupledWheels>,
    pub(crate) chassis_centre: Point3<f64>,
    pub(crate) chassis_inertia: Matrix3<f64>,
    pub(crate) whole: MassProperties,
    pub(crate) hull: Hull,
    pub(crate) longest_step: f64,
    pivot_x: f64,
    rolling_radius: f64,
}

/// Where one wheel is and what it carries, at rest on level ground.
#[derive(Debug)]
pub(crate) struct WheelMount {
    pub axle: usize,
    pub shaft: usize,
    pub hub: Point3<f64>,
    pub mass: f64,
    /// The share of the chassis's weight on this wheel; `None` if it is off the ground.
    pub sprung_load: Option<f64>,
    pub is_caster: bool,
    pub tyre: TyreSpec,
    pub track: Option<TrackContactPatch>,
    pub wheel_solid: ConvexShape,
    pub rim_solid: ConvexShape,
}

impl WheelMount {
    /// Whether it is on the ground, and resists sliding sideways.
    fn grips(&self) -> bool {
        self.sprung_load.is_some() && !self.is_caster
    }
}

/// Wheels that spin as one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CoupledWheels {
    pub inertia: f64,
    /// Its part of the powertrain's torque.
    pub drive_share: f64,
    /// The mean of the places of its wheels, seen from above.
    pub centre: Vector2<f64>,
}

impl CoupledWheels {
    /// How much further they roll than the pivot does, on a path of this curvature.
    pub fn path_ratio(&self, pivot_x: f64, curvature: f64) -> f64 {
        Vector2::new((self.centre.x - pivot_x) * curvature, 1.0 - self.centre.y * curvature).norm()
    }
}

/// The part of a track that lies on the ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrackContactPatch {
    /// From one road wheel to the next.
    pub pitch: f64,
    pub length: f64,
}

impl GroundModel {
    /// The model that a vehicle file describes.
    pub fn from_document(document: &YamlDocument) -> Result<Arc<Self>, InputErrors> {
        document.expect_version(FORMAT_VERSION)?;
        let mut spec: VehicleSpec = document.decode()?;
        spec.axles.value.iter_mut().for_each(|axle| axle.driven &= axle.caster.is_none());
        let spec = checks::layout(&spec).or_value(Some(spec))?;
        let corners = corners(&spec);
        let spec = checks::loads(&spec, &corners).or_value(Some(spec))?;
        let standing = || corners.iter().filter(|corner| corner.grips());
        let fixed = standing().filter(|corner| !spec.axles[corner.axle].steered);
        Ok(Arc::new(Self {
            longest_step: step::longest(&spec, &corners)?,
            shafts: shafts(&spec, &corners),
            chassis_inertia: spec.chassis.inertia_tensor(),
            chassis_centre: point(*spec.chassis.centre_of_mass),
            whole: mass_properties(&spec, &corners),
            hull: Hull::new(&spec.body, wheel_reach(&spec)),
            pivot_x: mean(fixed.map(|corner| corner.hub.x)),
            rolling_radius: spec.tyre.rolling_radius(mean(standing().map(|corner| corner.hub.z))),
            spec,
            corners,
        }))
    }

    /// The file's content.
    pub fn spec(&self) -> &VehicleSpec {
        &self.spec
    }

    /// The mass of the whole vehicle.
    pub fn mass(&self) -> f64 {
        self.whole.mass
    }

    /// The centre of mass of the whole vehicle.
    pub fn centre_of_mass(&self) -> Point3<f64> {
        self.whole.centre
    }

    /// The inertia of the whole vehicle about its centre of mass, with its wheels held.
    pub fn inertia(&self) -> Matrix3<f64> {
        let spin: f64 = self.corners.iter().map(|corner| *corner.tyre.spin_inertia).sum();
        self.whole.inverse_inertia.try_inverse().unwrap_or_default()
            + Matrix3::from_diagonal(&(Vector3::y() * spin))
    }

    /// Where ride is measured.
    pub fn seat(&self) -> Point3<f64> {
        self.spec.mounts.seat.map_or(self.chassis_centre, point)
    }

    /// No part of the vehicle is further than this from `base_link`.
    pub fn reach(&self) -> f64 {
        self.hull.reach
    }

    /// The least and the greatest corner of the box that holds its body.
    pub fn body_bounds(&self) -> [Point3<f64>; 2] {
        self.hull.bounds
    }

    /// The x of the point on the centre line that does not slide sideways in a slow turn.
    pub fn pivot_x(&self) -> f64 {
        self.pivot_x
    }

    /// From the pivot to the front axle.
    pub fn wheelbase(&self) -> f64 {
        *self.spec.axles[0].x - self.pivot_x
    }

    /// The curvature of the pivot's path at full lock; `None` if it can turn on the spot.
    pub fn max_curvature(&self) -> Option<f64> {
        match &self.spec.steering {
            SteeringSpec::Linkage(linkage) => Some(libm::tan(*linkage.lock) / self.wheelbase()),
            SteeringSpec::Skid(_) => None,
        }
    }

    /// Roughly the fastest that it can yaw at `speed`, and that its base controller allows.
    pub fn max_yaw_rate(&self, speed: f64) -> f64 {
        let allowed = self.spec.base_controller.as_ref().and_then(|it| it.max_yaw_rate);
        self.yaw_rate_at_full_steer(speed).min(allowed.map_or(f64::INFINITY, |rate| *rate))
    }

    pub(crate) fn yaw_rate_at_full_steer(&self, speed: f64) -> f64 {
        match &self.spec.steering {
            SteeringSpec::Linkage(linkage) => speed.abs() * libm::tan(*linkage.lock) / self.wheelbase(),
            SteeringSpec::Skid(skid) => {
                let [driving, scrubbing] = self.skid_moments();
                *skid.turn_rate * driving / (driving + scrubbing)
            }
        }
    }

    /// The share of a skid turn that comes about: where the moments of driving and of scrubbing balance.
    pub(crate) fn skid_efficiency(&self) -> f64 {
        let [driving, scrubbing] = self.skid_moments();
        driving / (driving + scrubbing)
    }

    /// Of driving and of scrubbing, for equal grip in both.
    fn skid_moments(&self) -> [f64; 2] {
        let hubs = || self.corners.iter().filter(|corner| corner.grips()).map(|corner| corner.hub);
        [hubs().map(|hub| hub.y.powi(2)).sum(), hubs().map(|hub| (hub.x - self.pivot_x).powi(2)).sum()]
    }

    /// The spin of the wheels at which the engine runs out, in the highest gear.
    pub(crate) fn top_spin(&self) -> f64 {
        self.governed_speed(usize::MAX) / self.rolling_radius
    }

    /// The speed at which the engine runs out, in the gear of this index.
    pub fn governed_speed(&self, gear: usize) -> f64 {
        let powertrain = &self.spec.powertrain;
        let reduction = *powertrain.gears[gear.min(powertrain.gears.len() - 1)] * *powertrain.final_drive;
        powertrain.full_throttle.end() / reduction * self.rolling_radius
    }

    /// From the centre line to the middle of the outermost tyre.
    pub fn half_track(&self) -> f64 {
        self.corners.iter().filter(|corner| !corner.is_caster).map(|corner| corner.hub.y).fold(0.0, f64::max)
    }

    /// How far it rolls per radian of its wheels.
    pub fn rolling_radius(&self) -> f64 {
        self.rolling_radius
    }

    /// The longest step, in seconds, in which its motion is integrated.
    pub fn longest_step(&self) -> f64 {
        self.longest_step
    }
}

/// From `base_link` to the furthest that a wheel can get.
fn wheel_reach(spec: &VehicleSpec) -> f64 {
    let of_axle = |axle: &AxleSpec| {
        let height = *spec.tyre.radius + axle.lift.map_or(0.0, |lift| *lift);
        Vector3::new(*axle.x, (*axle.track + *spec.tyre.width) / 2.0, height).norm() + 1.5 * *spec.tyre.radius
    };
    spec.axles.iter().map(of_axle).fold(0.0, f64::max)
}

pub(crate) fn point(offsets: [Offset; 3]) -> Point3<f64> {
    offsets.map(|offset| *offset).into()
}

/// Zero if there are no values.
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// Shares the weight between the axles on the ground so that force and moment balance, as equal springs would.
fn corners(spec: &VehicleSpec) -> Vec<WheelMount> {
    let standing = || spec.axles.iter().filter(|axle| axle.lift.is_none()).map(|axle| *axle.x);
    let lifted = spec.axles.iter().filter(|axle| axle.lift.is_some());
    let chassis = (*spec.chassis.mass, *spec.chassis.centre_of_mass[0]);
    let carried: Vec<_> = lifted.map(|axle| (2.0 * *axle.unsprung_mass, *axle.x)).chain([chassis]).collect();
    let (count, middle) = (standing().count() as f64, mean(standing()));
    let spread: f64 = standing().map(|x| (x - middle).powi(2)).sum();
    let wheel_load = |axle: &AxleSpec| {
        let share = |x: f64| 1.0 / count + (x - middle) * (*axle.x - middle) / spread;
        carried.iter().map(|&(mass, x)| mass * GRAVITY * share(x) / 2.0).sum::<f64>()
    };
    let mut shafts = Vec::new();
    let mut corners = Vec::new();
    if let SteeringSpec::Skid(_) = spec.steering {
        shafts.extend([(None, Some(0)), (None, Some(1))]);
    }
    for (index, axle) in spec.axles.iter().enumerate() {
        let sprung_load = axle.lift.is_none().then(|| wheel_load(axle));
        let squash =
            sprung_load.map_or(0.0, |load| (load + *axle.unsprung_mass * GRAVITY) / *spec.tyre.stiffness);
        let tyre = spec.tyre.on(axle);
        let height = *tyre.radius - squash + axle.lift.map_or(0.0, |lift| *lift);
        for (side, y) in [*axle.track / 2.0, -*axle.track / 2.0].into_iter().enumerate() {
            // A shaft is known by the axle and the side that it is confined to.
            let key = match (&spec.steering, spec.powertrain.differentials.unwrap_or_default()) {
                (SteeringSpec::Skid(_), _) if axle.driven => (None, Some(side)),
                (_, Differentials::Locked) if axle.driven => (None, None),
                (_, Differentials::LockedAxles) if axle.driven => (Some(index), None),
                _ => (Some(index), Some(side)),
            };
            let shaft = shafts.iter().position(|known| *known == key).unwrap_or_else(|| {
                shafts.push(key);
                shafts.len() - 1
            });
            corners.push(WheelMount {
                axle: index,
                shaft,
                hub: Point3::new(*axle.x, y, height),
                mass: *axle.unsprung_mass,
                sprung_load,
                is_caster: axle.caster.is_some(),
                tyre: tyre.clone(),
                track: spec.has_tracks().then(|| track(spec)),
                wheel_solid: ConvexShape::wheel(*tyre.radius, *tyre.width),
                rim_solid: ConvexShape::wheel(tyre.rim(), *tyre.width),
            });
        }
    }
    corners
}

fn shafts(spec: &VehicleSpec, corners: &[WheelMount]) -> Vec<CoupledWheels> {
    let driven = 2.0 * spec.axles.iter().filter(|axle| axle.driven).count() as f64;
    let mut shafts =
        vec![CoupledWheels::default(); corners.iter().map(|corner| corner.shaft + 1).max().unwrap_or(0)];
    for corner in corners {
        let count = corners.iter().filter(|other| other.shaft == corner.shaft).count() as f64;
        shafts[corner.shaft].centre += corner.hub.coords.xy() / count;
        shafts[corner.shaft].inertia += *corner.tyre.spin_inertia;
        shafts[corner.shaft].drive_share += if spec.axles[corner.axle].driven { 1.0 / driven } else { 0.0 };
    }
    shafts
}

fn track(spec: &VehicleSpec) -> TrackContactPatch {
    let places: Vec<f64> = spec.axles.iter().filter(|axle| axle.lift.is_none()).map(|axle| *axle.x).collect();
    let pitch = mean(places.windows(2).map(|pair| pair[0] - pair[1]));
    TrackContactPatch { pitch, length: pitch * places.len() as f64 }
}

fn mass_properties(spec: &VehicleSpec, corners: &[WheelMount]) -> MassProperties {
    let chassis = (*spec.chassis.mass, point(*spec.chassis.centre_of_mass));
    let masses = || corners.iter().map(|corner| (corner.mass, corner.hub)).chain([chassis]);
    let mass: f64 = masses().map(|(mass, _)| mass).sum();
    let centre = Point3::from(masses().map(|(mass, at)| at.coords * mass).sum::<Vector3<f64>>() / mass);
    let own = spec.chassis.inertia_tensor();
    let inertia = masses().fold(own, |sum, (mass, at)| sum - (at - centre).cross_matrix().pow(2) * mass);
    MassProperties {
        mass,
        centre,
        inverse_inertia: inertia.try_inverse().expect("inertia is positive definite"),
    }
}
