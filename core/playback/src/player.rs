//! A record played in its scenario: vehicles and actors are put where it has them, and its events change the world.

use record::{Event, RecordEntry, events_in, recorded_motion};
use scenario::{Action, Intervention, ResolvedIntervention, Scenario, VehicleUnit};
use sensors::{SensorId, SensorReading, SensorSuite};
use serde::Deserialize;
use tasks::Orders;
use vehicles::Vehicle;
use world::objects::Object;
use world::{Motion, Tick, World};

/// How things stood at one tick of a recorded run.
pub struct Playback<'a> {
    /// The run's scenario.
    pub scenario: &'a Scenario,
    /// The mission's time.
    pub tick: Tick,
    /// With the ruts and the changes so far.
    pub world: World,
    /// In the scenario's order.
    pub vehicles: Vec<PlayedVehicle>,
    /// `None` for an actor that is not there.
    pub actors: Vec<Option<Motion>>,
    /// What the sensors have delivered at this tick. They measure again, from the recorded poses.
    pub readings: Vec<SensorReading>,
    phases_ended: usize,
}

/// One vehicle of a [`Playback`].
pub struct PlayedVehicle {
    /// The record has only the body, so the wheels are estimated.
    pub dynamics: Vehicle,
    /// The orders in force.
    pub orders: Orders,
    /// Whether an operator controls it.
    pub is_operated: bool,
    /// They measure again, from the recorded poses.
    pub sensors: SensorSuite,
}

impl<'a> Playback<'a> {
    /// At tick 0, which has these entries. Of the sensors on demand, only the `watched` ones measure.
    ///
    /// The record must pass [`Scenario::check_matches`].
    pub fn new(
        scenario: &'a Scenario,
        entries: &[RecordEntry],
        watched: impl Iterator<Item = SensorId>,
    ) -> Self {
        let vehicle = |(index, plan): (usize, &scenario::VehiclePlan)| PlayedVehicle {
            dynamics: plan.start.clone(),
            orders: Orders::new(&scenario.task(index)),
            is_operated: false,
            sensors: plan.start_sensors(index, scenario.seed),
        };
        let mut playback = Self {
            scenario,
            tick: Tick(0),
            world: scenario.world.clone(),
            vehicles: scenario.vehicles.iter().enumerate().map(vehicle).collect(),
            actors: vec![None; scenario.actors.len()],
            readings: Vec::new(),
            phases_ended: 0,
        };
        for SensorId { vehicle, sensor } in watched {
            playback.vehicles[vehicle].sensors.set_watched(sensor, true, Tick(0));
        }
        playback.take(entries);
        playback
    }

    /// Advances to the next tick, which has these entries.
    pub fn step(&mut self, entries: &[RecordEntry]) {
        self.tick.0 += 1;
        self.world.advance(self.tick);
        self.take(entries);
    }

    /// The index of the phase that is under way.
    pub fn phase(&self) -> Option<usize> {
        (self.phases_ended < self.scenario.phases.len()).then_some(self.phases_ended)
    }

    fn take(&mut self, entries: &[RecordEntry]) {
        for (index, vehicle) in self.vehicles.iter_mut().enumerate() {
            let recorded = recorded_motion(entries, index);
            recorded.inspect(|motion| vehicle.orders.advance(motion.point()));
            let motion = recorded.unwrap_or_else(|| vehicle.dynamics.motion().extrapolated(Tick::DURATION));
            vehicle.dynamics.play(motion, &self.world);
            vehicle.dynamics.leave_traces(&mut self.world);
        }
        events_in(entries).for_each(|event| self.take_event(event));
        // After the events, since an actor that is removed and spawned in one tick is there.
        for entry in entries {
            if let RecordEntry::Actor { actor, motion } = entry {
                self.actors[*actor] = Some(*motion);
            }
        }
        self.run_sensors();
    }

    fn take_event(&mut self, event: &Event) {
        match event {
            Event::Ordered { vehicle, order } => self.vehicles[*vehicle].orders.obey(order),
            Event::Removed { actor } => self.actors[*actor] = None,
            Event::PhaseEnded { .. } => self.phases_ended += 1,
            Event::Intervened { intervention, .. } => {
                let intervention = Intervention::deserialize(intervention).ok();
                match intervention.and_then(|it| it.resolve(self.scenario).ok()) {
                    Some(ResolvedIntervention::Steer(vehicle, steering)) => {
                        self.vehicles[vehicle].is_operated = steering.is_some()
                    }
                    Some(ResolvedIntervention::Inject(vehicle, VehicleUnit::Sensor(sensor), injection)) => {
                        self.vehicles[vehicle].sensors.inject(sensor, injection, self.tick);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        for action in self.scenario.actions_at(event) {
            match action {
                Action::Edit(edit) => edit.apply(&mut self.world),
                Action::Fault { vehicle, unit: VehicleUnit::Sensor(sensor), injection } => {
                    self.vehicles[*vehicle].sensors.inject(*sensor, injection.clone(), self.tick);
                }
                _ => {}
            }
        }
    }

    /// Puts the vehicles and the actors into the world. Otherwise that is done only when a sensor measures.
    pub fn place_movers(&mut self) {
        let Self { scenario, world, vehicles, actors, .. } = self;
        let actors =
            scenario.actors.iter().zip(&*actors).enumerate().filter_map(|(index, (plan, motion))| {
                Some(Object {
                    id: scenario.actor_id(index),
                    pose: (*motion)?.world_from_body,
                    ..plan.object.clone()
                })
            });
        scenario.place_movers(vehicles.iter().map(|vehicle| &vehicle.dynamics), actors, world);
    }

    fn run_sensors(&mut self) {
        if self.vehicles.iter().any(|vehicle| vehicle.sensors.is_due(self.tick)) {
            self.place_movers();
        }
        let Self { tick, world, vehicles, readings, .. } = self;
        readings.clear();
        for vehicle in vehicles {
            vehicle.sensors.read_wheels(|| vehicle.dynamics.wheel_odometry());
            vehicle.sensors.step(*tick, vehicle.dynamics.motion(), world, readings, |_| {});
        }
    }
}
