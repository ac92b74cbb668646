//! The places, routes and zones of a mission, and the keys that name or give one.

use geo::{Centroid, Geometry, GeometryCollection};
use input::{Either, Fault, Faults, Placed};
use nalgebra::Point2;
use record::{Region, Script};
use serde::Deserialize;
use terrain_data::routes::RouteSpec;
use terrain_data::{Coordinate, ListOrKeys, Position, ShapeSpec, Site};
use world::{GeoPoint, Route, World};

use crate::heights::{Altitude, Depth, Elevation, Height};
use crate::names::{Name, find};
use crate::placement;
use crate::spec::MissionSpec;

/// A place's name, `[x, y]`, `[x, y, altitude]`, or keys.
pub(crate) type PointSpec = Placed<Either<String, ListOrKeys<Coordinate, PointKeys>>>;
/// A route's name, a file's, a list of points, or `{file, name, crs, points}`.
pub(crate) type PathSpec = Placed<Either<String, ListOrKeys<PointSpec, RouteSpec>>>;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PointKeys {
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

/// A point as far as it is known before the ground is.
#[derive(Clone)]
pub(crate) enum Spot {
    At(GeoPoint),
    MiddleOf(Box<ShapeSpec>),
}

pub(crate) type Path = Vec<Placed<Spot>>;

/// Reads points and paths.
pub(crate) struct Surveyor<'a> {
    pub spec: &'a MissionSpec,
    /// `None` if it has faults of its own.
    pub site: Option<&'a Site>,
    pub warnings: &'a mut Vec<Fault>,
    /// All the points so far, which the ground must hold.
    pub needed: Vec<GeoPoint>,
}

impl<'a> Surveyor<'a> {
    pub fn new(spec: &'a MissionSpec, site: Option<&'a Site>, warnings: &'a mut Vec<Fault>) -> Self {
        Self { spec, site, warnings, needed: Vec::new() }
    }

    pub fn spot(&mut self, point: &PointSpec, what: &str) -> Result<Placed<Spot>, Faults> {
        let position = match &point.value {
            Either::Short(name) => {
                let name = Placed { value: name.clone(), place: point.place.clone() };
                let named =
                    &self.spec.places[find(&name, "place", self.spec.places.keys().map(String::as_str))?];
                if matches!(named.value, Either::Short(_)) {
                    Err(named
                        .fault("a place needs a position")
                        .help("give `[x, y]`, `{lat, lon}` or `{from}`"))?;
                }
                return self.spot(named, &format!("the place `{}`", name.value));
            }
            Either::Long(ListOrKeys::List(pair)) => match pair[..] {
                [x, y] | [x, y, _] => Position { lat: None, lon: None, x: Some(x), y: Some(y) },
                _ => Err(point.fault("this is not a whole position").help("give `[x, y]`"))?,
            },
            Either::Long(ListOrKeys::Keys(PointKeys { lat, lon, x, y, from, .. })) => match from {
                None => Position { lat: *lat, lon: *lon, x: *x, y: *y },
                Some(shape) if lat.or(*lon).is_none() && x.or(*y).is_none() => {
                    return Ok(Placed {
                        value: Spot::MiddleOf(shape.clone().into()),
                        place: point.place.clone(),
                    });
                }
                Some(_) => {
                    Err(point.fault("this point is given twice").help("keep `from`, or the position"))?
                }
            },
        };
        let origin = self.site.ok_or_else(Faults::default)?.origin();
        let value = Position::resolve(&Placed { value: position, place: point.place.clone() }, origin)?;
        Ok(self.need(Placed { value, place: point.place.clone() }, what)?)
    }

    fn need(&mut self, point: Placed<GeoPoint>, what: &str) -> Result<Placed<Spot>, Fault> {
        self.site.map_or(Ok(()), |site| site.check_covers(&point, what))?;
        self.needed.push(point.value);
        Ok(Placed { value: Spot::At(point.value), place: point.place })
    }

