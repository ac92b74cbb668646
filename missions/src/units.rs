//! The bench that a vehicle is on: which of its units are simulated, which are outside, and which are off.

use config::{InputErrors, did_you_mean};
use scenario::{Action, DriverKind, FIXED_UNITS, Scenario, UnitMode, VehicleUnit};
use sensors::MountedSensor;

use crate::spec::VehicleSpec;

impl VehicleSpec {
    pub fn mode(&self, unit: &str) -> UnitMode {
        self.units.get(unit).map_or_else(UnitMode::default, |mode| mode.value)
    }

    /// `units.driver` overrides `driver`, so that one kind of setting changes the bench.
    pub fn driver(&self) -> DriverKind {
        self.units.get("driver").map_or(self.driver, |mode| match mode.value {
            UnitMode::Simulated => DriverKind::Waypoint,
            UnitMode::External => DriverKind::Ros,
            UnitMode::Disabled => DriverKind::Nobody,
        })
    }

    /// Gives each sensor its mode, and takes off those that are disabled.
    pub fn apply_unit_modes(&self, sensors: &mut Vec<MountedSensor>, errors: &mut InputErrors) {
        let known = || sensors.iter().map(|it| it.name.as_str()).chain(FIXED_UNITS.map(|(name, _)| name));
        for (name, mode) in &self.units {
            let sensor = sensors.iter().find(|mounted| mounted.name == *name);
            if known().all(|known| known != name) {
                errors.push(
                    mode.error(format!("the vehicle has no unit `{name}`")).help(did_you_mean(name, known())),
                );
            } else if mode.value == UnitMode::External && sensor.is_some_and(|it| it.sensor.is_on_demand) {
                errors.push(
                    mode.error("an external sensor cannot be on demand").help("remove its `on_demand`"),
                );
            }
        }
        sensors.retain(|mounted| self.mode(&mounted.name) != UnitMode::Disabled);
        sensors
            .iter_mut()
            .for_each(|mounted| mounted.is_external = self.mode(&mounted.name) == UnitMode::External);
    }
}

/// Refuses a bench on which some unit would lack what it needs.
pub(crate) fn check(scenario: &Scenario, errors: &mut InputErrors) {
    if let Some(key) = scenario.ros.ros2_control.as_ref().filter(|key| key.value)
        && !scenario.vehicles.iter().any(|plan| plan.uses_ros2_control)
    {
        errors.push(
            key.error("no vehicle has joints for ros2_control to drive")
                .help("give the robot's URDF as its `model`"),
        );
    }
    for (index, plan) in scenario.vehicles.iter().enumerate() {
        let [is_built_in, is_stack] =
            [DriverKind::Waypoint, DriverKind::Ros].map(|it| scenario.is_driven_by(index, it));
        let mut refuse = |is_so: bool, cause: &str, mend: &str| {
            if is_so {
                errors.push(plan.place.error(format!("`{}` {cause}", plan.name)).help(mend));
            }
        };
        refuse(
            is_built_in && plan.localisation == UnitMode::Disabled,
            "has its localisation disabled, and the built-in driver must know where it is",
            "make `localisation` simulated or external, or `driver` external",
        );
        refuse(
            plan.localisation == UnitMode::External && plan.sensors.is_empty(),
            "has external localisation, and no sensor to stimulate it",
            "add the sensors that it needs",
        );
        refuse(
            plan.actuator == UnitMode::External && !is_built_in && !is_stack,
            "has an external actuator, and no driver to command it",
            "make `driver` simulated or external",
        );
        refuse(
            plan.route.is_some() && !is_built_in && !is_stack,
            "has a route, and no driver to drive it",
            "make `driver` simulated or external, or give `at` in place of `route`",
        );
        let misleads = |action: &Action| matches!(action, Action::Fault { vehicle, unit: VehicleUnit::Localisation, .. } if *vehicle == index);
        refuse(
            !is_built_in && scenario.actions().any(misleads),
            "gets a fault in its localisation, which only the built-in driver would feel",
            "put the fault in the sensors that the stack finds its place with, such as `odom`",
        );
    }
}
