//! From a station's order, which is given on the Earth, to an operator's intervention in the world.

use bridges::EarthFrame;
use bridges::stanag::{
    OrderRefusal, OrderedAltitude, OrderedCourse, OrderedSpeed, OrderedWaypoint, StationOrder,
};
use nalgebra::{Point2, Point3};
use scenario::Intervention;
use vehicles::{Craft, MotionLimits, Vehicle};
use world::{GeoPoint, Manoeuvre, TargetHeight, World};

const OFF_SITE: OrderRefusal = "a place that is off the site";
/// In radians: that of a usual instrument approach.
const GLIDE_SLOPE: f64 = 3f64.to_radians();

/// Reads the orders for one vehicle, as it is now.
pub(super) struct OrderTranslator<'a> {
    pub name: &'a str,
    pub vehicle: &'a Vehicle,
    pub world: &'a World,
    pub globe: EarthFrame,
}

impl OrderTranslator<'_> {
    pub fn read(&self, order: &StationOrder) -> Result<Intervention, OrderRefusal> {
        let (vehicle, motion) = (self.name.to_owned(), self.vehicle.motion());
        let (manoeuvre, speed) = match *order {
            StationOrder::Release => return Ok(Intervention::Release { vehicle }),
            StationOrder::Rates { turn_rate, climb_rate, pace } => {
                return self.rates(turn_rate, climb_rate, pace);
            }
            StationOrder::Follow { ref stops, pace } => {
                let points = stops.iter().map(|stop| self.point(Some(stop.place), stop.altitude));
                return self.route(&points.collect::<Result<Vec<_>, _>>()?, pace);
            }
            StationOrder::Hover { .. } if !self.hovers() => {
                Err("a hover, for a vehicle that must keep moving")?
            }
            StationOrder::Hover { place, altitude, pace } => {
                return self.route(&[self.point(place, altitude)?], pace);
            }
            _ if !self.vehicle.controls_height() => {
                Err("a heading, a circle, a launch or a landing, for a ground vehicle")?
            }
            StationOrder::Steer { course, turn_rate, altitude, climb_rate, pace } => {
                let level = match altitude {
                    Some(OrderedAltitude::AboveGround(metres)) => TargetHeight::AboveGround(metres),
                    Some(altitude) => TargetHeight::Height(self.height(altitude, motion.position())?),
                    None => TargetHeight::Height(motion.point().z),
                };
                let speed = self.kept_speed(pace)?;
                if speed.is_some() && self.hovers() {
                    Err("a heading with a speed, for a craft that holds a heading by hovering")?;
                }
                (Manoeuvre::Hold { yaw: self.yaw(course)?, level, climb_rate, turn_rate }, speed)
            }
            StationOrder::Circle { centre, radius, is_clockwise, altitude, pace } => {
                let (centre, speed) = (self.point(centre, altitude)?, self.kept_speed(pace)?);
                if self
                    .envelope()
                    .is_some_and(|it| !it.hovers() && radius < it.turn_radius(speed.unwrap_or(0.0)))
                {
                    Err("a circle that is tighter than the craft can turn")?;
                }
                let loiter =
                    Manoeuvre::Loiter { centre: centre.xy().into(), radius, is_clockwise, height: centre.z };
                (loiter, speed)
            }
            StationOrder::Launch { altitude } => {
                (Manoeuvre::TakeOff { height: self.point(None, altitude)?.z }, None)
            }
            StationOrder::Land { leg: Some(leg) } => (self.landing(leg)?, None),
            StationOrder::Land { leg: None } if self.hovers() => (
                Manoeuvre::Land {
                    place: motion.position().into(),
                    yaw: motion.yaw(),
                    glide_slope: GLIDE_SLOPE,
                },
                None,
            ),
            StationOrder::Land { leg: None } => Err("a landing with no approach route")?,
        };
        let intervention = Intervention::Manoeuvre { vehicle, manoeuvre, speed };
        manoeuvre
            .is_sound()
            .then_some(intervention)
            .ok_or("a size, a rate or a glide slope that cannot be flown")
    }

    fn envelope(&self) -> Option<&MotionLimits> {
        self.vehicle.as_craft().map(Craft::envelope)
    }

    /// One that does keeps its speed over the ground. The others keep theirs through the air or the water.
    fn hovers(&self) -> bool {
        self.envelope().is_none_or(MotionLimits::hovers)
    }

    fn rates(&self, turn_rate: f64, climb: f64, pace: OrderedSpeed) -> Result<Intervention, OrderRefusal> {
        let (vehicle, speed) = (self.name.to_owned(), self.speed(pace)?);
        match self.vehicle.as_craft() {
            _ if [speed, turn_rate, climb] == [0.0; 3] => Ok(Intervention::Hold { vehicle }),
            None if climb != 0.0 => Err("a vertical speed, for a ground vehicle"),
            _ => Ok(Intervention::Drive { vehicle, speed, turn_rate: -turn_rate, climb }),
        }
    }

    fn route(
        &self,
        points: &[Point3<f64>],
        pace: Option<OrderedSpeed>,
    ) -> Result<Intervention, OrderRefusal> {
        Ok(Intervention::Route {
            vehicle: self.name.to_owned(),
            points: points.iter().map(|point| point.xy().into()).collect(),
            heights: points.iter().map(|point| point.z).filter(|_| self.vehicle.controls_height()).collect(),
            speed: self.kept_speed(pace)?,
        })
    }

    /// The leg gives the direction and the slope. The touchdown is on the ground, whatever altitude its end has.
    fn landing(&self, [start, end]: [OrderedWaypoint; 2]) -> Result<Manoeuvre, OrderRefusal> {
        let end = self.point(Some(end.place), end.altitude)?;
        let from = self.globe.frame.to_local(start.place);
        let (along, drop) = (end.xy() - from, self.height(start.altitude, from)? - end.z);
        let (yaw, glide_slope) = (libm::atan2(along.y, along.x), libm::atan2(drop, along.norm()));
        Ok(Manoeuvre::Land { place: end.xy().into(), yaw, glide_slope })
    }

    fn yaw(&self, course: OrderedCourse) -> Result<Option<f64>, OrderRefusal> {
        let here = self.globe.frame.to_geo(self.vehicle.motion().position());
        match course {
            OrderedCourse::Kept => Ok(None),
            OrderedCourse::Track(_) => Err("a course in place of a heading"),
            OrderedCourse::Heading(angle) => Ok(Some(self.globe.yaw(angle, here))),
        }
    }

    /// With no place, where the vehicle is.
    fn point(&self, place: Option<GeoPoint>, altitude: OrderedAltitude) -> Result<Point3<f64>, OrderRefusal> {
        let position =
            place.map_or(self.vehicle.motion().position(), |place| self.globe.frame.to_local(place));
        self.world.ground.at(position).ok_or(OFF_SITE)?;
        Ok(position.coords.push(self.height(altitude, position)?).into())
    }

    fn height(&self, altitude: OrderedAltitude, at: Point2<f64>) -> Result<f64, OrderRefusal> {
        Ok(match altitude {
            OrderedAltitude::AboveSea(metres) => metres - self.globe.frame.elevation_m,
            OrderedAltitude::AboveEllipsoid(metres) => {
                metres - self.globe.geoid_height - self.globe.frame.elevation_m
            }
            OrderedAltitude::AboveGround(metres) => metres + self.world.ground.at(at).ok_or(OFF_SITE)?.height,
        })
    }

    fn speed(&self, pace: OrderedSpeed) -> Result<f64, OrderRefusal> {
        match (pace, self.hovers()) {
            (OrderedSpeed::Indicated(0.0) | OrderedSpeed::True(0.0) | OrderedSpeed::OverGround(0.0), _) => {
                Ok(0.0)
            }
            (OrderedSpeed::OverGround(speed), true) | (OrderedSpeed::True(speed), false) => Ok(speed),
            (OrderedSpeed::Indicated(speed), false) => {
                let density = self.world.air_at(self.vehicle.motion().point().z).density;
                Ok(speed * (world::Air::SEA_LEVEL.density / density).sqrt())
            }
            (OrderedSpeed::OverGround(_), false) => {
                Err("a ground speed, for a vehicle that keeps an airspeed")
            }
            (_, true) => Err("an airspeed, for a vehicle that keeps a ground speed"),
        }
    }

    /// A speed of 0 is none.
    fn kept_speed(&self, pace: Option<OrderedSpeed>) -> Result<Option<f64>, OrderRefusal> {
        /// In m/s: more than a message's rounding.
        const SLACK: f64 = 1e-3;
        let speed = pace.map(|pace| self.speed(pace)).transpose()?.filter(|speed| *speed != 0.0);
        match speed.zip(self.envelope()) {
            Some((speed, envelope)) if (envelope.speed(speed) - speed).abs() > SLACK => {
                Err("a speed that the vehicle cannot keep")
            }
            _ => Ok(speed),
        }
    }
}
