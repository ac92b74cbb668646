//! What is in sight: of a sensor, whether or not anything reads it, and of an observer.

use std::f64::consts::TAU;

use nalgebra::{Isometry3, Point3, Vector3};
use world::World;
use world::objects::{Face, Object};
use world::rays::{BUNDLE, Hit, RayBundle, RayFilter};

/// One object, as seen from one pose.
pub(crate) struct SightTarget<'a> {
    pub object: &'a Object,
    pub world: &'a World,
    pub world_from_sensor: Isometry3<f64>,
    /// The id of the vehicle or actor that looks.
    pub carrier: u32,
}

/// Where a ray has met a [`SightTarget`].
pub(crate) struct TargetHit<'a> {
    /// In the world.
    pub point: Point3<f64>,
    pub range: f32,
    pub face: &'a Face,
}

/// How much of an object an observer, who looks all round and as far as `range`, has in its line of sight.
pub fn share_seen_from(observer: &Object, range: f64, object: &Object, world: &World) -> f64 {
    /// An adult's eyes are 0.064 of the stature below the top of the head (Drillis and Contini, 1966).
    const EYES_BELOW_TOP: f32 = 0.064;
    let bounds = observer.mesh.bounds();
    let eyes = bounds.centre() + Vector3::z() * (0.5 - EYES_BELOW_TOP) * bounds.size().z;
    let world_from_sensor = Isometry3::from(observer.in_world(eyes));
    SightTarget { object, world, world_from_sensor, carrier: observer.id }.visible_share(range, TAU).into()
}

/// Of `count` azimuths that start at `first` and are a `step` apart, the one that is nearest to a point's.
pub(crate) fn nearest_azimuth(azimuth: f64, [first, step]: [f64; 2], count: usize) -> f64 {
    let half_span = step * (count - 1) as f64 / 2.0;
    let from_middle = (azimuth - first - half_span + TAU / 2.0).rem_euclid(TAU) - TAU / 2.0;
    first + step * ((from_middle.clamp(-half_span, half_span) + half_span) / step).round()
}

/// The azimuth and the elevation of a point.
pub(crate) fn angles_of(point: Vector3<f64>) -> [f64; 2] {
    [libm::atan2(point.y, point.x), libm::atan2(point.z, point.xy().norm())]
}

/// The unit vector with this azimuth and elevation.
pub(crate) fn direction_of([azimuth, elevation]: [f64; 2]) -> Vector3<f64> {
    let ((left, forward), (up, level)) = (libm::sincos(azimuth), libm::sincos(elevation));
    Vector3::new(level * forward, level * left, up)
}

impl<'a> SightTarget<'a> {
    /// Of the part that is in range and in view at any elevation, the share that nothing hides.
    pub fn visible_share(&self, range: f64, field_of_view: f64) -> f32 {
        let range = range.min(self.world.environment.sight()) as f32;
        let least_forward = libm::cos(field_of_view / 2.0) as f32 - 1e-6;
        let aim = |point: Vector3<f32>| {
            let is_in_view = point.norm() <= range && point.x >= least_forward * point.xy().norm();
            point.try_normalize(1e-6).filter(|_| is_in_view)
        };
        let (mut seen, mut all) = (0.0, 0.0);
        for (area, hit) in self.cast(RayFilter::through(0.0..f32::INFINITY, Some(self.carrier)), aim) {
            all += area;
            seen += hit.map_or(0.0, |_| area);
        }
        seen / f32::max(all, f32::MIN_POSITIVE)
    }

