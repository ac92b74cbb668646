//! How high a craft is to be, and what follows for its routes and its start.

use std::sync::Arc;

use config::{InputError, SourceLocation, quantity};
use nalgebra::{Point2, Point3};
use terrain_data::HeightFrame;
use vehicles::{Craft, CraftModel};
use world::{Medium, Route, TargetHeight, World};

use crate::path::UnresolvedRoute;
use crate::placement;

quantity!(pub(crate) Altitude: LENGTH, 0.0..=20e3);
quantity!(pub(crate) Elevation: LENGTH, -11e3..=20e3);
quantity!(pub(crate) Depth: LENGTH, 0.0..=11e3);

/// A height as a mission gives it.
#[derive(Clone, Copy)]
pub(crate) enum Height {
    /// Above the ground.
    Altitude(f64),
    /// Above the zero of the elevation data.
    Elevation(f64),
    /// Below the sea.
    Depth(f64),
}

impl Height {
    /// From the three keys that can give one.
    pub fn of(
        altitude: Option<Altitude>,
        elevation: Option<Elevation>,
        depth: Option<Depth>,
    ) -> Result<Option<Self>, InputError> {
        let given = [
            altitude.map(|it| Self::Altitude(*it)),
            elevation.map(|it| Self::Elevation(*it)),
            depth.map(|it| Self::Depth(*it)),
        ];
        let mut given = given.into_iter().flatten();
        match (given.next(), given.next()) {
            (height, None) => Ok(height),
            _ => Err(InputError::new("the height is given twice")
                .help("keep one of `altitude`, `elevation` and `depth`")),
        }
    }

    pub fn missing(medium: Medium) -> InputError {
        match medium {
            Medium::Water => InputError::new("this does not say how deep").help("add `depth`"),
            _ => InputError::new("this does not say how high")
                .help("add `altitude`, above the ground, or `elevation`"),
        }
    }

    /// Its z at a point of the ground, for a craft. A hull comes no higher than awash.
    pub fn at(self, point: Point2<f64>, model: &CraftModel, world: &World) -> Result<f64, InputError> {
        let ground = world.ground.height_near(point);
        let height = match (self, model.medium()) {
            (Self::Altitude(altitude), _) => ground + altitude,
            (Self::Elevation(elevation), _) => elevation - world.frame.elevation_m,
            (Self::Depth(depth), Medium::Water) => world.depth_at(0.0) - depth,
            (Self::Depth(_), _) => {
                Err(InputError::new("an aircraft has no `depth`").help("give `altitude` or `elevation`"))?
            }
        };
        let (depth, place) = (world.depth_at(height), world.frame.to_geo(point));
        let needs_ground = matches!(self, Self::Altitude(_)) || height <= world.ground.height_at_most(point);
        // A stored run must open, even if an earlier version let it through.
        if needs_ground && !config::store::is_recalling() {
            placement::check_has_ground(point, world)?;
        }
        match model.medium() {
            _ if height < ground && world.ground.at(point).is_some() => {
                Err(InputError::new(format!("this is {:.1} m inside the ground at {place}", ground - height))
                    .help("raise it; under water, check `environment.sea_level`"))
            }
            Medium::Water if depth < 0.0 => {
                Err(InputError::new(format!("this is {:.1} m above the sea at {place}", -depth))
                    .help("lower it, or check `environment.sea_level`"))
            }
            Medium::Water => Ok(height.min(world.depth_at(0.0) - model.body_bounds()[1].z)),
            _ if depth > 0.0 => Err(InputError::new(format!("this is under the sea at {place}"))
                .help("give a higher `elevation`")),
            _ => Ok(height),
        }
    }

    /// For a craft that may be anywhere when it is told.
    pub fn level(self, model: &CraftModel, world: &World) -> Result<TargetHeight, InputError> {
        Ok(match (self, model.medium()) {
            (Self::Altitude(altitude), _) => TargetHeight::AboveGround(altitude),
            (Self::Elevation(elevation), _) => TargetHeight::Height(elevation - world.frame.elevation_m),
            (Self::Depth(depth), Medium::Water) => {
                TargetHeight::Height(world.depth_at(0.0) - depth.max(model.body_bounds()[1].z))
            }
            (Self::Depth(_), _) => TargetHeight::Height(self.at(Point2::origin(), model, world)?),
        })
    }
}

