//! The checks that need the ground: that routes lie on it, and that vehicles can start.

use config::{InputError, InputErrors};
use nalgebra::{Point2, Point3, Rotation2, Vector2, Vector3};
use scenario::{Action, ActorPlan, Scenario};
use vehicles::{MovingObject, Vehicle, resolve_contacts};
use world::objects::{Object, ObjectClass, ObjectSet};
use world::{Route, Tick, World};

type Triangle = [Point3<f64>; 3];

/// A vehicle's first route.
pub(crate) fn lay_route(route: Option<Route>, reach: f64) -> Result<Route, InputError> {
    let goes_somewhere = |route: &Route| {
        route.point(0).is_some_and(|start| route.points().any(|point| (point - start).norm() > reach))
    };
    route.filter(goes_somewhere).ok_or_else(|| {
        InputError::new(format!(
            "the whole route is within {reach} m of its start, so standing still would complete it"
        ))
        .help("lengthen the route, or lower `reach`")
    })
}

pub(crate) fn check_has_ground(point: Point2<f64>, world: &World) -> Result<(), InputError> {
    let error = || InputError::new(format!("there is no ground at {}", world.frame.to_geo(point)));
    world
        .ground
        .at(point)
        .map(drop)
        .ok_or_else(|| error().help("move the point, add data, or raise `site.margin`"))
}

/// The solid scenery that is straight above a point of the ground.
pub(crate) fn obstacle_at(point: Point2<f64>, world: &World) -> Option<&Object> {
    let ground = Point3::from(point.coords.push(world.ground.at(point)?.height));
    let is_above = |corners: &Triangle| corners.iter().any(|corner| corner.z > ground.z);
    on_vertical(ground, world).find(|(_, triangles)| triangles.iter().any(is_above)).map(|(object, _)| object)
}

/// The scenery that has this point inside it. It has a face below, and its nearest face above looks up, as no ceiling does.
fn solid_round(point: Point3<f64>, world: &World) -> Option<&Object> {
    let rise_and_facing = |[a, b, c]: &Triangle| {
        let normal = (b - a).cross(&(c - a));
        (normal.dot(&(a - point)) / normal.z, normal.z)
    };
    let encloses = |(_, triangles): &(&Object, Vec<Triangle>)| {
        let (above, below): (Vec<_>, Vec<_>) =
            triangles.iter().map(rise_and_facing).partition(|(rise, _)| *rise > 0.0);
        !below.is_empty()
            && above.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).is_some_and(|(_, facing)| facing > 0.0)
    };
    on_vertical(point, world).find(encloses).map(|(object, _)| object)
}

/// The solid triangles that the vertical through a point passes through, object by object.
fn on_vertical(point: Point3<f64>, world: &World) -> impl Iterator<Item = (&Object, Vec<Triangle>)> {
    /// In metres.
    const TALLEST: f64 = 40.0;
    let covers = move |corners: &Triangle| {
        let [a, b, c] = corners.map(|corner| corner.xy() - point.xy());
        let sides = [a.perp(&b), b.perp(&c), c.perp(&a)];
        sides.iter().all(|side| *side >= 0.0) != sides.iter().all(|side| *side <= 0.0)
    };
    let may_cover = move |object: &&Object| {
        let ([bottom, top], radius) = object.bounding_capsule();
        (point - bottom).xy().norm() <= radius + (top - bottom).xy().norm() + 1e-3
    };
    let near = world.scenery.near(point, TALLEST).into_iter().filter(may_cover);
    near.map(move |object| {
        (object, object.solid_triangles(point, TALLEST).into_iter().filter(covers).collect())
    })
}

pub(crate) fn check_on_ground(route: &Route, half_track: f64, world: &World) -> Result<(), InputError> {
    let is_off = |&station: &f64| {
        let left = Rotation2::new(route.yaw_at(station)) * Vector2::y() * half_track;
        [-left, left].into_iter().any(|side| world.ground.at(route.point_at(station) + side).is_none())
    };
    route.stations_every(0.5).find(is_off).map_or(Ok(()), |station| {
        let place = world.frame.to_geo(route.point_at(station));
        Err(InputError::new(format!("the route runs off the terrain {station:.0} m from its start, at {place}"))
            .help("the elevation data end there or have a hole, as `fieldtrial terrain info` shows; move the route, or add data"))
    })
}

