//! The mission file: reading it, checking it, and preparing all that a run needs.

mod actions;
mod actors;
mod criteria;
mod environment;
mod events;
mod expectations;
mod fitting;
mod formations;
mod geography;
mod heights;
mod injection;
mod judgeable;
mod limits;
mod manoeuvres;
mod names;
mod placement;
mod prospects;
mod ros;
mod source;
mod spec;
#[cfg(test)]
mod tests;
mod triggers;
mod units;
mod vehicle;

use std::path::Path;

pub use actions::Action;
pub use actors::{ActorPlan, Journey};
pub use criteria::read_criteria;
pub use events::{Event, Phase};
pub use fitting::MountedSensor;
pub use injection::Injection;
use input::{Account, Document, Fault, Faults, Place};
use record::{Criterion, Inputs, RunFolder, Script};
pub use ros::{Grant, Handover, Preset, QosSpec, Reliability, Ros};
pub use source::BUNDLED;
pub use spec::Driver;
use terrain_data::Site;
pub use triggers::{Body, Trigger};
pub use units::{Mode, Unit};
pub use vehicle::{VehiclePlan, usual_reach};
use vehicles::Party;
use world::{Tick, World, Zone};

use crate::actions::Workshop;
use crate::actors::ActorSpec;
use crate::geography::Surveyor;
use crate::names::Names;
use crate::spec::MissionSpec;
use crate::vehicle::Equipment;

const FORMAT_VERSION: u32 = 1;

/// The JSON Schema of a mission file, for editors.
pub fn schema() -> serde_json::Value {
    input::json_schema::<MissionSpec>("A fieldtrial mission")
}

/// A mission that has passed its checks, with its world loaded and its vehicles parked at their starts.
pub struct Mission {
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
    pub events: Vec<Event>,
    /// What it names.
    pub script: Script,
    /// Its own, beside those that every mission has.
    pub criteria: Vec<Criterion>,
    /// How the stack under test is connected.
    pub ros: Ros,
    /// What was assumed or mended in the input.
    pub warnings: Vec<Fault>,
    /// What was used of each file, and what was left out.
    pub inputs: Vec<Account>,
    /// Its YAML, with its parts included, its settings made and its parameters filled in.
    pub resolved: String,
    /// With those that its events add.
    all_zones: Vec<Zone>,
    /// Likewise.
    has_scenery: bool,
}

impl Mission {
    /// Loads a mission file, or else the bundled mission of that name, with `path=value` settings applied.
    pub fn load(mission: &Path, settings: &[String]) -> Result<Self, Faults> {
        Self::of(source::find(mission)?, mission, settings)
    }

