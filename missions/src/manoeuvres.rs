//! The actions that put a craft into a manoeuvre.

use config::{InputError, InputErrors, quantity};
use nalgebra::Point2;
use scenario::Action;
use schemars::JsonSchema;
use serde::Deserialize;
use tasks::Order;
use vehicles::CraftModel;
use world::{Manoeuvre, TargetHeight};

use crate::heights::{Altitude, Depth, Elevation, Height};
use crate::names::{Heading, Name, PlaceName};
use crate::resolver::ActionResolver;

quantity!(ClimbRate: SPEED, 0.01..=100.0);
quantity!(TurnRate: ANGULAR_SPEED, 0.001..=10.0);
quantity!(pub(crate) Radius: LENGTH, 0.5..=20e3);
quantity!(GlideSlope: ANGLE, 1_f64.to_radians()..=10_f64.to_radians());

/// Declares the keys of a manoeuvre that has a height.
macro_rules! at_height {
    ($spec:ident { $($fields:tt)* }) => {
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $spec {
            vehicle: Name,
            altitude: Option<Altitude>,
            elevation: Option<Elevation>,
            depth: Option<Depth>,
            $($fields)*
        }

        impl $spec {
            /// The craft's index, its model, and this height or else its usual one.
            fn subject<'a>(&self, resolver: &ActionResolver<'a, '_>) -> Result<(usize, &'a CraftModel, Height), InputErrors> {
                let (vehicle, model) = resolver.craft(&self.vehicle)?;
                let height = Height::of(self.altitude, self.elevation, self.depth)?.or(resolver.usual_heights[vehicle]);
                Ok((vehicle, model, height.ok_or_else(|| Height::missing(model.medium()))?))
            }
        }
    };
}

at_height!(TakeOffSpec {});
at_height!(HoldSpec { heading: Option<Heading>, climb_rate: Option<ClimbRate>, turn_rate: Option<TurnRate>, });
at_height!(LoiterSpec { place: PlaceName, radius: Option<Radius>, #[serde(default)] clockwise: bool, });
at_height!(FollowFireSpec { standoff: Option<Radius>, });

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LandingOrderSpec {
    vehicle: Name,
    place: PlaceName,
    heading: Option<Heading>,
    glide_slope: Option<GlideSlope>,
}

impl<'a> ActionResolver<'a, '_> {
    fn craft(&self, name: &Name) -> Result<(usize, &'a CraftModel), InputErrors> {
        let (index, plan) = self.plan(name)?;
        let error = || name.error(format!("`{}` is a ground vehicle", plan.name)).help("give it a route");
        Ok((index, plan.start.as_craft().ok_or_else(error)?.model()))
    }

    /// That of a circle that a craft can keep to in some wind.
    fn radius(&self, given: Option<Radius>, vehicle: usize, model: &CraftModel) -> Result<f64, InputError> {
        let tightest = model.envelope.turn_radius(self.vehicles[vehicle].speed);
        match given {
            Some(radius) if *radius < tightest && !model.envelope.hovers() => {
                Err(InputError::new(format!("the {} cannot turn so tightly", model.name))
                    .help(format!("give {:.0} m or more", tightest.ceil())))
            }
            _ => Ok(given.map_or(1.5 * tightest, |radius| *radius)),
        }
    }

    fn start_of(&self, vehicle: usize) -> Point2<f64> {
        self.vehicles[vehicle].start.motion().position()
    }
}

fn order(vehicle: usize, manoeuvre: Manoeuvre) -> Result<Action, InputErrors> {
    Ok(Action::Order(vehicle, Order::Manoeuvre(manoeuvre)))
}

fn check_can_stand(model: &CraftModel) -> Result<(), InputError> {
    let error = || InputError::new(format!("the {} has no legs to stand on", model.name)).help("use `hold`");
    model.has_legs().then_some(()).ok_or_else(error)
}

impl TakeOffSpec {
    pub fn resolve(&self, resolver: &ActionResolver) -> Result<Action, InputErrors> {
        let (vehicle, model, height) = self.subject(resolver)?;
        check_can_stand(model)?;
        order(
            vehicle,
            Manoeuvre::TakeOff { height: height.at(resolver.start_of(vehicle), model, resolver.later)? },
        )
    }
}

impl HoldSpec {
    pub fn resolve(&self, resolver: &ActionResolver) -> Result<Action, InputErrors> {
        let (vehicle, model, height) = self.subject(resolver)?;
        let (yaw, level): (_, TargetHeight) =
            (self.heading.map(Heading::yaw), height.level(model, resolver.later)?);
        let (climb_rate, turn_rate) = (self.climb_rate.map(|rate| *rate), self.turn_rate.map(|rate| *rate));
        order(vehicle, Manoeuvre::Hold { yaw, level, climb_rate, turn_rate })
    }
}

impl LoiterSpec {
    pub fn resolve(&self, resolver: &ActionResolver) -> Result<Action, InputErrors> {
        let ((vehicle, model, height), centre) =
            (self.subject(resolver)?, resolver.names.place(&self.place)?);
        let (radius, height) =
            (resolver.radius(self.radius, vehicle, model)?, height.at(centre, model, resolver.later)?);
        order(
            vehicle,
            Manoeuvre::Loiter { centre: centre.into(), radius, is_clockwise: self.clockwise, height },
        )
    }
}

impl FollowFireSpec {
    pub fn resolve(&self, resolver: &ActionResolver) -> Result<Action, InputErrors> {
        let (vehicle, model, height) = self.subject(resolver)?;
        let unlit = || {
            InputError::new("no fire has been lit")
                .help("put an `ignite` before this; all phases count as coming before all events")
        };
        let height =
            height.at(resolver.later.fire.as_ref().ok_or_else(unlit)?.origin, model, resolver.later)?;
        order(
            vehicle,
            Manoeuvre::FollowFire { standoff: resolver.radius(self.standoff, vehicle, model)?, height },
        )
    }
}

impl LandingOrderSpec {
    pub fn resolve(&self, resolver: &ActionResolver) -> Result<Action, InputErrors> {
        let ((vehicle, model), place) = (resolver.craft(&self.vehicle)?, resolver.names.place(&self.place)?);
        check_can_stand(model)?;
        let as_it_started = model.envelope.hovers().then(|| resolver.vehicles[vehicle].start.motion().yaw());
        let yaw = self.heading.map(Heading::yaw).or(as_it_started);
        let yaw = yaw.ok_or_else(|| {
            InputError::new("this does not say which way the runway runs").help("add `heading`")
        })?;
        let glide_slope = self.glide_slope.map_or(3_f64.to_radians(), |slope| *slope);
        order(vehicle, Manoeuvre::Land { place: place.into(), yaw, glide_slope })
    }
}
