//! What an agent is told of its task.

use nalgebra::{Point3, Rotation3, Vector3};
use record::Event;
use scenario::{Scenario, StackPrivilege};
use sim_node::Simulation;
use world::Motion;

use crate::field::{ANY, ObservationField};

#[derive(Clone, Copy)]
pub(crate) enum OrderField {
    Goal,
    GoalOffset,
    TargetSpeed,
    Slot,
    SlotOffset,
    Phase,
    Signals,
}

/// What a stack would have kept of its topics.
pub(crate) struct Knowledge {
    /// By the latest odometry.
    pub motion: Option<Motion>,
    /// How often each of the mission's signals has come.
    signals: Vec<f64>,
}

impl Knowledge {
    pub fn new(scenario: &Scenario) -> Self {
        Self { motion: None, signals: vec![0.0; scenario.script.signals.len()] }
    }

    pub fn take_events(&mut self, simulation: &Simulation) {
        for event in simulation.events() {
            if let Event::Signal { name } = event
                && let Some(index) = simulation.scenario().script.signals.iter().position(|it| it == name)
            {
                self.signals[index] += 1.0;
            }
        }
    }

    /// Ahead, to the left and up, on the level.
    fn offset_of(&self, point: Option<Point3<f64>>) -> Vec<f64> {
        let offset = |(motion, point): (Motion, Point3<f64>)| {
            Rotation3::new(Vector3::z() * -motion.yaw()) * (point - motion.point())
        };
        self.motion.zip(point).map(offset).unwrap_or_default().as_slice().into()
    }
}

/// Those that the mission has use for.
pub(crate) fn fields(
    scenario: &Scenario,
    vehicle: usize,
    has_odometry: bool,
) -> impl Iterator<Item = (OrderField, ObservationField)> + use<> {
    let (follows, signals) = (scenario.is_follower(vehicle), scenario.script.signals.len());
    let knows_slot = follows && has_odometry && scenario.ros.grants(StackPrivilege::LeaderPose);
    let all = [
        (true, OrderField::Goal, "orders/goal", 3),
        (has_odometry, OrderField::GoalOffset, "orders/goal_offset", 3),
        (true, OrderField::TargetSpeed, "orders/target_speed", 1),
        (follows, OrderField::Slot, "orders/slot", 2),
        (knows_slot, OrderField::SlotOffset, "orders/slot_offset", 3),
        (!scenario.phases.is_empty(), OrderField::Phase, "orders/phase", 1),
        (signals > 0, OrderField::Signals, "orders/signals", signals),
    ];
    all.into_iter()
        .filter(|(is_given, ..)| *is_given)
        .map(|(_, order, name, size)| (order, ObservationField::numbers(name, &[size], ANY)))
}

impl OrderField {
    /// What is not in force is zero.
    pub fn values(self, simulation: &Simulation, vehicle: usize, knowledge: &Knowledge) -> Vec<f64> {
        let (orders, scenario) = (simulation.orders(vehicle), simulation.scenario());
        let on_ground = |point: nalgebra::Point2<f64>| {
            Point3::new(
                point.x,
                point.y,
                if scenario.ros.is_planar { 0.0 } else { simulation.world().ground.height_near(point) },
            )
        };
        let goal = || {
            let (route, progress) = orders.route.as_ref()?;
            route
                .point(progress.reached())
                .map(|point| if route.has_heights() { point } else { on_ground(point.xy()) })
        };
        match self {
            Self::Goal => goal().unwrap_or_default().coords.as_slice().into(),
            Self::GoalOffset => knowledge.offset_of(goal()),
            Self::TargetSpeed => vec![if orders.is_waiting { 0.0 } else { orders.speed }],
            Self::Slot => orders.slot.as_ref().map_or([0.0; 2], |slot| [-slot.behind, slot.left]).into(),
            Self::SlotOffset => {
                knowledge.offset_of(simulation.slot_pose(vehicle).map(|(point, _)| on_ground(point)))
            }
            Self::Phase => {
                let index = scenario.phases.iter().position(|phase| Some(&*phase.name) == simulation.phase());
                vec![index.unwrap_or(scenario.phases.len()) as f64]
            }
            Self::Signals => knowledge.signals.clone(),
        }
    }
}
