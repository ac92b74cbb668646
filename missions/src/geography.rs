//! The places, routes and zones of a mission, and the keys that name or give one.

use config::{InputError, InputErrors, Located, ShortOrLong};
use geo::{Centroid, Geometry, GeometryCollection};
use indexmap::IndexMap;
use nalgebra::Point2;
use schemars::JsonSchema;
use serde::Deserialize;
use tasks::{MissionOutline, PolygonSet};
use terrain_data::routes::{RouteSpec, Waypoints};
use terrain_data::{Coordinate, ListOrMap, Position, ShapeSpec, Site};
use world::{GeoPoint, Medium, Route, World};

use crate::heights::{self, Altitude, Depth, Elevation, Height};
use crate::names::{Name, find};
use crate::path::{UnresolvedPoint, UnresolvedRoute};
use crate::placement;

/// A place's name, `[x, y]`, `[x, y, altitude]`, or keys.
pub(crate) type PointSpec = Located<ShortOrLong<String, ListOrMap<Coordinate, PointFields>>>;
/// A route's name, a file's, a list of points, or `{file, name, crs, points}`.
pub(crate) type PathSpec = Located<ShortOrLong<String, ListOrMap<PointSpec, RouteSpec>>>;

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("aliases" = {"latitude": "lat", "longitude": "lon"}))]
pub(crate) struct PointFields {
    #[serde(alias = "latitude")]
    lat: Option<f64>,
    #[serde(alias = "longitude")]
    lon: Option<f64>,
    x: Option<Coordinate>,
    y: Option<Coordinate>,
    /// The middle of a shape, as from a GIS file.
    from: Option<ShapeSpec>,
    /// These three are for craft.
    altitude: Option<Altitude>,
    elevation: Option<Elevation>,
    depth: Option<Depth>,
}

/// The `places`, `routes` and `zones` of a mission.
#[derive(Clone, Copy)]
pub(crate) struct NamedGeography<'a> {
    pub places: &'a IndexMap<String, PointSpec>,
    pub routes: &'a IndexMap<String, PathSpec>,
    pub zones: &'a IndexMap<String, Located<ShapeSpec>>,
}

/// Reads points and paths.
pub(crate) struct LocationResolver<'a> {
    named: NamedGeography<'a>,
    /// `None` if it has errors of its own.
    pub site: Option<&'a Site>,
    pub warnings: &'a mut Vec<InputError>,
    /// All the points so far, which the ground must hold.
    pub needed: Vec<GeoPoint>,
}

impl<'a> LocationResolver<'a> {
    pub fn new(named: NamedGeography<'a>, site: Option<&'a Site>, warnings: &'a mut Vec<InputError>) -> Self {
        Self { named, site, warnings, needed: Vec::new() }
    }

    pub fn spot(&mut self, point: &PointSpec, what: &str) -> Result<Located<UnresolvedPoint>, InputErrors> {
        let position = match &point.value {
            ShortOrLong::Short(name) => {
                let name = Located { value: name.clone(), place: point.place.clone() };
                let named =
                    &self.named.places[find(&name, "place", self.named.places.keys().map(String::as_str))?];
                if matches!(named.value, ShortOrLong::Short(_)) {
                    Err(named
                        .error("a place needs a position")
                        .help("give `[x, y]`, `{lat, lon}` or `{from}`"))?;
                }
                return self.spot(named, &format!("the place `{}`", name.value));
            }
            ShortOrLong::Long(ListOrMap::List(pair)) => match pair[..] {
                [x, y] | [x, y, _] => {
                    Position::check_is_in_metres([*x, *y], self.site.and_then(Site::origin))
                        .map_err(|error| error.or_at(&point.place))?;
                    Position { lat: None, lon: None, x: Some(x), y: Some(y) }
                }
                _ => Err(point
                    .error("this is not a whole position")
                    .help("give `[x, y]`, with decimal points"))?,
            },
            ShortOrLong::Long(ListOrMap::Keys(PointFields { lat, lon, x, y, from, .. })) => match from {
                None => Position { lat: *lat, lon: *lon, x: *x, y: *y },
                Some(shape) if lat.or(*lon).is_none() && x.or(*y).is_none() => {
                    return Ok(Located {
                        value: UnresolvedPoint::MiddleOf(shape.clone().into()),
                        place: point.place.clone(),
                    });
                }
                Some(_) => {
                    Err(point.error("this point is given twice").help("keep `from`, or the position"))?
                }
            },
        };
        let origin = self.site.ok_or_else(InputErrors::default)?.origin();
        let value = Position::resolve(&Located { value: position, place: point.place.clone() }, origin)?;
        Ok(self.need(Located { value, place: point.place.clone() }, what)?)
    }

