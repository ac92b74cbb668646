//! A vehicle file, checked, with what follows from it.

use std::path::Path;
use std::sync::Arc;

use input::{Document, Fault, Faults, Placed, did_you_mean};
use nalgebra::{Matrix3, Point3, Vector3};
use world::{GRAVITY, Solid};

use crate::hull::Hull;
use crate::spec::{Offset, VehicleSpec};

const FORMAT_VERSION: u32 = 1;
const BUNDLED: &[(&str, &str)] = &[("fed_alpha", include_str!("../models/fed_alpha.yaml"))];

/// All that does not change about a kind of vehicle. Any number of [`crate::Vehicle`]s share one.
#[derive(Debug)]
pub struct Model {
    pub(crate) spec: VehicleSpec,
    /// Left then right, axle by axle.
    pub(crate) corners: Vec<Corner>,
    pub(crate) chassis_centre: Point3<f64>,
    pub(crate) whole: MassProperties,
    pub(crate) hull: Hull,
    pub(crate) wheel_solid: Solid,
    /// The x of the point on the centre line that does not slide sideways in a slow turn.
    pivot_x: f64,
}

/// Where one wheel is and what it carries, at rest on level ground.
#[derive(Debug)]
pub(crate) struct Corner {
    pub axle: usize,
    pub hub: Point3<f64>,
    pub mass: f64,
    /// The share of the chassis's weight on this wheel.
    pub sprung_load: f64,
}

/// The vehicle as one rigid body.
#[derive(Debug)]
pub(crate) struct MassProperties {
    pub mass: f64,
    pub centre: Point3<f64>,
    pub inverse_inertia: Matrix3<f64>,
}

impl Model {
    /// The bundled model of this name, or else the vehicle file at this path.
    pub fn load(name: &Placed<String>) -> Result<Arc<Self>, Faults> {
        let document = match BUNDLED.iter().find(|(bundled, _)| *bundled == name.value) {
            Some((bundled, text)) => Document::parse(text, Path::new(bundled)),
            None if name.contains(['.', '/', '\\']) => Document::read(&name.path()),
            None => Err(Fault::new(format!("unknown vehicle model `{}`", name.value)).help(
                did_you_mean(name, BUNDLED.iter().map(|(bundled, _)| *bundled)) + " (or give a vehicle file)",
            )),
        };
        Self::from_document(&document.map_err(|fault| fault.or_at(&name.place))?)
    }

