//! Pictures of a run's moments, from a camera that chases the vehicle, rendered afterwards from recorded poses.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use config::{Located, YamlDocument};
use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use scenario::{Action, Scenario};
use sensors::{DefaultMounts, Image, Measurement, MotionHistory, Sensor, SensorScene, SensorSpec};
use world::objects::{Object, ObjectSet};
use world::rays::RayBundle;
use world::{Environment, Motion, World};

use crate::history::{HistoryItem, HistoryItemKind, PoseSnapshot, RunHistory};

const CAMERA: &str = "camera: {width: 640, height: 360, field_of_view: 62 deg, samples: 2}";
/// Each takes about 40 kB.
const MOST_INCIDENTS: usize = 100;
const MOST_HIGHLIGHTS: usize = 8;

/// Images or clips as addresses, by the index of their moment.
pub(crate) type EventImages = BTreeMap<usize, String>;

pub(super) fn of(scenario: &Scenario, history: &RunHistory) -> EventImages {
    let camera = camera();
    let frames = worlds_at(scenario, history, chosen(&history.moments)).filter_map(|(index, mut world)| {
        light(&mut world, history.moments[index].tick.seconds());
        Some((index, photograph(&camera, &world, &history.moments[index])?))
    });
    frames.collect()
}

/// The world as it stood at some moments, whose indices must rise.
pub(super) fn worlds_at(
    scenario: &Scenario,
    history: &RunHistory,
    moments: Vec<usize>,
) -> impl Iterator<Item = (usize, World)> {
    let (mut world, mut script_events) = (scenario.world.clone(), 0);
    moments.into_iter().map(move |index| {
        let moment = &history.moments[index];
        for action in history.script_events[script_events..moment.stage.script_events]
            .iter()
            .flat_map(|script_event| scenario.actions_at(script_event))
        {
            if let Action::Edit(edit) = action {
                edit.apply(&mut world);
            }
        }
        script_events = moment.stage.script_events;
        (index, World { movers: movers(scenario, &moment.stage), ..world.clone() })
    })
}

/// Every incident, and a spread of the mission's own moments, the end among them.
fn chosen(moments: &[HistoryItem]) -> Vec<usize> {
    let of_kinds = |kinds: &[HistoryItemKind]| -> Vec<usize> {
        (0..moments.len()).filter(|&index| kinds.contains(&moments[index].kind)).collect()
    };
    let mut highlights = of_kinds(&[HistoryItemKind::Phase, HistoryItemKind::Event]);
    highlights.dedup_by(|next, kept| moments[*next].tick.seconds() - moments[*kept].tick.seconds() < 5.0);
    let count = highlights.len().min(MOST_HIGHLIGHTS);
    let mut chosen = of_kinds(&[HistoryItemKind::Incident]);
    chosen.truncate(MOST_INCIDENTS);
    chosen.extend((0..count).map(|part| highlights[part * highlights.len() / count]));
    chosen.extend(of_kinds(&[HistoryItemKind::End]));
    chosen.sort_unstable();
    chosen
}

fn camera() -> Sensor {
    let document = YamlDocument::parse(CAMERA, Path::new("chase camera")).expect("the camera is valid YAML");
    let spec: Located<SensorSpec> = document.decode().expect("the camera's keys are known");
    let mounts = DefaultMounts { roof: Point3::origin(), front: Point3::origin() };
    SensorSpec::build(&spec, &mounts).expect("the camera's settings agree")
}

/// The record has no wheels, so they are as they stood at the start.
fn movers(scenario: &Scenario, stage: &PoseSnapshot) -> ObjectSet {
    let vehicles = scenario.vehicles.iter().zip(&stage.vehicles).zip(1..).flat_map(|((plan, pose), id)| {
        let moved = pose * plan.start.motion().world_from_body.inverse();
        let parts: Vec<Object> =
            plan.appearance.objects(&plan.start, id, &Arc::from(plan.name.as_str())).collect();
        parts.into_iter().map(move |part| Object { pose: moved * part.pose, ..part })
    });
    let actors = scenario.actors.iter().zip(&stage.actors).zip(scenario.vehicles.len() as u32 + 1..);
    let actors =
        actors.filter_map(|((plan, pose), id)| Some(Object { id, pose: (*pose)?, ..plan.object.clone() }));
    ObjectSet::new(vehicles.chain(actors).collect())
}

