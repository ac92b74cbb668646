//! Taking a frame. One cast serves colour, depth and labels, so they agree pixel for pixel.

use std::cell::RefCell;
use std::iter::repeat;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use nalgebra::{Isometry3, Point3, Translation3, Vector2};
use rayon::prelude::*;
use world::World;
use world::objects::{ObjectClass, ObjectSet};
use world::random::RandomStream;
use world::rays::{BUNDLE, CameraDetail, Hit, Hits, RayBundle, RayFilter};

use super::CameraCalibration;
use crate::dust::DustView;
use crate::noise::normal;
use crate::ray_grid::{RayGrid, first};
use crate::settings::SelfHitPolicy;
use crate::shading::{Daylight, Radiance, Shader, ShadingBuffers, unpack};
use crate::sight::SightTarget;
use crate::{ColouredPoint, Image, Measurement, SensorModel, SensorView};

/// A camera sees from and to these distances, in metres.
const REACH: Range<f32> = 0.05..5000.0;
/// Through dust of a greater optical depth, there is too little contrast to find a depth.
const THICKEST_DUST: f32 = 1.5;

thread_local! {
    static SCRATCH: RefCell<(Vec<Hits>, ShadingBuffers)> = RefCell::default();
}

#[derive(Clone)]
pub(super) struct Camera {
    pub grid: Arc<RayGrid>,
    pub calibration: CameraCalibration,
    pub baseline: Option<f64>,
    /// The exposure, as a multiple of that for sunshine; `None` to follow the daylight.
    pub shutter: Option<f32>,
    pub gain: f32,
    pub focus: Option<ThinLens>,
    pub samples: usize,
    pub has_shadows: bool,
    pub is_detailed: bool,
    pub own_body: SelfHitPolicy,
    pub noise: f64,
    pub depth_reach: Range<f32>,
    /// Per square metre of depth.
    pub depth_noise: f64,
    pub products: CameraOutputs,
}

/// A thin lens.
#[derive(Clone, Copy)]
pub(super) struct ThinLens {
    pub distance: f32,
    pub lens_radius: f32,
}

/// What it gives besides colour.
#[derive(Clone, Copy, Default)]
pub(super) struct CameraOutputs {
    pub has_depth: bool,
    pub cloud_step: Option<usize>,
    pub has_labels: bool,
}

/// The pictures of one frame. Those that are not wanted are empty.
struct FrameBuffers {
    colours: Vec<[u8; 3]>,
    depths: Vec<f32>,
    points: Vec<ColouredPoint>,
    classes: Vec<u8>,
    instances: Vec<u32>,
}

impl SensorModel for Camera {
    fn depth_range(&self) -> Option<f32> {
        (self.products.has_depth || self.products.cloud_step.is_some()).then_some(self.depth_reach.end)
    }

    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        let (size, calibration, products) = (self.grid.size, self.calibration, self.products);
        let FrameBuffers { colours, depths, points, classes, instances } = self.expose(view, 0.0, products);
        let mut measurements =
            vec![Measurement::Calibration(calibration), Measurement::Colour(Image { size, pixels: colours })];
        if products.has_depth {
            measurements.extend([
                Measurement::Calibration(calibration),
                Measurement::Depth(Image { size, pixels: depths }),
            ]);
        }
        measurements.extend(
            products
                .cloud_step
                .map(|step| Measurement::DepthCloud(Image { size, pixels: points }.thinned(step))),
        );
        if products.has_labels {
            measurements.push(Measurement::Classes(Image { size, pixels: classes }));
            measurements.push(Measurement::Instances(Image { size, pixels: instances }));
        }
        if let Some(baseline) = self.baseline {
            measurements.push(Measurement::Calibration(CameraCalibration { baseline, ..calibration }));
            measurements.push(Measurement::Colour(Image {
                size,
                pixels: self.expose(view, baseline, CameraOutputs::default()).colours,
            }));
        }
        measurements
    }

    fn ranges(&self, view: &SensorView) -> Vec<f32> {
        let (pose, sight) = (
            &view.pose(0.0),
            &RayFilter { reach: self.depth_reach.clone(), ..self.sight(view.scene.carrier) },
        );
        self.grid.gather(|hits, band, ranges| {
            for group in &band.groups {
                let hits = first(hits, group.bundles.len());
                view.scene.world.cast_group(hits, pose, &group.bundles, sight);
                group.store_ranges(hits, ranges);
            }
        })
    }

    fn sees(&self, target: &SightTarget) -> bool {
        let calibration = &self.calibration;
        let nearest_ray = |point| Some(calibration.direction(calibration.nearest_pixel(point)?)?.normalize());
        let range = calibration.sight_range().min(target.world.environment.sight()) as f32;
        let has_colour = self.is_exposed(target.world);
        let has_depth = self.products.has_depth || self.products.cloud_step.is_some();
        target.hits(self.sight(target.carrier), nearest_ray).any(|hit| {
            hit.range <= range && (has_colour || has_depth && self.depth_reach.contains(&hit.range))
        })
    }
}