    fn need(&mut self, point: Located<GeoPoint>, what: &str) -> Result<Located<UnresolvedPoint>, InputError> {
        self.site.map_or(Ok(()), |site| site.check_covers(&point, what))?;
        self.needed.push(point.value);
        Ok(Located { value: UnresolvedPoint::At(point.value), place: point.place })
    }

    /// A path in the wrong place has many points off the terrain, for one reason: only the first is told.
    pub fn path(&mut self, path: &PathSpec) -> Result<UnresolvedRoute, InputErrors> {
        let what = |number: usize| format!("point {number} of the route");
        let file = match &path.value {
            ShortOrLong::Short(name)
                if !name.contains(['.', '/', '\\']) || self.named.routes.contains_key(name) =>
            {
                let name: Name = Located { value: name.clone(), place: path.place.clone() };
                let named =
                    &self.named.routes[find(&name, "route", self.named.routes.keys().map(String::as_str))?];
                match &named.value {
                    ShortOrLong::Short(file) => {
                        Located { value: RouteSpec::file(file), place: named.place.clone() }
                    }
                    ShortOrLong::Long(_) => return self.path(named),
                }
            }
            ShortOrLong::Short(file) => Located { value: RouteSpec::file(file), place: path.place.clone() },
            ShortOrLong::Long(ListOrMap::Keys(keys)) => {
                Located { value: keys.clone(), place: path.place.clone() }
            }
            ShortOrLong::Long(ListOrMap::List(points)) => {
                let spots = (1..).zip(points).map(|(number, point)| self.spot(point, &what(number)));
                return Ok(UnresolvedRoute {
                    spots: spots.collect::<Result<_, _>>()?,
                    ..UnresolvedRoute::default()
                });
            }
        };
        let Waypoints { points, details } = RouteSpec::waypoints(&file, self.site, self.warnings)?;
        let spots = (1..).zip(points).map(|(number, point)| self.need(point, &what(number)));
        Ok(UnresolvedRoute { spots: spots.collect::<Result<_, _>>()?, details })
    }

    /// The points that are written out in a [`Self::path`], which has passed its checks. A file has none.
    pub fn written_points<'b>(&'b self, path: &'b PathSpec) -> &'b [PointSpec] {
        match &path.value {
            ShortOrLong::Short(name) => match self.named.routes.get(name) {
                Some(named) if matches!(named.value, ShortOrLong::Long(_)) => self.written_points(named),
                _ => &[],
            },
            ShortOrLong::Long(ListOrMap::Keys(_)) => &[],
            ShortOrLong::Long(ListOrMap::List(points)) => points,
        }
    }

    /// For each point of a craft's path, the height that the mission or the file gives it.
    pub fn heights(
        &self,
        spec: &PathSpec,
        path: &UnresolvedRoute,
        medium: Medium,
        world: &World,
    ) -> Result<Vec<Option<Height>>, InputError> {
        match self.written_points(spec) {
            [] => heights::of_file(path, medium, world).map_err(|error| error.or_at(&spec.place)),
            points => points.iter().map(|point| self.height(point)).collect(),
        }
    }

