//! `fieldtrial bench collisions`: what it costs to find a quadrotor's contacts in ever larger woods of one density.

use std::sync::Arc;

use config::Located;
use nalgebra::{Isometry3, Point3, Vector3};
use serde_json::json;
use vehicle_trials::courses;
use vehicles::{Craft, VehicleModel, resolve_contacts};
use world::objects::{Object, models};
use world::random::SmoothNoise;
use world::{Tick, World};

use super::cpu_timed;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

const COUNTS: [usize; 4] = [100, 1000, 3000, 30_000];
/// From one object to the next, in metres.
const SPACING: f64 = 12.0;
/// The quadrotor is put at so many places, among the hundred objects that every wood shares.
const PLACES: i64 = 200_000;

pub fn execute(terminal: Terminal) -> CommandResult {
    let VehicleModel::Craft(model) = VehicleModel::load(&Located::nowhere("quadrotor".into()))? else {
        unreachable!("it is a craft")
    };
    let (mut text, mut rows) = ("Finding and resolving one tick's contacts:".to_owned(), Vec::new());
    for count in COUNTS {
        let world = forest_mission(count);
        let craft = |index: i64| {
            let share = Vector3::from_fn(|axis, _| (SmoothNoise(1).lattice(index, axis as i64) + 1.0) / 2.0);
            let point = Point3::new(0.0, 0.0, 1.0)
                + share.component_mul(&Vector3::new(9.0 * SPACING, 9.0 * SPACING, 14.0));
            Craft::at(model.clone(), &world, point.into())
        };
        let mut all: Vec<Craft> = (0..PLACES).map(craft).collect();
        let (touching, taken) = cpu_timed(|| {
            all.chunks_mut(1)
                .map(|one| resolve_contacts(one, &[], &world, Tick::DURATION))
                .filter(|it| !it.is_empty())
                .count()
        });
        let microseconds = 1e6 * taken / PLACES as f64;
        text +=
            &format!("\n  {count:6} objects {microseconds:6.2} µs   ({touching} of {PLACES} places touch)");
        rows.push(json!({ "objects": count, "cpu_us_per_tick": microseconds, "touching": touching }));
    }
    terminal.result(&json!({ "woods": rows }), text);
    Ok(ExitStatus::Passed)
}

/// Trees, with a tower for every tenth, in a square that grows from its south-west corner.
fn forest_mission(count: usize) -> World {
    let mut world = courses::course([5000.0; 2], 10.0, |_| 0.0);
    let kinds = [("tower", 1.0), ("conifer", 14.0), ("broadleaf", 12.0)].map(|(name, scale)| {
        let model = models::BuiltInModel::named(name).expect("it is built in");
        Object { scale, ..Object::new(model.class, model.mesh(0), Isometry3::identity()) }
    });
    let object = |index: usize| {
        let side = index.isqrt();
        let along = index - side * side;
        let [x, y] = [along.min(side), (2 * side - along).min(side)].map(|steps| steps as f64 * SPACING);
        let kind = if index.is_multiple_of(10) { 0 } else { 1 + index % 2 };
        Object { pose: Isometry3::translation(x, y, 0.0), ..kinds[kind].clone() }
    };
    Arc::make_mut(&mut world.scenery).add((0..count).map(object));
    world
}
