//! What events and phases do.

use config::{InputErrors, Located, quantity};
use nalgebra::Point3;
use scenario::{Action, DriverKind, FaultSpec, VehiclePlan, VehicleUnit};
use schemars::JsonSchema;
use serde::Deserialize;
use tasks::Order;
use terrain_data::LayerSpec;
use world::{Fire, Route, WorldEdit, Zone};

use crate::actors::ActorSpeed;
use crate::environment::EnvironmentSpec;
use crate::formations::FormationSpec;
use crate::geography::{LocationResolver, PathSpec, PointSpec};
use crate::manoeuvres::{FollowFireSpec, HoldSpec, LandingOrderSpec, LoiterSpec, Radius, TakeOffSpec};
use crate::names::{Name, NameList, PlaceName};
use crate::resolver::ActionResolver;
use crate::{heights, placement};

quantity!(pub(crate) Speed: SPEED, 0.05..=150.0);
quantity!(pub(crate) Spread: SPEED, 0.0..=5.0);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum ActionSpec {
    Spawn(Name),
    Remove(Name),
    Move {
        actor: Name,
        to: Option<Box<PointSpec>>,
        along: Option<PathSpec>,
        speed: Option<ActorSpeed>,
    },
    TakeRoute {
        vehicle: Name,
        route: PathSpec,
        rejoin: Option<bool>,
        at_once: Option<bool>,
    },
    Formation(FormationSpec),
    TakeOff(TakeOffSpec),
    Hold(HoldSpec),
    Loiter(LoiterSpec),
    Land(LandingOrderSpec),
    FollowFire(FollowFireSpec),
    Speed {
        vehicles: NameList,
        to: Speed,
    },
    Driver {
        vehicles: NameList,
        to: DriverKind,
    },
    Wait(NameList),
    Resume(NameList),
    Signal(String),
    Fault(Box<FaultSpec>),
    Mend {
        vehicle: Name,
        #[serde(rename = "in")]
        unit: Name,
    },
    Environment(Box<EnvironmentSpec>),
    Ignite {
        place: PlaceName,
        radius: Option<Radius>,
        spread: Option<Spread>,
    },
    Layer(Box<Located<LayerSpec>>),
    EndPhase,
}

impl ActionSpec {
    /// Reads where it leads, so that the ground will hold that.
    pub fn collect_points(&self, locations: &mut LocationResolver, errors: &mut InputErrors) {
        match self {
            Self::TakeRoute { route: path, .. } | Self::Move { along: Some(path), .. } => {
                errors.keep(locations.path(path));
            }
            Self::Move { to: Some(point), .. } => _ = errors.keep(locations.spot(point, "this point")),
            _ => {}
        }
    }
}

impl ActionResolver<'_, '_> {
    pub fn actions(&mut self, specs: &[Located<ActionSpec>], errors: &mut InputErrors) -> Vec<Action> {
        let resolve = |spec: &Located<ActionSpec>| {
            errors.keep(self.resolve(spec).map_err(|errors| errors.or_at(&spec.place)))
        };
        specs.iter().filter_map(resolve).flatten().collect()
    }

