//! From a mission's file to its scenario.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;

use config::{InputError, InputErrors, InputSummary, Located, SourceLocation, YamlDocument};
use record::{RunFolder, RunInputs};
use scenario::{ActorPlan, Scenario};
use tasks::MissionOutline;
use terrain_data::Site;
use world::{Tick, World, Zone};

use crate::actors::ActorSpec;
use crate::cache::{LoadCache, size_of_world};
use crate::geography::{LocationResolver, NamedGeography};
use crate::heights::Height;
use crate::names::NameLookup;
use crate::resolver::ActionResolver;
use crate::source::{MissionSource, MissionTemplate};
use crate::spec::MissionSpec;
use crate::vehicle::UnplacedVehicle;
use crate::{
    applicability, criteria, environment, expectations, limits, mounting, placement, reachability, units,
    vehicle,
};

/// Loads a mission file, or else the bundled mission of that name, with `path=value` settings applied.
pub fn load(mission: &Path, settings: &[String]) -> Result<Scenario, InputErrors> {
    load_source(&mission.into(), settings, &LoadCache::default())
}

/// The same for a mission that may be given as text, and with a cache.
pub fn load_source(
    source: &MissionSource,
    settings: &[String],
    cache: &LoadCache,
) -> Result<Scenario, InputErrors> {
    from_document(source.read()?, &source.path, settings, cache)
}

/// Loads a mission from text, as though that were the file at `path`.
pub fn parse(text: &str, path: &Path) -> Result<Scenario, InputErrors> {
    from_document(YamlDocument::parse(text, path)?, path, &[], &LoadCache::default())
}

fn from_document(
    document: YamlDocument,
    mission: &Path,
    settings: &[String],
    cache: &LoadCache,
) -> Result<Scenario, InputErrors> {
    let template = MissionTemplate::new(document, mission, settings)?;
    let parameters = template.draw(template.seed)?;
    let document = template.filled_in(&parameters)?;
    let (spec, resolved): (MissionSpec, _) = (document.decode()?, document.without("include").to_yaml());
    let seed = spec.seed.unwrap_or(template.seed);
    let (prepared, inputs) =
        InputSummary::collect(|| prepare(&spec, &template.untitled, seed, parameters, cache));
    let mut prepared = prepared?;
    let lost = config::invalid_bytes(&resolved, &SourceLocation::default());
    prepared.warnings.extend(
        lost.map(|warning| InputError { place: Some(SourceLocation::file(mission).into()), ..warning }),
    );
    Ok(Scenario { resolved, inputs, ..prepared })
}

/// The mission that a run was made from, loaded from its folder alone.
pub fn of_run(folder: &RunFolder) -> Result<Scenario, InputErrors> {
    let inputs = RunInputs::read(folder)?;
    RunInputs::read_store(folder)?.recall(|| load(Path::new(&inputs.mission), &inputs.settings))
}