    /// The model that a vehicle file describes.
    pub fn from_document(document: &Document) -> Result<Arc<Self>, Faults> {
        document.expect_version(FORMAT_VERSION)?;
        let spec: VehicleSpec = document.decode()?;
        let spec = check_layout(&spec).or_value(Some(spec))?;
        let chassis_centre = point(*spec.chassis.centre_of_mass);
        let corners = corners(&spec);
        let spec = check_loads(&spec, &corners).or_value(Some(spec))?;
        let fixed_axles: Vec<f64> =
            spec.axles.iter().filter(|axle| !axle.steered).map(|axle| *axle.x).collect();
        Ok(Arc::new(Self {
            whole: mass_properties(&spec, &corners),
            hull: Hull::new(&spec),
            wheel_solid: Solid::wheel(*spec.tyre.radius, *spec.tyre.width),
            pivot_x: fixed_axles.iter().sum::<f64>() / fixed_axles.len().max(1) as f64,
            spec,
            corners,
            chassis_centre,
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

    /// The x of the point on the centre line that does not slide sideways in a slow turn: the rear axle's.
    pub fn pivot_x(&self) -> f64 {
        self.pivot_x
    }

    /// From the pivot to the front axle.
    pub fn wheelbase(&self) -> f64 {
        *self.spec.axles[0].x - self.pivot_x
    }

    /// The curvature of the pivot's path at full lock.
    pub fn max_curvature(&self) -> f64 {
        libm::tan(*self.spec.steering.lock) / self.wheelbase()
    }

    /// From the centre line to the middle of the outermost tyre.
    pub fn half_track(&self) -> f64 {
        self.corners.iter().map(|corner| corner.hub.y).fold(0.0, f64::max)
    }

    /// The mean height of the hubs.
    pub(crate) fn rolling_radius(&self) -> f64 {
        self.corners.iter().map(|corner| corner.hub.z).sum::<f64>() / self.corners.len() as f64
    }
}

fn point(offsets: [Offset; 3]) -> Point3<f64> {
    offsets.map(|offset| *offset).into()
}

fn check_layout(spec: &VehicleSpec) -> Faults {
    let mut faults = Faults::default();
    let (axles, powertrain) = (&spec.axles, &spec.powertrain);
    if axles.len() < 2 || !axles.is_sorted_by(|front, back| front.x > back.x) {
        faults.push(
            axles.fault("a vehicle needs two axles or more").help("list them from front to back, x falling"),
        );
    } else if !axles[0].steered || axles[0].x.0 <= 0.0 {
        faults.push(
            axles
                .fault("the first axle must steer, and be ahead of base_link")
                .help("give it `steered: true` and an x above 0"),
        );
    }
    if !axles.iter().any(|axle| axle.driven) {
        faults.push(axles.fault("no axle is driven").help("give one `driven: true`"));
    }
    if powertrain.gears.is_empty() || !powertrain.gears.is_sorted_by(|low, high| low > high) {
        faults.push(
            powertrain
                .fault("`gears` must list reductions that fall")
                .help("write it like `gears: [4, 2, 1]`"),
        );
    }
    if powertrain.shift_down >= powertrain.shift_up || *powertrain.shift_up >= powertrain.full_throttle.end()
    {
        faults.push(
            powertrain
                .fault("the gearbox would never settle in the right gear")
                .help("put `shift_down` below `shift_up`, and that below the last speed of `full_throttle`"),
        );
    }
    if spec.body.is_empty() {
        faults.push(spec.body.fault("the body has no shape").help("give it at least one box"));
    }
    for part in
        spec.body.iter().filter(|part| part.x[0] >= part.x[1] || part.z[0] >= part.z[1] || *part.z[0] <= 0.0)
    {
        faults.push(
            part.fault("this box is empty or in the ground")
                .help("write `x: [back, front]` and `z: [bottom, top]`, above 0"),
        );
    }
    faults
}

fn check_loads(spec: &VehicleSpec, corners: &[Corner]) -> Faults {
    let mut faults = Faults::default();
    if corners.iter().any(|corner| corner.sprung_load <= 0.0) {
        let fault = spec.chassis.centre_of_mass.fault("the vehicle would tip over at rest");
        faults.push(fault.help("put the centre of mass between the axles"));
    }
    if corners.iter().any(|corner| corner.hub.z < 0.7 * *spec.tyre.radius) {
        let fault = spec.tyre.fault("the vehicle's weight squashes these tyres by over 30 % of their radius");
        faults.push(fault.help("raise `stiffness`, or check the masses"));
    }
    faults
}

/// Shares the chassis's weight between the axles so that force and moment balance, as equal springs would.
fn corners(spec: &VehicleSpec) -> Vec<Corner> {
    let count = spec.axles.len() as f64;
    let middle = spec.axles.iter().map(|axle| *axle.x).sum::<f64>() / count;
    let spread: f64 = spec.axles.iter().map(|axle| (*axle.x - middle).powi(2)).sum();
    let lean = (*spec.chassis.centre_of_mass[0] - middle) / spread;
    let pairs = spec.axles.iter().enumerate().flat_map(|(index, axle)| {
        let sprung_load = *spec.chassis.mass * GRAVITY * (1.0 / count + lean * (*axle.x - middle)) / 2.0;
        let height = *spec.tyre.radius - (sprung_load + *axle.unsprung_mass * GRAVITY) / *spec.tyre.stiffness;
        [0.5, -0.5].map(|side| Corner {
            axle: index,
            hub: Point3::new(*axle.x, side * *axle.track, height),
            mass: *axle.unsprung_mass,
            sprung_load,
        })
    });
    pairs.collect()
}

fn mass_properties(spec: &VehicleSpec, corners: &[Corner]) -> MassProperties {
    let chassis = (*spec.chassis.mass, point(*spec.chassis.centre_of_mass));
    let masses = || corners.iter().map(|corner| (corner.mass, corner.hub)).chain([chassis]);
    let mass: f64 = masses().map(|(mass, _)| mass).sum();
    let centre = Point3::from(masses().map(|(mass, at)| at.coords * mass).sum::<Vector3<f64>>() / mass);
    let own = Matrix3::from_diagonal(&spec.chassis.inertia.map(|inertia| *inertia).into());
    let inertia = masses().fold(own, |sum, (mass, at)| sum - (at - centre).cross_matrix().pow(2) * mass);
    MassProperties {
        mass,
        centre,
        inverse_inertia: inertia.try_inverse().expect("inertia is positive definite"),
    }
}