impl Camera {
    fn sight(&self, carrier: u32) -> RayFilter {
        RayFilter::through(REACH, (self.own_body == SelfHitPolicy::Ignore).then_some(carrier))
    }

    /// Whether its picture is neither all black nor all white.
    fn is_exposed(&self, world: &World) -> bool {
        /// Of a white surface: from where it has level 2 of 255, to where black paint, of 2 %, burns out.
        const USABLE: Range<f32> = 6e-5..50.0;
        let daylight = Daylight::new(world);
        let exposure = self.gain * self.shutter.unwrap_or(daylight.automatic_exposure());
        USABLE.contains(&(exposure * daylight.on_ground()))
    }

    /// It is the same for both pictures of a stereo pair.
    fn detail(&self, view: &SensorView) -> CameraDetail {
        /// In metres. It holds a patch of ground, and allows for the baseline and some distortion.
        const MARGIN: f64 = 1.5;
        let (pose, CameraCalibration { size, focal_length, .. }) = (view.pose(0.0), self.calibration);
        let (eye, slope) = (pose * Point3::origin(), 0.75 * size[0].max(size[1]) as f64 / focal_length[0]);
        let is_in_view = |point| {
            let seen = pose.inverse_transform_point(&point);
            seen.yz().coords.amax() < (seen.x + MARGIN) * slope + MARGIN
        };
        let ground = ObjectSet::new(view.scene.world.ground_detail(eye, focal_length[0], is_in_view));
        CameraDetail { eye, focal_length: focal_length[0], ground }
    }

