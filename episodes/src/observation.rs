//! An observation: the latest measurement of each sensor, and the orders.

use config::InputError;
use scenario::Scenario;
use sensors::{Measurement, SensorReading};
use sim_node::Simulation;

use crate::{ObservationField, orders, readings};

/// Which measurement goes into which array.
pub(crate) struct ObservationLayout {
    vehicle: usize,
    /// Those of the sensors, and then those of the orders.
    pub fields: Vec<ObservationField>,
    /// For each output of each sensor, its field if it has one.
    of_sensors: Vec<Vec<Option<usize>>>,
    orders: Vec<orders::OrderField>,
    /// The sensor that the vehicle's place is taken from.
    odometry: Option<usize>,
}

/// The latest values of one episode.
pub(crate) struct Observation {
    /// The bytes of each field.
    pub values: Vec<Vec<u8>>,
    knowledge: orders::Knowledge,
}

impl ObservationLayout {
    pub fn new(scenario: &Scenario, vehicle: usize) -> Self {
        let (plan, mut fields) = (&scenario.vehicles[vehicle], Vec::new());
        let mut add = |field: Option<ObservationField>| {
            fields.push(field?);
            Some(fields.len() - 1)
        };
        let of_sensor =
            |mounted| readings::fields(mounted, scenario, vehicle).into_iter().map(&mut add).collect();
        let of_sensors = plan.sensors.iter().map(of_sensor).collect();
        let is_odometry = |it: &sensors::MountedSensor| {
            it.sensor.outputs.first().is_some_and(|output| output.kind == sensors::MeasurementKind::Odometry)
        };
        let odometry = plan.sensors.iter().position(is_odometry);
        let (orders, of_orders): (_, Vec<_>) = orders::fields(scenario, vehicle, odometry.is_some()).unzip();
        fields.extend(of_orders);
        Self { vehicle, fields, of_sensors, orders, odometry }
    }

    /// All zero, until the sensors deliver.
    pub fn blank(&self, scenario: &Scenario) -> Result<Observation, InputError> {
        if scenario.vehicles[self.vehicle].sensors.len() != self.of_sensors.len() {
            return Err(other_shapes(scenario));
        }
        let values = self.fields.iter().map(|field| vec![0; field.size()]).collect();
        Ok(Observation { values, knowledge: orders::Knowledge::new(scenario) })
    }

    /// Takes what the present tick has brought.
    pub fn take_tick(&self, simulation: &Simulation, observation: &mut Observation) {
        let scenario = simulation.scenario();
        let own = simulation.readings().iter().filter(|reading| reading.from.vehicle == self.vehicle);
        for SensorReading { from, measurements, .. } in own {
            let sensor = &scenario.vehicles[self.vehicle].sensors[from.sensor].sensor;
            for (measurement, field) in measurements.iter().zip(&self.of_sensors[from.sensor]) {
                if let &Some(field) = field {
                    readings::write(
                        measurement,
                        sensor,
                        scenario,
                        &self.fields[field],
                        &mut observation.values[field],
                    );
                }
            }
            if let Some(Measurement::Odometry(odometry)) =
                measurements.first().filter(|_| self.odometry == Some(from.sensor))
            {
                observation.knowledge.motion = Some(readings::as_published(odometry.motion, scenario));
            }
        }
        observation.knowledge.take_events(simulation);
    }

    /// Adds the orders, at the end of a step.
    pub fn complete(&self, simulation: &Simulation, observation: &mut Observation) -> Result<(), InputError> {
        let Observation { values, knowledge } = observation;
        for (field, order) in (self.fields.len() - self.orders.len()..).zip(&self.orders) {
            let numbers = order.values(simulation, self.vehicle, knowledge);
            self.fields[field].write(numbers.into_iter().map(|number| number as f32), &mut values[field]);
        }
        let fits = self.fields.iter().zip(&*values).all(|(field, bytes)| field.size() == bytes.len());
        if fits { Ok(()) } else { Err(other_shapes(simulation.scenario())) }
    }
}

fn other_shapes(scenario: &Scenario) -> InputError {
    InputError::new(format!(
        "with the seed {}, the observation has another shape than at first",
        scenario.seed
    ))
    .help("let no random parameter change the number or the size of the sensors")
}
