//! The shape of a vehicle's body, and where it is in the ground.
//!
//! Points of the body are tried against the ground, and the ground's vertices against the body: the
//! first finds a corner in a bank, the second the edge of a step in the belly.

use config::Located;
use nalgebra::{Point3, Rotation3, Vector3};
use world::{ContactPoint, ConvexShape, Ground, MapRectangle, Motion};

use crate::spec::BoxSpec;

#[derive(Debug)]
pub(crate) struct Hull {
    pub solids: Vec<ConvexShape>,
    /// The least and the greatest corner of each box, and of all together.
    pub boxes: Vec<[Point3<f64>; 2]>,
    pub bounds: [Point3<f64>; 2],
    /// A lattice on the underside of each box, and the corners on top.
    probes: Vec<Point3<f64>>,
    /// No part of the vehicle, wheels included, is further from `base_link`.
    pub reach: f64,
}

/// A body's pose and velocity at the end of a step.
struct HullMotion<'a> {
    motion: &'a Motion,
    axes: Rotation3<f64>,
    duration: f64,
}

impl Hull {
    /// `least_reach` is that of any parts that are not among the boxes.
    pub fn new(body: &[Located<BoxSpec>], least_reach: f64) -> Self {
        const PROBES_ALONG: usize = 6;
        const PROBES_ACROSS: usize = 3;
        let boxes: Vec<_> = body.iter().map(|part| part.corners()).collect();
        let mut probes = Vec::new();
        for &[min, max] in &boxes {
            for (along, across, up) in [(PROBES_ALONG, PROBES_ACROSS, 0.0), (2, 2, 1.0)] {
                probes.extend((0..along * across).map(|index| {
                    let share = |step: usize, steps: usize| step as f64 / (steps - 1) as f64;
                    let shares =
                        Vector3::new(share(index / across, along), share(index % across, across), up);
                    min + (max - min).component_mul(&shares)
                }));
            }
        }
        Self {
            solids: boxes.iter().map(|&[min, max]| ConvexShape::cuboid(min, max)).collect(),
            bounds: boxes.iter().fold(boxes[0], |[min, max], part| [min.inf(&part[0]), max.sup(&part[1])]),
            reach: probes.iter().map(|probe| probe.coords.norm()).fold(least_reach, f64::max),
            boxes,
            probes,
        }
    }

    /// Adds where the body, or any of some further points of it, went into the ground in a step of `duration`.
    pub fn touch_ground(
        &self,
        motion: &Motion,
        further: impl Iterator<Item = Point3<f64>> + Clone,
        ground: &Ground,
        duration: f64,
        touches: &mut Vec<ContactPoint>,
    ) {
        let sweep =
            HullMotion { motion, axes: motion.world_from_body.rotation.to_rotation_matrix(), duration };
        let bounds =
            further.clone().fold(self.bounds, |[min, max], point| [min.inf(&point), max.sup(&point)]);
        // Ruts only take ground away, so what is clear of the ground before them is clear.
        let peaks = sweep.peaks(bounds, ground.unrutted());
        if peaks.is_empty() {
            return;
        }
        touches.extend(self.probes.iter().filter_map(|probe| sweep.probe(*probe, ground)));
        touches.extend(further.filter_map(|probe| sweep.probe(probe, ground.unrutted())));
        let peaks: Vec<_> =
            peaks.into_iter().map(|peak| peak - Vector3::z() * ground.rut_depth(peak.xy())).collect();
        for part in &self.boxes {
            touches.extend(sweep.peaks_in_box(part, &peaks));
        }
    }
}

impl HullMotion<'_> {
    fn in_world(&self, point: Point3<f64>) -> Point3<f64> {
        self.axes * point + self.motion.world_from_body.translation.vector
    }

    fn in_body(&self, point: Point3<f64>) -> Point3<f64> {
        self.axes.inverse_transform_point(&(point - self.motion.world_from_body.translation.vector))
    }

    /// How far a point of the body has lately come, along the body's axes: generously, to be sure to undo a step.
    fn travel(&self, point: Point3<f64>) -> Vector3<f64> {
        (self.motion.velocity + self.motion.angular_velocity.cross(&point.coords)) * 2.0 * self.duration
    }

    /// The vertices under a box of the body that are higher than its lowest face. With none, the box is clear.
    fn peaks(&self, [min, max]: [Point3<f64>; 2], ground: &Ground) -> Vec<Point3<f64>> {
        let (axes, half) = (self.axes.matrix(), (max - min) / 2.0);
        let centre = self.in_world(min + half);
        let area = MapRectangle::centred(centre.xy(), 2.0 * (axes.abs() * half).xy());
        let most_upright = axes.row(2).transpose().iamax();
        let up = axes.column(most_upright) * axes[(2, most_upright)].signum();
        let (on_floor, slope) = (centre - up * half[most_upright], -up.xy() / up.z);
        let floor = |part: MapRectangle| {
            on_floor.z + slope.dot(&(part.centre() - on_floor.xy())) - slope.abs().dot(&part.size()) / 2.0
        };
        let mut peaks = Vec::new();
        ground.visit_peaks(area, &floor, &mut |vertex| {
            if (vertex - on_floor).dot(&up) > 0.0 {
                peaks.push(vertex);
            }
        });
        peaks
    }

    fn probe(&self, probe: Point3<f64>, ground: &Ground) -> Option<ContactPoint> {
        const BISECTIONS: usize = 10;
        let under = |point: Point3<f64>| ground.at(point.xy()).filter(|ground| ground.height > point.z);
        let point = self.in_world(probe);
        let mut face = under(point)?;
        // Push back through the face by which the point went in: a bumper that meets a bank is not lifted onto it.
        let (mut outside, mut inside) = (point - self.axes * self.travel(probe), point);
        if under(outside).is_none() {
            for _ in 0..BISECTIONS {
                let middle = nalgebra::center(&outside, &inside);
                match under(middle) {
                    Some(found) => (inside, face) = (middle, found),
                    None => outside = middle,
                }
            }
        }
        let normal = face.normal();
        Some(ContactPoint {
            point,
            normal,
            depth: (Point3::new(inside.x, inside.y, face.height) - point).dot(&normal),
        })
    }

    /// The deepest of the peaks in each quarter of each face of a box, which is enough to hold it steady.
    fn peaks_in_box(
        &self,
        &[min, max]: &[Point3<f64>; 2],
        peaks: &[Point3<f64>],
    ) -> impl Iterator<Item = ContactPoint> {
        let (half, centre) = ((max - min) / 2.0, nalgebra::center(&min, &max));
        let centre_height = self.in_world(centre).z;
        let mut deepest = [None::<ContactPoint>; 3 * 8];
        for peak in peaks {
            // A peak that towers over the box still stands in its way.
            let point = Point3::new(peak.x, peak.y, peak.z.min(centre_height));
            let offset = self.in_body(point) - centre;
            if (half - offset.abs()).min() <= 0.0 {
                continue;
            }
            // It came in by the face that it was furthest outside of.
            let before = offset + self.travel(centre + offset);
            let axis = (half - before.abs()).imin();
            let side = before[axis].signum();
            let normal = self.axes.matrix().column(axis) * -side;
            let depth = half[axis] - side * offset[axis];
            let octant = (0..3).map(|axis| usize::from(offset[axis] > 0.0) << axis).sum::<usize>();
            let slot = &mut deepest[axis * 8 + octant];
            // The ground cannot pull down.
            if normal.z > -0.5 && slot.is_none_or(|known| depth > known.depth) {
                *slot = Some(ContactPoint { point, normal, depth });
            }
        }
        deepest.into_iter().flatten()
    }
}
