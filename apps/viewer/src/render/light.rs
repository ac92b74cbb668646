//! What the shaders are told of the eye, the sun, the air and the headlights.

use bytemuck::{Pod, Zeroable};
use nalgebra::{Isometry3, Matrix4, Point3, UnitQuaternion, Vector3};

use crate::camera::CameraView;
use crate::timeline::TimelineFrame;

/// The part of the world that has shadows: round the eye's focus, along the sun's rays.
pub struct ShadowBox {
    box_from_world: Isometry3<f32>,
    half_width: f32,
}

impl ShadowBox {
    pub const TEXELS: u32 = 1024;
    /// Its length, in widths.
    const DEPTH: f32 = 3.0;

    /// It grows in steps and moves by whole texels, so that the edges of shadows do not crawl.
    pub fn new(eye: &CameraView, towards_sun: Vector3<f32>) -> Self {
        let half_width = libm::exp2f(libm::log2f(eye.distance().max(50.0)).ceil());
        let sun = (towards_sun * 500.0).map(f32::round);
        let turn = UnitQuaternion::face_towards(&-sun, &Vector3::new(0.01, 0.02, 1.0)).inverse();
        let texel = 2.0 * half_width / Self::TEXELS as f32;
        let ahead = (eye.pose * Vector3::x()).xy().push(0.0) * 0.5 * half_width;
        let centre = (turn * (eye.focus.coords + ahead)).map(|at| (at / texel).round() * texel);
        Self { box_from_world: Isometry3::from_parts((-centre).into(), turn), half_width }
    }

    /// In metres.
    pub fn texel(&self) -> f32 {
        2.0 * self.half_width / Self::TEXELS as f32
    }

    /// Whether a sphere may reach into it.
    pub fn meets(&self, centre: Point3<f32>, radius: f32) -> bool {
        let centre = self.box_from_world * centre;
        centre.coords.xy().amax().max(centre.z.abs() / Self::DEPTH) < self.half_width + radius
    }

    fn clip_from_world(&self) -> Matrix4<f32> {
        let scale = Vector3::new(1.0, 1.0, 0.5 / Self::DEPTH) / self.half_width;
        self.box_from_world
            .to_homogeneous()
            .append_nonuniform_scaling(&scale)
            .append_translation(&(Vector3::z() * 0.5))
    }
}

/// Laid out as in `scene.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Uniforms {
    clip_from_world: [[f32; 4]; 4],
    shadow_from_world: [[f32; 4]; 4],
    /// The ray through the middle of the picture, and what it gains to the right edge and to the top.
    rays: [[f32; 4]; 3],
    vectors: [PaddedVector; 7],
    /// The place and the direction of each of the nearest. One that is off has no direction.
    headlights: [[[f32; 4]; 2]; 4],
}

/// A vector, and a number in the room that its alignment leaves.
type PaddedVector = [f32; 4];

impl Uniforms {
    pub fn new(
        eye: &CameraView,
        frame: &TimelineFrame,
        shadows: &ShadowBox,
        mut lamps: Vec<Isometry3<f32>>,
    ) -> Self {
        let pack = |vector: Vector3<f32>, number: f32| -> PaddedVector { vector.push(number).into() };
        let (light, half) = (&frame.light, eye.size / 2.0 / eye.focal_length);
        let off = |lamp: &Isometry3<f32>| (lamp * Point3::origin() - eye.focus).norm();
        lamps.sort_by(|a, b| off(a).total_cmp(&off(b)));
        let beam =
            |lamp: &Isometry3<f32>| [pack(lamp.translation.vector, 0.0), pack(lamp * Vector3::x(), 0.0)];
        // Fog would hide the vehicle from a distant eye, so it is thinned until that can be seen.
        let extinction = light.extinction.min(0.7 / eye.distance() / (1.0 + eye.distance() / 150.0));
        Self {
            clip_from_world: eye.clip_from_world().into(),
            shadow_from_world: shadows.clip_from_world().into(),
            rays: [Vector3::x(), -Vector3::y() * half.x, Vector3::z() * half.y]
                .map(|ray| pack(eye.pose * ray, 0.0)),
            vectors: [
                pack(eye.place().coords, 1.0 / eye.focal_length),
                pack(light.towards_sun, shadows.texel()),
                pack(light.sun, light.automatic_exposure()),
                pack(light.sky, light.darkness),
                pack(light.horizon, extinction),
                pack(light.zenith, 1.0 - frame.world.environment.vegetation_health as f32),
                pack(light.cloud, light.overcast),
            ],
            headlights: std::array::from_fn(|index| lamps.get(index).map(beam).unwrap_or_default()),
        }
    }
}
