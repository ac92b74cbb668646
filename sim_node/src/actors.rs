//! Actors on the move. They follow their paths whatever is in the way.

use missions::{ActorPlan, Journey};
use nalgebra::{Isometry3, Point2, Vector3};
use world::objects::Object;
use world::{Ground, Motion, Route};

pub(crate) struct Actor<'a> {
    pub plan: &'a ActorPlan,
    id: u32,
    pub is_present: bool,
    position: Point2<f64>,
    yaw: f64,
    altitude: f64,
    /// With how far along it is.
    journey: Option<(Journey, f64)>,
    /// Whether sensors and the record have yet to hear of a change.
    pub has_changed: bool,
}

impl<'a> Actor<'a> {
    pub fn new(plan: &'a ActorPlan, id: u32) -> Self {
        let ActorPlan { position, yaw, altitude, is_present, .. } = *plan;
        let journey = plan.journey.clone().map(|journey| (journey, 0.0));
        Self { plan, id, is_present, position, yaw, altitude, journey, has_changed: is_present }
    }

    pub fn set_present(&mut self, is_present: bool) {
        (self.is_present, self.has_changed) = (is_present, true);
    }

    pub fn put(&mut self, [x, y, altitude]: [f64; 3], yaw: f64) {
        (self.position, self.altitude, self.yaw) = (Point2::new(x, y), altitude, yaw);
        (self.journey, self.has_changed) = (None, true);
    }

    /// Sets out from where it is; or with no speed, is at the last point at once.
    pub fn go(&mut self, points: &[Point2<f64>], speed: Option<f64>) {
        match speed.zip(Route::new([self.position].iter().chain(points).copied())) {
            Some((speed, route)) => self.journey = Some((Journey { route, speed, repeats: false }, 0.0)),
            None => {
                let end = points.last().unwrap_or(&self.position);
                self.put([end.x, end.y, self.altitude], self.yaw);
            }
        }
    }

    pub fn advance(&mut self, seconds: f64) {
        let Some((Journey { route, speed, repeats }, station)) =
            self.journey.as_mut().filter(|_| self.is_present)
        else {
            return;
        };
        *station += *speed * seconds;
        *station = if *repeats { *station % route.length() } else { station.min(route.length()) };
        (self.position, self.yaw, self.has_changed) =
            (route.point_at(*station), route.yaw_at(*station), true);
        if *station == route.length() {
            self.journey = None;
        }
    }

    pub fn position(&self) -> Option<Point2<f64>> {
        self.is_present.then_some(self.position)
    }

    /// It stays upright.
    pub fn motion(&self, ground: &Ground) -> Option<Motion> {
        let height = ground.at(self.position()?).map_or(0.0, |ground| ground.height) + self.altitude;
        Some(Motion {
            world_from_body: Isometry3::new(self.position.coords.push(height), Vector3::z() * self.yaw),
            velocity: Vector3::x() * self.journey.as_ref().map_or(0.0, |(journey, _)| journey.speed),
            angular_velocity: Vector3::zeros(),
        })
    }

    pub fn object(&self, ground: &Ground) -> Option<Object> {
        Some(Object { id: self.id, pose: self.motion(ground)?.world_from_body, ..self.plan.object.clone() })
    }
}
