//! Reshaping the ground along lines.

use nalgebra::{Point2, Vector2};
use rstar::primitives::{GeomWithData, Line};
use rstar::{PointDistance, RTree};
use world::{Ground, MapRectangle, Route};

/// All the lines of one layer. Each point of the ground belongs to the nearest, so where they meet nothing adds up.
pub(super) struct LayerLineIndex<'a> {
    routes: &'a [Route],
    legs: RTree<GeomWithData<Line<[f64; 2]>, LineSegment>>,
}

#[derive(Clone, Copy)]
struct LineSegment {
    route: usize,
    /// The station at which it starts.
    start: f64,
}

/// Where a point is, from the nearest line.
#[derive(Clone, Copy)]
pub(super) struct NearestLinePoint {
    pub route: usize,
    /// It runs on past the ends of the line.
    pub station: f64,
    pub distance: f64,
}

impl<'a> LayerLineIndex<'a> {
    pub fn new(routes: &'a [Route]) -> Self {
        let legs = routes.iter().enumerate().flat_map(|(route, line)| {
            let leg = move |(ends, &start): (&[Point2<f64>], &f64)| {
                GeomWithData::new(Line::new(ends[0].into(), ends[1].into()), LineSegment { route, start })
            };
            line.waypoints().windows(2).zip(line.stations()).map(leg)
        });
        Self { routes, legs: RTree::bulk_load(legs.collect()) }
    }

    /// `None` if no line is within `reach`.
    pub fn nearest(&self, point: Point2<f64>, reach: f64) -> Option<NearestLinePoint> {
        let at = point.into();
        let near = self.legs.locate_within_distance(at, reach * reach);
        let leg = near.min_by(|a, b| a.distance_2(&at).total_cmp(&b.distance_2(&at)))?;
        let (LineSegment { route, start }, [from, to]) =
            (leg.data, [leg.geom().from, leg.geom().to].map(Point2::from));
        let along = (point - from).dot(&(to - from).normalize());
        let within = along.clamp(0.0, (to - from).norm());
        let is_at_an_end = start + within == 0.0 || start + within >= self.routes[route].length();
        Some(NearestLinePoint {
            route,
            station: start + if is_at_an_end { along } else { within },
            distance: leg.distance_2(&at).sqrt(),
        })
    }

    /// Refines the ground within `reach` of the lines.
    pub fn refine(&self, ground: &mut Ground, reach: f64, spacing: f64) {
        let step = (reach / 2.0).max(8.0 * spacing);
        for point in points_on(self.routes, step) {
            ground.refine(
                MapRectangle::centred(point, Vector2::repeat(step)).grown(reach + 2.0 * spacing),
                spacing,
            );
        }
    }

    /// Gives the ground within `reach` of the lines the height `profile(foot, old height)`.
    pub fn reshape(
        &self,
        ground: &mut Ground,
        reach: f64,
        spacing: f64,
        profile: impl Fn(NearestLinePoint, f64) -> f64,
    ) {
        self.refine(ground, reach, spacing);
        for (index, route) in self.routes.iter().enumerate() {
            let Some(area) = MapRectangle::around(route.waypoints().iter().copied()) else { continue };
            ground.reshape(area.grown(reach), &|point, height| {
                self.nearest(point, reach)
                    .filter(|foot| foot.route == index)
                    .map_or(height, |foot| profile(foot, height))
            });
        }
    }
}

pub(super) fn points_on(lines: &[Route], spacing: f64) -> impl Iterator<Item = Point2<f64>> {
    lines.iter().flat_map(move |line| line.stations_every(spacing).map(|station| line.point_at(station)))
}
