//! What the record says of a vehicle beside its motion: the energy that it draws, and how hard the going is.

use record::Gauges;
use scenario::EnergyPlan;
use sensors::BatteryReading;
use vehicles::{Going, Vehicle};
use world::Tick;

#[derive(Clone)]
pub(crate) struct GaugeKeeper {
    plan: EnergyPlan,
    /// `None` for a craft whose power is not known.
    used: Option<f64>,
    /// In the last tick.
    power: f64,
    /// The greatest of each since the last reading, for a ground vehicle.
    peaks: Option<Going>,
}

impl GaugeKeeper {
    pub fn new(plan: EnergyPlan, vehicle: &Vehicle) -> Self {
        Self { plan, used: vehicle.shaft_power().map(|_| 0.0), power: plan.load, peaks: vehicle.going() }
    }

    /// Adds the tick that a vehicle has just been stepped through.
    pub fn follow(&mut self, vehicle: &Vehicle) {
        let wanted = vehicle.shaft_power().unwrap_or_default() / self.plan.efficiency + self.plan.load;
        let drawn = (wanted * Tick::DURATION).min(self.left().unwrap_or(f64::INFINITY));
        (self.used, self.power) = (self.used.map(|used| used + drawn), drawn / Tick::DURATION);
        self.peaks = self.peaks.zip(vehicle.going()).map(|(most, now)| Going {
            slip: most.slip.max(now.slip),
            sinkage: most.sinkage.max(now.sinkage),
            water_depth: most.water_depth.max(now.water_depth),
        });
    }

    fn left(&self) -> Option<f64> {
        Some((self.plan.supply?.charge - self.used?).max(0.0))
    }

    pub fn is_empty(&self) -> bool {
        self.left().is_some_and(|left| left < 1e-6)
    }

    pub fn battery(&self) -> Option<BatteryReading> {
        let supply = self.plan.supply?;
        Some(BatteryReading {
            energy: self.left()?,
            capacity: supply.capacity,
            power: self.power,
            voltage: supply.voltage,
        })
    }

    /// `None` if nothing is measured of this vehicle. The peaks start anew.
    pub fn read(&mut self, vehicle: &Vehicle) -> Option<Gauges> {
        let short = |value: f64| (value * 1e4).round() / 1e4;
        let peaks = std::mem::replace(&mut self.peaks, vehicle.going());
        Some(Gauges {
            energy_used: short(self.used?),
            energy_left: self.left().map(short),
            slip: peaks.map(|it| short(it.slip)),
            sinkage: peaks.map(|it| short(it.sinkage)),
            water_depth: peaks.map(|it| short(it.water_depth)),
        })
    }

    /// Goes on from a reading in a record.
    pub fn play(&mut self, gauges: &Gauges) {
        self.used = Some(gauges.energy_used);
    }
}
