//! The terms of a mission, as its record states them.

use config::InputError;
use record::RunManifest;
use tasks::{Order, VehicleTask};
use vehicles::TwistFeedback;
use world::Manoeuvre;

use crate::{Action, DriverKind, Scenario, StackPrivilege, UnitMode, VehiclePlan};

impl Scenario {
    /// What a run of it is to be assessed on.
    pub fn manifest(&self) -> RunManifest {
        let under_test = (0..self.vehicles.len()).filter(|vehicle| self.is_under_test(*vehicle));
        RunManifest {
            mission: self.name.clone(),
            seed: self.seed,
            origin: self.world.frame,
            time_limit_s: self.time_limit.seconds(),
            tasks: (0..self.vehicles.len()).map(|vehicle| self.task(vehicle)).collect(),
            zones: self.world.zones.clone(),
            script: self.script.clone(),
            criteria: self.criteria.clone(),
            aids: under_test
                .flat_map(|vehicle| aids(self, vehicle))
                .chain(grants(self))
                .map(String::from)
                .collect(),
            void: (self.needs_ros() && self.ros.grants(StackPrivilege::Truth))
                .then(|| "the run is void: `ros.grant` lets the stack read true state and teleport".into()),
            warnings: self.warnings.iter().map(|warning| warning.message.clone()).collect(),
            inputs: self.inputs.clone(),
            field_log: None,
            tested: record::TestedStack::default(),
        }
    }

    /// The task that a vehicle starts with.
    pub fn task(&self, vehicle: usize) -> VehicleTask {
        let plan = &self.vehicles[vehicle];
        VehicleTask {
            vehicle: plan.name.clone(),
            route: plan.route.clone(),
            speed: plan.speed,
            reach: plan.reach,
            stability: plan.start.static_stability_factor().unwrap_or(0.0),
            medium: plan.start.medium(),
            drifts: !plan.start.can_stand_still(),
            body: plan.start.bounds_with_wheels().map(Into::into),
            seat: plan.start.as_ground().map(|vehicle| vehicle.model().seat()).unwrap_or_default().into(),
            climb_rate: plan.start.max_climb_rate(plan.speed),
            is_scripted: !self.is_under_test(vehicle),
        }
    }

    /// Refuses a record whose vehicles and actors are not its own, and which therefore cannot be played in it.
    pub fn check_matches(&self, manifest: &RunManifest) -> Result<(), InputError> {
        let vehicles = self.vehicles.iter().map(|plan| &plan.name);
        let actors = self.actors.iter().map(|plan| &plan.name);
        match vehicles.eq(manifest.tasks.iter().map(|task| &task.vehicle))
            && actors.eq(manifest.script.actors.iter().map(|actor| &actor.name))
        {
            true => Ok(()),
            false => {
                Err(InputError::new("the record has other vehicles or actors than the mission beside it")
                    .help("copy the run's folder again"))
            }
        }
    }
}

fn aids(scenario: &Scenario, vehicle: usize) -> impl Iterator<Item = &'static str> {
    let plan = &scenario.vehicles[vehicle];
    let of_driver = (plan.driver == DriverKind::Waypoint).then(|| plan.aids_of_built_in_driver());
    let of_sensors = plan.sensors.iter().flat_map(|mounted| mounted.sensor.aids.iter().copied());
    let of_sensors =
        of_sensors.filter(|aid| !(scenario.ros.is_planar && *aid == sensors::IDEAL_HEIGHT_AND_TILT));
    let follows_fire =
        |action: &Action| matches!(action, Action::Order(_, Order::Manoeuvre(Manoeuvre::FollowFire { .. })));
    let fire_front = scenario.actions().any(follows_fire).then_some("fire_front");
    of_driver.into_iter().flatten().chain(of_sensors).chain(fire_front)
}

impl VehiclePlan {
    /// With simulated localisation, the built-in driver steers by true state, with or without an odometry sensor.
    pub fn aids_of_built_in_driver(&self) -> impl Iterator<Item = &'static str> + use<> {
        ["built_in_driver"]
            .into_iter()
            .chain((self.localisation == UnitMode::Simulated).then_some("ideal_odometry"))
    }

    /// What helps a stack that commands a twist, if the vehicle follows the twist by its true state.
    pub fn aid_of_twist(&self) -> Option<&'static str> {
        match self.start.twist_feedback() {
            TwistFeedback::None => None,
            TwistFeedback::YawRate => Some("ideal_yaw_rate_control"),
            TwistFeedback::Motion => Some("ideal_autopilot"),
        }
    }
}

fn grants(scenario: &Scenario) -> impl Iterator<Item = &'static str> {
    let granted = scenario.ros.grants.iter().map(|grant| match grant {
        StackPrivilege::LeaderPose => "leader_pose",
        StackPrivilege::Map => "prior_map",
        StackPrivilege::AllVehicles => "all_vehicles",
        StackPrivilege::Reset => "reset",
        StackPrivilege::Truth => "true_state",
    });
    let settings =
        [(scenario.ros.lock_step.is_some(), "lock_step"), (scenario.ros.is_planar, "planar_odometry")];
    let set = settings.into_iter().filter_map(|(is_set, name)| is_set.then_some(name));
    granted.chain(set).filter(|_| scenario.needs_ros())
}
