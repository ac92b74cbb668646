//! Two-dimensional scans: one beam in a plane, or many beams with the ground taken out and the rest flattened.

use std::sync::Arc;

use config::{InputError, Located, quantity};
use nalgebra::Point3;
use world::World;
use world::objects::ObjectClass;
use world::rays::Hit;

use super::echo::EchoDetector;
use super::receiver::LidarReceiver;
use super::sweep::{Beam, FieldOfView, LidarSweep, azimuths};
use crate::settings::{self, Distance, MountSpec, Offset, SelfHitPolicy, Share};
use crate::sight::SightTarget;
use crate::{
    DefaultMounts, Measurement, MeasurementKind, Scan, Sensor, SensorKind, SensorModel, SensorOutput,
    SensorView, aids,
};

quantity!(Slope: ANGLE, 0.05..=1.57);

sensor_spec!(ScanSpec {
    #[serde(default)]
    mount: MountSpec,
    columns: Option<u32>,
    field_of_view: Option<FieldOfView>,
    /// Of the first column, anticlockwise from straight ahead.
    first_angle: Option<settings::Turn>,
    range: Option<[Distance; 2]>,
    #[serde(default)]
    instant: bool,
    #[serde(default)]
    own_body: SelfHitPolicy,
    #[serde(default)]
    exclude: Vec<Located<String>>,
    noise: Option<Distance>,
    bias: Option<Offset>,
    point_dropout: Option<Share>,
    /// What is higher above the ground than this can be driven under.
    headroom: Option<Distance>,
    /// Steeper ground than this is an obstacle.
    steepest: Option<Slope>,
});

#[derive(Clone)]
struct LaserScanner {
    sweep: Arc<LidarSweep>,
    receiver: LidarReceiver,
    /// With no ranges.
    blank: Scan,
    obstacles: Option<ObstacleFilter>,
}

/// What stands in a vehicle's way.
#[derive(Clone, Copy)]
struct ObstacleFilter {
    headroom: f64,
    /// Rise over run.
    steepest: f64,
}

impl ScanSpec {
    pub fn build_planar(&self, mounts: &DefaultMounts) -> Result<Sensor, InputError> {
        if self.headroom.is_some() || self.steepest.is_some() {
            return Err(InputError::new("a `scan` sees one plane, ground and all")
                .help("use `obstacle_scan` to take the ground out"));
        }
        self.build(&Beam::fan(1, [0.0; 2]), None, mounts)
    }

    pub fn build_without_ground(&self, mounts: &DefaultMounts) -> Result<Sensor, InputError> {
        let obstacles = ObstacleFilter {
            headroom: self.headroom.map_or(mounts.roof.z + 0.3, |height| *height),
            steepest: libm::tan(self.steepest.map_or(35_f64.to_radians(), |slope| *slope)),
        };
        self.build(&Beam::fan(64, [-45_f64, 18.0].map(f64::to_radians)), Some(obstacles), mounts)
    }

    fn build(
        &self,
        beams: &[Beam],
        obstacles: Option<ObstacleFilter>,
        mounts: &DefaultMounts,
    ) -> Result<Sensor, InputError> {
        let columns = self.columns.unwrap_or(720) as usize;
        if !(8..=8192).contains(&columns) {
            return Err(
                InputError::new(format!("a scan cannot have {columns} columns")).help("give 8 to 8192")
            );
        }
        let [first_angle, angle_step] = azimuths(self.field_of_view, self.first_angle, columns);
        let (rate, reach) = (self.rate_or(10.0), settings::reach(self.range, 0.1..60.0)?);
        let duration = LidarSweep::duration(rate, self.instant);
        let sweep = LidarSweep::new(beams, columns, [first_angle, angle_step], duration);
        let (receiver, named_objects) = LidarReceiver::new(reach.clone(), self.own_body, &self.exclude);
        let scanner = LaserScanner {
            blank: Scan {
                first_angle,
                angle_step,
                time_step: sweep.time_step,
                period: 1.0 / rate,
                reach,
                ranges: Vec::new(),
            },
            sweep: sweep.into(),
            receiver: receiver.with_errors(self.noise, self.bias, self.point_dropout),
            obstacles,
        };
        Ok(Sensor {
            body_from_sensor: self.mount.or_at(mounts.roof),
            duration,
            outputs: SensorOutput::own("", MeasurementKind::Scan),
            aids: aids([
                (obstacles.is_some(), "ground_removed_scan"),
                (!self.exclude.is_empty(), "filtered_lidar"),
            ]),
            named_objects,
            sight_range: Some(scanner.blank.reach.end.into()),
            ..self.sensor(SensorKind::LaserScanner, rate, scanner)
        })
    }
}

impl ObstacleFilter {
    fn include(self, (class, point): (ObjectClass, Point3<f64>), world: &World) -> bool {
        world.ground.at(point.xy()).is_some_and(|ground| match class {
            ObjectClass::Ground | ObjectClass::Road | ObjectClass::Grass | ObjectClass::Water => {
                ground.slope.norm() > self.steepest
            }
            _ => point.z - ground.height <= self.headroom,
        })
    }
}

impl SensorModel for LaserScanner {
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        let (sight, world, obstacles) =
            (&self.receiver.sight(view.scene.carrier), view.scene.world, self.obstacles);
        let ranges = self.sweep.grid.gather(|fired, band, ranges| {
            let (pass, mut listener) =
                (self.sweep.pass(band, view), EchoDetector::new(&self.receiver, band, view));
            listener.listen((&pass, band), sight, fired, |listener, reflections, (rays, tile)| {
                let is_among = |obstacles: ObstacleFilter, ray| {
                    reflections
                        .source(world, &pass, ray)
                        .is_some_and(|source| obstacles.include(source, world))
                };
                let hits = &reflections.hits;
                let mut range = |ray: usize| match (listener.hear(reflections, ray), obstacles) {
                    (Some(echo), None) => echo.range,
                    (None, None) if hits.range[ray].is_finite() => f32::NAN,
                    (Some(echo), Some(obstacles)) if !echo.is_from_air && is_among(obstacles, ray) => {
                        echo.range * rays.direction(ray).xy().norm()
                    }
                    (None, Some(_)) if matches!(world.hit(hits, ray), Hit::Object(..)) => f32::NAN,
                    _ => f32::INFINITY,
                };
                for (ray, &cell) in tile.cells.iter().enumerate() {
                    if ray == 0 || cell != tile.cells[ray - 1] {
                        ranges[cell as usize] = range(ray);
                    }
                }
            });
        });
        // A lost ray may have hidden an obstacle, so its column is not known to be free.
        let of_column = |column: &[f32]| match column.iter().copied().fold(f32::INFINITY, f32::min) {
            f32::INFINITY if column.iter().any(|range| range.is_nan()) => f32::NAN,
            nearest => nearest,
        };
        let nearest = ranges.chunks(self.sweep.grid.size[0]).map(of_column);
        vec![Measurement::Scan(Scan { ranges: nearest.collect(), ..self.blank.clone() })]
    }

    fn sees(&self, target: &SightTarget) -> bool {
        self.receiver.hits(&self.sweep, target).any(|hit| {
            self.obstacles
                .is_none_or(|obstacles| obstacles.include((target.object.class, hit.point), target.world))
        })
    }
}
