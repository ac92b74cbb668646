//! An object detector, for stacks without vision. It names what is in range, in view and in line of sight.

use std::f64::consts::TAU;

use input::{Fault, quantity};
use nalgebra::{Isometry3, Point3, Vector3};
use rand::RngExt;
use world::World;
use world::objects::{Bounds, Class, Object};
use world::rays::{BUNDLE, Hit, Rays, Sight};

use crate::coverage::Coverage;
use crate::noise::normal_vector;
use crate::settings::{Distance, MountSpec, Share};
use crate::{Detection, Instrument, Kind, Measurement, Mounts, Output, Sensor, View};

quantity!(FieldOfView: ANGLE, 0.01..=TAU + 1e-9);

const USUAL_CLASSES: [Class; 9] = {
    use Class::*;
    [Rock, Barrier, Post, Sign, Vehicle, Person, Animal, Aircraft, Object]
};

sensor_spec!(DetectorSpec {
    #[serde(default)]
    mount: MountSpec,
    range: Option<Distance>,
    /// From left to right.
    field_of_view: Option<FieldOfView>,
    classes: Option<Vec<Class>>,
    /// How much of an object must be in sight.
    least_visible: Option<Share>,
    /// Of each coordinate.
    noise: Option<Distance>,
    /// The chance that an object in sight is left out of a measurement.
    miss_rate: Option<Share>,
});

#[derive(Clone)]
struct Detector {
    coverage: Coverage,
    classes: Vec<Class>,
    least_visible: f32,
    noise: f64,
    miss_rate: f64,
}

impl DetectorSpec {
    pub fn build(&self, mounts: &Mounts) -> Result<Sensor, Fault> {
        let detector = Detector {
            coverage: Coverage::optical(
                self.range.map_or(60.0, |range| *range),
                self.field_of_view.map_or(TAU, |angle| *angle),
            ),
            classes: self.classes.clone().unwrap_or(USUAL_CLASSES.into()),
            least_visible: self.least_visible.map_or(0.2, |share| *share as f32),
            noise: self.noise.map_or(0.0, |noise| *noise),
            miss_rate: self.miss_rate.map_or(0.0, |chance| *chance),
        };
        Ok(Sensor {
            body_from_sensor: self.mount.or_at(mounts.roof),
            outputs: Output::own("/objects", Kind::Cloud),
            coverage: Some(detector.coverage),
            aid: Some("object_detector"),
            ..self.sensor("detector", 10.0, detector)
        })
    }
}

impl Instrument for Detector {
    fn measure(&mut self, view: &View) -> Vec<Measurement> {
        let (world, pose, mut random) = (view.scene.world, view.pose(0.0), view.random(0));
        let (eye, range) = (pose * Point3::origin(), self.coverage.range.min(world.environment.sight()));
        let scenery = world.scenery.near(eye, range).into_iter().map(std::slice::from_ref);
        let things = scenery.chain(world.movers.all().chunk_by(|part, next| part.id == next.id));
        let is_in_view = self.coverage.holds(world);
        let mut detections = Vec::new();
        for parts in
            things.filter(|parts| self.classes.contains(&parts[0].class) && parts[0].id != view.scene.carrier)
        {
            let (centre, size) = box_of(parts);
            let centre = pose.inverse_transform_point(&centre).coords;
            if centre.norm() - f64::from(size.norm()) / 2.0 > range {
                continue;
            }
            let visible = share_in_sight(&parts[0], &pose, world, view.scene.carrier, is_in_view);
            if visible > 0.0 && visible >= self.least_visible && !random.random_bool(self.miss_rate) {
                let forward = pose.rotation.inverse() * parts[0].pose.rotation * Vector3::x();
                detections.push(Detection {
                    position: (centre + normal_vector(&mut random, Vector3::repeat(self.noise)))
                        .cast()
                        .into(),
                    size: size.into(),
                    yaw: libm::atan2(forward.y, forward.x) as f32,
                    visible,
                    class: parts[0].class as u32,
                    id: parts[0].id,
                });
            }
        }
        let distance = |detection: &Detection| Vector3::from(detection.position).norm();
        detections.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        vec![Measurement::Detections(detections)]
    }
}

