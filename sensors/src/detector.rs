//! An object detector, for stacks without vision. It names what is in range, in view and in line of sight.

use std::f64::consts::TAU;

use config::{InputError, quantity};
use nalgebra::{Point3, Vector3};
use rand::RngExt;
use world::objects::{BoundingBox, Object, ObjectClass};

use crate::noise::normal_vector;
use crate::settings::{Distance, MountSpec, Share};
use crate::sight::SightTarget;
use crate::{
    DefaultMounts, Detection, Measurement, MeasurementKind, Sensor, SensorKind, SensorModel, SensorOutput,
    SensorView,
};

quantity!(FieldOfView: ANGLE, 0.01..=TAU + 1e-9);

const USUAL_CLASSES: [ObjectClass; 9] = {
    use ObjectClass::*;
    [Rock, Barrier, Post, Sign, Vehicle, Person, Animal, Aircraft, Object]
};

sensor_spec!(DetectorSpec {
    #[serde(default)]
    mount: MountSpec,
    range: Option<Distance>,
    /// From left to right.
    field_of_view: Option<FieldOfView>,
    classes: Option<Vec<ObjectClass>>,
    /// How much of an object must be in sight.
    least_visible: Option<Share>,
    /// Of each coordinate.
    noise: Option<Distance>,
    /// The chance that an object in sight is left out of a measurement.
    miss_rate: Option<Share>,
});

#[derive(Clone)]
struct Detector {
    range: f64,
    field_of_view: f64,
    classes: Vec<ObjectClass>,
    least_visible: f32,
    noise: f64,
    miss_rate: f64,
}

impl DetectorSpec {
    pub fn build(&self, mounts: &DefaultMounts) -> Result<Sensor, InputError> {
        let detector = Detector {
            range: self.range.map_or(60.0, |range| *range),
            field_of_view: self.field_of_view.map_or(TAU, |angle| *angle),
            classes: self.classes.clone().unwrap_or(USUAL_CLASSES.into()),
            least_visible: self.least_visible.map_or(0.2, |share| *share as f32),
            noise: self.noise.map_or(0.0, |noise| *noise),
            miss_rate: self.miss_rate.map_or(0.0, |chance| *chance),
        };
        Ok(Sensor {
            body_from_sensor: self.mount.or_at(mounts.roof),
            outputs: SensorOutput::own("/objects", MeasurementKind::Cloud),
            sight_range: Some(detector.range),
            aids: vec!["object_detector"],
            ..self.sensor(SensorKind::Detector, 10.0, detector)
        })
    }
}

impl SensorModel for Detector {
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        let (world, pose, mut random) = (view.scene.world, view.pose(0.0), view.random(0));
        let (eye, range) = (pose * Point3::origin(), self.range.min(world.environment.sight()));
        let scenery = world.scenery.near(eye, range).into_iter().map(std::slice::from_ref);
        let movers: Vec<_> = world.movers.all().into_iter().cloned().collect();
        let things = scenery.chain(movers.chunk_by(|part, next| part.id == next.id));
        let mut detections = Vec::new();
        for parts in
            things.filter(|parts| self.classes.contains(&parts[0].class) && parts[0].id != view.scene.carrier)
        {
            let (centre, size) = box_of(parts);
            let centre = pose.inverse_transform_point(&centre).coords;
            if centre.norm() - f64::from(size.norm()) / 2.0 > range {
                continue;
            }
            let target = SightTarget {
                object: &parts[0],
                world,
                world_from_sensor: pose,
                carrier: view.scene.carrier,
            };
            if let Some(visible) = self.visible(&target).filter(|_| !random.random_bool(self.miss_rate)) {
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

    fn sees(&self, target: &SightTarget) -> bool {
        self.classes.contains(&target.object.class) && self.miss_rate < 1.0 && self.visible(target).is_some()
    }
}

impl Detector {
    /// The share of the target that is visible, if that is enough to detect it.
    fn visible(&self, target: &SightTarget) -> Option<f32> {
        let share = target.visible_share(self.range, self.field_of_view);
        (share > 0.0 && share >= self.least_visible).then_some(share)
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
    let bounds = BoundingBox::around(parts.iter().flat_map(extent));
    (parts[0].pose * bounds.centre().cast(), bounds.size())
}

#[cfg(test)]
mod tests {
    use nalgebra::Isometry3;
    use world::World;

    use super::*;
    use crate::fixtures::{SensorTestRig, level, model};

    #[test]
    fn it_names_what_it_has_in_sight_and_nothing_hidden_far_or_behind() {
        let mut world = level();
        let people = [[20.0, 0.0], [30.0, 15.0], [-20.0, 0.0], [70.0, -30.0]].map(|at| model("person", at));
        std::sync::Arc::make_mut(&mut world.scenery)
            .add(people.into_iter().chain([model("container", [24.0, 12.0])]));
        let seen = |world: &World| {
            let [Measurement::Detections(found)] =
                &SensorTestRig::new("detector: {field_of_view: 180 deg}", world.clone()).once()[..]
            else {
                panic!()
            };
            found.iter().map(|it| (it.class, it.position[0].round(), it.size[2].round())).collect::<Vec<_>>()
        };
        assert_eq!(
            seen(&world),
            [(ObjectClass::Person as u32, 20.0, 2.0), (ObjectClass::Object as u32, 24.0, 3.0)]
        );
        world.environment.visibility = 21.0;
        assert_eq!(seen(&world).len(), 1);
    }

    #[test]
    fn a_long_wall_is_seen_by_its_near_part() {
        let mut wall = world::objects::MeshBuilder::default();
        wall.cuboid([-20.0, 8.0, 0.0], [130.0, 8.3, 3.0], world::objects::SurfaceTexture::Plain.coloured(0));
        let mut world = level();
        std::sync::Arc::make_mut(&mut world.scenery).add([Object::new(
            ObjectClass::Wall,
            wall.finish(),
            Isometry3::identity(),
        )]);
        let found = SensorTestRig::new("detector: {classes: [wall], range: 30 m}", world).once();
        assert!(matches!(&found[..], [Measurement::Detections(walls)] if walls.len() == 1));
    }
}
