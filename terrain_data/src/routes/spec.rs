//! The `route` key of a vehicle.

use input::{Either, Fault, Faults, Placed, store};
use serde::Deserialize;
use world::{GeoPoint, LocalFrame};

use super::{Options, Route};
use crate::georeference::Georeference;
use crate::list_or_keys::ListOrKeys;
use crate::{Position, Site};

/// A file, a list of positions, or `{file, name, crs, points}`.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct RouteSpec(Either<String, ListOrKeys<Placed<Position>, FileKeys>>);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct FileKeys {
    file: Placed<String>,
    name: Option<String>,
    crs: Option<String>,
    points: Option<Placed<String>>,
}

impl RouteSpec {
    /// The route in a file.
    pub fn file(name: &str) -> Self {
        Self(Either::Short(name.into()))
    }

    /// The waypoints. Without a `site`, which has faults of its own, only those faults are found that need none.
    pub fn waypoints(
        spec: &Placed<Self>,
        site: Option<&Site>,
        warnings: &mut Vec<Fault>,
    ) -> Result<Vec<Placed<GeoPoint>>, Faults> {
        let (file, options) = match &spec.0 {
            Either::Short(file) => {
                (Placed { value: file.clone(), place: spec.place.clone() }, Options::default())
            }
            Either::Long(ListOrKeys::Keys(FileKeys { file, name, crs, points })) => {
                let points = points.as_ref().map(Placed::path);
                (
                    file.clone(),
                    Options { name: name.clone(), crs: crs.clone(), points, settles_for_first: false },
                )
            }
            Either::Long(ListOrKeys::List(positions)) => {
                return resolve(positions, site.ok_or_else(Faults::default)?);
            }
        };
        let unknown = Georeference::default();
        let read = || {
            let georeference = site.map_or(&unknown, Site::georeference);
            let route = Route::read_on_site(&file.path(), &options, georeference, warnings)?;
            Ok(if route.is_logged { thinned(route.points) } else { route.points })
        };
        let placed = |value| Placed { value, place: file.place.clone() };
        let points = store::packed(
            &format!("route in {}", file.path().display()),
            read,
            |points| points.iter().map(|point| point.value).collect(),
            |points: Vec<GeoPoint>| Some(points.into_iter().map(placed).collect()),
        );
        Ok(points.map_err(|fault| fault.or_at(&file.place))?)
    }
}

fn resolve(positions: &[Placed<Position>], site: &Site) -> Result<Vec<Placed<GeoPoint>>, Faults> {
    let mut faults = Faults::default();
    let resolve = |position: &Placed<Position>| {
        let value = faults.keep(Position::resolve(position, site.origin()))?;
        Some(Placed { value, place: position.place.clone() })
    };
    let points = positions.iter().filter_map(resolve).collect();
    faults.or_value(Some(points))
}

/// A receiver that stands still logs a tangle, which would set the starting heading and lengthen the route.
fn thinned(mut points: Vec<Placed<GeoPoint>>) -> Vec<Placed<GeoPoint>> {
    const LEAST_STEP: f64 = 1.0;
    points.dedup_by(|next, kept| LocalFrame::about(**kept).to_local(**next).coords.norm() < LEAST_STEP);
    points
}