    /// Takes a frame from so far to the right.
    fn expose(&self, view: &SensorView, right: f64, products: CameraOutputs) -> FrameBuffers {
        let (world, pose) = (view.scene.world, view.pose(0.0) * Translation3::new(0.0, -right, 0.0));
        let detail = self.is_detailed.then(|| self.detail(view).into());
        let sight = RayFilter { detail, ..self.sight(view.scene.carrier) };
        let shader =
            Shader::for_camera(world, &pose, 1.0 / self.calibration.focal_length[0] as f32, self.has_shadows)
                .with_detail(sight.detail.clone());
        let exposure = self.gain * self.shutter.unwrap_or(shader.automatic_exposure());
        let dust = DustView::new(world, &pose);
        let mut plates = FrameBuffers {
            colours: self.plate(true),
            depths: self.plate(products.has_depth),
            points: self.plate(products.cloud_step.is_some()),
            classes: self.plate(products.has_labels),
            instances: self.plate(products.has_labels),
        };
        let FrameBuffers { colours, depths, points, classes, instances } = &mut plates;
        let strips = (
            self.strips(colours),
            self.strips(depths),
            self.strips(points),
            self.strips(classes),
            self.strips(instances),
        );
        let strips: Vec<_> = strips.into_par_iter().map(Mutex::new).collect();
        let groups = self
            .grid
            .bands
            .iter()
            .zip(&strips)
            .flat_map(|(band, strips)| band.groups.iter().zip(repeat(strips)));
        // Groups differ much in their cost, so each goes to whichever core is free.
        groups.enumerate().par_bridge().for_each(|(number, (group, strips))| {
            SCRATCH.with_borrow_mut(|(hits, buffers)| {
                let mut random = view.random(2 * number + usize::from(right != 0.0));
                let hits = first(hits, group.bundles.len());
                world.cast_group(hits, &pose, &group.bundles, &sight);
                let mut sampled;
                let radiance = if self.samples == 1 {
                    shader.shade(&group.bundles, hits, buffers)
                } else {
                    sampled = self.sampled_radiance(&shader, &pose, &sight, &group.bundles, buffers);
                    &mut sampled
                };
                for (((rays, tile), hits), radiance) in group.iter().zip(&*hits).zip(radiance) {
                    let dust = dust.along(rays, &hits.range, || [f32::INFINITY; BUNDLE]);
                    dust.iter().for_each(|dust| shader.veil(radiance, &dust.optical_depth));
                    let rgb = self.add_noise(radiance.tone_map(exposure), &mut random);
                    let strips = || strips.lock().unwrap_or_else(PoisonError::into_inner);
                    let colours = dispatch!(Level::new(), _ => unpacked(&rgb));
                    tile.store(&colours, strips().0);
                    if products.has_depth || products.cloud_step.is_some() {
                        let mut found = self.depths(view, rays, hits, &mut random);
                        for (depth, dust) in found.iter_mut().zip(dust.iter().flat_map(|it| it.optical_depth))
                        {
                            *depth = if dust > THICKEST_DUST { f32::NAN } else { *depth };
                        }
                        products.has_depth.then(|| tile.store(&found, strips().1));
                        if products.cloud_step.is_some() {
                            let points = dispatch!(Level::new(), _ => cloud(rays, &found, &rgb));
                            tile.store(&points, strips().2);
                        }
                    }
                    if products.has_labels {
                        let found = labels(view, &pose, rays, hits);
                        tile.store(&found.map(|(class, _)| class as u8), strips().3);
                        tile.store(&found.map(|(_, id)| id), strips().4);
                    }
                }
            });
        });
        drop(strips);
        plates
    }

    /// A blank picture, or an empty one. Blanking takes long enough to be shared among the cores.
    fn plate<T: Clone + Default + Send>(&self, is_wanted: bool) -> Vec<T> {
        let length = if is_wanted { self.grid.size[0] * self.grid.size[1] } else { 0 };
        rayon::iter::repeat_n(T::default(), length).with_min_len(1 << 14).collect()
    }

