//! What a vehicle file may get wrong.

use super::*;

#[test]
fn each_contradiction_is_named() {
    for (name, setting, cause) in [
        ("fed_alpha", "tracks=true", "tracks cannot swivel"),
        ("fed_alpha", "steering={skid: {turn_rate: 1, response: 1}}", "no axle swivels"),
        ("fed_alpha", "axles.1.x=2", "out of order"),
        ("fed_alpha", "axles.1.lift=0.1", "two axles or more on the ground"),
        ("fed_alpha", "chassis.centre_of_mass.1=1.2", "would tip over"),
        ("fed_alpha", "tyre.rim_radius=0.5", "no room for a tyre"),
        ("fed_alpha", "tyre.stiffness=50 kN/m", "flattens these tyres"),
        ("fed_alpha", "tyre.spin_inertia=0.001", "too stiff for the inertias"),
        ("fed_alpha", "axles.0.unsprung_mass=0.1", "too hard for the mass"),
        ("skid_robot", "powertrain.gears=[2, 1]", "when to shift"),
        ("skid_robot", "powertrain.full_throttle=[[100, 0]]", "no torque"),
        ("skid_robot", "powertrain.differentials=open", "ties the wheels"),
        ("skid_robot", "axles=[]", "two axles or more"),
        ("tracked_robot", "axles.2.driven=false", "turns every wheel"),
        ("tracked_robot", "axles.1.lift=0.1", "fixed to the chassis"),
    ] {
        let said = try_variant(name, &[setting]).unwrap_err().to_string();
        assert!(said.contains(cause) && said.contains("help:"), "{setting} gives {said}");
    }
}