    /// A path in the wrong place has many points off the terrain, for one reason: only the first is told.
    pub fn path(&mut self, path: &PathSpec) -> Result<Path, Faults> {
        let what = |number: usize| format!("point {number} of the route");
        let file = match &path.value {
            Either::Short(name)
                if !name.contains(['.', '/', '\\']) || self.spec.routes.contains_key(name) =>
            {
                let name: Name = Placed { value: name.clone(), place: path.place.clone() };
                let named =
                    &self.spec.routes[find(&name, "route", self.spec.routes.keys().map(String::as_str))?];
                match &named.value {
                    Either::Short(file) => {
                        Placed { value: RouteSpec::file(file), place: named.place.clone() }
                    }
                    Either::Long(_) => return self.path(named),
                }
            }
            Either::Short(file) => Placed { value: RouteSpec::file(file), place: path.place.clone() },
            Either::Long(ListOrKeys::Keys(keys)) => Placed { value: keys.clone(), place: path.place.clone() },
            Either::Long(ListOrKeys::List(points)) => {
                return (1..).zip(points).map(|(number, point)| self.spot(point, &what(number))).collect();
            }
        };
        let points = RouteSpec::waypoints(&file, self.site, self.warnings)?;
        Ok((1..)
            .zip(points)
            .map(|(number, point)| self.need(point, &what(number)))
            .collect::<Result<_, _>>()?)
    }

    /// The heights that the points of a [`Self::path`] give, which has passed its checks. A file's are not read.
    fn written_heights(&self, path: &PathSpec) -> Result<Option<Vec<Option<Height>>>, Fault> {
        match &path.value {
            Either::Short(name) => match self.spec.routes.get(name) {
                Some(named) if matches!(named.value, Either::Long(_)) => self.written_heights(named),
                _ => Ok(None),
            },
            Either::Long(ListOrKeys::Keys(_)) => Ok(None),
            Either::Long(ListOrKeys::List(points)) => {
                points.iter().map(|point| self.height(point)).collect::<Result<_, _>>().map(Some)
            }
        }
    }

    /// The same for a craft, with a warning if they are in a file.
    pub fn heights(&mut self, path: &PathSpec) -> Result<Vec<Option<Height>>, Fault> {
        let heights = self.written_heights(path)?;
        if heights.is_none() {
            let warning = path.fault(
                "any heights in this route's file are not read: the vehicle's own `altitude`, `elevation` or `depth` serves every point",
            );
            self.warnings.push(warning.help("for heights that differ, list the points in the mission"));
        }
        Ok(heights.unwrap_or_default())
    }

    /// Warns of heights in an actor's point or path, which has passed its checks. A file's matter only to one `aloft`.
    pub fn pass_over_heights(
        &mut self,
        point: Option<&PointSpec>,
        path: Option<&PathSpec>,
        is_aloft: bool,
    ) -> Result<(), Fault> {
        let mut places = Vec::new();
        if let Some(point) = point {
            places.extend(self.height(point)?.map(|_| &point.place));
        }
        if let Some(path) = path {
            let has_heights =
                self.written_heights(path)?.map_or(is_aloft, |all| all.iter().any(Option::is_some));
            places.extend(has_heights.then_some(&path.place));
        }
        self.warnings.extend(places.into_iter().map(|place| {
            place
                .fault("any heights in an actor's points are not used: it keeps to its one `altitude`")
                .help("give the actor that; only a vehicle can climb from point to point")
        }));
        Ok(())
    }

    /// The height that a [`Self::spot`] gives.
    pub fn height(&self, point: &PointSpec) -> Result<Option<Height>, Fault> {
        match &point.value {
            Either::Short(name) => self.height(&self.spec.places[name]),
            Either::Long(ListOrKeys::List(numbers)) => {
                Ok(numbers.get(2).map(|altitude| Height::Altitude(**altitude)))
            }
            Either::Long(ListOrKeys::Keys(keys)) => Height::of(keys.altitude, keys.elevation, keys.depth)
                .map_err(|fault| fault.or_at(&point.place)),
        }
    }