/// The middle, in the world, and the size of the box along the first part's axes that holds all parts.
fn box_of(parts: &[Object]) -> (Point3<f64>, Vector3<f32>) {
    let extent = |part: &Object| {
        let (own, first_from_part) = (part.mesh.bounds(), parts[0].pose.inv_mul(&part.pose).cast::<f32>());
        let centre = first_from_part * (own.centre() * part.scale as f32);
        // A wheel's box would swell and shrink as it spins, so later parts are not turned.
        [-0.5, 0.5].map(|side| centre + own.size() * part.scale as f32 * side)
    };
    let bounds = Bounds::around(parts.iter().flat_map(extent));
    (parts[0].pose * bounds.centre().cast(), bounds.size())
}

/// Of rays aimed all over the part of an object that is in view, the share that meets it before anything else.
/// Each counts by how large its face looks.
pub(crate) fn share_in_sight(
    object: &Object,
    world_from_sensor: &Isometry3<f64>,
    world: &World,
    carrier: u32,
    is_in_view: impl Fn(&Vector3<f32>) -> bool,
) -> f32 {
    let (sensor_from_mesh, count) =
        (world_from_sensor.inv_mul(&object.pose).cast::<f32>(), object.mesh.triangle_count());
    let aim = |ray: usize| {
        let face = object.mesh.triangle(ray * count / BUNDLE);
        let [a, b, c] = face.corners.map(|corner| (sensor_from_mesh * (corner * object.scale as f32)).coords);
        // Irrational steps spread the rays evenly over a face that has many.
        let [across, out] = [0.754_877_7, 0.569_840_3].map(|step: f32| (0.5 + step * ray as f32).fract());
        let point = Some(a.lerp(&b.lerp(&c, across), out.sqrt())).filter(&is_in_view)?;
        let direction = point.try_normalize(1e-6)?;
        Some((direction, (b - a).cross(&(c - a)).dot(&direction).abs() / point.norm_squared()))
    };
    let mut aims: Vec<_> = (0..BUNDLE).filter_map(aim).collect();
    // Close up, an object can fill more of the view than one bundle may.
    let Some(&(middle, _)) = aims.iter().max_by(|a, b| a.1.total_cmp(&b.1)) else { return 0.0 };
    aims.retain(|(direction, _)| direction.dot(&middle) > 0.85);

    let rays = Rays::from_directions(|ray| aims[ray * aims.len() / BUNDLE].0);
    let (bounds, scale) = (object.mesh.bounds(), object.scale as f32);
    let beyond = (sensor_from_mesh * (bounds.centre() * scale)).coords.norm() + bounds.size().norm() * scale;
    let hits = world.cast(world_from_sensor, &rays, &Sight { reach: 0.0..beyond, through: Some(carrier) });
    let (mut seen, mut all) = (0.0, 0.0);
    for ray in 0..BUNDLE {
        let area = aims[ray * aims.len() / BUNDLE].1;
        all += area;
        seen += if matches!(world.hit(&hits, ray), Hit::Object(met, _) if met.id == object.id) {
            area
        } else {
            0.0
        };
    }
    seen / f32::max(all, f32::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Rig, level, model};

    #[test]
    fn it_names_what_it_has_in_sight_and_nothing_hidden_far_or_behind() {
        let mut world = level();
        let people = [[20.0, 0.0], [30.0, 15.0], [-20.0, 0.0], [70.0, -30.0]].map(|at| model("person", at));
        std::sync::Arc::make_mut(&mut world.scenery)
            .add(people.into_iter().chain([model("container", [24.0, 12.0])]));
        let seen = |world: &World| {
            let [Measurement::Detections(found)] =
                &Rig::new("detector: {field_of_view: 180 deg}", world.clone()).once()[..]
            else {
                panic!()
            };
            found.iter().map(|it| (it.class, it.position[0].round(), it.size[2].round())).collect::<Vec<_>>()
        };
        assert_eq!(seen(&world), [(Class::Person as u32, 20.0, 2.0), (Class::Object as u32, 24.0, 3.0)]);
        world.environment.visibility = 21.0;
        assert_eq!(seen(&world).len(), 1);
    }

    #[test]
    fn a_long_wall_is_seen_by_its_near_part() {
        let mut wall = world::objects::Sketch::default();
        wall.cuboid([-20.0, 8.0, 0.0], [130.0, 8.3, 3.0], world::objects::Finish::Plain.coloured(0));
        let mut world = level();
        std::sync::Arc::make_mut(&mut world.scenery).add([Object::new(
            Class::Wall,
            wall.finish(),
            Isometry3::identity(),
        )]);
        let found = Rig::new("detector: {classes: [wall], range: 30 m}", world).once();
        assert!(matches!(&found[..], [Measurement::Detections(walls)] if walls.len() == 1));
    }
}
