//! What built-in drivers learn from their sensors, and what they report of it.

use agents::DriverInputs;
use scenario::DriverKind;
use sensors::{Measurement, SensorId};
use world::objects::ObjectClass;

use super::{Simulation, believed};
use crate::vehicle::SimulatedVehicle;

impl Simulation {
    /// Built-in drivers get their own vehicle's readings, but none that depend on who watches.
    pub(super) fn inform_drivers(&mut self) {
        let Self { world, team: super::TeamKnowledge { known_vehicles, object_reporter }, tick, .. } = self;
        for (vehicle, known) in self.vehicles.iter_mut().zip(&*known_vehicles) {
            vehicle.units.localise(known.motion, *tick);
            vehicle.driver.built_in.track(&vehicle.units.estimate.unwrap_or(known.motion));
        }
        let is_stimulus = |id: &SensorId| self.scenario.vehicles[id.vehicle].sensors[id.sensor].is_external;
        let answers = std::mem::take(&mut self.pending.external_readings);
        let (mut reports, actor_ids) =
            (Vec::new(), self.scenario.actor_id(0)..self.scenario.actor_id(self.actors.len()));
        for reading in self.output.readings.iter().filter(|it| !is_stimulus(&it.from)).chain(&answers) {
            let (own, plan) = (reading.from.vehicle, &self.scenario.vehicles[reading.from.vehicle]);
            let sensor = &plan.sensors[reading.from.sensor].sensor;
            let (SimulatedVehicle { driver, units, .. }, leader_trail) =
                SimulatedVehicle::with_leader_trail(&mut self.vehicles, own);
            if sensor.is_on_demand || driver.kind != DriverKind::Waypoint {
                continue;
            }
            let truth = known_vehicles[own].motion.world_from_body;
            let known_vehicles = &believed(known_vehicles, own, units);
            let pose = known_vehicles[own].motion.world_from_body * sensor.body_from_sensor;
            for measurement in &reading.measurements {
                let around =
                    DriverInputs { own, name: &plan.name, known_vehicles, leader_trail, world, now: *tick };
                driver.built_in.see(measurement, sensor.body_from_sensor, reading.age, &around);
                match measurement {
                    Measurement::Detections(detections) => {
                        // The scenery is on its map, and the vehicles are its own side's.
                        let news = detections.iter().filter(|detection| actor_ids.contains(&detection.id));
                        let found = news.filter_map(|detection| {
                            object_reporter.consider(own, detection, &pose, &plan.reports)
                        });
                        reports.extend(found.map(|report| (own, report)));
                    }
                    Measurement::Fix(fix) if plan.guiding_gnss == Some(reading.from.sensor) => {
                        let antenna = (truth * sensor.body_from_sensor).translation.vector.xy();
                        units.position_error = fix
                            .altitude
                            .is_finite()
                            .then(|| world.frame.to_local(fix.place).coords - antenna);
                    }
                    Measurement::Scan(profile)
                        if sensor.kind == sensors::SensorKind::ProfilingSonar
                            && plan.reports.contains(&ObjectClass::Object) =>
                    {
                        let found = object_reporter.search(profile, &pose, &world.ground);
                        reports.extend(found.into_iter().map(|place| (own, (ObjectClass::Object, place))));
                    }
                    _ => {}
                }
            }
        }
        reports.into_iter().for_each(|(vehicle, (class, position))| self.report(vehicle, class, position));
    }
}