    /// Where a sensor's own rays meet it. `nearest_ray` gives the direction of the ray that passes nearest to a point.
    ///
    /// So nothing is seen outside a picture, above a scan's plane or between two beams.
    pub fn hits(
        &self,
        sight: RayFilter,
        nearest_ray: impl Fn(Vector3<f64>) -> Option<Vector3<f64>>,
    ) -> impl Iterator<Item = TargetHit<'a>> {
        let (centre, radius) = self.bounding_sphere();
        let may_hit = |ray: &Vector3<f32>| (centre - ray * ray.dot(&centre).max(0.0)).norm() <= radius;
        let aim = |point: Vector3<f32>| Some(nearest_ray(point.cast())?.cast::<f32>()).filter(may_hit);
        self.cast(sight, aim).into_iter().filter_map(|(_, hit)| hit)
    }

    /// In the sensor's frame.
    fn bounding_sphere(&self) -> (Vector3<f32>, f32) {
        let bounds = self.object.mesh.bounds();
        let centre = self.world_from_sensor.inverse_transform_point(&self.object.in_world(bounds.centre()));
        (centre.coords.cast(), bounds.size().norm() * self.object.scale as f32 / 2.0)
    }

    /// Casts rays for points all over it. Gives how large each point's face looks, and where its ray met the object.
    fn cast(
        &self,
        sight: RayFilter,
        aim: impl Fn(Vector3<f32>) -> Option<Vector3<f32>>,
    ) -> Vec<(f32, Option<TargetHit<'a>>)> {
        let Self { object, world_from_sensor, .. } = *self;
        let sensor_from_mesh = world_from_sensor.inv_mul(&object.pose).cast::<f32>();
        let aimed = |ray: usize| {
            let face = object.mesh.triangle(ray * object.mesh.triangle_count() / BUNDLE);
            let [a, b, c] =
                face.corners.map(|corner| (sensor_from_mesh * (corner * object.scale as f32)).coords);
            // Irrational steps spread the rays evenly over a face that has many.
            let [across, out] = [0.754_877_7, 0.569_840_3].map(|step: f32| (0.5 + step * ray as f32).fract());
            let point = a.lerp(&b.lerp(&c, across), out.sqrt());
            let direction = aim(point).filter(|direction| direction.norm() > 0.99)?;
            Some((direction, (b - a).cross(&(c - a)).dot(&direction).abs() / point.norm_squared()))
        };
        let mut aims: Vec<_> = (0..BUNDLE).filter_map(aimed).collect();
        // Close up, an object can fill more of the view than one bundle may.
        let mut found = Vec::new();
        while let Some(&(middle, _)) = aims.iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
            let bundle: Vec<_> =
                aims.extract_if(.., |(direction, _)| direction.dot(&middle) > 0.85).collect();
            found.extend(self.cast_bundle(&sight, &bundle));
        }
        found
    }

    /// The same for directions that are close together.
    fn cast_bundle(
        &self,
        sight: &RayFilter,
        aims: &[(Vector3<f32>, f32)],
    ) -> Vec<(f32, Option<TargetHit<'a>>)> {
        let Self { object, world, world_from_sensor, .. } = *self;
        let aim_of = |ray: usize| aims[ray * aims.len() / BUNDLE];
        let rays = RayBundle::from_directions(|ray| aim_of(ray).0);
        let (centre, radius) = self.bounding_sphere();
        let end = sight.reach.end.min(sight.reach.start + centre.norm() + 2.0 * radius);
        let hits =
            world.cast(&world_from_sensor, &rays, &RayFilter::through(sight.reach.start..end, sight.through));
        let hit = |ray: usize| match world.hit(&hits, ray) {
            Hit::Object(met, face) if met.id == object.id => {
                let range = hits.range[ray];
                Some(TargetHit { point: world_from_sensor * rays.point(ray, range).cast(), range, face })
            }
            _ => None,
        };
        (0..BUNDLE).map(|ray| (aim_of(ray).1 * aims.len() as f32, hit(ray))).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rand::RngExt;
    use world::objects::{MeshBuilder, ObjectClass, ObjectSet, SurfaceTexture};

    use super::*;
    use crate::Measurement;
    use crate::fixtures::{CARRIER, SensorTestRig, build, level, model, sea};

    const ACTOR: u32 = 2;

    fn with_actor(mut world: World, name: &str, [x, y, z]: [f64; 3]) -> World {
        let actor = Object { id: ACTOR, pose: Isometry3::translation(x, y, z), ..model(name, [x, y]) };
        world.movers = ObjectSet::new(vec![actor]);
        world
    }

    fn sees(spec: &str, world: &World) -> bool {
        build(spec).unwrap().sees(world.movers.get(ACTOR).unwrap(), world, &Isometry3::identity(), CARRIER)
    }

    /// The number of pixels, points or ranges that the actor changes.
    fn footprint(spec: &str, world: &World) -> usize {
        let values = |world: World| match SensorTestRig::new(spec, world).once().pop().unwrap() {
            Measurement::Instances(picture) => picture.pixels,
            Measurement::Scan(scan) => scan.ranges.iter().map(|range| range.to_bits()).collect(),
            Measurement::Returns(points) => points.iter().map(|it| it.position[0].to_bits()).collect(),
            other => panic!("{other:?}"),
        };
        let empty: std::collections::BTreeSet<u32> =
            values(World { movers: ObjectSet::default(), ..world.clone() }).into_iter().collect();
        values(world.clone()).iter().filter(|value| !empty.contains(value)).count()
    }

    #[test]
    fn an_actor_is_in_sight_when_the_measurement_shows_it_and_only_then() {
        let mut random = world::random::stream(1, "sight");
        for (spec, world) in [
            (
                "camera: {width: 160, field_of_view: 60 deg, height: 60, labels: true, mount: {pitch: -10 deg, roll: 20 deg}}",
                level(),
            ),
            (
                "camera: {width: 160, field_of_view: 60 deg, height: 90, labels: true, distortion: [0.2, 0, 0, 0]}",
                level(),
            ),
            ("lidar: {columns: 360, beams: 4, range: [6 m, 25 m]}", level()),
            ("scan: {field_of_view: 120 deg}", level()),
            ("obstacle_scan: {columns: 180}", level()),
            ("scanning_sonar: {field_of_view: 180 deg, mount: {z: 5 m}}", sea(7.0)),
            ("profiling_sonar: {mount: {z: 25 m, yaw: 90 deg}, thickness: 20 deg}", sea(30.0)),
        ] {
            let mut counts = [0; 2];
            for _ in 0..80 {
                let place = [-8.0..28.0, -12.0..12.0, -1.0..7.0].map(|range| random.random_range(range));
                let world = with_actor(world.clone(), "pickup", place);
                let (is_seen, shown) = (sees(spec, &world), footprint(spec, &world));
                assert!(if is_seen { shown > 0 } else { shown < 3 }, "{spec} at {place:?}: {shown}");
                counts[usize::from(is_seen)] += 1;
            }
            assert!(counts.iter().all(|count| *count >= 4), "{spec}: {counts:?}");
        }
    }

    #[test]
    fn a_sensor_that_is_set_to_leave_an_actor_out_does_not_see_it() {
        let world = with_actor(level(), "person", [10.0, 0.0, 0.0]);
        assert!(
            ["lidar", "detector", "camera", "depth_camera: {exposure: 1 s}"]
                .iter()
                .all(|it| sees(it, &world))
        );
        for spec in [
            "lidar: {exclude: [person]}",
            "lidar: {point_dropout: 100 %}",
            "detector: {classes: [vehicle]}",
            "detector: {miss_rate: 100 %}",
            "camera: {exposure: 1 s}",
            "camera: {exposure: 0.000001 s, aperture: 22, gain: 0.5}",
            "scanning_sonar",
            "gnss",
        ] {
            assert!(!sees(spec, &world), "{spec}");
        }
    }

    #[test]
    fn fog_hides_from_a_lidar_what_a_camera_still_sees() {
        let mut world = with_actor(level(), "pickup", [48.0, 0.0, 0.0]);
        assert!(sees("lidar_64", &world));
        world.environment.visibility = 50.0;
        assert!(sees("camera", &world) && !sees("lidar_64", &world));
    }

    #[test]
    fn a_person_looks_over_a_wall_at_the_chest_but_not_over_one_at_the_top_of_the_head() {
        let observer = Object { id: CARRIER, ..model("person", [0.0, 0.0]) };
        let share = |height: f32| {
            let mut world = with_actor(level(), "pickup", [30.0, 0.0, 0.0]);
            let mut wall = MeshBuilder::default();
            wall.cuboid([1.0, -9.0, 0.0], [1.2, 9.0, height], SurfaceTexture::Plain.coloured(0));
            Arc::make_mut(&mut world.scenery).add([Object::new(
                ObjectClass::Wall,
                wall.finish(),
                Isometry3::identity(),
            )]);
            share_seen_from(&observer, 100.0, world.movers.get(ACTOR).unwrap(), &world)
        };
        assert!(share(1.5) > 0.9 && share(1.75) == 0.0, "{} {}", share(1.5), share(1.75));
    }
}
