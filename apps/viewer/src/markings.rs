//! What is drawn into the scene, but is not lit: paths, ruts, zones, LiDAR points and names.

use nalgebra::{Point2, Point3, Vector3};
use reports::history::{HistoryItemKind, StackView, ZoneOutline};
use scenario::Scenario;
use world::{Route, ZoneRule};

use crate::camera::{CameraView, height_at};
use crate::overlay::{AMBER, Colour, FAINT, Overlay, OverlayVertex, RED, WHITE, faded, quad, vehicle_colour};
use crate::timeline::{Timeline, TimelineFrame, TrailKind};

pub struct SceneMarkings<'a> {
    eye: &'a CameraView,
    frame: &'a TimelineFrame,
    paint: &'a mut Overlay,
    corners: Vec<OverlayVertex>,
}

impl<'a> SceneMarkings<'a> {
    pub fn new(eye: &'a CameraView, frame: &'a TimelineFrame, paint: &'a mut Overlay) -> Self {
        Self { eye, frame, paint, corners: Vec::new() }
    }

    pub fn finish(self) -> Vec<OverlayVertex> {
        self.corners
    }

    /// The ruts so far, and perhaps the paths over them.
    pub fn traces(&mut self, timeline: &Timeline, time: f64, with_paths: bool) {
        let so_far = &timeline.traces[..timeline.traces.partition_point(|trace| trace.time <= time as f32)];
        let seen: Vec<_> = so_far.iter().filter(|trace| self.eye.sees(trace.ends[0], 3.0)).collect();
        for trace in &seen {
            if let TrailKind::Rut { width, depth } = trace.kind {
                self.rut(trace.ends, width, depth);
            }
        }
        for trace in seen.iter().filter(|_| with_paths) {
            if let TrailKind::Path { vehicle } = trace.kind {
                self.line(trace.ends, 3.0, vehicle_colour(vehicle as usize));
            }
        }
    }

    /// One vehicle's, coloured by height above the ground.
    pub fn clouds(&mut self, timeline: &Timeline, time: f64, vehicle: usize) {
        /// In seconds. A LiDAR that has delivered nothing for longer shows nothing.
        const LIFETIME: f64 = 0.3;
        let [right, up] = [-Vector3::y(), Vector3::z()].map(|axis| self.eye.pose * axis);
        for (_, reel) in timeline.clouds.range((vehicle, 0)..(vehicle + 1, 0)) {
            let latest =
                reel.around(time).filter(|[(stamp, _), _]| time - stamp < LIFETIME + 2.0 * reel.interval());
            for point in latest.into_iter().flat_map(|[(_, cloud), _]| cloud.points()) {
                let height = height_at(&self.frame.world, point.xy()).map_or(0.0, |ground| point.z - ground);
                let colour = if height < 0.25 { [70, 225, 255, 190] } else { [255, 236, 80, 255] };
                let (point, half) = (self.raised(point), 1.1 * self.paint.scale / self.eye.scale_at(point));
                let corners = [right + up, right - up, -right - up, up - right];
                self.corners.extend(quad(corners.map(|corner| (point + corner * half, colour))));
            }
        }
    }

    /// Those that the vehicles are to drive.
    pub fn routes(&mut self) {
        self.frame.vehicles.iter().flat_map(|vehicle| &vehicle.route).for_each(|route| self.route(route));
    }

    /// The stack's latest plans, and the outline of each vehicle where the stack believes it to be.
    pub fn stack_view(&mut self, scenario: &Scenario, view: &StackView, time: f64) {
        const PLAN: Colour = [0, 230, 130, 255];
        const BELIEF: Colour = [255, 120, 235, 255];
        for plan in view.plans_at(time) {
            let Some(route) = Route::new(plan.points.iter().map(|point| Point2::from(*point))) else {
                continue;
            };
            let stations = route.stations_every((route.length() / 400.0).max(0.5));
            let points: Vec<_> =
                stations.filter_map(|station| self.on_ground(route.point_at(station))).collect();
            points.windows(2).for_each(|pair| self.line([pair[0], pair[1]], 3.5, PLAN));
            let places: Vec<_> =
                points.iter().skip(points.len() / 2).filter_map(|it| self.place_of(*it)).collect();
            self.paint.label(places, PLAN, &plan.topic);
        }
        for (vehicle, plan) in scenario.vehicles.iter().enumerate() {
            let Some(believed) = view.believed_at(vehicle, time) else { continue };
            let ([low, high], truth) =
                (plan.start.bounds_with_wheels(), self.frame.body(vehicle).translation);
            let corners =
                [[low.x, low.y], [high.x, low.y], [1.25 * high.x, 0.0], [high.x, high.y], [low.x, high.y]];
            let outline = corners.map(|corner| {
                let point = believed * Point2::from(corner);
                let on_ground = self.on_ground(point).filter(|_| !plan.start.controls_height());
                on_ground.unwrap_or(point.cast().coords.push(truth.z).into())
            });
            (0..5).for_each(|side| self.line([outline[side], outline[(side + 1) % 5]], 2.5, BELIEF));
            if (believed.translation.vector.cast::<f32>() - truth.vector.xy()).norm() > 0.5 {
                self.label(outline[2], BELIEF, "believed pose");
            }
        }
    }