/// The heights of a route's file, in the frames that it states.
pub(crate) fn of_file(
    path: &UnresolvedRoute,
    medium: Medium,
    world: &World,
) -> Result<Vec<Option<Height>>, InputError> {
    let sea = world.datum.mean_sea_level();
    // A vehicle stands on our ground at its home, whatever height the plan's own map has there.
    let home = || {
        let first = path.spots.first().and_then(|spot| spot.place_on_earth()).map(|place| (place, 0.0));
        let (place, stated) =
            path.details.home.filter(|(place, _)| (place.lat, place.lon) != (0.0, 0.0)).or(first)?;
        let ground = world
            .ground
            .at(world.frame.to_local(place))
            .map(|ground| ground.height + world.frame.elevation_m);
        ground.or((stated.abs() > 0.0).then_some(stated + sea))
    };
    let height = |(frame, metres): (HeightFrame, f64)| {
        match frame {
        _ if metres.is_infinite() => Err(InputError::new("a height in this route's file is not a number")
            .help("write each as `30` or `100 ft`, or add `heights: ignore` beside `file`")),
        HeightFrame::AboveGround => Ok(Height::Altitude(metres)),
        HeightFrame::Elevation => Ok(Height::Elevation(metres)),
        HeightFrame::AboveSea => Ok(Height::Elevation(metres + sea)),
        HeightFrame::Depth => Ok(Height::Depth(metres)),
        // Under water, home is at the surface.
        HeightFrame::AboveHome if medium == Medium::Water => Ok(Height::Depth(-metres)),
        HeightFrame::AboveHome => home().map(|home| Height::Elevation(home + metres)).ok_or_else(|| {
            InputError::new("this plan's heights count from its home, where the ground is not known")
                .help("raise `site.margin` to take in the home, or give the home its height in the plan")
        }),
        HeightFrame::Unstated => Err(InputError::new(format!("this route's file has heights, such as {metres}, and does not say what they count from"))
            .help("add `heights` beside `file`: `altitude` above the ground, `elevation`, `depth`, or `ignore` for the vehicle's own height")),
    }
    };
    path.details.heights.iter().map(|own| own.map(height).transpose()).collect()
}

/// Gives each point its own height, or else the `usual` one.
pub(crate) fn lift(
    points: &[Point2<f64>],
    own: &[Option<Height>],
    usual: Option<Height>,
    model: &CraftModel,
    world: &World,
) -> Result<Vec<Point3<f64>>, InputError> {
    let lift = |(index, point): (usize, &Point2<f64>)| {
        let height =
            own.get(index).copied().flatten().or(usual).ok_or_else(|| Height::missing(model.medium()))?;
        Ok(point.coords.push(height.at(*point, model, world)?).into())
    };
    let lifted = points.iter().enumerate().map(lift).collect::<Result<Vec<Point3<f64>>, InputError>>()?;
    match lifted
        .windows(2)
        .position(|leg| (leg[1] - leg[0]).xy().norm() < 0.01 && (leg[1].z - leg[0].z).abs() > 0.01)
    {
        Some(leg) => {
            Err(InputError::new(format!("point {} is straight above or below the one before", leg + 2))
                .help("move it a little aside; to climb on the spot, use `take_off` or `hold`"))
        }
        None => Ok(lifted),
    }
}

/// A warning, if a route with heights passes through the ground. A take-off run does not count.
pub(crate) fn ground_contact_warning(
    route: &Route,
    place: &SourceLocation,
    world: &World,
) -> Option<InputError> {
    let is_buried = |&station: &f64| {
        let ground = world.ground.at(route.point_at(station));
        ground.zip(route.height_at(station)).is_some_and(|(ground, height)| height < ground.height - 0.5)
    };
    let station = route.stations_every(world.ground.base().spacing()).find(is_buried)?;
    let warning = place.error(format!("the route passes through the ground {station:.0} m from its start"));
    Some(warning.help("it runs straight from one point's height to the next; raise them, or add a point"))
}

/// A warning, if a route with heights passes over unknown ground where a craft would count as having left the site.
pub(crate) fn unknown_ground_warning(
    route: &Route,
    place: &SourceLocation,
    world: &World,
) -> Option<InputError> {
    let is_too_low = |&station: &f64| {
        let (point, ground) = (route.point_at(station), &world.ground);
        ground.at(point).is_none() && route.height_at(station) <= Some(ground.height_at_most(point))
    };
    let station = route.stations_every(world.ground.base().spacing()).find(is_too_low)?;
    let warning =
        place.error(format!("the route passes low over unknown ground {station:.0} m from its start"));
    Some(warning.help("a craft there has left the site; raise the route above all the ground, or add data"))
}

pub(crate) fn check_speed(speed: f64, model: &CraftModel) -> Result<(), InputError> {
    let (slowest, fastest) = (model.envelope.slowest, model.envelope.fastest);
    // Rounded inwards, so that either can be given.
    let (least, most) = ((slowest * 100.0 - 1e-9).ceil() / 100.0, (fastest * 100.0 + 1e-9).floor() / 100.0);
    let error = || InputError::new(format!("the {} cannot keep to {speed:.2} m/s", model.name));
    ((slowest - 1e-9..=fastest + 1e-9).contains(&speed))
        .then_some(())
        .ok_or_else(|| error().help(format!("give from {least} to {most} m/s")))
}

/// One that is `under_way` starts at its height; any other on its legs.
pub(crate) fn start(
    model: &Arc<CraftModel>,
    point: Point3<f64>,
    yaw: f64,
    under_way: Option<f64>,
    world: &World,
) -> Result<Craft, InputError> {
    match under_way {
        Some(speed) => Ok(Craft::launch(model.clone(), world, point, yaw, speed)),
        None => Craft::park(model.clone(), world, point.xy(), yaw).ok_or_else(|| {
            InputError::new("the craft cannot stand here")
                .help("move its start onto level ground, or give `airborne: true`")
        }),
    }
}
