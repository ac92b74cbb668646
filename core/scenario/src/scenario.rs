//! The scenario, and what can be asked of it.

use config::{InputError, InputSummary};
use sensors::mover_id;
use tasks::{Criterion, MissionOutline, Order};
use vehicles::{ContactPartner, Vehicle};
use world::objects::{Object, ObjectSet};
use world::{Tick, World, Zone};

use crate::{
    Action, ActorPlan, DriverKind, Phase, RosPreset, RosSettings, ScriptedEvent, StackPrivilege, VehiclePlan,
};

/// A mission that has passed its checks, with its world loaded and its vehicles parked at their starts.
///
/// It does not change during a run, so any number of simulations can share it.
#[derive(Clone)]
pub struct Scenario {
    /// What it is called.
    pub name: String,
    /// What all randomness in a run comes from.
    pub seed: u64,
    /// When the run ends, if it has not before.
    pub time_limit: Tick,
    /// Where it takes place.
    pub world: World,
    /// Whether it states the site's origin, so that points can be written as `[x, y]`.
    pub states_origin: bool,
    /// In the order of the file.
    pub vehicles: Vec<VehiclePlan>,
    /// Likewise.
    pub actors: Vec<ActorPlan>,
    /// With none, the mission is over when every route is completed.
    pub phases: Vec<Phase>,
    /// In the order in which they are tried at each tick.
    pub events: Vec<ScriptedEvent>,
    /// What it names.
    pub script: MissionOutline,
    /// Its own, beside those that every mission has.
    pub criteria: Vec<Criterion>,
    /// How the stack under test is connected.
    pub ros: RosSettings,
    /// What was assumed or mended in the input.
    pub warnings: Vec<InputError>,
    /// What was used of each file, and what was left out.
    pub inputs: Vec<InputSummary>,
    /// Its YAML, with its parts included, its settings made and its parameters filled in.
    pub resolved: String,
    /// Its zones, with those that its events add.
    pub all_zones: Vec<Zone>,
    /// Whether it has scenery, from the start or later.
    pub has_scenery: bool,
}

impl Scenario {
    /// Whether anything outside the simulator takes part.
    pub fn needs_ros(&self) -> bool {
        self.needs_ros_for_vehicles() || self.actors.iter().any(|actor| actor.is_external)
    }

    /// The same, but for external actors, which DIS can move too.
    pub fn needs_ros_for_vehicles(&self) -> bool {
        (0..self.vehicles.len()).any(|vehicle| self.is_connected(vehicle))
            || self.ros.grants(StackPrivilege::AllVehicles)
            || self.ros.preset == Some(RosPreset::Lio)
    }

    /// Whether a vehicle's driver, or any other of its units, is ever outside the simulator.
    pub fn is_connected(&self, vehicle: usize) -> bool {
        self.is_driven_by(vehicle, DriverKind::Ros) || self.vehicles[vehicle].has_external_unit()
    }

    /// Whether a vehicle is among those that are connected; or with none such, at all.
    pub fn is_under_test(&self, vehicle: usize) -> bool {
        self.is_connected(vehicle) || (0..self.vehicles.len()).all(|other| !self.is_connected(other))
    }

    /// Whether a vehicle has this driver, from the start or later.
    pub fn is_driven_by(&self, vehicle: usize, driver: DriverKind) -> bool {
        let hands_over =
            |action: &Action| matches!(action, Action::Driver(own, to) if (*own, *to) == (vehicle, driver));
        self.vehicles[vehicle].driver == driver || self.actions().any(hands_over)
    }

    /// The highest speed that it ever asks of a vehicle.
    pub fn highest_speed(&self, vehicle: usize) -> f64 {
        let ordered = self.actions().filter_map(|action| match action {
            Action::Order(own, Order::Speed(speed)) if *own == vehicle => Some(*speed),
            _ => None,
        });
        ordered.fold(self.vehicles[vehicle].speed, f64::max)
    }

    /// Whether a vehicle is ever given a slot in a formation.
    pub fn is_follower(&self, vehicle: usize) -> bool {
        self.actions().any(|action| matches!(action, Action::Order(own, Order::Follow(_)) if *own == vehicle))
    }

    /// All that its phases and events do.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        let of_events = self.events.iter().flat_map(|event| &event.actions);
        self.phases.iter().flat_map(|phase| &phase.actions).chain(of_events)
    }

    /// What it does when an event of the record takes place, if that is one of its own events or the start of a phase.
    pub fn actions_at(&self, recorded: &record::Event) -> &[Action] {
        let actions = match recorded {
            record::Event::Fired { name } => {
                self.events.iter().find(|event| event.name == *name).map(|event| &event.actions)
            }
            record::Event::PhaseBegan { name } => {
                self.phases.iter().find(|phase| phase.name == *name).map(|phase| &phase.actions)
            }
            _ => None,
        };
        actions.map_or(&[], Vec::as_slice)
    }

    /// What to call something that a vehicle ran into.
    pub fn name_of(&self, party: ContactPartner, world: &World) -> String {
        match party {
            ContactPartner::Ground => "the ground".into(),
            ContactPartner::Object(id) => {
                world.scenery.get(id).or(world.movers.get(id)).map_or("an object".into(), ToString::to_string)
            }
            ContactPartner::Vehicle(index) => format!("`{}`", self.vehicles[index].name),
        }
    }

    /// The id of an actor among the world's movers.
    pub fn actor_id(&self, actor: usize) -> u32 {
        mover_id(self.vehicles.len() + actor)
    }

    /// The actor that a vehicle ran into, if it was one.
    pub fn actor_of(&self, party: ContactPartner) -> Option<usize> {
        (0..self.actors.len()).find(|actor| party == ContactPartner::Object(self.actor_id(*actor)))
    }

    /// Puts its vehicles and the actors that are present into a world, for sensors to see.
    pub fn place_movers<'a>(
        &self,
        vehicles: impl Iterator<Item = &'a Vehicle> + Clone,
        actors: impl Iterator<Item = Object>,
        world: &mut World,
    ) {
        let all = self.vehicles.iter().zip(vehicles);
        let mut movers = Vec::new();
        for (index, (plan, vehicle)) in all.clone().enumerate() {
            movers.extend(plan.appearance.objects(vehicle, mover_id(index), &plan.name.as_str().into()));
        }
        movers.extend(actors);
        world.movers = ObjectSet::new(movers);
        let lit = all.filter(|(plan, _)| plan.has_headlights);
        world.headlights = lit
            .map(|(plan, vehicle)| vehicle.motion().world_from_body * plan.appearance.headlights())
            .collect();
    }
}
