//! The built-in guidance of a craft: from a route or a manoeuvre to a speed, a climb and a turn.

mod course;
mod landing;

use std::f64::consts::TAU;

use nalgebra::{Point2, Point3, Rotation2, Vector2};
use tasks::RouteProgress;
use vehicles::{Craft, Twist};
use world::{Fire, Manoeuvre, Motion, Route, TargetHeight, World};

use self::course::{CraftGuidance, GuidanceLine};
use self::landing::LandingGuidance;
use crate::waypoint::APPROVAL_SHARE;

/// Flies or swims one task. A craft that is on the ground first takes off, the way that it faces.
#[derive(Clone, Debug)]
pub struct CraftNavigator {
    task: NavigatorTask,
    /// Where it was on the ground, until it has climbed clear.
    departure: Option<GuidanceLine>,
}

#[derive(Clone, Debug)]
enum NavigatorTask {
    Route {
        route: Route,
        approved: RouteProgress,
        reach: f64,
    },
    Hold {
        line: GuidanceLine,
        level: TargetHeight,
        climb_rate: f64,
        turn_rate: f64,
    },
    Loiter {
        ring: Route,
        height: f64,
    },
    /// With the ring that it last drew, and the fire that this was round.
    FollowFire {
        standoff: f64,
        height: f64,
        drawn: Option<(Route, Box<Fire>)>,
    },
    Land(LandingGuidance),
}

impl CraftNavigator {
    /// Passes within `reach` of each waypoint of a route with heights, of which so many are behind it.
    pub fn on_route(route: Route, reached: usize, reach: f64) -> Self {
        let approved = RouteProgress::resumed(&route, APPROVAL_SHARE * reach, reached);
        Self { task: NavigatorTask::Route { route, approved, reach }, departure: None }
    }

    /// Begins a manoeuvre from where a craft is.
    pub fn in_manoeuvre(manoeuvre: Manoeuvre, motion: &Motion) -> Self {
        let hold = |yaw: Option<f64>, level, rates: [Option<f64>; 2]| {
            let [climb_rate, turn_rate] = rates.map(|rate| rate.unwrap_or(f64::INFINITY));
            NavigatorTask::Hold {
                line: GuidanceLine::new(motion.point(), yaw.unwrap_or(motion.yaw())),
                level,
                climb_rate,
                turn_rate,
            }
        };
        let task = match manoeuvre {
            Manoeuvre::TakeOff { height } => hold(None, TargetHeight::Height(height), [None; 2]),
            Manoeuvre::Hold { yaw, level, climb_rate, turn_rate } => {
                hold(yaw, level, [climb_rate, turn_rate])
            }
            Manoeuvre::Loiter { centre, radius, is_clockwise, height } => {
                NavigatorTask::Loiter { ring: circle(centre.into(), radius, is_clockwise), height }
            }
            Manoeuvre::FollowFire { standoff, height } => {
                NavigatorTask::FollowFire { standoff, height, drawn: None }
            }
            Manoeuvre::Land { place, yaw, glide_slope } => {
                NavigatorTask::Land(LandingGuidance::new(place.into(), yaw, glide_slope, motion))
            }
        };
        Self { task, departure: None }
    }

    /// What a craft that believes itself in `motion` should do now; `None` once there is nothing to do.
    pub fn steer(&mut self, craft: &Craft, motion: &Motion, speed: f64, world: &World) -> Option<Twist> {
        let course = CraftGuidance::new(craft, motion, speed);
        if let NavigatorTask::Route { route, approved, .. } = &mut self.task {
            approved.advance(route, course.point);
        }
        if !matches!(&self.task, NavigatorTask::Land(landing) if !landing.needs_hop(craft, &course))
            && let Some(twist) = self.depart(craft, &course)
        {
            return Some(twist);
        }
        match &mut self.task {
            NavigatorTask::Route { route, approved, reach } => course.along_route(route, approved, *reach),
            NavigatorTask::Hold { line, level, climb_rate, turn_rate } => {
                let twist = course.holding(line, course.climb_to_level(*level, world));
                Some(Twist {
                    climb: twist.climb.clamp(-*climb_rate, *climb_rate),
                    yaw_rate: twist.yaw_rate.clamp(-*turn_rate, *turn_rate),
                    ..twist
                })
            }
            NavigatorTask::Loiter { ring, height } => Some(course.round(ring, *height)),
            NavigatorTask::FollowFire { standoff, height, drawn } => {
                let fire = world.fire.as_ref()?;
                if drawn.as_ref().is_none_or(|(_, before)| before != fire) {
                    *drawn = Some((outside(fire, *standoff)?, fire.clone()));
                }
                drawn.as_ref().map(|(ring, _)| course.round(ring, *height))
            }
            NavigatorTask::Land(landing) => Some(landing.steer(craft, course, world)),
        }
    }

    fn depart(&mut self, craft: &Craft, course: &CraftGuidance) -> Option<Twist> {
        /// It climbs straight until it is so many metres up, if it hovers and if it does not.
        const CLEAR: [f64; 2] = [0.7, 15.0];
        if craft.is_on_ground() && self.departure.is_none() {
            self.departure = Some(GuidanceLine::new(course.point, course.yaw));
        }
        let clear = CLEAR[usize::from(!craft.envelope().hovers())];
        self.departure = self.departure.filter(|runway| course.point.z < runway.point.z + clear);
        let (runway, climb) = (self.departure?, craft.envelope().climb_rate(course.speed));
        Some(match craft.envelope().hovers() {
            true => course.holding(&runway, climb / 2.0),
            false => course.along_runway(&runway, climb),
        })
    }
}

fn circle(centre: Point2<f64>, radius: f64, is_clockwise: bool) -> Route {
    const SIDES: u32 = 90;
    let step = TAU / f64::from(SIDES) * if is_clockwise { -1.0 } else { 1.0 };
    let points = (0..=SIDES)
        .map(|side| centre + Rotation2::new(step * f64::from(side)) * Vector2::x() * radius.max(0.1));
    Route::new(points).expect("its points are apart")
}

/// A ring round a fire, `standoff` beyond its front, which cuts across any bay in that.
fn outside(fire: &Fire, standoff: f64) -> Option<Route> {
    let (front, unit): (Vec<_>, _) = (fire.front().collect(), circle(Point2::origin(), 1.0, false));
    Route::new(unit.waypoints().iter().filter_map(|outward| {
        let furthest = front
            .iter()
            .max_by(|a, b| a.coords.dot(&outward.coords).total_cmp(&b.coords.dot(&outward.coords)));
        Some(furthest? + outward.coords * standoff)
    }))
}

fn lifted(point: Point2<f64>, height: f64) -> Point3<f64> {
    point.coords.push(height).into()
}