    fn site(&self) -> &'a Site {
        self.site.expect("there is a world only if there is a site")
    }

    /// Where a spot is on the ground.
    pub fn locate(&mut self, spot: &Placed<Spot>, world: &World) -> Result<Point2<f64>, Fault> {
        let shape = match &spot.value {
            Spot::At(point) => return Ok(world.frame.to_local(*point)),
            Spot::MiddleOf(shape) => shape,
        };
        let found = self.site().shapes(shape, world, self.warnings)?;
        let count = found.len();
        let middle = GeometryCollection(found).centroid().filter(|_| count == 1).ok_or_else(|| {
            spot.fault(format!("this gives {count} features, and a point needs one"))
                .help("pick one with `where`")
        })?;
        Ok(Point2::new(middle.x(), middle.y()))
    }

    pub fn point(&mut self, point: &PointSpec, world: &World) -> Result<Point2<f64>, Faults> {
        let spot = self.spot(point, "this point")?;
        let located = self.locate(&spot, world)?;
        Ok(placement::check_has_ground(located, world)
            .map(|()| located)
            .map_err(|fault| fault.or_at(&spot.place))?)
    }

    pub fn lay(&mut self, path: &Path, world: &World) -> Result<Vec<Point2<f64>>, Fault> {
        let points = path.iter().map(|spot| self.locate(spot, world)).collect::<Result<Vec<_>, _>>()?;
        crate::limits::check_length(path, &points).map(|()| points)
    }

    pub fn points(&mut self, path: &PathSpec, world: &World) -> Result<Vec<Point2<f64>>, Faults> {
        let spots = self.path(path)?;
        let points = self.lay(&spots, world)?;
        for (point, spot) in points.iter().zip(&spots) {
            placement::check_has_ground(*point, world).map_err(|fault| fault.or_at(&spot.place))?;
        }
        match points.is_empty() {
            true => Err(path.fault("this route has no points").help("add some").into()),
            false => Ok(points),
        }
    }

    /// Reads the named places and routes, so that the ground will hold them.
    pub fn survey_named(&mut self, faults: &mut Faults) {
        for (name, point) in &self.spec.places {
            faults.keep(
                self.spot(&Placed { value: Either::Short(name.clone()), place: point.place.clone() }, ""),
            );
        }
        for (name, path) in &self.spec.routes {
            faults.keep(self.path(&Placed { value: Either::Short(name.clone()), place: path.place.clone() }));
        }
    }

    /// Puts the named places, routes and zones into a script. The site's zones keep their names there.
    pub fn fill_in(&mut self, script: &mut Script, world: &World, faults: &mut Faults) {
        for (name, spec) in &self.spec.places {
            let point = faults.keep(self.point(spec, world)).unwrap_or_default();
            if let Some(obstacle) = placement::obstacle_at(point, world) {
                let warning = spec.fault(format!("the place `{name}` is inside or under {obstacle}"));
                self.warnings.push(warning.help("move it, if a vehicle is to go there"));
            }
            script.places.insert(name.clone(), point.into());
        }
        for (name, path) in &self.spec.routes {
            let named = Placed { value: Either::Short(name.clone()), place: path.place.clone() };
            let route = faults.keep(self.points(&named, world)).and_then(Route::new);
            script.routes.extend(route.map(|route| (name.clone(), route)));
        }
        for zone in &world.zones {
            script
                .zones
                .entry(zone.name.clone())
                .or_insert(Region(Vec::new()))
                .0
                .push(zone.polygon().clone());
        }
        for (name, shape) in &self.spec.zones {
            let region = faults.keep(self.region(shape, world));
            script.zones.insert(name.clone(), region.unwrap_or(Region(Vec::new())));
        }
    }

    fn region(&mut self, shape: &Placed<ShapeSpec>, world: &World) -> Result<Region, Fault> {
        let polygon = |geometry| match geometry {
            Geometry::Polygon(polygon) => Some(polygon),
            Geometry::LineString(ring) if ring.is_closed() => Some(geo::Polygon::new(ring, Vec::new())),
            _ => None,
        };
        let polygons: Option<Vec<_>> =
            self.site().shapes(shape, world, self.warnings)?.into_iter().map(polygon).collect();
        let polygons = polygons.ok_or_else(|| {
            shape.fault("a zone needs areas, and is given points or lines").help("add a `width`")
        })?;
        let ground = world.ground.base().area();
        match polygons.iter().filter_map(world::Area::of).any(|area| area.intersection(ground).is_some()) {
            true => Ok(Region(polygons)),
            false => Err(shape.fault("this zone is off the site").help("move it, or raise `site.margin`")),
        }
    }
}
