//! The `route` key of a vehicle, where it names a file.

use config::{InputError, Located, ShortOrLong, store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use world::{GeoPoint, LocalFrame};

use super::{ChosenRoute, RouteFileOptions};
use crate::georeference::Georeference;
use crate::vector::{self};
use crate::{Columns, Geofence, HeightFrame, Site};

/// A file, or `{file, name, crs, points, columns, heights}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct RouteSpec(ShortOrLong<String, RouteFileSpec>);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RouteFileSpec {
    file: Located<String>,
    name: Option<String>,
    crs: Option<String>,
    points: Option<Located<String>>,
    columns: Option<Columns>,
    heights: Option<RouteHeightKind>,
}

/// What the user says that a file's heights are.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RouteHeightKind {
    Altitude,
    Elevation,
    Depth,
    Ignore,
}

/// All that a mission takes from a route's file.
#[derive(Default)]
pub struct Waypoints {
    /// There are at least two. Each knows its place in the file.
    pub points: Vec<Located<GeoPoint>>,
    /// What else the file says.
    pub details: RouteFileDetails,
}

/// What a route's file says beside its points.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RouteFileDetails {
    /// For each point that has one, in metres. Empty if the file gives none, or only zeros.
    pub heights: Vec<Option<(HeightFrame, f64)>>,
    /// That of a plan, with the height above the sea that the plan gives it.
    pub home: Option<(GeoPoint, f64)>,
    /// Those of a plan.
    pub fences: Vec<Geofence>,
}

impl RouteSpec {
    /// The route in a file.
    pub fn file(name: &str) -> Self {
        Self(ShortOrLong::Short(name.into()))
    }

    /// Without a `site`, which has errors of its own, only those errors are found that need none.
    pub fn waypoints(
        spec: &Located<Self>,
        site: Option<&Site>,
        warnings: &mut Vec<InputError>,
    ) -> Result<Waypoints, InputError> {
        let (file, options, heights) = match spec.0.clone() {
            ShortOrLong::Short(value) => {
                (Located { value, place: spec.place.clone() }, RouteFileOptions::default(), None)
            }
            ShortOrLong::Long(RouteFileSpec { file, name, crs, points, columns, heights }) => {
                let points = points.as_ref().map(Located::path);
                (file, RouteFileOptions { name, crs, points, columns, settles_for_first: false }, heights)
            }
        };
        let (path, unknown) = (file.path(), Georeference::default());
        let read = || {
            let mut chosen =
                ChosenRoute::read(&path, &options, site.map_or(&unknown, Site::georeference), warnings)?;
            chosen.thin();
            let (points, heights) = (chosen.placed(&path), chosen.heights(heights));
            vector::close(chosen.account, warnings);
            Ok(Waypoints {
                points,
                details: RouteFileDetails { heights, home: chosen.home, fences: chosen.fences },
            })
        };
        let places = |read: &Waypoints| read.points.iter().map(|point| point.value).collect::<Vec<_>>();
        let recalled = |places: Vec<GeoPoint>, details| {
            let points =
                places.into_iter().map(|value| Located { value, place: file.place.clone() }).collect();
            Some(Waypoints { points, details })
        };
        let label = format!("route in {}", path.display());
        let waypoints = match store::recalls_version_1() {
            true => {
                store::packed(&label, read, places, |places| recalled(places, RouteFileDetails::default()))
            }
            false => store::packed(
                &label,
                read,
                |read| (places(read), read.details.clone()),
                |(places, rest)| recalled(places, rest),
            ),
        };
        waypoints.map_err(|error| error.or_at(&file.place))
    }
}

impl ChosenRoute {
    /// A receiver that stands still logs a tangle, which would set the starting heading and lengthen the route.
    fn thin(&mut self) {
        const LEAST_STEP: f64 = 1.0;
        let (count, Some(&end), true) = (self.points.len(), self.points.last(), self.wanders) else { return };
        self.points.dedup_by(|(next, _), (kept, _)| {
            LocalFrame::about(*kept).to_local(*next).coords.norm() < LEAST_STEP
        });
        if let [_, .., last] = &mut self.points[..] {
            *last = end;
        }
        self.account.withdraw(count - self.points.len(), "within 1 m of the one before", || None);
    }

    fn heights(&self, said: Option<RouteHeightKind>) -> Vec<Option<(HeightFrame, f64)>> {
        let frame = match said {
            Some(RouteHeightKind::Ignore) => return Vec::new(),
            Some(RouteHeightKind::Altitude) => Some(HeightFrame::AboveGround),
            Some(RouteHeightKind::Elevation) => Some(HeightFrame::Elevation),
            Some(RouteHeightKind::Depth) => Some(HeightFrame::Depth),
            None => None,
        };
        let points = || self.points.iter().map(|(_, point)| point);
        // Programs that know no height write 0.
        let has_heights = points().any(|point| point.at.z.abs() > 0.0);
        let height = |point: &super::Waypoint| {
            (!point.at.z.is_nan()).then(|| (frame.unwrap_or(point.frame), point.at.z))
        };
        points().filter(|_| has_heights).map(height).collect()
    }
}