    /// Loads a mission from text, as though that were the file at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Faults> {
        Self::of(Document::parse(text, path)?, path, &[])
    }

    fn of(document: Document, mission: &Path, settings: &[String]) -> Result<Self, Faults> {
        let (document, parameters) = source::complete(document, settings)?;
        let untitled = mission.file_stem().unwrap_or_default().to_string_lossy();
        let (spec, resolved) = (document.decode()?, document.without("include").to_yaml());
        let (prepared, inputs) =
            Account::collect(|| Self::prepare(&spec, &untitled, Script { parameters, ..Script::default() }));
        let mut prepared = prepared?;
        let lost = input::invalid_bytes(&resolved, &Place::default());
        prepared
            .warnings
            .extend(lost.map(|warning| Fault { place: Some(Place::file(mission).into()), ..warning }));
        Ok(Self { resolved, inputs, ..prepared })
    }

    /// The mission that a run was made from, loaded from its folder alone.
    pub fn of_run(folder: &RunFolder) -> Result<Self, Faults> {
        let inputs = Inputs::read(folder)?;
        Inputs::read_store(folder)?.recall(|| Self::load(Path::new(&inputs.mission), &inputs.settings))
    }

    /// Whether anything outside the simulator takes part.
    pub fn needs_ros(&self) -> bool {
        self.needs_ros_for_vehicles() || self.actors.iter().any(|actor| actor.is_external)
    }

    /// The same, but for external actors, which DIS can move too.
    pub fn needs_ros_for_vehicles(&self) -> bool {
        (0..self.vehicles.len()).any(|vehicle| self.is_connected(vehicle))
            || self.ros.grants(Grant::AllVehicles)
            || self.ros.preset == Some(Preset::Lio)
    }

    /// Whether a vehicle's driver, or any other of its units, is ever outside the simulator.
    pub fn is_connected(&self, vehicle: usize) -> bool {
        self.is_driven_by(vehicle, Driver::Ros) || self.vehicles[vehicle].has_external_unit()
    }

    /// Whether a vehicle is among those that are connected; or with none such, at all.
    pub fn is_under_test(&self, vehicle: usize) -> bool {
        self.is_connected(vehicle) || (0..self.vehicles.len()).all(|other| !self.is_connected(other))
    }

    /// Whether a vehicle has this driver, from the start or later.
    pub fn is_driven_by(&self, vehicle: usize, driver: Driver) -> bool {
        let hands_over =
            |action: &Action| matches!(action, Action::Driver(own, to) if (*own, *to) == (vehicle, driver));
        self.vehicles[vehicle].driver == driver || self.actions().any(hands_over)
    }

    /// All that its phases and events do.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        let of_events = self.events.iter().flat_map(|event| &event.actions);
        self.phases.iter().flat_map(|phase| &phase.actions).chain(of_events)
    }

    /// What it does when an event of the record takes place, if that is one of its own events or the start of a phase.
    pub fn actions_at(&self, cue: &record::Event) -> &[Action] {
        let actions = match cue {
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

    /// Lets every event that has any `chance` take place, and gives the names of those that the seed had withheld.
    pub fn withhold_nothing(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        for event in self.events.iter_mut().filter(|event| event.is_withheld && event.is_possible) {
            event.is_withheld = false;
            names.push(event.name.clone());
        }
        expectations::fill_in(self);
        names
    }

    /// What to call something that a vehicle ran into.
    pub fn name_of(&self, party: Party, world: &World) -> String {
        match party {
            Party::Ground => "the ground".into(),
            Party::Object(id) => {
                world.scenery.get(id).or(world.movers.get(id)).map_or("an object".into(), ToString::to_string)
            }
            Party::Vehicle(index) => format!("`{}`", self.vehicles[index].name),
        }
    }

    /// Faults are gathered in rounds: those that need no ground, which is slow to load; those that do; and those of
    /// the whole.
    fn prepare(spec: &MissionSpec, untitled: &str, mut script: Script) -> Result<Self, Faults> {
        limits::check(spec)?;
        let (mut faults, mut warnings) = (Faults::default(), Vec::new());
        let seed = spec.seed.unwrap_or(source::DEFAULT_SEED);
        spec.check_cast(&mut faults);
        spec.declare(&mut script, &mut faults);
        let ros = Ros::resolve(spec.ros.as_ref(), &mut faults);
        let site = faults.keep(Site::open(&spec.site(), &mut warnings));
        let mut surveyor = Surveyor::new(spec, site.as_ref(), &mut warnings);
        let equip = |(name, vehicle)| faults.keep(Equipment::gather(name, vehicle, &ros, &mut surveyor));
        let equipment: Vec<Equipment> = spec.vehicles.iter().filter_map(equip).collect();
        surveyor.survey_named(&mut faults);
        spec.actors.values().for_each(|actor| actor.survey(&mut surveyor, &mut faults));
        spec.actions().for_each(|action| action.survey(&mut surveyor, &mut faults));
        let range = equipment.iter().filter_map(|it| it.range(*spec.time_limit)).reduce(f64::max);
        if range.is_none() && equipment.len() == spec.vehicles.len() {
            faults.keep(surveyor.check_has_two_numbers(spec.places.values(), "a mission with no craft"));
        }
        let built = faults.or_value(site.as_ref())?;
        built.keep_zones_within(range.unwrap_or(0.0));
        let mut world = built.build(&surveyor.needed, surveyor.warnings)?;
        let fences: Vec<Zone> = equipment.iter().flat_map(|it| it.fences(&world)).collect();
        world.zones.extend(fences);
        // `/map_origin` must agree with a receiver that is given its geoid.
        let of_receiver = spec.vehicles.values().flat_map(|it| &it.sensors).find_map(|it| it.geoid_height());
        if let Some(height) =
            of_receiver.filter(|_| !built.states_geoid() && !input::store::recalls_version_1())
        {
            world.datum.geoid_height = height;
        }

        let mut faults = Faults::default();
        if let Some(environment) = faults.keep(spec.environment.prepare(world.frame.origin)) {
            environment.apply(&mut world);
        }
        environment::settle(&mut world, seed, equipment.iter().any(Equipment::is_submersible));
        surveyor.fill_in(&mut script, &world, &mut faults);
        let place = |equipment: Equipment| faults.keep(equipment.place(&mut surveyor, &world));
        let vehicles: Vec<_> = equipment.into_iter().filter_map(place).collect();
        let cast = |(name, actor): (&String, _)| {
            faults.keep(ActorSpec::prepare(name, actor, seed, &mut surveyor, &world))
        };
        let actors: Vec<_> = spec.actors.iter().filter_map(cast).collect();
        if actors.len() < spec.actors.len() {
            return Err(faults);
        }
        script.actors = actors.iter().map(ActorPlan::for_record).collect();
        script.identification = spec.identification.resolve(actors.len());
        let vehicle_names: Vec<&str> = spec.vehicles.keys().map(String::as_str).collect();
        let (names, mut later) = (Names { vehicles: &vehicle_names, script: &script }, world.clone());
        let mut workshop = Workshop {
            names,
            vehicles: &vehicles,
            formations: &spec.formations,
            surveyor: &mut surveyor,
            later: &mut later,
        };
        let phases = workshop.phases(&spec.phases, &mut faults);
        let events = workshop.events(&spec.events, seed, &mut faults);
        let criteria = faults.keep(criteria::resolve(&spec.criteria, names));

        let mission = Self {
            name: spec.name.clone().unwrap_or_else(|| untitled.into()),
            seed,
            time_limit: Tick::from_seconds(*spec.time_limit),
            world,
            states_origin: site.as_ref().and_then(Site::origin).is_some(),
            vehicles,
            actors,
            phases,
            events,
            script,
            criteria: faults.or_value(criteria)?,
            ros,
            warnings,
            inputs: Vec::new(),
            resolved: String::new(),
            all_zones: later.zones.clone(),
            has_scenery: !later.scenery.all().is_empty(),
        };
        mission.checked(spec, &later)
    }

    fn checked(mut self, spec: &MissionSpec, later: &World) -> Result<Self, Faults> {
        let mut faults = Faults::default();
        faults.keep(placement::check_starts_are_clear(&self));
        placement::check_actors_have_ground(&self, &mut faults);
        faults.keep(fitting::check_named_objects(&self, later));
        faults.keep(vehicle::check_there_is_a_task(&self));
        units::check(&self, &mut faults);
        let unlikely = faults.keep(prospects::check(&self)).unwrap_or_default();
        faults.keep(judgeable::check_zones(&self));
        let mut criteria = self.criteria.clone();
        judgeable::check(&self, &mut criteria, &spec.criteria, &mut faults);
        self.criteria = criteria;
        // What is named in several places has been read as often.
        for warning in std::mem::take(&mut self.warnings).into_iter().chain(unlikely) {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        expectations::fill_in(&mut self);
        faults.or_value(Some(self))
    }
}
