//! Cameras: colour, depth, labels and stereo.

mod render;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::sync::Arc;

use config::{InputError, ShortOrLong, quantity};
use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};
use schemars::JsonSchema;
use serde::Deserialize;

use self::render::{Camera, CameraOutputs, ThinLens};
use crate::ray_grid::RayGrid;
use crate::settings::{self, Distance, MountSpec, SelfHitPolicy, Share};
use crate::{
    CameraCalibration, DefaultMounts, MeasurementKind, OutputFrame, Sensor, SensorKind, SensorOutput, aids,
};

quantity!(FieldOfView: ANGLE, 1_f64.to_radians()..=160_f64.to_radians());
quantity!(FocalLength: NUMBER, 1.0..=1e6);
quantity!(Pixels: NUMBER, -1e4..=1e4);
quantity!(Coefficient: NUMBER, -100.0..=100.0);
quantity!(Shutter: TIME, 1e-6..=1.0);
quantity!(Gain: NUMBER, 1e-3..=1e3);
quantity!(FNumber: NUMBER, 0.5..=64.0);
quantity!(FocusDistance: LENGTH, 0.05..=1e4);
quantity!(SensorWidth: LENGTH, 1e-3..=0.1);
quantity!(Baseline: LENGTH, 1e-3..=10.0);

/// An optical frame has z forward, x right and y down.
const CAMERA_FROM_OPTICAL: UnitQuaternion<f64> =
    UnitQuaternion::new_unchecked(Quaternion::new(0.5, -0.5, 0.5, -0.5));

pub(crate) struct CameraPreset {
    size: [u32; 2],
    rate: f64,
    has_depth: bool,
    baseline: Option<f64>,
}

pub(crate) const MONO: CameraPreset =
    CameraPreset { size: [640, 360], rate: 10.0, has_depth: false, baseline: None };
/// Both as a ZED at its lowest resolution.
pub(crate) const DEPTH: CameraPreset =
    CameraPreset { size: [672, 376], rate: 15.0, has_depth: true, baseline: None };
pub(crate) const STEREO: CameraPreset =
    CameraPreset { size: [672, 376], rate: 15.0, has_depth: false, baseline: Some(0.12) };

