//! A LiDAR's optics and the filters behind them: what it hears, and how loudly.

use std::ops::Range;

use config::Located;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use world::cover::Surface;
use world::objects::{Colour, Face, Object, ObjectClass, SurfaceTexture};
use world::rays::RayFilter;

use super::air::Attenuation;
use super::sweep::LidarSweep;
use crate::settings::{Distance, Offset, SelfHitPolicy, Share};
use crate::sight::{SightTarget, TargetHit};

#[derive(Clone)]
pub(super) struct LidarReceiver {
    pub reach: Range<f32>,
    own_body: SelfHitPolicy,
    excludes_terrain: bool,
    excluded_classes: Vec<ObjectClass>,
    excluded_names: Vec<String>,
    pub noise: f64,
    pub bias: f32,
    pub dropout: f64,
}

impl LidarReceiver {
    /// Also gives those of the excluded words that are no class, and so must name objects.
    pub fn new(
        reach: Range<f32>,
        own_body: SelfHitPolicy,
        exclude: &[Located<String>],
    ) -> (Self, Vec<Located<String>>) {
        let class = |word: &str| {
            ObjectClass::deserialize(word.into_deserializer()).map_err(|_: serde::de::value::Error| ()).ok()
        };
        let names: Vec<_> =
            exclude.iter().filter(|word| word.value != "terrain" && class(word).is_none()).cloned().collect();
        let receiver = Self {
            reach,
            own_body,
            excludes_terrain: exclude.iter().any(|word| word.value == "terrain"),
            excluded_classes: exclude.iter().filter_map(|word| class(word)).collect(),
            excluded_names: names.iter().map(|name| name.value.clone()).collect(),
            noise: 0.0,
            bias: 0.0,
            dropout: 0.0,
        };
        (receiver, names)
    }

    pub fn with_errors(self, noise: Option<Distance>, bias: Option<Offset>, dropout: Option<Share>) -> Self {
        let bias = bias.map_or(0.0, |bias| *bias as f32);
        Self {
            noise: noise.map_or(0.0, |noise| *noise),
            bias,
            dropout: dropout.map_or(0.0, |chance| *chance),
            ..self
        }
    }

    /// What is too near to measure still blocks the beam.
    pub fn sight(&self, carrier: u32) -> RayFilter {
        let through = (self.own_body == SelfHitPolicy::Ignore).then_some(carrier);
        RayFilter::through(0.0..self.reach.end, through)
    }

    /// The places on a target from which a sweep gets echoes.
    pub fn hits<'a>(
        &self,
        sweep: &LidarSweep,
        target: &SightTarget<'a>,
    ) -> impl Iterator<Item = TargetHit<'a>> {
        let air = Attenuation::of(&target.world.environment);
        target.hits(self.sight(target.carrier), |point| sweep.nearest_ray(point)).filter(move |hit| {
            let reflectance = self.off_face(target.object, hit.face, target.carrier);
            let echo = reflectance.and_then(|it| air.attenuated(100.0 * it, hit.range, self.reach.end));
            echo.is_some() && hit.range >= self.reach.start && self.dropout < 1.0
        })
    }

    /// The share of a pulse that a surface of the ground returns; `None` if that is filtered out.
    pub fn off_ground(&self, surface: &Surface) -> Option<f32> {
        let reflectance = match surface.class {
            ObjectClass::Water => 0.02,
            _ => in_infrared(surface.colours[0], surface.greenery),
        };
        (!self.excludes_terrain && !self.excluded_classes.contains(&surface.class)).then_some(reflectance)
    }

    /// The same for a face of an object, as heard from the vehicle whose id is `carrier`.
    #[inline]
    pub fn off_face(&self, object: &Object, face: &Face, carrier: u32) -> Option<f32> {
        let is_filtered = self.excluded_classes.contains(&object.class)
            || self.excluded_names.iter().any(|name| object.name.as_deref() == Some(name))
            || object.id == carrier && self.own_body == SelfHitPolicy::Shadow;
        let reflectance = match face.material.finish {
            SurfaceTexture::Plain | SurfaceTexture::Rough => in_infrared(face.material.colour, 0.0),
            SurfaceTexture::Foliage => in_infrared(face.material.colour, 1.0),
            SurfaceTexture::Glass => 0.04,
            SurfaceTexture::Lamp => RETROREFLECTOR,
        };
        (!is_filtered).then_some(reflectance)
    }
}

/// On Velodyne's scale, diffuse surfaces reach 100 and retroreflectors 255.
const RETROREFLECTOR: f32 = 2.55;

/// At 905 nm, paint and minerals are about as bright as in red light, and living leaves reflect nearly half.
#[inline]
fn in_infrared(colour: Colour, greenery: f32) -> f32 {
    colour.x + (0.45 - colour.x) * greenery
}