/// An actor keeps to the ground, or to a height above it, so the ground must be known wherever it is sure to go.
pub(crate) fn check_actors_have_ground(scenario: &Scenario, errors: &mut InputErrors) {
    // A stored run must open, even if an earlier version let it through.
    if config::store::is_recalling() {
        return;
    }
    for (index, plan) in scenario.actors.iter().enumerate().filter(|(_, plan)| plan.craft.is_none()) {
        let moves = scenario.actions().filter_map(|action| match action {
            Action::Move { actor, points, speed } if *actor == index => Some((points, speed.is_some())),
            _ => None,
        });
        let moves: Vec<_> = moves.collect();
        // It sets out from where it then is, which is known only if nothing else moves it.
        let start =
            (moves.len() == 1 && plan.journey.is_none() && !plan.is_external).then_some(&plan.position);
        let ways = moves.iter().filter(|(_, travels)| *travels);
        let ways = ways.filter_map(|(points, _)| Route::new(start.into_iter().chain(*points).copied()));
        let mut routes = plan.journey.iter().map(|journey| journey.route.clone()).chain(ways);
        let checked = check_has_ground(plan.position, &scenario.world)
            .and_then(|()| routes.try_for_each(|route| check_on_ground(&route, 0.0, &scenario.world)));
        errors.keep(checked.map_err(|error| InputError {
            message: format!("`{}` would have no ground under it: {}", plan.name, error.message),
            ..error.or_at(&plan.place).help("the elevation data end there or have a hole; move the actor or its route, lower its `scatter`, or add data")
        }));
    }
}

/// A vehicle that starts in a collision would fail through no error of its driver.
pub(crate) fn check_starts_are_clear(scenario: &Scenario) -> Result<(), InputError> {
    // Only surfaces are touched, so a vehicle well inside a building or a solid touches nothing.
    for plan in &scenario.vehicles {
        let over = obstacle_at(plan.start.motion().position(), &scenario.world);
        let is_under = |object: &&Object| plan.start.motion().point().z < object.bounds().max.z.into();
        let building = over.filter(|object| object.class == ObjectClass::Building).filter(is_under);
        let [least, most] = plan.start.body_bounds();
        let middle = plan.start.motion().world_from_body * nalgebra::center(&least, &most);
        // A stored run must still open, wherever it began.
        let solid = || solid_round(middle, &scenario.world).filter(|_| !config::store::is_recalling());
        if let Some(outer) = building.or_else(solid) {
            let error = plan.place.error(format!("`{}` would start inside {outer}", plan.name));
            return Err(error.help("move its start"));
        }
    }
    let mut vehicles: Vec<Vehicle> = scenario.vehicles.iter().map(|plan| plan.start.clone()).collect();
    let placed = |(id, actor): (u32, &ActorPlan)| {
        let height =
            scenario.world.ground.at(actor.position).filter(|_| actor.is_present)?.height + actor.altitude;
        let pose = nalgebra::Isometry3::new(actor.position.coords.push(height), Vector3::z() * actor.yaw);
        Some(Object { id, pose, ..actor.object.clone() })
    };
    let actors = ObjectSet::new((1..).zip(&scenario.actors).filter_map(placed).collect());
    let world = World { movers: actors, ..scenario.world.clone() };
    let standing = |object: &Object| MovingObject { object: object.clone(), velocity: Vector3::zeros() };
    let actors: Vec<_> = world.movers.all().into_iter().map(standing).collect();
    resolve_contacts(&mut vehicles, &actors, &world, Tick::DURATION).first().map_or(Ok(()), |contact| {
        let (plan, other) = (&scenario.vehicles[contact.vehicle], scenario.name_of(contact.other, &world));
        Err(plan
            .place
            .error(format!("`{}` would start with its body against {other}", plan.name))
            .help("move its start"))
    })
}