    fn resolve(&mut self, spec: &Located<ActionSpec>) -> Result<Vec<Action>, InputErrors> {
        let names = self.names;
        let each = |vehicles, action: &dyn Fn(usize) -> Action| {
            Ok(names.vehicles(vehicles)?.into_iter().map(action).collect())
        };
        let action = match &spec.value {
            ActionSpec::Spawn(actor) => Action::Spawn(names.actor(actor)?),
            ActionSpec::Remove(actor) => Action::Remove(names.actor(actor)?),
            ActionSpec::Move { actor, to, along, speed } => {
                let (path, points) = match (to, along, speed) {
                    (Some(point), None, _) => (None, vec![self.locations.point(point, self.later)?]),
                    (None, Some(path), Some(_)) => {
                        self.locations.points(path, self.later).map(|(path, points)| (Some(path), points))?
                    }
                    _ => Err(spec
                        .error("this does not say where to move")
                        .help("give `to`, or `along` and `speed`"))?,
                };
                let actor = names.actor(actor)?;
                let is_aloft = self.actors_aloft[actor];
                self.locations.check_actor_has_no_heights(
                    to.as_deref(),
                    along.as_ref().zip(path.as_ref()),
                    is_aloft,
                )?;
                Action::Move { actor, points, speed: speed.map(|speed| *speed) }
            }
            ActionSpec::TakeRoute { vehicle, route, rejoin, at_once } => {
                let (vehicle, plan) = self.plan(vehicle)?;
                let (points, fences) = self.route(route, vehicle, plan)?;
                let (rejoins, is_at_once) = (rejoin.unwrap_or(true), at_once.unwrap_or(false));
                self.later.zones.extend(fences.iter().cloned());
                let fences = (!fences.is_empty()).then(|| {
                    Action::Edit(WorldEdit::new(move |world| world.zones.extend(fences.iter().cloned())))
                });
                return Ok(fences
                    .into_iter()
                    .chain([Action::TakeRoute { vehicle, points, rejoins, is_at_once }])
                    .collect());
            }
            ActionSpec::Formation(formation) => {
                let slots = formation.slots(self.formations, names)?.into_iter();
                if slots.clone().any(|(vehicle, _)| {
                    self.vehicles.get(vehicle).is_some_and(|plan| plan.start.controls_height())
                }) {
                    Err(spec.error("a craft cannot follow in a formation").help("give it a route"))?;
                }
                return Ok(slots
                    .map(|(vehicle, slot)| Action::Order(vehicle, Order::Follow(slot)))
                    .collect());
            }
            ActionSpec::TakeOff(manoeuvre) => manoeuvre.resolve(self)?,
            ActionSpec::Hold(manoeuvre) => manoeuvre.resolve(self)?,
            ActionSpec::Loiter(manoeuvre) => manoeuvre.resolve(self)?,
            ActionSpec::Land(manoeuvre) => manoeuvre.resolve(self)?,
            ActionSpec::FollowFire(manoeuvre) => manoeuvre.resolve(self)?,
            ActionSpec::Speed { vehicles, to } => {
                let plans =
                    names.vehicles(vehicles)?.into_iter().filter_map(|vehicle| self.vehicles.get(vehicle));
                plans
                    .filter_map(|plan| plan.start.as_craft())
                    .try_for_each(|craft| heights::check_speed(**to, craft.model()))?;
                return each(vehicles, &|vehicle| Action::Order(vehicle, Order::Speed(**to)));
            }
            ActionSpec::Driver { vehicles, to } => {
                return each(vehicles, &|vehicle| Action::Driver(vehicle, *to));
            }
            ActionSpec::Wait(vehicles) => {
                return each(vehicles, &|vehicle| Action::Order(vehicle, Order::Wait));
            }
            ActionSpec::Resume(vehicles) => {
                return each(vehicles, &|vehicle| Action::Order(vehicle, Order::Resume));
            }
            ActionSpec::Signal(name) => Action::Signal(name.clone()),
            ActionSpec::Fault(fault) => {
                let (vehicle, unit) = self.unit(&fault.vehicle, &fault.unit)?;
                Action::Fault {
                    vehicle,
                    unit,
                    injection: Some(fault.resolve(unit, &self.vehicles[vehicle])?.into()),
                }
            }
            ActionSpec::Mend { vehicle, unit } => {
                let (vehicle, unit) = self.unit(vehicle, unit)?;
                Action::Fault { vehicle, unit, injection: None }
            }
            ActionSpec::Environment(environment) => {
                Action::Edit(environment.prepare(self.later.frame.origin)?)
            }
            ActionSpec::Ignite { place, radius, spread } => {
                let fire = Fire::new(
                    names.place(place)?,
                    radius.map_or(10.0, |it| *it),
                    spread.map_or(0.05, |it| *it),
                );
                Action::Edit(WorldEdit::new(move |world| world.fire = Some(fire.clone().into())))
            }
            ActionSpec::Layer(layer) => {
                let site = self.locations.site.ok_or_else(InputErrors::default)?;
                Action::Edit(site.prepare(layer, self.later, self.locations.warnings)?)
            }
            ActionSpec::EndPhase if names.script.phases.is_empty() => {
                Err(spec.error("there is no phase to end").help("add `phases`"))?
            }
            ActionSpec::EndPhase => Action::EndPhase,
        };
        if let Action::Edit(edit) = &action {
            edit.apply(self.later);
        }
        Ok(vec![action])
    }

    /// Its points, and the fences of its plan.
    fn route(
        &mut self,
        route: &PathSpec,
        vehicle: usize,
        plan: &VehiclePlan,
    ) -> Result<(Vec<Point3<f64>>, Vec<Zone>), InputErrors> {
        let ((path, points), craft) = (self.locations.points(route, self.later)?, plan.start.as_craft());
        let points = match craft {
            Some(craft) => {
                let own = self.locations.heights(route, &path, craft.model().medium(), self.later)?;
                heights::lift(&points, &own, self.usual_heights[vehicle], craft.model(), self.later)?
            }
            None => {
                self.locations
                    .check_has_two_numbers(self.locations.written_points(route), "a ground vehicle")?;
                points.iter().map(|point| point.coords.push(0.0).into()).collect()
            }
        };
        if let Some(line) = Route::through(points.iter().copied(), craft.is_some()) {
            if craft.is_none() {
                placement::check_on_ground(&line, 0.0, self.later)
                    .map_err(|error| error.or_at(&route.place))?;
            }
            self.locations.warnings.extend(crate::route_warnings::doubts(&line, &route.place, self.later));
        }
        Ok((points, path.fences(&plan.name, self.later)))
    }

    fn unit(&self, vehicle: &Name, unit: &Name) -> Result<(usize, VehicleUnit), InputErrors> {
        let (index, plan) = self.plan(vehicle)?;
        Ok((index, plan.find_unit(unit)?))
    }
}
