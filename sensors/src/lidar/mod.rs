//! LiDARs, in three dimensions and in two.

mod air;
mod echo;
mod receiver;
mod scan;
mod soft_targets;
mod sweep;
#[cfg(test)]
mod tests;

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;
use std::sync::Arc;

pub use air::{DROPLET_INTENSITY, DROPLET_RANGE};
use config::{InputError, Located, ShortOrLong, quantity};
pub(crate) use scan::ScanSpec;
use schemars::JsonSchema;
use serde::Deserialize;

use self::echo::EchoDetector;
use self::receiver::LidarReceiver;
use self::sweep::{Beam, FieldOfView, LidarSweep, azimuths};
use crate::settings::{self, Distance, MountSpec, Offset, SelfHitPolicy, Share};
use crate::sight::SightTarget;
use crate::{
    DefaultMounts, Image, LidarPoint, Measurement, MeasurementKind, PointLayout, Sensor, SensorKind,
    SensorModel, SensorOutput, SensorView, aids,
};

const MOST_COLUMNS: usize = 8192;

quantity!(Elevation: ANGLE, -FRAC_PI_2..=FRAC_PI_2);
quantity!(Azimuth: ANGLE, -0.2..=0.2);

/// The beams of a common unit, evenly spaced.
pub(crate) struct LidarPreset {
    beams: u32,
    columns: u32,
    /// Of the lowest and the highest beam, in degrees.
    elevation: [f64; 2],
    reach: Range<f32>,
    /// The standard deviation of a range, in metres.
    noise: Option<f64>,
    layout: Option<LayoutSpec>,
    /// Whether each turn sends its rays in the same directions.
    repeats: bool,
}

impl LidarPreset {
    const fn spinning(beams: u32, columns: u32, elevation: [f64; 2]) -> Self {
        Self { beams, columns, elevation, reach: 0.5..120.0, noise: None, layout: None, repeats: true }
    }
}

/// Velodyne's VLP-16 and HDL-32E, and Ouster's OS1-64 and OS1-128.
pub(crate) const BEAMS_16: LidarPreset = LidarPreset::spinning(16, 1800, [-15.0, 15.0]);
pub(crate) const BEAMS_32: LidarPreset = LidarPreset::spinning(32, 2170, [-30.67, 10.67]);
pub(crate) const BEAMS_64: LidarPreset = LidarPreset::spinning(64, 1024, [-22.5, 22.5]);
pub(crate) const BEAMS_128: LidarPreset = LidarPreset::spinning(128, 1024, [-22.5, 22.5]);
/// Livox's Mid-360: 200,000 rays a second from -7° to 52°. The rays stray by up to half a gap from these beams.
pub(crate) const MID_360: LidarPreset = LidarPreset {
    reach: 0.1..40.0,
    noise: Some(0.02),
    layout: Some(LayoutSpec::Livox),
    repeats: false,
    ..LidarPreset::spinning(50, 400, [-6.41, 51.41])
};

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum LayoutSpec {
    Velodyne,
    Ouster,
    Livox,
}

sensor_spec!(LidarSpec {
    #[serde(default)]
    mount: MountSpec,
    /// How many, evenly spaced; or a table of them.
    beams: Option<ShortOrLong<String, Vec<ShortOrLong<Elevation, BeamSpec>>>>,
    columns: Option<u32>,
    field_of_view: Option<FieldOfView>,
    /// Of the first column, anticlockwise from straight ahead.
    first_angle: Option<settings::Turn>,
    layout: Option<LayoutSpec>,
    /// Of the lowest and the highest beam.
    elevation: Option<[Elevation; 2]>,
    range: Option<[Distance; 2]>,
    /// Whether a whole turn is taken from one pose.
    #[serde(default)]
    instant: bool,
    #[serde(default)]
    own_body: SelfHitPolicy,
    #[serde(default)]
    exclude: Vec<Located<String>>,
    noise: Option<Distance>,
    bias: Option<Offset>,
    point_dropout: Option<Share>,
});

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BeamSpec {
    elevation: Elevation,
    /// Anticlockwise from its column.
    azimuth: Option<Azimuth>,
}

#[derive(Clone)]
struct Lidar {
    sweep: Arc<LidarSweep>,
    receiver: LidarReceiver,
    repeats: bool,
    numbers_columns: bool,
    turns: u32,
}