    /// Zones, incidents, and the names of things. A name gives way to those before it, and to the followed vehicle.
    pub fn names(&mut self, scenario: &Scenario, timeline: &Timeline, time: f64, followed: usize) {
        let frame = self.frame;
        for index in (followed..scenario.vehicles.len()).chain(0..followed) {
            let (plan, base) = (&scenario.vehicles[index], frame.body(index) * Point3::origin());
            let model = &plan.start;
            let top = self.place_of(base + Vector3::z() * 1.1 * model.body_bounds()[1].z as f32);
            let half = 0.6 * model.reach() as f32 * self.eye.scale_at(base) / self.paint.scale;
            if let Some((top, base)) = top.zip(self.place_of(base)) {
                let top = Point2::new(top.x, top.y.min(base.y - half));
                self.paint.label([top], vehicle_colour(index), &plan.name);
                if index == followed {
                    self.paint.keep_clear([top.x - half, top.y], [2.0 * half, base.y - top.y + 0.6 * half]);
                }
            }
        }
        let incidents = timeline
            .moments
            .iter()
            .filter(|it| it.kind == HistoryItemKind::Incident && it.tick.seconds() <= time);
        for (number, point) in incidents.filter_map(|moment| moment.number.zip(moment.point)) {
            self.flag(point, RED, &format!("incident {number}"));
        }
        for (plan, pose) in scenario.actors.iter().zip(&frame.actors) {
            let top = Point3::new(0.0, 0.0, plan.object.mesh.bounds().max.z * plan.object.scale as f32);
            pose.iter().for_each(|pose| self.label(pose * top, AMBER, &plan.name));
        }
        timeline.zones.iter().filter(|zone| zone.from.seconds() <= time).for_each(|zone| self.zone(zone));
        timeline.places.iter().for_each(|(name, point)| self.flag(*point, FAINT, name));
    }

    /// Dashed, as in the report.
    fn route(&mut self, route: &Route) {
        let dash = libm::exp2f(libm::log2f(self.eye.distance() / 60.0).ceil().max(0.0)) as f64;
        for start in (0..(route.length() / dash / 2.0).ceil() as usize).map(|index| 2.0 * dash * index as f64)
        {
            let ends = [start, (start + 1.2 * dash).min(route.length())].map(|station| {
                let point = route.point_at(station);
                route
                    .height_at(station)
                    .map(|z| Point3::from(point.coords.push(z)).cast())
                    .or_else(|| self.on_ground(point))
            });
            if let [Some(from), Some(to)] = ends {
                self.line([from, to], 2.0, faded(WHITE, 215));
            }
        }
    }

