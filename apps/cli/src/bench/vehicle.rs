//! `fieldtrial bench vehicle`: the FED Alpha weaves from rest at half throttle, stepped as a mission steps it.

use std::f64::consts::TAU;
use std::sync::Arc;

use config::Located;
use nalgebra::{Point2, Vector3};
use serde::Serialize;
use serde_json::json;
use vehicle_trials::courses;
use vehicles::{Controls, GroundModel, GroundVehicle, resolve_contacts};
use world::{Ground, Tick, World};

use super::cpu_timed;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

const DURATION: Tick = Tick(20 * Tick::PER_SECOND);
/// The manoeuvre is repeated until this much CPU time, in seconds, has gone by.
const LEAST_CPU_TIME: f64 = 1.0;
/// The spacing of the ground, in metres: that of a good elevation model.
const GROUND_SPACING: f64 = 1.0;
const FLEET: usize = 100;
/// From one vehicle of the fleet to the next, in metres.
const LANE: f64 = 8.0;

#[derive(Serialize)]
struct VehicleTimings {
    sim_s_per_cpu_s: f64,
    vehicles: usize,
    /// These are the first vehicle's, to show that the work was done.
    distance_m: f64,
    peak_roll_deg: f64,
    sinkage_m: f64,
}

pub fn execute(terminal: Terminal) -> CommandResult {
    let model = GroundModel::load(&Located::nowhere("fed_alpha".into()))?;
    let flat = |lanes: usize| courses::course([600.0, 200.0 + LANE * lanes as f64], GROUND_SPACING, |_| 0.0);
    let rigid = measure(&model, &flat(1), 1);
    let soil = measure(&model, &courses::softened(flat(1), courses::sandy_loam()), 1);
    let fleet = measure(&model, &flat(FLEET), FLEET);

    let mut text = format!(
        "Simulated seconds per CPU second, in steps of {:.2} ms, with ruts on a {} m grid:",
        model.longest_step() * 1e3,
        Ground::RUT_SPACING
    );
    for (name, measured) in [("rigid ground", &rigid), ("sandy loam", &soil), ("100 on rigid ground", &fleet)]
    {
        let VehicleTimings { sim_s_per_cpu_s, distance_m, peak_roll_deg, sinkage_m, .. } = measured;
        text += &format!(
            "\n  {name:20} {sim_s_per_cpu_s:7.1}   ({distance_m:.0} m, {peak_roll_deg:.1} deg of roll, {:.0} mm deep)",
            sinkage_m * 1e3
        );
    }
    let (step_s, soil_grid_m) = (model.longest_step(), Ground::RUT_SPACING);
    let document =
        json!({ "rigid": rigid, "soil": soil, "fleet": fleet, "step_s": step_s, "soil_grid_m": soil_grid_m });
    terminal.result(&document, text);
    Ok(ExitStatus::Passed)
}

fn measure(model: &Arc<GroundModel>, world: &World, count: usize) -> VehicleTimings {
    let park = |lane: usize| {
        let place = Point2::new(-200.0, LANE * (lane as f64 - (count - 1) as f64 / 2.0));
        GroundVehicle::park(model.clone(), world, place, 0.0).expect("the lanes are on the site")
    };
    let parked: Vec<GroundVehicle> = (0..count).map(park).collect();
    let (mut simulated, mut cpu_time) = (0.0, 0.0);
    loop {
        let (measured, taken) = cpu_timed(|| weave(parked.clone(), world.clone()));
        (simulated, cpu_time) = (simulated + DURATION.seconds(), cpu_time + taken);
        if cpu_time >= LEAST_CPU_TIME {
            return VehicleTimings { sim_s_per_cpu_s: simulated / cpu_time, ..measured };
        }
    }
}

fn weave(mut vehicles: Vec<GroundVehicle>, mut world: World) -> VehicleTimings {
    let (mut distance_m, mut peak_lean) = (0.0, 0.0_f64);
    for tick in 0..DURATION.0 {
        let steer = 0.15 * libm::sin(TAU * Tick(tick).seconds() / 5.0);
        let controls = Controls { throttle: 0.5, steer, ..Controls::default() };
        vehicles.iter_mut().for_each(|vehicle| vehicle.step(controls, &world, Tick::DURATION));
        resolve_contacts(&mut vehicles, &[], &world, Tick::DURATION);
        vehicles.iter_mut().for_each(|vehicle| vehicle.leave_traces(&mut world));
        let motion = vehicles[0].motion();
        distance_m += motion.velocity.norm() * Tick::DURATION;
        peak_lean = peak_lean.max((motion.world_from_body * Vector3::y()).z.abs());
    }
    VehicleTimings {
        sim_s_per_cpu_s: 0.0,
        vehicles: vehicles.len(),
        distance_m,
        peak_roll_deg: libm::asin(peak_lean).to_degrees(),
        sinkage_m: vehicles[0].wheels().map(|wheel| wheel.sinkage).fold(0.0, f64::max),
    }
}
