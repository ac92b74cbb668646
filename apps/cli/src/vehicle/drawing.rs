//! A vehicle from three sides: how it looks, and over that what is simulated.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use nalgebra::{Isometry3, Point2, Point3, Vector2, Vector3};
use reports::kit::{Element, data_url, element};
use robots::Robot;
use vehicles::{Appearance, GroundModel, Vehicle};
use world::objects::{Object, ObjectSet};
use world::{GeoPoint, Ground, HeightGrid, LocalFrame, MapRectangle, World};

/// The side of each view, and the room above them, in pixels.
const SIDE: usize = 480;
const HEADER: usize = 70;
const BODY: &str = "#d95f02";
const WHEELS: &str = "#1f78b4";
const SENSORS: &str = "#1b8a3c";
const MASS: &str = "#c0269b";

pub(super) fn sheet(robot: &Robot, model: &GroundModel, vehicle: &Vehicle) -> String {
    let appearance = robot.appearance.clone().unwrap_or_else(|| Appearance::drawn(&robot.model, None));
    let parts: Vec<Object> = appearance.objects(vehicle, 1, &Arc::default()).collect();
    let seen =
        parts.iter().flat_map(|part| [part.bounds().min, part.bounds().max]).map(|corner| corner.cast());
    let [min, max] =
        seen.fold(vehicle.bounds_with_wheels(), |[min, max], point| [min.inf(&point), max.sup(&point)]);
    let (centre, extent) = (nalgebra::center(&min, &max), 1.3 * (max - min).max());
    let upright = Isometry3::rotation(Vector3::x() * -FRAC_PI_2);
    let views = [
        ("From above", Isometry3::identity()),
        ("From the right", upright),
        ("From the front", upright * Isometry3::rotation(Vector3::z() * -FRAC_PI_2)),
    ];
    let views = views.into_iter().enumerate().map(|(index, (title, turn))| {
        let view = OrthographicView { view_from_body: turn * Isometry3::from(-centre.coords), extent };
        let picture =
            element("image").with("width", SIDE).with("height", SIDE).with("href", view.picture(&parts));
        element("g")
            .with("transform", format!("translate({} {HEADER})", index * (SIDE + 4)))
            .child(picture)
            .children(view.outlines(robot, model, vehicle))
            .child(label(Point2::new(10.0, 20.0), "#333", title))
    });
    let legend = [
        ("body that collides", BODY),
        ("wheels and casters", WHEELS),
        ("centre of mass", MASS),
        ("sensors", SENSORS),
    ];
    let legend = (0..).zip(legend).map(|(index, (name, colour))| {
        label(Point2::new(10.0 + 170.0 * f64::from(index), 55.0), colour, name)
    });
    let title = format!("{}: {:.1} kg. Each view is {extent:.2} m wide.", model.spec().name, model.mass());
    element("svg")
        .with("xmlns", "http://www.w3.org/2000/svg")
        .with("width", 3 * SIDE + 8)
        .with("height", SIDE + HEADER)
        .with("font-family", "sans-serif")
        .with("font-size", 14)
        .child(element("rect").with("width", "100%").with("height", "100%").with("fill", "white"))
        .child(label(Point2::new(10.0, 26.0), "#111", &title).with("font-size", 18))
        .children(legend)
        .children(views)
        .into_xml()
}

fn label(at: Point2<f64>, colour: &str, text: &str) -> Element {
    let label = element("text")
        .with("x", format!("{:.1}", at.x))
        .with("y", format!("{:.1}", at.y))
        .with("fill", colour);
    label.with("stroke", "white").with("stroke-width", 3).with("paint-order", "stroke").text(text)
}

struct OrthographicView {
    /// With x to the right, y up, and z towards the eye.
    view_from_body: Isometry3<f64>,
    /// Its side, in metres.
    extent: f64,
}

impl OrthographicView {
    fn pixel(&self, point: Point3<f64>) -> Point2<f64> {
        let place = (self.view_from_body * point).xy() / self.extent;
        Point2::new(0.5 + place.x, 0.5 - place.y) * SIDE as f64
    }

    fn picture(&self, parts: &[Object]) -> String {
        // A world needs some ground, which is put out of sight.
        let ground = HeightGrid::from_fn(
            MapRectangle::centred(Point2::new(500.0, 500.0), Vector2::repeat(2.0)),
            1.0,
            |_| 0.0,
        );
        let mut world = World::new(LocalFrame::about(GeoPoint::default()), Ground::new(ground));
        let turned = |part: &Object| Object { pose: self.view_from_body * part.pose, ..part.clone() };
        world.movers = ObjectSet::new(parts.iter().map(turned).collect());
        let area = MapRectangle::centred(Point2::origin(), Vector2::repeat(self.extent));
        data_url(&sensors::overhead(&world, area, [2 * SIDE; 2]))
    }

    fn outlines(&self, robot: &Robot, model: &GroundModel, vehicle: &Vehicle) -> Vec<Element> {
        let rectangle = |corners: [Point3<f64>; 2], colour: &str| {
            let [first, second] = corners.map(|corner| self.pixel(corner));
            let (corner, size) = (first.inf(&second), (second - first).abs());
            let numbers = [("x", corner.x), ("y", corner.y), ("width", size.x), ("height", size.y)];
            let shape = numbers
                .into_iter()
                .fold(element("rect"), |shape, (name, value)| shape.with(name, format!("{value:.1}")));
            shape.with("fill", "none").with("stroke", colour).with("stroke-width", 1.5)
        };
        let dot = |at: Point2<f64>, colour: &str| {
            let circle =
                element("circle").with("cx", format!("{:.1}", at.x)).with("cy", format!("{:.1}", at.y));
            circle.with("r", 5).with("fill", colour).with("stroke", "white")
        };
        let (body, is_from_side) = (&model.spec().body, (self.view_from_body * Vector3::y()).z.abs() > 0.5);
        let mut outlines: Vec<_> = body.iter().map(|part| rectangle(part.corners(), BODY)).collect();
        for (pose, solid) in vehicle.solids().into_iter().skip(body.len()) {
            outlines
                .push(rectangle(solid.bounds(&pose), WHEELS).with("rx", if is_from_side { SIDE } else { 0 }));
        }
        outlines.push(dot(self.pixel(model.centre_of_mass()), MASS));
        let mut labels: Vec<Point2<f64>> = Vec::new();
        for (name, sensor) in &robot.sensors {
            let at = self.pixel(sensor.body_from_sensor * Point3::origin());
            let mut place = at + Vector2::new(8.0, -6.0);
            while labels
                .iter()
                .any(|other| (other.x - place.x).abs() < 90.0 && (other.y - place.y).abs() < 15.0)
            {
                place.y -= 15.0;
            }
            labels.push(place);
            outlines.extend([dot(at, SENSORS), label(place, SENSORS, name)]);
        }
        outlines
    }
}