    /// Its outline, and a low wall that fades upwards.
    fn zone(&mut self, zone: &ZoneOutline) {
        const WALL: Vector3<f32> = Vector3::new(0.0, 0.0, 1.2);
        let (colour, words) = match zone.rule {
            Some(ZoneRule::NoGo) => (RED, format!("{}: no go", zone.name)),
            Some(ZoneRule::SpeedLimit(limit)) => (AMBER, format!("{}: {:.0} km/h", zone.name, 3.6 * limit)),
            None => ([190, 170, 255, 255], zone.name.clone()),
        };
        let (step, mut seen) = (f64::from(self.eye.distance() / 40.0).max(1.5), Vec::new());
        for ring in [zone.polygon.exterior()].into_iter().chain(zone.polygon.interiors()) {
            let Some(ring) = Route::new(ring.coords().map(|corner| Point2::new(corner.x, corner.y))) else {
                continue;
            };
            let points: Vec<_> =
                ring.stations_every(step).map(|station| self.on_ground(ring.point_at(station))).collect();
            for pair in points.windows(2) {
                let &[Some(from), Some(to)] = pair else { continue };
                if self.eye.sees(from, 2.0 * step as f32) {
                    let (foot, top) = (faded(colour, 70), faded(colour, 0));
                    self.corners.extend(quad([
                        (from, foot),
                        (to, foot),
                        (to + WALL, top),
                        (from + WALL, top),
                    ]));
                    self.line([from, to], 1.6, faded(colour, 230));
                    seen.push(from);
                }
            }
        }
        let off = |point: &Point3<f32>| (point - self.eye.focus).norm();
        seen.sort_by(|a, b| off(a).total_cmp(&off(b)));
        let places: Vec<_> = seen.into_iter().filter_map(|point| self.place_of(point)).collect();
        self.paint.label(places, colour, &words);
    }

    fn flag(&mut self, point: Point2<f64>, colour: Colour, words: &str) {
        if let Some(foot) = self.on_ground(point).filter(|foot| self.is_near(*foot)) {
            let top = foot + Vector3::z() * 3.0;
            self.line([foot, top], 1.5, colour);
            self.label(top, colour, words);
        }
    }

    fn is_near(&self, point: Point3<f32>) -> bool {
        (point - self.eye.focus).norm() < 100.0 + 2.0 * self.eye.distance()
    }

    fn label(&mut self, point: Point3<f32>, colour: Colour, words: &str) {
        self.paint.label(self.place_of(point), colour, words);
    }

    /// Where in the picture a label for a point belongs, if that is near enough to need one.
    fn place_of(&self, point: Point3<f32>) -> Option<Point2<f32>> {
        self.eye.pixel(point).filter(|_| self.is_near(point)).map(|pixel| pixel / self.paint.scale)
    }

    /// So many points wide, whatever its distance.
    fn line(&mut self, ends: [Point3<f32>; 2], width: f32, colour: Colour) {
        if !self.eye.sees(ends[0], (ends[1] - ends[0]).norm()) {
            return;
        }
        let [(from, side), (to, far_side)] = ends.map(|end| {
            let side =
                (ends[1] - ends[0]).cross(&(end - self.eye.place())).try_normalize(1e-9).unwrap_or_default();
            (self.raised(end), side * width * self.paint.scale / 2.0 / self.eye.scale_at(end))
        });
        self.corners
            .extend(quad([from - side, from + side, to + far_side, to - far_side].map(|at| (at, colour))));
    }

    /// A trough, as shading only: the wall that faces away from the sun is the darker.
    fn rut(&mut self, [from, to]: [Point3<f32>; 2], width: f32, depth: f32) {
        if width * self.eye.scale_at(from) < 0.7 {
            return;
        }
        let left = Vector3::z().cross(&(to - from)).normalize();
        let shade = |darkness: f32| [14, 9, 4, (darkness * (depth / 0.08).sqrt().clamp(0.3, 1.2)) as u8];
        let sunward = 60.0 * left.dot(&self.frame.light.towards_sun);
        let profile = [
            (-0.7, 0.0),
            (-0.5, 100.0 - sunward),
            (-0.3, 70.0),
            (0.3, 70.0),
            (0.5, 100.0 + sunward),
            (0.7, 0.0),
        ];
        for strip in profile.windows(2) {
            let corner = |end: Point3<f32>, (across, darkness): (f32, f32)| {
                (self.raised(end + left * across * width), shade(darkness))
            };
            let corners =
                [corner(from, strip[0]), corner(from, strip[1]), corner(to, strip[1]), corner(to, strip[0])];
            self.corners.extend(quad(corners));
        }
    }

    /// Clear of the ground as that is drawn, which is coarser with distance. Most of the move is towards the eye.
    fn raised(&self, point: Point3<f32>) -> Point3<f32> {
        let to_eye = self.eye.place() - point;
        point + to_eye * 0.012 + Vector3::z() * (0.02 + 0.001 * to_eye.norm())
    }

    fn on_ground(&self, point: Point2<f64>) -> Option<Point3<f32>> {
        Some(point.coords.cast().push(height_at(&self.frame.world, point.cast())?).into())
    }
}
