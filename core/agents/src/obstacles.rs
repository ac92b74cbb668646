//! What a vehicle remembers of the obstacles that its sensors have shown it.

use std::collections::{BTreeMap, VecDeque};

use nalgebra::{Isometry3, Point2, Point3, Rotation2, Vector2, Vector3};
use rayon::prelude::*;
use sensors::{DROPLET_INTENSITY, DROPLET_RANGE, LidarPoint, Measurement};
use world::{Ground, Tick};

use crate::KnownVehicle;

/// The size of a cell, as a share of the vehicle's width.
const CELL_SHARE: f64 = 0.15;
/// It keeps what is this far ahead, in metres.
const RANGE: f64 = 50.0;
/// It uses one in so many of a LiDAR's points.
const THINNING: usize = 5;
/// So many points are one thread's work.
const SLICE: usize = 500 * THINNING;
/// Points taken within this time, in seconds, are placed from one pose.
const SAME_POSE: f32 = 0.001;
/// What is not seen again in this time is gone, unless it is too near and low to be seen.
const MEMORY: Tick = Tick(2 * Tick::PER_SECOND);
/// Drop over distance of the lowest ray that can be counted on.
const LOWEST_RAY: f64 = 0.22;

#[derive(Clone, Default)]
pub(crate) struct ObstacleMap {
    cells: BTreeMap<[i32; 2], ObstacleCell>,
    /// The vehicle's, a tick apart and the latest first.
    poses: VecDeque<Isometry3<f64>>,
    /// Recent returns of scans that may have been droplets, and when each came.
    unconfirmed: Vec<(Point2<f64>, Tick)>,
}

#[derive(Clone)]
struct ObstacleCell {
    point: Point2<f64>,
    /// From nearer than this, it is below the sensor's view.
    hidden_within: f64,
    seen: Tick,
}

/// One measurement, and all that is needed to make sense of it.
pub(crate) struct ObstacleObservation<'a> {
    pub measurement: &'a Measurement,
    pub body_from_sensor: Isometry3<f64>,
    pub age: Tick,
    pub now: Tick,
    pub ground: &'a Ground,
    /// The vehicle itself, and all the others.
    pub own: &'a KnownVehicle,
    pub known_vehicles: &'a [KnownVehicle],
    pub least_height: f64,
}

impl ObstacleMap {
    /// Call it at every tick.
    pub fn track(&mut self, world_from_body: Isometry3<f64>) {
        self.poses.truncate(2 * Tick::PER_SECOND as usize);
        self.poses.push_front(world_from_body);
    }

    pub fn add(&mut self, observation: &ObstacleObservation) {
        let Some(oldest) = self.poses.len().checked_sub(1) else { return };
        let world_from_sensor = |time: f64| {
            let ago = observation.age.0.saturating_sub(Tick::from_seconds(time).0) as usize;
            self.poses[ago.min(oldest)] * observation.body_from_sensor
        };
        let headroom = observation.own.height + 0.2;
        let height = |point: &Point3<f64>| Some(point.z - observation.ground.at(point.xy())?.height);
        let standing = |point: Point3<f64>| {
            height(&point)
                .filter(|height| (observation.least_height..headroom).contains(height))
                .map(|top| (point.xy(), top))
        };
        let found: Vec<(Point2<f64>, f64)> = match observation.measurement {
            Measurement::Returns(points) => {
                let in_slice = |(number, slice): (usize, &[LidarPoint])| {
                    let (mut found, mut pose) = (Vec::new(), (f32::NEG_INFINITY, Isometry3::identity()));
                    for (index, LidarPoint { position, time, .. }) in
                        (number * SLICE..).zip(slice).step_by(THINNING)
                    {
                        let point = Point3::from(*position).cast::<f64>();
                        if point.coords.norm_squared() < RANGE * RANGE {
                            if (time - pose.0).abs() >= SAME_POSE {
                                pose = (*time, world_from_sensor(f64::from(*time)));
                            }
                            found.extend(standing(pose.1 * point).filter(|_| !is_droplet(points, index)));
                        }
                    }
                    found
                };
                points.par_chunks(SLICE).enumerate().flat_map_iter(in_slice).collect()
            }
            Measurement::Scan(scan) => {
                let rays = scan.ranges.iter().enumerate().filter(|(_, range)| f64::from(**range) < RANGE);
                let hit = |(ray, range): (usize, &f32)| {
                    let point =
                        Rotation2::new(scan.first_angle + ray as f64 * scan.angle_step) * Vector2::x();
                    let point = world_from_sensor(ray as f64 * scan.time_step)
                        * Point3::from((point * f64::from(*range)).push(0.0));
                    // A plane that meets the ground has met no obstacle.
                    (height(&point)? > observation.body_from_sensor.translation.z / 2.0)
                        .then(|| (point.xy(), is_lone_and_near(&scan.ranges, ray)))
                };
                let hits = rays.filter_map(hit).collect();
                self.confirmed(hits, observation.now).into_iter().map(|point| (point, headroom)).collect()
            }
            _ => return,
        };
        let size = CELL_SHARE * 2.0 * observation.own.half_size.y;
        for (point, top) in found {
            if !observation
                .known_vehicles
                .iter()
                .chain([observation.own])
                .any(|known| known.explains(point, observation.age))
            {
                let hidden_within = (observation.body_from_sensor.translation.z - top) / LOWEST_RAY;
                let cell = ObstacleCell { point, hidden_within, seen: observation.now };
                let cell = self
                    .cells
                    .entry([point.x, point.y].map(|axis| (axis / size).floor() as i32))
                    .or_insert(cell);
                (cell.seen, cell.hidden_within) = (observation.now, cell.hidden_within.min(hidden_within));
            }
        }
    }