sensor_spec!(CameraSpec {
    #[serde(default)]
    mount: MountSpec,
    width: Option<u32>,
    height: Option<u32>,
    /// From the left edge to the right, before distortion.
    field_of_view: Option<FieldOfView>,
    intrinsics: Option<IntrinsicsSpec>,
    skew: Option<Pixels>,
    distortion: Option<Vec<Coefficient>>,
    /// The shutter's time. Without it, exposure follows the daylight.
    exposure: Option<Shutter>,
    gain: Option<Gain>,
    aperture: Option<FNumber>,
    /// Without it, all is sharp.
    focus: Option<FocusDistance>,
    sensor_width: Option<SensorWidth>,
    /// Rays to a pixel of the colour image.
    samples: Option<u8>,
    shadows: Option<bool>,
    look: Option<Look>,
    own_body: Option<SelfHitPolicy>,
    /// Of each channel, as a share of white.
    noise: Option<Share>,
    depth: Option<bool>,
    cloud: Option<ShortOrLong<CloudDensity, ThinnedCloud>>,
    /// Of depth.
    range: Option<[Distance; 2]>,
    /// At 10 m. It grows with the square of the depth, as a stereo camera's does.
    depth_noise: Option<Distance>,
    #[serde(default)]
    labels: bool,
    baseline: Option<Baseline>,
});

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct IntrinsicsSpec {
    fx: FocalLength,
    fy: FocalLength,
    cx: Pixels,
    cy: Pixels,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Look {
    /// With textures, leaves, grass and stones.
    Detailed,
    /// With only the shapes that a LiDAR meets, which is quicker.
    Plain,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum CloudDensity {
    None,
    Dense,
    Sparse,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ThinnedCloud {
    /// Pixel, across and down.
    every: u8,
}

impl CameraSpec {
    pub fn build(&self, preset: &CameraPreset, mounts: &DefaultMounts) -> Result<Sensor, InputError> {
        /// By the sunny 16 rule, 1/100 s at f/16 exposes a sunlit scene rightly.
        const SUNNY: f64 = 0.01 / (16.0 * 16.0);
        let calibration = self.calibration(preset)?;
        let (aperture, gain) = (self.aperture.map_or(2.8, |stop| *stop), self.gain.map_or(1.0, |gain| *gain));
        let lens_length = self.sensor_width.map_or(6.4e-3, |width| *width) * calibration.focal_length[0]
            / calibration.size[0] as f64;
        let products = self.products(preset);
        let camera = Camera {
            grid: Arc::new(ray_grid(&calibration)?),
            calibration,
            baseline: self.baseline.map(|baseline| *baseline).or(preset.baseline),
            shutter: self.exposure.map(|time| (*time / (aperture * aperture) / SUNNY) as f32),
            gain: gain as f32,
            focus: self.focus.map(|distance| ThinLens {
                distance: *distance as f32,
                lens_radius: (lens_length / aperture / 2.0) as f32,
            }),
            samples: self
                .samples
                .map_or(if self.focus.is_some() { 12 } else { 1 }, |samples| usize::from(samples).max(1)),
            has_shadows: self.shadows.unwrap_or(true),
            is_detailed: self.look != Some(Look::Plain),
            own_body: self.own_body.unwrap_or(SelfHitPolicy::Hit),
            noise: self.noise.map_or(0.0, |share| *share),
            depth_reach: settings::reach(self.range, 0.2..120.0)?,
            depth_noise: self.depth_noise.map_or(0.0, |noise| *noise / 100.0),
            products,
        };
        Ok(Sensor {
            body_from_sensor: self.mount.or_at(mounts.front),
            outputs: outputs(products, camera.baseline),
            sight_range: Some(calibration.sight_range()),
            aids: aids([(self.labels, "camera_labels")]),
            ..self.sensor(SensorKind::Camera, preset.rate, camera)
        })
    }

    fn products(&self, preset: &CameraPreset) -> CameraOutputs {
        let cloud_step = match self.cloud {
            None => preset.has_depth.then_some(1),
            Some(ShortOrLong::Short(CloudDensity::None)) => None,
            Some(ShortOrLong::Short(CloudDensity::Dense)) => Some(1),
            Some(ShortOrLong::Short(CloudDensity::Sparse)) => Some(8),
            Some(ShortOrLong::Long(ThinnedCloud { every })) => Some(usize::from(every).max(1)),
        };
        CameraOutputs {
            has_depth: self.depth.unwrap_or(preset.has_depth),
            cloud_step,
            has_labels: self.labels,
        }
    }

    /// None, if it is one that cannot be built.
    pub fn pixels(&self, preset: &CameraPreset) -> usize {
        self.calibration(preset).map_or(0, |calibration| calibration.size.iter().product())
    }

    fn calibration(&self, preset: &CameraPreset) -> Result<CameraCalibration, InputError> {
        let size =
            [self.width.unwrap_or(preset.size[0]) as usize, self.height.unwrap_or(preset.size[1]) as usize];
        if !size.iter().all(|pixels| (1..=4096).contains(pixels)) {
            let error = InputError::new(format!("a camera cannot have {} x {} pixels", size[0], size[1]));
            return Err(error.help("give a `width` and `height` of 1 to 4096"));
        }
        let (focal_length, principal_point) = match (self.intrinsics, self.field_of_view) {
            (Some(_), Some(_)) => {
                Err(InputError::new("`intrinsics` fix the field of view").help("remove `field_of_view`"))?
            }
            (Some(IntrinsicsSpec { fx, fy, cx, cy }), None) => ([*fx, *fy], [*cx, *cy]),
            (None, angle) => {
                let half_view = angle.map_or(90_f64.to_radians(), |angle| *angle) / 2.0;
                (
                    [size[0] as f64 / 2.0 / libm::tan(half_view); 2],
                    size.map(|pixels| (pixels as f64 - 1.0) / 2.0),
                )
            }
        };
        if (0..2).any(|axis| !(-0.5..=size[axis] as f64).contains(&principal_point[axis])) {
            let error =
                InputError::new(format!("`cx`, `cy` is outside the picture of {} x {}", size[0], size[1]));
            return Err(error.help("give the `width` and `height` that the intrinsics are for"));
        }
        let distortion = match self.distortion.as_deref() {
            None => [0.0; 5],
            Some(terms @ ([_, _, _, _] | [_, _, _, _, _])) => {
                std::array::from_fn(|index| terms.get(index).map_or(0.0, |term| **term))
            }
            Some(_) => Err(InputError::new("only the plumb-bob model of distortion is known")
                .help("write `[k1, k2, p1, p2, k3]`"))?,
        };
        Ok(CameraCalibration {
            size,
            focal_length,
            principal_point,
            skew: self.skew.map_or(0.0, |skew| *skew),
            distortion,
            baseline: 0.0,
        })
    }
}

fn ray_grid(calibration: &CameraCalibration) -> Result<RayGrid, InputError> {
    let folded = Cell::new(None);
    let direction = |pixel| {
        calibration.direction(pixel).unwrap_or_else(|| {
            folded.set(Some(pixel));
            Vector3::x()
        })
    };
    let grid =
        RayGrid::new(calibration.size, calibration.focal_length.map(f64::recip), usize::MAX, 1.0, direction);
    folded.get().map_or(Ok(grid), |[column, row]| {
        Err(InputError::new(format!("with this `distortion`, no direction falls on pixel {column}, {row}"))
            .help(
                "give the `intrinsics`, `width` and `height` that it was calibrated with, or narrow the view",
            ))
    })
}

/// In the order of [`Camera`]'s measurements.
fn outputs(products: CameraOutputs, baseline: Option<f64>) -> Vec<SensorOutput> {
    let optical = |side: &str, right: f64| {
        OutputFrame::Attached(
            format!("{side}_optical"),
            Isometry3::from_parts([0.0, -right, 0.0].into(), CAMERA_FROM_OPTICAL),
        )
    };
    let (folder, frame) =
        if baseline.is_some() { ("/left", optical("_left", 0.0)) } else { ("", optical("", 0.0)) };
    let mut outputs = Vec::new();
    let mut add = |is_wanted: bool, topic: &str, kind, frame: &OutputFrame| {
        outputs.extend(is_wanted.then(|| SensorOutput { topic: topic.into(), kind, frame: frame.clone() }));
    };
    add(true, &format!("{folder}/camera_info"), MeasurementKind::Calibration, &frame);
    add(true, &format!("{folder}/image_raw"), MeasurementKind::Image, &frame);
    add(products.has_depth, "/depth/camera_info", MeasurementKind::Calibration, &frame);
    add(products.has_depth, "/depth/image_raw", MeasurementKind::Image, &frame);
    add(products.cloud_step.is_some(), "/points", MeasurementKind::Cloud, &frame);
    add(products.has_labels, "/classes", MeasurementKind::Image, &frame);
    add(products.has_labels, "/instances", MeasurementKind::Image, &frame);
    let right = optical("_right", baseline.unwrap_or_default());
    add(baseline.is_some(), "/right/camera_info", MeasurementKind::Calibration, &right);
    add(baseline.is_some(), "/right/image_raw", MeasurementKind::Image, &right);
    outputs
}
