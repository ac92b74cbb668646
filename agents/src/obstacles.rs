//! What a vehicle remembers of the obstacles that its sensors have shown it.

use std::collections::{BTreeMap, VecDeque};

use nalgebra::{Isometry3, Point2, Point3, Rotation2, Vector2};
use rayon::prelude::*;
use sensors::{LidarPoint, Measurement};
use world::{Ground, Tick};

use crate::Mate;

/// The size of a cell, as a share of the vehicle's width.
const CELL_SHARE: f64 = 0.15;
/// It heeds what is this far ahead, in metres.
const RANGE: f64 = 50.0;
/// It uses one in so many of a LiDAR's points.
const THINNING: usize = 5;
/// Points taken within this time, in seconds, are placed from one pose.
const SAME_POSE: f32 = 0.001;
/// What is not seen again in this time is gone, unless it is too near and low to be seen.
const MEMORY: Tick = Tick(2 * Tick::PER_SECOND);
/// Drop over distance of the lowest ray that can be counted on.
const LOWEST_RAY: f64 = 0.22;

#[derive(Default)]
pub(crate) struct ObstacleMap {
    cells: BTreeMap<[i32; 2], Cell>,
    /// The vehicle's, a tick apart and the latest first.
    poses: VecDeque<Isometry3<f64>>,
}

struct Cell {
    point: Point2<f64>,
    /// From nearer than this, it is below the sensor's view.
    hidden_within: f64,
    seen: Tick,
}

/// One measurement, and all that is needed to make sense of it.
pub(crate) struct Glimpse<'a> {
    pub measurement: &'a Measurement,
    pub body_from_sensor: Isometry3<f64>,
    pub age: Tick,
    pub now: Tick,
    pub ground: &'a Ground,
    /// The vehicle itself, and all the others.
    pub own: &'a Mate,
    pub mates: &'a [Mate],
    pub least_height: f64,
}

impl ObstacleMap {
    /// Call it at every tick.
    pub fn track(&mut self, world_from_body: Isometry3<f64>) {
        self.poses.truncate(2 * Tick::PER_SECOND as usize);
        self.poses.push_front(world_from_body);
    }

    pub fn add(&mut self, glimpse: &Glimpse) {
        let Some(oldest) = self.poses.len().checked_sub(1) else { return };
        let world_from_sensor = |time: f64| {
            let ago = glimpse.age.0.saturating_sub(Tick::from_seconds(time).0) as usize;
            self.poses[ago.min(oldest)] * glimpse.body_from_sensor
        };
        let headroom = glimpse.own.height + 0.2;
        let height = |point: &Point3<f64>| Some(point.z - glimpse.ground.at(point.xy())?.height);
        let standing = |point: Point3<f64>| {
            height(&point)
                .filter(|height| (glimpse.least_height..headroom).contains(height))
                .map(|top| (point.xy(), top))
        };
        let found: Vec<(Point2<f64>, f64)> = match glimpse.measurement {
            Measurement::Returns(points) => {
                let in_slice = |slice: &[LidarPoint]| {
                    let (mut found, mut pose) = (Vec::new(), (f32::NEG_INFINITY, Isometry3::identity()));
                    for LidarPoint { position, time, .. } in slice.iter().step_by(THINNING) {
                        let point = Point3::from(*position).cast::<f64>();
                        if point.coords.norm_squared() < RANGE * RANGE {
                            if (time - pose.0).abs() >= SAME_POSE {
                                pose = (*time, world_from_sensor(f64::from(*time)));
                            }
                            found.extend(standing(pose.1 * point));
                        }
                    }
                    found
                };
                points.par_chunks(500 * THINNING).flat_map_iter(in_slice).collect()
            }
            Measurement::Scan(scan) => {
                let rays = scan.ranges.iter().enumerate().filter(|(_, range)| f64::from(**range) < RANGE);
                let hit = |(ray, range): (usize, &f32)| {
                    let point =
                        Rotation2::new(scan.first_angle + ray as f64 * scan.angle_step) * Vector2::x();
                    let point = world_from_sensor(ray as f64 * scan.time_step)
                        * Point3::from((point * f64::from(*range)).push(0.0));
                    // A plane that meets the ground has met no obstacle.
                    (height(&point)? > glimpse.body_from_sensor.translation.z / 2.0)
                        .then_some((point.xy(), headroom))
                };
                rays.filter_map(hit).collect()
            }
            _ => return,
        };
        let size = CELL_SHARE * 2.0 * glimpse.own.half_size.y;
        for (point, top) in found {
            if !glimpse.mates.iter().chain([glimpse.own]).any(|mate| mate.explains(point, glimpse.age)) {
                let hidden_within = (glimpse.body_from_sensor.translation.z - top) / LOWEST_RAY;
                let cell = Cell { point, hidden_within, seen: glimpse.now };
                let cell = self
                    .cells
                    .entry([point.x, point.y].map(|axis| (axis / size).floor() as i32))
                    .or_insert(cell);
                (cell.seen, cell.hidden_within) = (glimpse.now, cell.hidden_within.min(hidden_within));
            }
        }
    }

    /// Forgets what has gone, and gives the rest.
    pub fn points(&mut self, position: Point2<f64>, now: Tick) -> Vec<Point2<f64>> {
        self.cells.retain(|_, cell| {
            now <= cell.seen + MEMORY || (cell.point - position).norm() < cell.hidden_within
        });
        self.cells.values().map(|cell| cell.point).collect()
    }
}