    /// A picture's part for each band; of an empty picture, empty parts.
    fn strips<'a, T>(&self, picture: &'a mut [T]) -> Vec<&'a mut [T]> {
        let strips =
            picture.chunks_mut(self.grid.band_length()).chain(std::iter::repeat_with(Default::default));
        strips.take(self.grid.bands.len()).collect()
    }

    /// The mean over the samples, each through another point of the pixel and of the lens.
    fn sampled_radiance(
        &self,
        shader: &Shader,
        pose: &Isometry3<f64>,
        sight: &RayFilter,
        group: &[RayBundle],
        buffers: &mut ShadingBuffers,
    ) -> Vec<Radiance> {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        let ThinLens { distance, lens_radius } =
            self.focus.unwrap_or(ThinLens { distance: 1.0, lens_radius: 0.0 });
        // Points that fill a disc evenly, as a sunflower's seeds do.
        let seed = |index: usize| {
            let (sin, cos) = libm::sincosf(index as f32 * GOLDEN_ANGLE);
            Vector2::new(cos, sin) * ((index as f32 + 0.5) / self.samples as f32).sqrt()
        };
        let centre = (0..self.samples).map(seed).sum::<Vector2<f32>>() / self.samples as f32;
        let (mut mean, mut hits) =
            (vec![Radiance::default(); group.len()], vec![Hits::default(); group.len()]);
        for index in 0..self.samples {
            let [on_lens, in_pixel] =
                [index, self.samples - 1 - index].map(|index| (seed(index) - centre).insert_row(0, 0.0));
            let (on_lens, in_pixel) =
                (on_lens * lens_radius, in_pixel * 0.56 / self.calibration.focal_length[0] as f32);
            let shifted = |rays: &RayBundle| {
                RayBundle::from_directions(|ray| {
                    let through_centre = rays.direction(ray);
                    ((through_centre / through_centre.x + in_pixel) * distance - on_lens).normalize()
                })
            };
            let group: Vec<_> = group.iter().map(shifted).collect();
            shader.world.cast_group(&mut hits, &(pose * Translation3::from(on_lens.cast())), &group, sight);
            // The shader is left at the middle of the lens, which moves only textures and shadows, and by less than the blur.
            for (mean, sample) in mean.iter_mut().zip(shader.shade(&group, &hits, buffers)) {
                mean.add_share(sample, 1.0 / self.samples as f32);
            }
        }
        mean
    }

    fn add_noise(&self, rgb: [u32; BUNDLE], random: &mut RandomStream) -> [u32; BUNDLE] {
        if self.noise == 0.0 {
            return rgb;
        }
        let mut grainy = |level: u8| (f64::from(level) + normal(random, 255.0 * self.noise)).round() as u8;
        rgb.map(|pixel| unpack(pixel).iter().fold(0, |packed, &level| packed << 8 | u32::from(grainy(level))))
    }

    fn depths(
        &self,
        view: &SensorView,
        rays: &RayBundle,
        hits: &Hits,
        random: &mut RandomStream,
    ) -> [f32; BUNDLE] {
        let (world, nearest) = (view.scene.world, self.depth_reach.start);
        let furthest = self.depth_reach.end.min(world.environment.sight() as f32);
        let mut depths = hits.range;
        for (depth, forward) in depths.iter_mut().zip(&rays.directions()[0]) {
            *depth = match *depth * forward {
                depth if depth < nearest => f32::NEG_INFINITY,
                depth if depth > furthest => f32::INFINITY,
                depth => depth,
            };
        }
        if self.depth_noise > 0.0 || self.own_body == SelfHitPolicy::Shadow {
            for (ray, depth) in depths.iter_mut().enumerate().filter(|(_, depth)| depth.is_finite()) {
                let is_own =
                    matches!(world.hit(hits, ray), Hit::Object(object, _) if object.id == view.scene.carrier);
                let noisy = *depth + normal(random, self.depth_noise * f64::from(*depth * *depth)) as f32;
                *depth = if is_own && self.own_body == SelfHitPolicy::Shadow { f32::NAN } else { noisy };
            }
        }
        depths
    }
}

#[inline(always)]
fn unpacked(rgb: &[u32; BUNDLE]) -> [[u8; 3]; BUNDLE] {
    let mut colours = [[0; 3]; BUNDLE];
    for (colour, &pixel) in colours.iter_mut().zip(rgb) {
        *colour = unpack(pixel);
    }
    colours
}

/// The loop is kept plain, for the compiler to do many rays at once.
#[inline(always)]
fn cloud(rays: &RayBundle, depths: &[f32; BUNDLE], rgb: &[u32; BUNDLE]) -> [ColouredPoint; BUNDLE] {
    let (mut points, [forward, left, up]) = ([ColouredPoint::default(); BUNDLE], rays.directions());
    for (ray, point) in points.iter_mut().enumerate() {
        let (range, is_found) = (depths[ray] / forward[ray], depths[ray].is_finite());
        let along = |axis: f32| if is_found { axis * range } else { f32::NAN };
        *point = ColouredPoint {
            position: [along(-left[ray]), along(-up[ray]), along(forward[ray])],
            rgb: rgb[ray],
        };
    }
    points
}

fn labels(
    view: &SensorView,
    pose: &Isometry3<f64>,
    rays: &RayBundle,
    hits: &Hits,
) -> [(ObjectClass, u32); BUNDLE] {
    let world = view.scene.world;
    std::array::from_fn(|ray| match world.hit(hits, ray) {
        Hit::Nothing => (ObjectClass::Sky, 0),
        Hit::Ground(_) => {
            (world.cover.surface_at((pose * rays.point(ray, hits.range[ray]).cast()).xy()).class, 0)
        }
        Hit::Object(object, _) => (object.class, object.id),
    })
}
