//! The gauge of a battery or of a tank.

use config::InputError;

use crate::{Measurement, MeasurementKind, Sensor, SensorKind, SensorModel, SensorOutput, SensorView};

sensor_spec!(BatterySpec {});

#[derive(Clone)]
struct BatteryGauge;

impl BatterySpec {
    pub fn build(&self) -> Result<Sensor, InputError> {
        Ok(Sensor {
            outputs: SensorOutput::own("", MeasurementKind::Battery),
            ..self.sensor(SensorKind::Battery, 1.0, BatteryGauge)
        })
    }
}

impl SensorModel for BatteryGauge {
    fn measure(&mut self, view: &SensorView) -> Vec<Measurement> {
        vec![Measurement::Battery(view.scene.track.battery)]
    }
}