impl LidarSpec {
    pub fn build(&self, preset: &LidarPreset, mounts: &DefaultMounts) -> Result<Sensor, InputError> {
        let (beams, columns) = (self.beam_table(preset)?, self.columns.unwrap_or(preset.columns) as usize);
        if !(8..=MOST_COLUMNS).contains(&columns) {
            return Err(InputError::new(format!("a LiDAR cannot have {columns} columns"))
                .help(format!("give 8 to {MOST_COLUMNS}")));
        }
        let duration = LidarSweep::duration(self.rate_or(10.0), self.instant);
        let sweep = LidarSweep::new(
            &beams,
            columns,
            azimuths(self.field_of_view, self.first_angle, columns),
            duration,
        );
        let point_layout = self.layout.or(preset.layout).map(|layout| match layout {
            LayoutSpec::Velodyne => PointLayout::Velodyne,
            LayoutSpec::Ouster => {
                PointLayout::Ouster { beams: beams.len(), columns, time_step: sweep.time_step }
            }
            LayoutSpec::Livox => PointLayout::Livox,
        });
        let numbers_columns = matches!(point_layout, Some(PointLayout::Ouster { .. }));
        let reach = settings::reach(self.range, preset.reach.clone())?;
        let sight_range = Some(reach.end.into());
        let (receiver, named_objects) = LidarReceiver::new(reach, self.own_body, &self.exclude);
        let receiver =
            receiver.with_errors(self.noise.or(preset.noise.map(Distance)), self.bias, self.point_dropout);
        let lidar =
            Lidar { sweep: sweep.into(), receiver, repeats: preset.repeats, numbers_columns, turns: 0 };
        Ok(Sensor {
            body_from_sensor: self.mount.or_at(mounts.roof),
            duration,
            outputs: SensorOutput::own("/points", MeasurementKind::Cloud),
            aids: aids([(!self.exclude.is_empty(), "filtered_lidar")]),
            named_objects,
            sight_range,
            point_layout,
            ..self.sensor(SensorKind::Lidar, 10.0, lidar)
        })
    }

    pub fn rays(&self, preset: &LidarPreset) -> usize {
        let columns = (self.columns.unwrap_or(preset.columns) as usize).min(MOST_COLUMNS);
        self.beam_table(preset).map_or(0, |beams| beams.len() * columns)
    }

    /// From the lowest up.
    fn beam_table(&self, preset: &LidarPreset) -> Result<Vec<Beam>, InputError> {
        let mut beams: Vec<Beam> = match &self.beams {
            Some(ShortOrLong::Long(_)) if self.elevation.is_some() => {
                Err(InputError::new("a table of `beams` has its own elevations").help("remove `elevation`"))?
            }
            Some(ShortOrLong::Long(table)) => table.iter().map(beam).collect(),
            count => {
                let count = if let Some(ShortOrLong::Short(count)) = count {
                    count.parse().unwrap_or(0)
                } else {
                    preset.beams
                };
                let span = self
                    .elevation
                    .map_or(preset.elevation.map(f64::to_radians), |pair| pair.map(|angle| *angle));
                Beam::fan(count.min(513) as usize, span)
            }
        };
        if !(1..=512).contains(&beams.len()) {
            return Err(InputError::new("a LiDAR has 1 to 512 beams")
                .help("give `beams` as a count, or as a list of elevations"));
        }
        beams.sort_by(|a, b| a.elevation.total_cmp(&b.elevation));
        Ok(beams)
    }
}

fn beam(spec: &ShortOrLong<Elevation, BeamSpec>) -> Beam {
    match spec {
        ShortOrLong::Short(elevation) => Beam { elevation: **elevation, azimuth: 0.0 },
        ShortOrLong::Long(spec) => {
            Beam { elevation: *spec.elevation, azimuth: spec.azimuth.map_or(0.0, |angle| *angle) }
        }
    }
}

impl SensorModel for Lidar {
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        self.turns = self.turns.wrapping_add(1);
        let scattered = (!self.repeats).then(|| self.sweep.scattered_grid(self.turns));
        let grid = scattered.as_ref().unwrap_or(&self.sweep.grid);
        let sight = &self.receiver.sight(view.scene.carrier);
        let echoes = grid.gather(|fired, band, echoes| {
            let (pass, mut listener) =
                (self.sweep.pass(band, view), EchoDetector::new(&self.receiver, band, view));
            listener.listen((&pass, band), sight, fired, |listener, reflections, (_, tile)| {
                listener.hear_all(reflections, tile, echoes);
            });
        });
        let (beams, time_step) = (grid.size[0], self.sweep.time_step as f32);
        let mut points = Vec::with_capacity(echoes.len());
        for (firing, (echoes, directions)) in
            echoes.chunks(beams).zip(grid.directions().chunks(beams)).enumerate()
        {
            let (column, time) =
                (if self.numbers_columns { firing as u16 } else { 0 }, firing as f32 * time_step);
            let rays = echoes.iter().zip(directions).enumerate();
            points.extend(rays.filter(|(_, (echo, _))| echo.is_heard()).map(|(ring, (echo, direction))| {
                let position = direction.map(|component| component * echo.range);
                LidarPoint { position, intensity: echo.intensity, ring: ring as u16, column, time }
            }));
        }
        vec![Measurement::Returns(points)]
    }

    fn range_image(&self, points: &[LidarPoint]) -> Option<Image<f32>> {
        let [beams, columns] = self.sweep.grid.size;
        let mut pixels = vec![f32::INFINITY; beams * columns];
        for &LidarPoint { position: [x, y, z], ring, .. } in points {
            let column = self.sweep.column_at(ring.into(), libm::atan2f(y, x).into());
            pixels[usize::from(ring) * columns + column] = (x * x + y * y + z * z).sqrt();
        }
        Some(Image { size: [columns, beams], pixels })
    }

    fn sees(&self, target: &SightTarget) -> bool {
        self.receiver.hits(&self.sweep, target).next().is_some()
    }

    fn ranges(&self, view: &SensorView) -> Vec<f32> {
        let sight = &self.receiver.sight(view.scene.carrier);
        self.sweep.grid.gather(|fired, band, ranges| {
            let pass = self.sweep.pass(band, view);
            for group in &band.groups {
                pass.cast(group, sight, fired);
                group.store_ranges(&fired.hits, ranges);
            }
        })
    }
}
