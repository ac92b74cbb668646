//! The mission file: reading it, checking it, and preparing all that a run needs.

mod criteria;
mod environment;
mod events;
mod names;
mod placement;
mod renames;
mod spec;
#[cfg(test)]
mod tests;
mod vehicle;

use std::path::Path;

pub use criteria::read_criteria;
pub use events::Event;
use input::{Document, Fault, Faults, did_you_mean};
pub use renames::Renames;
pub use spec::Driver;
use terrain_data::Site;
pub use vehicle::{MountedSensor, VehiclePlan};
use vehicles::Party;
use world::{Tick, World};

use crate::spec::MissionSpec;
use crate::vehicle::Equipment;

const FORMAT_VERSION: u32 = 1;
const BUNDLED: &[(&str, &str)] = &[("first_drive", include_str!("../profiles/first_drive.yaml"))];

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
    /// What changes in it, in the order of time.
    pub events: Vec<Event>,
    /// In the order of the file.
    pub vehicles: Vec<VehiclePlan>,
    /// The topics and frames that are not to have their usual names.
    pub renames: Renames,
    /// What was assumed or mended in the input.
    pub warnings: Vec<Fault>,
}

impl Mission {
    /// Loads a mission file, or else the bundled mission of that name, with `path=value` settings applied.
    pub fn load(mission: &Path, settings: &[String]) -> Result<Self, Faults> {
        let mut document = find(mission)?;
        document.expect_version(FORMAT_VERSION)?;
        let mut faults = Faults::default();
        for setting in settings {
            faults.keep(document.set(setting));
        }
        let spec = faults.keep(document.decode());
        let untitled = mission.file_stem().unwrap_or_default().to_string_lossy();
        Self::prepare(faults.or_value(spec)?, &untitled)
    }

    /// Whether the stack under test drives any vehicle.
    pub fn needs_ros(&self) -> bool {
        self.vehicles.iter().any(|vehicle| vehicle.driver == Driver::Ros)
    }

    /// What to call something that a vehicle ran into.
    pub fn name_of(&self, party: Party, world: &World) -> String {
        match party {
            Party::Ground => "the ground".into(),
            Party::Object(id) => world.scenery.get(id).map_or("an object".into(), ToString::to_string),
            Party::Vehicle(index) => format!("`{}`", self.vehicles[index].name),
        }
    }

    /// Faults are gathered in two rounds: those that need no ground, which is slow to load, and those that do.
    fn prepare(spec: MissionSpec, untitled: &str) -> Result<Self, Faults> {
        let (mut faults, mut warnings) = (Faults::default(), Vec::new());
        if spec.vehicles.is_empty() {
            faults.push(
                spec.vehicles
                    .fault("the mission has no vehicle")
                    .help("add one, with a model, driver, route and speed"),
            );
        }
        let site = faults.keep(Site::open(&spec.site(), &mut warnings));
        let equip =
            |(name, vehicle)| faults.keep(Equipment::gather(name, vehicle, site.as_ref(), &mut warnings));
        let equipment: Vec<Equipment> = spec.vehicles.iter().filter_map(equip).collect();
        let site = faults.or_value(site)?;

        let waypoints: Vec<_> =
            equipment.iter().flat_map(|equipment| equipment.waypoints.iter().map(|point| **point)).collect();
        let mut world = site.build(&waypoints, &mut warnings)?;
        let mut faults = Faults::default();
        if let Some(environment) = faults.keep(spec.environment.prepare(world.frame.origin)) {
            environment.apply(&mut world);
        }
        let mut later = world.clone();
        let events =
            faults.keep(events::prepare(&spec.events, &site, &mut later, &mut warnings)).unwrap_or_default();
        let vehicles: Vec<_> =
            equipment.into_iter().filter_map(|equipment| faults.keep(equipment.place(&world))).collect();
        let name = spec.name.unwrap_or_else(|| untitled.into());
        let time_limit = Tick::from_seconds(*spec.time_limit);
        let mission = Self {
            name,
            seed: spec.seed.unwrap_or(1),
            time_limit,
            world,
            events,
            vehicles,
            renames: spec.ros,
            warnings,
        };
        faults.keep(placement::check_starts_are_clear(&mission));
        faults.keep(vehicle::check_named_objects(&mission, &later));
        faults.or_value(Some(mission))
    }
}

fn find(mission: &Path) -> Result<Document, Fault> {
    let name = mission.to_string_lossy();
    let is_file = input::store::is_file(mission);
    match BUNDLED.iter().find(|(bundled, _)| *bundled == name) {
        Some((_, text)) if !is_file => Document::parse(text, mission),
        _ if is_file || name.contains(['.', '/']) => Document::read(mission),
        _ => Err(Fault::new(format!("`{name}` is neither a file nor a bundled mission"))
            .help(did_you_mean(&name, BUNDLED.iter().map(|(bundled, _)| *bundled)))),
    }
}