/// The mission's weather and sun, unless they would hide what happened.
fn light(world: &mut World, elapsed: f64) {
    const LOWEST_SUN: f64 = 0.1;
    const LEAST_VISIBILITY: f64 = 80.0;
    world.environment.unix_time += elapsed;
    world.environment.visibility = world.environment.visibility.max(LEAST_VISIBILITY);
    if world.sun().z < LOWEST_SUN {
        world.environment.unix_time = Environment::fair(world.frame.origin).unix_time;
    }
}

fn photograph(camera: &Sensor, world: &World, moment: &HistoryItem) -> Option<String> {
    let track =
        MotionHistory::new(Motion { world_from_body: viewpoint(world, moment)?, ..Motion::default() });
    let scene = SensorScene { world, track: &track, carrier: 0, tick: moment.tick };
    camera.start(0, "chase").measure(scene).iter().find_map(|measurement| match measurement {
        Measurement::Colour(picture) => Some(super::data_url(&brightened(picture))),
        _ => None,
    })
}

/// The camera exposes for open sky, which leaves a forest's floor dark.
fn brightened(Image { size, pixels }: &Image<[u8; 3]>) -> Image<[u8; 3]> {
    const USUAL_LEVEL: f64 = 100.0;
    let levels = pixels.as_flattened();
    let mean = levels.iter().map(|&level| f64::from(level)).sum::<f64>() / levels.len() as f64;
    let gain = (USUAL_LEVEL / mean).clamp(1.0, 2.5);
    let lift = |level: u8| (gain * f64::from(level) / (1.0 + (gain - 1.0) * f64::from(level) / 255.0)) as u8;
    Image { size: *size, pixels: pixels.iter().map(|pixel| pixel.map(lift)).collect() }
}

/// From above and behind, on the side of the incident; or from elsewhere if trees or walls are in the way.
fn viewpoint(world: &World, moment: &HistoryItem) -> Option<Isometry3<f64>> {
    let vehicle = moment.vehicle.unwrap_or(0);
    let (pose, bounds) =
        (moment.stage.vehicles.get(vehicle)?, world.movers.get(vehicle as u32 + 1)?.bounds());
    let (target, size) = (bounds.centre().cast::<f64>(), f64::from(bounds.size().norm()));
    let yaw = Motion { world_from_body: *pose, ..Motion::default() }.yaw();
    let to_incident =
        moment.point.map(|point| pose.inverse_transform_point(&point.coords.push(target.z).into()));
    let side = if to_incident.is_some_and(|offset| offset.y > 0.0) { -1.0 } else { 1.0 };

    let views =
        [(2.1, 17.0), (1.4, 8.0), (2.1, 50.0)].into_iter().flat_map(|(distance, pitch): (f64, f64)| {
            [35.0, -35.0, 75.0, -75.0, 0.0, 135.0, -135.0].map(|turn: f64| {
                let rotation = UnitQuaternion::from_euler_angles(
                    0.0,
                    pitch.to_radians(),
                    yaw + side * turn.to_radians(),
                );
                let place = target - rotation * Vector3::x() * distance * size;
                (Isometry3::from_parts(place.coords.into(), rotation), distance * size)
            })
        });
    views
        .min_by_key(|(pose, distance)| obstruction(world, pose, (distance - size / 2.0) as f32))
        .map(|(pose, _)| pose)
}

/// How much of the upper middle of a view is hidden by things nearer than `reach`, in eighths.
fn obstruction(world: &World, pose: &Isometry3<f64>, reach: f32) -> usize {
    let place = pose.translation.vector;
    if world.ground.at(place.xy().into()).is_some_and(|ground| ground.height + 0.2 > place.z) {
        return usize::MAX;
    }
    let direction =
        |ray: usize| Vector3::new(1.0, (ray % 16) as f32 / 30.0 - 0.25, (ray / 16 % 4) as f32 / 20.0 - 0.05);
    let hits =
        world.cast(pose, &RayBundle::from_directions(|ray| direction(ray).normalize()), &(0.0..reach).into());
    (8 * hits.range.iter().filter(|range| range.is_finite()).count()).div_ceil(hits.range.len())
}
