//! Points and routes, as far as they are known before the ground is.

use config::{InputError, Located};
use nalgebra::Point2;
use terrain_data::ShapeSpec;
use terrain_data::routes::RouteFileDetails;
use world::{GeoPoint, World, Zone, ZoneRule, ZoneScope};

/// A point as far as it is known before the ground is.
#[derive(Clone)]
pub(crate) enum UnresolvedPoint {
    At(GeoPoint),
    MiddleOf(Box<ShapeSpec>),
}

impl UnresolvedPoint {
    pub fn place_on_earth(&self) -> Option<GeoPoint> {
        if let Self::At(place) = self { Some(*place) } else { None }
    }
}

/// A route as far as it is known before the ground is.
#[derive(Default)]
pub(crate) struct UnresolvedRoute {
    pub spots: Vec<Located<UnresolvedPoint>>,
    /// What its file says beside its points.
    pub details: RouteFileDetails,
}

impl UnresolvedRoute {
    /// The fences of its plan, as no-go zones for the vehicle that follows it.
    pub fn fences(&self, vehicle: &str, world: &World) -> Vec<Zone> {
        let scope = ZoneScope { binds: vec![vehicle.into()], ..ZoneScope::default() };
        let fences = self.details.fences.iter();
        fences
            .map(|fence| {
                Zone::new(fence.name.clone(), ZoneRule::NoGo, scope.clone(), fence.area(&world.frame))
            })
            .collect()
    }
}

/// In metres. It is checked against the ground, and its speeds are planned, metre by metre.
const LONGEST_ROUTE: f64 = 3e6;

/// `points` are where the spots of `path` lie.
pub(crate) fn check_length(path: &UnresolvedRoute, points: &[Point2<f64>]) -> Result<(), InputError> {
    let mut length = 0.0;
    for (leg, end) in points.windows(2).zip(path.spots.iter().skip(1)) {
        length += (leg[1] - leg[0]).norm();
        if length > LONGEST_ROUTE {
            let error =
                end.error(format!("by this point, the route is over {} km long", LONGEST_ROUTE / 1e3));
            return Err(error.help("check the point, or shorten the route"));
        }
    }
    Ok(())
}
