//! The ground, the routes and the vehicles as markers, so that Foxglove and RViz have something to show of a record.

use messages::geometry_msgs::Point;
use messages::std_msgs::{ColorRGBA, Header};
use messages::visualization_msgs::{Marker, MarkerArray};
use messages::{Message, encode};
use nalgebra::{Isometry3, Point2, Point3, Vector2, Vector3, center};
use record::{Error, RecordWriter, RunFolder, RunManifest, truth_frame};
use scenario::Scenario;
use world::{MapRectangle, Tick, World};

/// Along the longer side of the ground. It is coarse, since every run pays for it.
const MOST_CELLS: f64 = 48.0;
/// In metres, round the routes and the starts.
const MARGIN: f64 = 30.0;

/// Starts a run's record, with the topic `/scene` in it.
pub fn start_record(
    folder: &RunFolder,
    manifest: &RunManifest,
    scenario: &Scenario,
) -> Result<RecordWriter, Error> {
    let mut writer = RecordWriter::create(folder, manifest)?;
    let channel = writer.add_topic("/scene", MarkerArray::TYPE, &MarkerArray::definition(), true)?;
    writer.write_encoded(channel, Tick(0), &encode(&scene(manifest, scenario)))?;
    Ok(writer)
}

fn scene(manifest: &RunManifest, scenario: &Scenario) -> MarkerArray {
    let world = &scenario.world;
    let routes = || manifest.tasks.iter().filter_map(|task| task.route.as_ref());
    let starts = scenario.vehicles.iter().map(|plan| plan.start.motion().position());
    let used =
        MapRectangle::around(starts.chain(routes().flat_map(|route| route.waypoints().iter().copied())));
    let area = used.and_then(|used| used.grown(MARGIN).intersection(world.ground.base().area()));
    let mut markers = Vec::from_iter(area.map(|area| ground(area, world)));
    markers.extend(routes().map(|route| {
        let lift = |station| {
            let point = route.point_at(station);
            let height = route.height_at(station).unwrap_or_else(|| world.ground.height_near(point) + 0.3);
            Point3::new(point.x, point.y, height).into()
        };
        let points = route.stations_every((route.length() / 200.0).max(2.0)).map(lift).collect();
        Marker { points, ..marker("routes", Marker::LINE_STRIP, [0.2, 0.6, 0.95], Vector3::repeat(0.2)) }
    }));
    markers.extend(manifest.tasks.iter().map(|task| {
        let [min, max] = task.body.map(Point3::from);
        Marker {
            header: Header::new(0, &truth_frame(&task.vehicle)),
            frame_locked: true,
            pose: Isometry3::from(center(&min, &max).coords).into(),
            ..marker("vehicles", Marker::CUBE, [0.95, 0.55, 0.1], max - min)
        }
    }));
    (0..).zip(&mut markers).for_each(|(id, marker)| marker.id = id);
    MarkerArray { markers }
}

fn ground(area: MapRectangle, world: &World) -> Marker {
    let cells = (area.size() * MOST_CELLS / area.size().max()).map(|cells| cells.round().max(1.0));
    let corner = |[column, row]: [u16; 2]| {
        let point: Point2<f64> =
            area.min + Vector2::new(column, row).cast().component_div(&cells).component_mul(&area.size());
        let [r, g, b] = world.cover.surface_at(point).colours[0].map(f32::sqrt).into();
        Some((
            Point::from(Point3::new(point.x, point.y, world.ground.at(point)?.height).map(rounded)),
            ColorRGBA { r, g, b, a: 1.0 },
        ))
    };
    let triangles = (0..cells.y as u16).flat_map(|y| {
        (0..cells.x as u16)
            .flat_map(move |x| [[[x, y], [x + 1, y], [x + 1, y + 1]], [[x, y], [x + 1, y + 1], [x, y + 1]]])
    });
    let known = triangles.filter_map(|[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]));
    let (points, colors) = known.flatten().unzip();
    Marker { points, colors, ..marker("ground", Marker::TRIANGLE_LIST, [1.0; 3], Vector3::repeat(1.0)) }
}

/// To a binary fraction of a metre, which compresses well.
fn rounded(metres: f64) -> f64 {
    (metres * 64.0).round() / 64.0
}

fn marker(group: &str, r#type: i32, [r, g, b]: [f32; 3], size: Vector3<f64>) -> Marker {
    Marker {
        header: Header::new(0, "map"),
        ns: group.into(),
        r#type,
        pose: Isometry3::identity().into(),
        scale: size.into(),
        color: ColorRGBA { r, g, b, a: 1.0 },
        ..Marker::default()
    }
}