    /// The points that are not in doubt, and those that are but were there in an earlier scan too, as a thin post is.
    fn confirmed(&mut self, hits: Vec<(Point2<f64>, bool)>, now: Tick) -> Vec<Point2<f64>> {
        /// In metres.
        const SAME_PLACE: f64 = 0.15;
        self.unconfirmed.retain(|(_, seen)| now <= *seen + MEMORY);
        let was_there =
            |point: &Point2<f64>| self.unconfirmed.iter().any(|(it, _)| (it - point).norm() < SAME_PLACE);
        let sure = hits.iter().filter(|(point, is_in_doubt)| !is_in_doubt || was_there(point));
        let sure = sure.map(|(point, _)| *point).collect();
        self.unconfirmed
            .extend(hits.iter().filter(|(_, is_in_doubt)| *is_in_doubt).map(|(it, _)| (*it, now)));
        sure
    }

    /// Forgets what has gone, and gives the rest.
    pub fn points(&mut self, position: Point2<f64>, now: Tick) -> Vec<Point2<f64>> {
        self.cells.retain(|_, cell| {
            now <= cell.seen + MEMORY || (cell.point - position).norm() < cell.hidden_within
        });
        self.cells.values().map(|cell| cell.point).collect()
    }
}

/// Returns of one surface are within this share of their range of each other.
const NEIGHBOURING: f32 = 0.05;

/// Whether a return is near, weak and has few neighbours, as those of rain and fog are.
fn is_droplet(points: &[LidarPoint], index: usize) -> bool {
    /// In firing order, so many points to either side hold the next columns of any usual LiDAR.
    const WINDOW: usize = 150;
    const NEIGHBOURS: usize = 4;
    let position = Vector3::from(points[index].position);
    let around = &points[index.saturating_sub(WINDOW)..points.len().min(index + WINDOW)];
    let is_near = |other: &&LidarPoint| {
        (Vector3::from(other.position) - position).norm() < NEIGHBOURING * position.norm()
    };
    points[index].intensity <= DROPLET_INTENSITY
        && position.norm() < (1.0 + NEIGHBOURING) * DROPLET_RANGE
        && around.iter().filter(is_near).nth(NEIGHBOURS).is_none()
}

/// Whether a scan's return is near enough to be a droplet, and neither ray beside it agrees.
fn is_lone_and_near(ranges: &[f32], ray: usize) -> bool {
    let agrees = |other: &f32| (other - ranges[ray]).abs() < NEIGHBOURING * ranges[ray];
    ranges[ray] < (1.0 + NEIGHBOURING) * DROPLET_RANGE
        && ![ray.wrapping_sub(1), ray + 1].iter().any(|other| ranges.get(*other).is_some_and(agrees))
}
