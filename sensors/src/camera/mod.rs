//! A pinhole colour camera.

mod shading;

use input::{Fault, Placed, quantity};
use nalgebra::{Isometry3, Vector3};
use serde::Deserialize;
use world::{Motion, Schedule, World};

use crate::ray_grid::RayGrid;
use crate::{Build, Instrument, Kind, Measurement, MountSpec, Mounts, Rate, Sensor};

quantity!(FieldOfView: ANGLE, 1_f64.to_radians()..=160_f64.to_radians());

/// The camera sees from and to these distances, in metres.
const REACH: std::ops::Range<f32> = 0.05..3000.0;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CameraSpec {
    name: Option<Placed<String>>,
    rate: Option<Rate>,
    #[serde(default)]
    mount: MountSpec,
    width: Option<u32>,
    height: Option<u32>,
    /// From the left edge to the right.
    field_of_view: Option<FieldOfView>,
}

/// How a camera maps directions to pixels. As in OpenCV, the centre of the top left pixel is (0, 0).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intrinsics {
    /// Width and height, in pixels.
    pub size: [usize; 2],
    /// In pixels.
    pub focal_length: f64,
    /// The pixel on the optical axis.
    pub principal_point: [f64; 2],
}

/// One frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// Of the camera that took it.
    pub intrinsics: Intrinsics,
    /// sRGB, row by row from the top.
    pub pixels: Vec<[u8; 3]>,
}

struct Camera {
    intrinsics: Intrinsics,
    grid: RayGrid,
}

impl Build for CameraSpec {
    fn build(&self, mounts: &Mounts) -> Result<Sensor, Fault> {
        let size = [self.width.unwrap_or(640) as usize, self.height.unwrap_or(360) as usize];
        if !size.iter().all(|pixels| (1..=4096).contains(pixels)) {
            let fault = Fault::new(format!("a camera cannot have {} x {} pixels", size[0], size[1]));
            return Err(fault.help("give a `width` and `height` of 1 to 4096"));
        }
        let field_of_view = self.field_of_view.map_or(90_f64.to_radians(), |angle| *angle);
        let focal_length = size[0] as f64 / 2.0 / libm::tan(field_of_view / 2.0);
        let principal_point = size.map(|pixels| (pixels as f64 - 1.0) / 2.0);
        let direction = |[column, row]: [usize; 2]| {
            Vector3::new(focal_length, principal_point[0] - column as f64, principal_point[1] - row as f64)
        };
        let grid = RayGrid::new(size, [1.0 / focal_length; 2], direction);
        Ok(Sensor {
            kind: Kind::Camera,
            name: self.name.clone(),
            body_from_sensor: self.mount.or_at(mounts.front),
            schedule: Schedule::hertz(self.rate.map_or(10.0, |rate| *rate)),
            instrument: Box::new(Camera {
                intrinsics: Intrinsics { size, focal_length, principal_point },
                grid,
            }),
        })
    }
}

impl Instrument for Camera {
    fn measure(&self, world: &World, _carrier: &Motion, world_from_sensor: &Isometry3<f64>) -> Measurement {
        let shader = shading::Shader::new(world, world_from_sensor, 1.0 / self.intrinsics.focal_length);
        let row_by_row = |[column, row]: [usize; 2]| row * self.intrinsics.size[0] + column;
        let pixels = self.grid.gather(row_by_row, |rays| {
            shader.shade(rays, &world.cast(world_from_sensor, rays, &REACH.into()))
        });
        Measurement::Image(Image { intrinsics: self.intrinsics, pixels })
    }
}

#[cfg(test)]
mod tests {
    use crate::Measurement;
    use crate::fixtures::measure;

    #[test]
    fn the_skyline_is_where_the_intrinsics_put_it() {
        // A plateau 100 m ahead and 20 m above the camera, on the left only.
        let plateau =
            |point: nalgebra::Point2<f64>| if point.x >= 100.0 && point.y >= 0.0 { 22.0 } else { 0.0 };
        let Measurement::Image(image) = measure("camera: {width: 200, height: 100}", plateau) else {
            panic!("no image")
        };
        let is_sky = |column: usize, row: usize| {
            let [red, _, blue] = image.pixels[row * 200 + column];
            blue > red + 10
        };
        let skyline = |column| (0..100).take_while(|&row| is_sky(column, row)).count();
        assert_eq!((image.intrinsics.focal_length.round(), skyline(80), skyline(120)), (100.0, 30, 51));
    }
}
