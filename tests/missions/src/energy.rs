//! What driving and flying cost, and what happens when the battery is empty.

use approx::assert_relative_eq;
use record::{Event, RecordEntry};
use sensors::Measurement;
use sim_node::Simulation;
use vehicles::Twist;
use world::GRAVITY;

use crate::{driven, level, twist};

/// The mean power from the battery, after 4 s of a twist.
fn draw(settings: &[&str], command: Twist) -> f64 {
    let (mut run, mut used) =
        (Simulation::new(level(&[&["vehicles.ugv.driver=ros"], settings].concat())), Vec::new());
    while run.tick().seconds() < 8.0 {
        run.command(0, sim_node::Command::Twist(command));
        run.step();
        used.extend(run.entries().iter().filter_map(|entry| match entry {
            RecordEntry::Event(Event::Gauges { gauges, .. }) => Some(gauges.energy_used),
            _ => None,
        }));
    }
    assert!(run.motion(0).velocity.x >= command.speed / 2.0 || command.speed == 0.0, "it is stuck");
    (used[39] - used[19]) / 4.0
}

#[test]
fn a_climb_costs_the_weight_times_the_height_through_the_efficiency() {
    let cost = |layers: &str| {
        let battery = "vehicles.ugv.battery={capacity: 10 kWh, efficiency: 50 %}";
        driven(&[battery, layers, "vehicles.ugv.speed=4"]).amount("energy_used")
    };
    let hill =
        "site.layers=[earthwork: {from: {rectangle: [[150, -50], [300, 50]]}, raise: 5 m, edge: 100 m}]";
    assert_relative_eq!(
        cost(hill) - cost("site.layers=[]"),
        6386.4 * GRAVITY * 5.0 / 0.5,
        max_relative = 0.03
    );
}

/// Its motors draw 4.2, 7.4 and 10.3 A on these, and 13 A and 23 A when it turns on the first two.
#[test]
fn a_husky_draws_in_the_order_of_the_measured_one() {
    let [asphalt, loam, snow] =
        ["surface: {is: asphalt}", "surface: {is: dirt}, soil: {is: sandy_loam}", "snow: {depth: 0.1 m}"]
            .map(|layers| {
                let settings =
                    ["vehicles.ugv.model=husky", "vehicles.ugv.speed=1", &format!("site.layers=[{layers}]")];
                // At this yaw rate its base controller runs the wheels at the same 0.5 m/s.
                let yaw_rate = 0.5 / (0.555 / 2.0 * (1.0 + (0.512_f64 / 0.555).powi(2)));
                [Twist::level(0.5, 0.0), Twist::level(0.0, yaw_rate)]
                    .map(|command| draw(&settings, command) * 0.75 / 0.5)
            });
    println!("newtons at the wheels, straight and turning: {asphalt:.0?} {loam:.0?} {snow:.0?}");
    assert_relative_eq!(asphalt[0], 60.0, max_relative = 0.1);
    assert!(asphalt[0] < loam[0] && loam[0] < snow[0]);
    assert!([asphalt, loam].iter().all(|[straight, turning]| (2.0..4.0).contains(&(turning / straight))));
}

#[test]
fn a_multirotor_hovers_with_the_power_of_momentum_theory() {
    let settings = [
        "vehicles.ugv={model: quadrotor, driver: ros, speed: 2, airborne: true, altitude: 20, route: [[0, 0], [9, 0]]}",
    ];
    let weight = 1.5 * GRAVITY;
    let ideal = weight * (weight / (2.0 * 1.225 * 4.0 * std::f64::consts::PI * 0.127 * 0.127)).sqrt();
    assert_relative_eq!(draw(&settings, Twist::level(0.0, 0.0)), ideal / 0.65 / 0.75, max_relative = 0.02);

    let run = driven(&[settings[0], "vehicles.ugv.battery=1 kJ"]);
    run.assert_fails("ran_empty", "ran out of energy");
    assert!(run.events().any(|(_, event)| matches!(event, Event::Wrecked { .. })));
}

#[test]
fn a_constant_load_empties_a_battery_on_time_and_the_stack_is_told() {
    let battery = "vehicles.ugv.battery={capacity: 10 Wh, charge: 50 %, load: 1.8 kW}";
    let mut run = Simulation::new(level(&[battery, "vehicles.ugv.driver=ros"]));
    (0..1000).for_each(|_| run.step());
    let [Measurement::Battery(reading)] = run.readings()[0].measurements[..] else { panic!() };
    assert_relative_eq!(reading.energy / reading.capacity, 0.25, max_relative = 1e-3);
    assert_relative_eq!(reading.power, 1800.0, max_relative = 1e-3);

    let run = crate::trial(&level(&[battery]), |run| run.command(0, twist(0.0, 0.0)));
    assert_relative_eq!(run.report.sim_time_s, 10.0, max_relative = 2e-3);
    run.assert_fails("ran_empty", "ran out of energy at 10.0 s");
}

#[test]
fn the_phases_share_the_energy_and_the_range_is_what_is_left_at_the_use_so_far() {
    let run = driven(&[
        "vehicles.ugv.tank=2 L",
        "phases=[{name: first, until: {time: 7.13 s}}, {name: second, until: {arrived: ugv}}]",
        "criteria=[{name: one, metric: energy_used, during: first}, {name: two, metric: energy_used, during: second}, {name: late, metric: range_left, during: second}]",
    ]);
    let used = run.amount("energy_used");
    assert_eq!(run.amount("late"), run.amount("range_left"));
    assert_relative_eq!(run.amount("one") + run.amount("two"), used, max_relative = 1e-6);
    assert_relative_eq!(
        run.amount("range_left"),
        (2.0 * 0.84 * 43e6 - used) / used * 200.0,
        max_relative = 0.01
    );
}