    /// Refuses a third number in points that have no use for one. It is most often the rest of a decimal comma.
    pub fn check_has_two_numbers<'b>(
        &self,
        points: impl IntoIterator<Item = &'b PointSpec>,
        user: &str,
    ) -> Result<(), InputError> {
        // A stored run must open, even if an earlier version let it through.
        for point in points.into_iter().filter(|_| !config::store::is_recalling()) {
            match &point.value {
                ShortOrLong::Short(name) => self.check_has_two_numbers(
                    self.named.places.get(name).filter(|it| matches!(it.value, ShortOrLong::Long(_))),
                    user,
                )?,
                ShortOrLong::Long(ListOrMap::List(numbers)) if numbers.len() == 3 => {
                    let error = point
                        .error(format!("this point has a third number, and {user} has no use for a height"));
                    return Err(error.help("write `[x, y]`, with decimal points, as in `[12.5, 40]`; a point that a craft shares is `{x, y, altitude}`"));
                }
                ShortOrLong::Long(_) => {}
            }
        }
        Ok(())
    }

    /// Refuses heights in an actor's point or path. Those that are not mere numbers matter only to one that `is_aloft`.
    pub fn check_actor_has_no_heights(
        &self,
        point: Option<&PointSpec>,
        path: Option<(&PathSpec, &UnresolvedRoute)>,
        is_aloft: bool,
    ) -> Result<(), InputError> {
        let points = || point.into_iter().chain(path.iter().flat_map(|(spec, _)| self.written_points(spec)));
        self.check_has_two_numbers(points(), "an actor")?;
        let written =
            points().find(|point| matches!(self.height(point), Ok(Some(_)))).map(|point| &point.place);
        let in_file = path.filter(|(_, path)| !path.details.heights.is_empty()).map(|(spec, _)| &spec.place);
        match written.or(in_file).filter(|_| is_aloft && !config::store::is_recalling()) {
            Some(place) => Err(place
                .error("an actor keeps to its one `altitude`, so these heights would not be flown")
                .help("take them out, or add `heights: ignore` beside the route's `file`; only a vehicle climbs from point to point")),
            None => Ok(()),
        }
    }

    /// The height that a [`Self::spot`] gives.
    pub fn height(&self, point: &PointSpec) -> Result<Option<Height>, InputError> {
        match &point.value {
            ShortOrLong::Short(name) => self.height(&self.named.places[name]),
            ShortOrLong::Long(ListOrMap::List(numbers)) => {
                Ok(numbers.get(2).map(|altitude| Height::Altitude(**altitude)))
            }
            ShortOrLong::Long(ListOrMap::Keys(keys)) => Height::of(keys.altitude, keys.elevation, keys.depth)
                .map_err(|error| error.or_at(&point.place)),
        }
    }

    fn site(&self) -> &'a Site {
        self.site.expect("there is a world only if there is a site")
    }

    /// Where a spot is on the ground.
    pub fn locate(
        &mut self,
        spot: &Located<UnresolvedPoint>,
        world: &World,
    ) -> Result<Point2<f64>, InputError> {
        let shape = match &spot.value {
            UnresolvedPoint::At(point) => return Ok(world.frame.to_local(*point)),
            UnresolvedPoint::MiddleOf(shape) => shape,
        };
        let found = self.site().shapes(shape, world, self.warnings)?;
        let count = found.len();
        let middle = GeometryCollection(found).centroid().filter(|_| count == 1).ok_or_else(|| {
            spot.error(format!("this gives {count} features, and a point needs one"))
                .help("pick one with `where`")
        })?;
        Ok(Point2::new(middle.x(), middle.y()))
    }

    pub fn point(&mut self, point: &PointSpec, world: &World) -> Result<Point2<f64>, InputErrors> {
        let spot = self.spot(point, "this point")?;
        let located = self.locate(&spot, world)?;
        Ok(placement::check_has_ground(located, world)
            .map(|()| located)
            .map_err(|error| error.or_at(&spot.place))?)
    }

    pub fn lay(&mut self, path: &UnresolvedRoute, world: &World) -> Result<Vec<Point2<f64>>, InputError> {
        let points = path.spots.iter().map(|spot| self.locate(spot, world)).collect::<Result<Vec<_>, _>>()?;
        crate::path::check_length(path, &points).map(|()| points)
    }

    /// A path, and its points, which must all be on the ground.
    pub fn points(
        &mut self,
        spec: &PathSpec,
        world: &World,
    ) -> Result<(UnresolvedRoute, Vec<Point2<f64>>), InputErrors> {
        let path = self.path(spec)?;
        let points = self.lay(&path, world)?;
        for (point, spot) in points.iter().zip(&path.spots) {
            placement::check_has_ground(*point, world).map_err(|error| error.or_at(&spot.place))?;
        }
        match points.is_empty() {
            true => Err(spec.error("this route has no points").help("add some").into()),
            false => Ok((path, points)),
        }
    }

    /// Reads the named places and routes, so that the ground will hold them.
    pub fn collect_named_points(&mut self, errors: &mut InputErrors) {
        for (name, point) in self.named.places {
            errors.keep(
                self.spot(
                    &Located { value: ShortOrLong::Short(name.clone()), place: point.place.clone() },
                    "",
                ),
            );
        }
        for (name, path) in self.named.routes {
            errors.keep(
                self.path(&Located { value: ShortOrLong::Short(name.clone()), place: path.place.clone() }),
            );
        }
    }

    /// Puts the named places, routes and zones into a script. The site's zones keep their names there.
    pub fn fill_in(&mut self, script: &mut MissionOutline, world: &World, errors: &mut InputErrors) {
        for (name, spec) in self.named.places {
            let point = errors.keep(self.point(spec, world)).unwrap_or_default();
            if let Some(obstacle) = placement::obstacle_at(point, world) {
                let warning = spec.error(format!("the place `{name}` is inside or under {obstacle}"));
                self.warnings.push(warning.help("move it, if a vehicle is to go there"));
            }
            script.places.insert(name.clone(), point.into());
        }
        for (name, path) in self.named.routes {
            let named = Located { value: ShortOrLong::Short(name.clone()), place: path.place.clone() };
            let route = errors.keep(self.points(&named, world)).and_then(|(_, points)| Route::new(points));
            script.routes.extend(route.map(|route| (name.clone(), route)));
        }
        for zone in &world.zones {
            script
                .zones
                .entry(zone.name.clone())
                .or_insert(PolygonSet(Vec::new()))
                .0
                .push(zone.polygon().clone());
        }
        for (name, shape) in self.named.zones {
            let region = errors.keep(self.region(shape, world));
            script.zones.insert(name.clone(), region.unwrap_or(PolygonSet(Vec::new())));
        }
    }

    fn region(&mut self, shape: &Located<ShapeSpec>, world: &World) -> Result<PolygonSet, InputError> {
        let polygon = |geometry| match geometry {
            Geometry::Polygon(polygon) => Some(polygon),
            Geometry::LineString(ring) if ring.is_closed() => Some(geo::Polygon::new(ring, Vec::new())),
            _ => None,
        };
        let polygons: Option<Vec<_>> =
            self.site().zone(shape, world, self.warnings)?.into_iter().map(polygon).collect();
        let polygons = polygons.ok_or_else(|| {
            shape.error("a zone needs areas, and is given points or lines").help("add a `width`")
        })?;
        let ground = self.site().area_of_zones(world);
        match polygons
            .iter()
            .filter_map(world::MapRectangle::of)
            .any(|area| area.intersection(ground).is_some())
        {
            true => Ok(PolygonSet(polygons)),
            false => Err(shape.error("this zone is off the site").help("move it, or raise `site.margin`")),
        }
    }
}
