//! The `actors` of a mission: people, animals, vehicles, aircraft and obstacles that it places and moves.

use std::sync::Arc;

use config::{InputErrors, Located, quantity};
use nalgebra::{Isometry3, Rotation2, Vector2};
use rand::RngExt;
use scenario::{ActorPlan, ActorRoute};
use schemars::JsonSchema;
use serde::Deserialize;
use terrain_data::ModelSpec;
use vehicles::{Craft, VehicleModel};
use world::objects::{Object, ObjectClass};
use world::{Medium, Route, World};

use crate::geography::{LocationResolver, PathSpec, PointSpec};
use crate::heights::{self, Height};
use crate::names::{Heading, check_name};

quantity!(pub(crate) ActorSpeed: SPEED, 0.05..=350.0);
quantity!(pub(crate) Distance: LENGTH, 0.0..=20e3);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ActorSpec {
    model: ModelSpec,
    class: Option<ObjectClass>,
    at: Option<PointSpec>,
    heading: Option<Heading>,
    route: Option<PathSpec>,
    speed: Option<ActorSpeed>,
    #[serde(default)]
    repeat: bool,
    pub scatter: Option<Distance>,
    pub altitude: Option<Distance>,
    /// The aircraft whose dynamics and autopilot move it.
    flies_as: Option<Located<String>>,
    sight: Option<Distance>,
    present: Option<bool>,
    solid: Option<bool>,
    #[serde(default)]
    external: bool,
}

impl ActorSpec {
    /// Reads where it goes, so that the ground will hold that.
    pub fn collect_points(&self, locations: &mut LocationResolver, errors: &mut InputErrors) {
        self.at.iter().for_each(|point| _ = errors.keep(locations.spot(point, "this actor")));
        self.route.iter().for_each(|path| _ = errors.keep(locations.path(path)));
    }

    /// Gives its journey heights, and starts an aircraft on it.
    fn launch(
        &self,
        name: &Located<String>,
        journey: Option<&mut ActorRoute>,
        world: &World,
    ) -> Result<Craft, InputErrors> {
        let (VehicleModel::Craft(model), Some(journey), Some(altitude), false) =
            (VehicleModel::load(name)?, journey, self.altitude, self.external)
        else {
            return Err(name
                .error("this actor cannot be flown")
                .help("name an aircraft, give `route` and `altitude`, and no `external`")
                .into());
        };
        if model.medium() != Medium::Air {
            Err(name.error(format!("the {} does not fly", model.name)).help("name an aircraft"))?;
        }
        let in_place = |error: config::InputError| error.or_at(&name.place);
        heights::check_speed(journey.speed, &model).map_err(in_place)?;
        let points =
            heights::lift(journey.route.waypoints(), &[], Some(Height::Altitude(*altitude)), &model, world)
                .map_err(in_place)?;
        journey.route = Route::through(points.iter().copied(), true).expect("it was a route already");
        Ok(Craft::launch(model, world, points[0], journey.route.yaw_at(0.0), journey.speed))
    }

    pub fn prepare(
        name: &str,
        spec: &Located<Self>,
        seed: u64,
        locations: &mut LocationResolver,
        world: &World,
    ) -> Result<ActorPlan, InputErrors> {
        check_name(name, &spec.place)?;
        let mut random = world::random::stream(seed, &format!("actor {name}"));
        let shift = Rotation2::new(random.random::<f64>() * std::f64::consts::TAU)
            * Vector2::x()
            * (random.random::<f64>().sqrt() * spec.scatter.map_or(0.0, |radius| *radius));
        let is_aloft = spec.altitude.is_some();
        let (position, yaw, mut journey) = match (&spec.at, &spec.route, spec.speed) {
            (Some(point), None, None) if !spec.repeat => {
                let position = locations.point(point, world)?;
                locations.check_actor_has_no_heights(Some(point), None, is_aloft)?;
                (position + shift, spec.heading.map_or(0.0, Heading::yaw), None)
            }
            (None, Some(path), Some(speed)) if spec.heading.is_none() => {
                let (read, mut points) = locations.points(path, world)?;
                locations.check_actor_has_no_heights(None, Some((path, &read)), is_aloft)?;
                points.extend(spec.repeat.then_some(points[0]));
                let route = Route::new(points.iter().map(|point| point + shift)).ok_or_else(|| {
                    path.error("a route needs at least two points").help("add more, or use `at`")
                })?;
                (
                    route.point_at(0.0),
                    route.yaw_at(0.0),
                    Some(ActorRoute { route, speed: *speed, repeats: spec.repeat }),
                )
            }
            _ => Err(spec
                .error("an actor either stands or moves")
                .help("give `at`, and perhaps `heading`; or `route` and `speed`, and perhaps `repeat`"))?,
        };
        let craft =
            spec.flies_as.as_ref().map(|model| spec.launch(model, journey.as_mut(), world)).transpose()?;
        let look = spec.model.load(locations.warnings)?;
        let object = Object {
            name: Some(Arc::from(name)),
            scale: look.heights.map_or(1.0, |[least, most]| (least + most) / 2.0),
            is_solid: spec.solid.unwrap_or(true),
            ..Object::new(spec.class.unwrap_or(look.class), look.variants[0].clone(), Isometry3::identity())
        };
        Ok(ActorPlan {
            name: name.into(),
            place: spec.place.clone(),
            object,
            position,
            yaw,
            altitude: spec.altitude.map_or(0.0, |altitude| *altitude),
            journey,
            craft,
            sight: spec.sight.map(|range| *range),
            is_present: spec.present.unwrap_or(true),
            is_external: spec.external,
        })
    }
}