/// Errors are gathered in rounds: those that need no ground, which is slow to load; those that do; and those of
/// the whole.
pub(crate) fn prepare(
    spec: &MissionSpec,
    untitled: &str,
    seed: u64,
    parameters: BTreeMap<String, String>,
    cache: &LoadCache,
) -> Result<Scenario, InputErrors> {
    limits::check(spec)?;
    let (mut errors, mut warnings) = (InputErrors::default(), Vec::new());
    let mut script = MissionOutline { parameters, ..MissionOutline::default() };
    spec.check_vehicles_and_actors(&mut errors);
    spec.declare(&mut script, &mut errors);
    let ros = crate::ros::resolve(spec.ros.as_ref(), &mut errors);
    let Located { value: own, place } = spec.site();
    let whole = errors.keep(cache.sites.get_or_make(
        || Some(format!("{own:?}")),
        || own.clone().flattened(),
        |_| 1 << 16,
    ));
    let site = whole.and_then(|value| errors.keep(Site::open(&Located { value, place }, &mut warnings)));
    let named = NamedGeography { places: &spec.places, routes: &spec.routes, zones: &spec.zones };
    let mut locations = LocationResolver::new(named, site.as_ref(), &mut warnings);
    let equip = |(name, vehicle)| {
        errors.keep(UnplacedVehicle::gather(name, vehicle, spec, &ros, &mut locations, cache))
    };
    let unplaced: Vec<UnplacedVehicle> = spec.vehicles.iter().filter_map(equip).collect();
    locations.collect_named_points(&mut errors);
    spec.actors.values().for_each(|actor| actor.collect_points(&mut locations, &mut errors));
    spec.actions().for_each(|action| action.collect_points(&mut locations, &mut errors));
    let range = unplaced.iter().filter_map(|it| it.range(*spec.time_limit)).reduce(f64::max);
    if range.is_none() && unplaced.len() == spec.vehicles.len() {
        errors.keep(locations.check_has_two_numbers(spec.places.values(), "a mission with no craft"));
    }
    let built = errors.or_value(site.as_ref())?;
    built.keep_zones_within(range.unwrap_or(0.0));
    let needed = locations.needed.clone();
    let world_key = LazyCell::new(|| built.cache_key(&needed));
    let build = || {
        let mut warnings = Vec::new();
        built.build(&needed, &mut warnings).map(|world| (world, warnings, built.costs()))
    };
    let (mut world, of_world, costs) =
        cache.worlds.get_or_make(|| world_key.clone(), build, |(world, ..)| size_of_world(world))?;
    locations.warnings.extend(of_world);
    built.restore_costs(costs);
    let fences: Vec<Zone> = unplaced.iter().flat_map(|it| it.fences(&world)).collect();
    world.zones.extend(fences);
    // `/map_origin` must agree with a receiver that is given its geoid.
    let of_receiver = spec.vehicles.values().flat_map(|it| &it.sensors).find_map(|it| it.geoid_height());
    if let Some(height) = of_receiver.filter(|_| !built.states_geoid() && !config::store::recalls_version_1())
    {
        world.datum.geoid_height = height;
    }

    let mut errors = InputErrors::default();
    if let Some(environment) = errors.keep(spec.environment.prepare(world.frame.origin)) {
        environment.apply(&mut world);
    }
    environment::settle(&mut world, seed, unplaced.iter().any(UnplacedVehicle::is_submersible));
    locations.fill_in(&mut script, &world, &mut errors);
    let place = |unplaced: UnplacedVehicle| {
        errors.keep(unplaced.place(&mut locations, &world, cache, &|| world_key.clone()))
    };
    let vehicles: Vec<_> = unplaced.into_iter().filter_map(place).collect();
    let cast = |(name, actor): (&String, _)| {
        errors.keep(ActorSpec::prepare(name, actor, seed, &mut locations, &world))
    };
    let actors: Vec<_> = spec.actors.iter().filter_map(cast).collect();
    if actors.len() < spec.actors.len() {
        return Err(errors);
    }
    script.actors = actors.iter().map(ActorPlan::for_record).collect();
    script.identification = spec.identification.resolve(actors.len());
    let vehicle_names: Vec<&str> = spec.vehicles.keys().map(String::as_str).collect();
    let (names, mut later) = (NameLookup { vehicles: &vehicle_names, script: &script }, world.clone());
    let mut resolver = ActionResolver {
        names,
        vehicles: &vehicles,
        formations: &spec.formations,
        usual_heights: spec
            .vehicles
            .values()
            .map(|it| Height::of(it.altitude, it.elevation, it.depth).ok()?)
            .collect(),
        actors_aloft: spec.actors.values().map(|actor| actor.altitude.is_some()).collect(),
        locations: &mut locations,
        later: &mut later,
    };
    let phases = resolver.phases(&spec.phases, &mut errors);
    let events = resolver.events(&spec.events, seed, &mut errors);
    let criteria = errors.keep(criteria::resolve(&spec.criteria, names));

    let mission = Scenario {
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
        criteria: errors.or_value(criteria)?,
        ros,
        warnings,
        inputs: Vec::new(),
        resolved: String::new(),
        all_zones: later.zones.clone(),
        has_scenery: !later.scenery.all().is_empty(),
    };
    checked(mission, spec, &later)
}

fn checked(mut mission: Scenario, spec: &MissionSpec, later: &World) -> Result<Scenario, InputErrors> {
    let mut errors = InputErrors::default();
    errors.keep(placement::check_starts_are_clear(&mission));
    placement::check_actors_have_ground(&mission, &mut errors);
    errors.keep(mounting::check_named_objects(&mission, later));
    errors.keep(vehicle::check_there_is_a_task(&mission));
    units::check(&mission, &mut errors);
    let unlikely = errors.keep(reachability::check(&mission)).unwrap_or_default();
    errors.keep(applicability::check_zones(&mission));
    let mut criteria = mission.criteria.clone();
    applicability::check(&mission, &mut criteria, &spec.criteria, &mut errors);
    mission.criteria = criteria;
    // What is named in several places has been read as often.
    for warning in std::mem::take(&mut mission.warnings).into_iter().chain(unlikely) {
        if !mission.warnings.contains(&warning) {
            mission.warnings.push(warning);
        }
    }
    expectations::fill_in(&mut mission);
    errors.or_value(Some(mission))
}
