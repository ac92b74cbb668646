//! One mission, loaded for many seeds.

use std::sync::Arc;

use config::InputErrors;
use scenario::Scenario;

use crate::cache::{Cache, LoadCache, size_of_rays, size_of_world};
use crate::source::{MissionSource, MissionTemplate};
use crate::{environment, load};

/// In bytes, for each kind of thing.
const CACHE_SIZE: usize = 128 << 20;

/// Gives the scenario that `--seed` would for each seed, and shares what those have in common.
pub struct SeededScenarios {
    template: MissionTemplate,
    parts: LoadCache,
    /// By the values of their parameters.
    scenarios: Cache<Arc<LoadedScenario>>,
}

struct LoadedScenario {
    scenario: Scenario,
    rays: usize,
    /// Whether its seed has decided more than the parameters: the places of actors, the events, or the start of a craft.
    depends_on_seed: bool,
}

impl SeededScenarios {
    /// Reads the mission's text, with `path=value` settings applied.
    pub fn read(source: &MissionSource, settings: &[String]) -> Result<Self, InputErrors> {
        let template = MissionTemplate::new(source.read()?, &source.path, settings)?;
        Ok(Self { template, parts: LoadCache::keeping(CACHE_SIZE), scenarios: Cache::keeping(CACHE_SIZE) })
    }

    /// The seed that the mission gives, or else the default.
    pub fn own_seed(&self) -> u64 {
        self.template.seed
    }

    /// The scenario of a seed. What it says of its text, files and warnings may be those of another seed, or be lacking.
    pub fn load(&self, seed: u64) -> Result<Scenario, InputErrors> {
        let values = self.template.draw(seed)?;
        let load = || {
            let spec = self.template.filled_in(&values)?.decode()?;
            let scenario = load::prepare(&spec, &self.template.untitled, seed, values.clone(), &self.parts)?;
            let depends_on_seed = spec.actors.values().any(|actor| actor.scatter.is_some())
                || scenario.events.iter().any(|event| event.is_possible && !event.is_certain)
                || scenario.world.environment.wind.gusts > 0.0;
            let rays = spec.vehicles.values().flat_map(|it| &it.sensors).map(|it| it.rays()).sum();
            Ok::<_, InputErrors>(LoadedScenario { scenario, rays, depends_on_seed })
        };
        let size = |it: &Arc<LoadedScenario>| size_of_world(&it.scenario.world) + size_of_rays(it.rays);
        let key = || self.template.is_finite().then(|| format!("{values:?}"));
        let kept = self.scenarios.get_or_make(key, || load().map(Arc::new), size)?;
        if kept.depends_on_seed && kept.scenario.seed != seed {
            return Ok(load()?.scenario);
        }
        let mut scenario = Scenario { seed, ..kept.scenario.clone() };
        environment::seed_gusts(&mut scenario.world, seed);
        Ok(scenario)
    }
}
