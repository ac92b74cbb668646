//! The keys of a mission file.

use indexmap::IndexMap;
use input::{Either, Placed, quantity};
use sensors::SensorSpec;
use serde::Deserialize;
use terrain_data::routes::RouteSpec;

use terrain_data::{ModelSpec, Paint, SiteSpec};

use crate::Renames;
use crate::environment::EnvironmentSpec;
use crate::events::EventSpec;

quantity!(pub(crate) TimeLimit: TIME, 0.1..=30.0 * 86_400.0);
quantity!(pub(crate) Speed: SPEED, 0.05..=50.0);
quantity!(pub(crate) Reach: LENGTH, 0.1..=500.0);
quantity!(pub(crate) Timeout: TIME, 0.02..=60.0);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct MissionSpec {
    /// Checked before decoding.
    #[serde(rename = "version")]
    _version: f64,
    pub name: Option<String>,
    pub seed: Option<u64>,
    pub site: Placed<Either<String, SiteSpec>>,
    #[serde(default)]
    pub environment: EnvironmentSpec,
    #[serde(default)]
    pub events: Vec<EventSpec>,
    pub vehicles: Placed<IndexMap<String, Placed<VehicleSpec>>>,
    pub time_limit: TimeLimit,
    #[serde(default)]
    pub ros: Renames,
}

impl MissionSpec {
    pub fn site(&self) -> Placed<SiteSpec> {
        let place = self.site.place.clone();
        match self.site.value.clone() {
            Either::Short(value) => SiteSpec::named(Placed { value, place }),
            Either::Long(value) => Placed { value, place },
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VehicleSpec {
    pub model: Placed<String>,
    /// How it looks, in place of what is drawn from its model.
    pub mesh: Option<ModelSpec>,
    pub colour: Option<Paint>,
    pub headlights: Option<bool>,
    pub driver: Driver,
    #[serde(default)]
    pub sensors: Vec<Placed<SensorSpec>>,
    pub route: Placed<RouteSpec>,
    pub speed: Speed,
    pub reach: Option<Reach>,
    pub command_timeout: Option<Timeout>,
}

/// Who drives a vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Driver {
    /// The built-in driver follows the route.
    Waypoint,
    /// The stack under test sends commands.
    Ros,
}
