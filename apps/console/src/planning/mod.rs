//! Checking the text in the editor, showing its site, and changing it from the map.

mod exchange;
mod risk;
mod shapes;

use std::sync::{Arc, Mutex, PoisonError};

use config::{InputError, InputErrors};
use reports::LiveMap;
use ros_topics::RosInterface;
use serde::Deserialize;
use serde_json::{Value, json};
use world::{MapRectangle, World};

pub(crate) use self::exchange::RouteExport;
use self::shapes::ShapeChange;
use crate::files::MissionText;

#[derive(Default)]
pub(crate) struct MissionEditor {
    /// The latest that passed their checks, each with its key, the newest last. Several pages may be open.
    sites: Mutex<Vec<(String, Arc<SiteMapCacheKey>)>>,
}

/// What the map of a mission rests on.
struct SiteMapCacheKey {
    world: World,
    states_origin: bool,
}

/// A part of a site, and which of its layers are wanted.
#[derive(Deserialize)]
pub(crate) struct MapRequest {
    site: String,
    /// West, south, east and north.
    bounds: [f64; 4],
    /// In metres.
    pixel: f64,
    relief: bool,
    imagery: bool,
    features: bool,
    soil: bool,
}

impl MissionEditor {
    /// What `fieldtrial check` finds, and all that the map shows of the mission.
    pub fn check(&self, MissionText { path, text, .. }: &MissionText) -> Result<Value, InputErrors> {
        const MOST_SITES: usize = 3;
        config::check_reach(path)?;
        let mission = missions::parse(text, path)?;
        RosInterface::new(&mission)?;
        let key = blake3::hash(format!("{}\n{text}", path.display()).as_bytes()).to_string();
        let site = SiteMapCacheKey { world: mission.world.clone(), states_origin: mission.states_origin };
        let mut sites = self.sites.lock().unwrap_or_else(PoisonError::into_inner);
        sites.retain(|(other, _)| *other != key);
        if sites.len() == MOST_SITES {
            sites.remove(0);
        }
        sites.push((key.clone(), site.into()));

        let mut story = LiveMap::new(mission.manifest());
        let simulation = mission.vehicles.iter().map(|plan| plan.start.motion()).enumerate();
        simulation.for_each(|(vehicle, motion)| {
            story.take(world::Tick(0), record::RecordEntry::State { vehicle, motion })
        });
        story.catch_up();
        let MapRectangle { min, max } = mission.world.ground.base().area();
        Ok(json!({
            "site": key,
            "bounds": [min.x, min.y, max.x, max.y],
            "origin": mission.world.frame,
            "warnings": mission.warnings,
            "plan": story.plan(),
            "actors": mission.actors.iter().map(actor).collect::<Value>(),
            "tracks": story.news(-1.0, 0)["tracks"],
            "shapes": shapes::find(text, &mission),
        }))
    }

    fn site(&self, key: &str) -> Result<Arc<SiteMapCacheKey>, InputError> {
        let sites = self.sites.lock().unwrap_or_else(PoisonError::into_inner);
        let site = sites.iter().find(|(known, _)| known == key).map(|(_, site)| site.clone());
        site.ok_or_else(|| InputError::new("the map is out of date").help("open the mission again"))
    }

    /// The ground from above; `null` off the site.
    pub fn backdrop(&self, view: &MapRequest) -> Result<Value, InputErrors> {
        const MOST_PIXELS: f64 = 2e6;
        const FINEST_PIXEL: f64 = 0.02;
        let mut world = self.site(&view.site)?.world.clone();
        if !view.imagery {
            world.cover.imagery = None;
        }
        if !view.features {
            world.scenery = Arc::default();
        }
        if !view.soil {
            world.cover.soils.clear();
        }
        let [west, south, east, north] = view.bounds;
        let wanted = MapRectangle { min: [west, south].into(), max: [east, north].into() };
        let Some(area) = wanted.intersection(world.ground.base().area()) else { return Ok(Value::Null) };
        let pixel = view.pixel.max((area.size().product() / MOST_PIXELS).sqrt()).clamp(FINEST_PIXEL, 1e3);
        Ok(reports::kit::backdrop(&world, area, pixel, view.relief))
    }

    /// The text after a change on the map.
    pub fn change(&self, change: &ShapeChange) -> Result<Value, InputErrors> {
        Ok(json!({ "text": change.apply(&*self.site(&change.site)?)? }))
    }
}

/// Where it appears, and the way that it then goes.
fn actor(plan: &scenario::ActorPlan) -> Value {
    let way = plan.journey.iter().flat_map(|journey| journey.route.waypoints());
    let points: Vec<[f64; 2]> =
        [&plan.position].into_iter().chain(way).map(|point| (*point).into()).collect();
    json!({ "name": plan.name, "points": points, "yaw": plan.yaw.to_degrees(), "is_present": plan.is_present })
}
