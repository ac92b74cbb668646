//! The shape of a vehicle's body, for contacts.

use nalgebra::{Point3, Vector3};
use world::Solid;

use crate::spec::VehicleSpec;

#[derive(Debug)]
pub(crate) struct Hull {
    pub solids: Vec<Solid>,
    /// Points that are tried against the ground: a lattice on the underside, and the corners on top.
    pub probes: Vec<Point3<f64>>,
    /// No part of the vehicle, wheels included, is further from `base_link`.
    pub reach: f64,
}

impl Hull {
    pub fn new(spec: &VehicleSpec) -> Self {
        const PROBES_ALONG: usize = 6;
        const PROBES_ACROSS: usize = 3;
        let (mut solids, mut probes) = (Vec::new(), Vec::new());
        for part in spec.body.iter() {
            let min = Point3::new(*part.x[0], -*part.width / 2.0, *part.z[0]);
            let max = Point3::new(*part.x[1], *part.width / 2.0, *part.z[1]);
            solids.push(Solid::cuboid(min, max));
            for (along, across, up) in [(PROBES_ALONG, PROBES_ACROSS, 0.0), (2, 2, 1.0)] {
                probes.extend((0..along * across).map(|index| {
                    let share = |step: usize, steps: usize| step as f64 / (steps - 1) as f64;
                    let shares =
                        Vector3::new(share(index / across, along), share(index % across, across), up);
                    min + (max - min).component_mul(&shares)
                }));
            }
        }
        let wheels =
            spec.axles.iter().map(|axle| libm::hypot(*axle.x, *axle.track / 2.0) + 2.0 * *spec.tyre.radius);
        let reach = probes.iter().map(|probe| probe.coords.norm()).chain(wheels).fold(0.0, f64::max);
        Self { solids, probes, reach }
    }
}
