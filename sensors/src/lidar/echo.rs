//! What comes back from one pulse: how strongly, whether through fog and rain, and with what error.

use std::ops::Range;

use input::Placed;
use nalgebra::Point3;
use rand::RngExt;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use world::objects::{Class, Colour, Finish};
use world::random::Stream;
use world::rays::{Hit, Hits, Rays, Sight};
use world::{Environment, World};

use super::sweep::Pass;
use crate::View;
use crate::noise::normal;
use crate::ray_grid::Band;
use crate::settings::{Distance, Offset, OwnBody, Share};

/// The optics and the filters behind them.
#[derive(Clone)]
pub(super) struct Receiver {
    pub reach: Range<f32>,
    own_body: OwnBody,
    excludes_terrain: bool,
    excluded_classes: Vec<Class>,
    excluded_names: Vec<String>,
    noise: f64,
    bias: f32,
    dropout: f64,
}

impl Receiver {
    /// Also gives those of the excluded words that are no class, and so must name objects.
    pub fn new(
        reach: Range<f32>,
        own_body: OwnBody,
        exclude: &[Placed<String>],
    ) -> (Self, Vec<Placed<String>>) {
        let class = |word: &str| {
            Class::deserialize(word.into_deserializer()).map_err(|_: serde::de::value::Error| ()).ok()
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
    pub fn sight(&self, view: &View) -> Sight {
        let through = (self.own_body == OwnBody::Ignore).then_some(view.scene.carrier);
        Sight { reach: 0.0..self.reach.end, through }
    }
}

pub(super) struct Echo {
    pub range: f32,
    pub intensity: f32,
    /// What it came from, and where; `None` if it came from the air.
    pub source: Option<(Class, Point3<f64>)>,
}

/// A receiver listening to one band.
pub(super) struct Echoes<'a> {
    receiver: &'a Receiver,
    world: &'a World,
    carrier: u32,
    random: Stream,
    /// Per metre, beyond that of clear air.
    extinction: f32,
}

impl<'a> Echoes<'a> {
    pub fn new(receiver: &'a Receiver, band: &Band, view: &View<'a>) -> Self {
        let world = view.scene.world;
        let clear = Environment { visibility: Environment::CLEAR, rain: 0.0, ..world.environment };
        let extinction = (world.environment.extinction() - clear.extinction()).max(0.0) as f32;
        Self { receiver, world, carrier: view.scene.carrier, random: view.random(band.first_row), extinction }
    }

    #[inline]
    pub fn hear(&mut self, pass: &Pass, rays: &Rays, hits: &Hits, ray: usize) -> Option<Echo> {
        let mut echo = self.off_surface(pass, rays, hits, ray);
        if self.extinction > 0.0 {
            echo = self.off_droplets(hits.range[ray]).or(echo.and_then(|echo| self.attenuated(echo)));
        }
        let (mut echo, receiver) = (echo?, self.receiver);
        if receiver.dropout > 0.0 && self.random.random_bool(receiver.dropout) {
            return None;
        }
        echo.range += receiver.bias + normal(&mut self.random, receiver.noise) as f32;
        (echo.range >= receiver.reach.start).then_some(echo)
    }

    #[inline]
    fn off_surface(&self, pass: &Pass, rays: &Rays, hits: &Hits, ray: usize) -> Option<Echo> {
        let (receiver, range) = (self.receiver, hits.range[ray]);
        let point = || {
            Point3::from(pass.pose.translation.vector + (pass.turn * rays.point(ray, range).coords).cast())
        };
        let (class, point, normal, reflectance) = match self.world.hit(hits, ray) {
            Hit::Nothing => return None,
            Hit::Ground if receiver.excludes_terrain => return None,
            Hit::Ground => {
                let point = point();
                let surface = self.world.cover.surface_at(point.xy());
                let slope = self
                    .world
                    .ground
                    .at(point.xy())
                    .map_or_else(Default::default, |ground| ground.slope.cast());
                let dry = in_infrared(surface.colours[0], surface.greenery);
                (
                    surface.class,
                    point,
                    (-slope).push(1.0).normalize(),
                    if surface.class == Class::Water { 0.02 } else { dry },
                )
            }
            Hit::Object(object, face) => {
                let is_named = |name: &String| object.name.as_deref() == Some(name);
                if receiver.excluded_names.iter().any(is_named)
                    || object.id == self.carrier && receiver.own_body == OwnBody::Shadow
                {
                    return None;
                }
                let reflectance = match face.material.finish {
                    Finish::Plain | Finish::Rough => in_infrared(face.material.colour, 0.0),
                    Finish::Foliage => in_infrared(face.material.colour, 1.0),
                    Finish::Glass => 0.04,
                    Finish::Lamp => RETROREFLECTOR,
                };
                (object.class, point(), object.pose.rotation.cast::<f32>() * face.normal, reflectance)
            }
        };
        let facing = normal.dot(&(pass.turn * rays.direction(ray))).abs();
        let intensity = (100.0 * reflectance * (0.25 + 0.75 * facing)).min(255.0);
        (!receiver.excluded_classes.contains(&class)).then_some(Echo {
            range,
            intensity,
            source: Some((class, point)),
        })
    }

    /// The unit just hears a 10 % target at the end of its range in clear air. Fog and rain dim the pulse both ways.
    fn attenuated(&self, echo: Echo) -> Option<Echo> {
        let passed = libm::expf(-2.0 * self.extinction * echo.range);
        let needed = (echo.range / self.receiver.reach.end).powi(2) * (10.0 / echo.intensity).min(1.0);
        (passed >= needed).then_some(Echo { intensity: echo.intensity * passed, ..echo })
    }

    /// Close by, droplets can return enough to be taken for a surface. The rate is an estimate.
    fn off_droplets(&mut self, surface: f32) -> Option<Echo> {
        const CLUTTER_RANGE: f32 = 10.0;
        const SHARE_HEARD: f32 = 0.05;
        let range = -libm::logf(1.0 - self.random.random::<f32>()) / (SHARE_HEARD * self.extinction);
        (range < surface.min(CLUTTER_RANGE).min(self.receiver.reach.end)).then_some(Echo {
            range,
            intensity: 1.0,
            source: None,
        })
    }
}

/// On Velodyne's scale, diffuse surfaces reach 100 and retroreflectors 255.
const RETROREFLECTOR: f32 = 2.55;

/// At 905 nm, paint and minerals are about as bright as in red light, and living leaves reflect nearly half.
#[inline]
fn in_infrared(colour: Colour, greenery: f32) -> f32 {
    colour.x + (0.45 - colour.x) * greenery
}
