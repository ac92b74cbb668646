//! How hard the going is for a vehicle, and why it does not get on.

use world::World;

use crate::GroundVehicle;

/// What a vehicle's wheels meet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Going {
    /// How much the treads slide along their path, from 0 to 1: a mean over the wheels and over a moment.
    pub slip: f64,
    /// Of the deepest wheel.
    pub sinkage: f64,
    /// At the wheel where it is deepest.
    pub water_depth: f64,
}

impl GroundVehicle {
    /// As it is now.
    pub fn going(&self) -> Going {
        let [sliding, rolling] = self.mean_slip;
        let sinkage = self.wheels.iter().map(|wheel| wheel.sinkage.depth).fold(0.0, f64::max);
        Going {
            slip: (sliding / rolling.max(f64::MIN_POSITIVE)).min(1.0),
            sinkage,
            water_depth: self.water_depth,
        }
    }

    /// Follows the speeds of sliding and of rolling, weighted by the loads of the wheels.
    pub(super) fn follow_slip(&mut self, duration: f64) {
        /// In seconds, so that a wheel which skips over a stone does not count as spinning.
        const LAG: f64 = 0.25;
        /// In m/s. Below this, the ratio of slip to speed means nothing.
        const CREEP: f64 = 0.1;
        let sums = self.wheels.iter().fold([0.0; 2], |[sliding, rolling], wheel| {
            [sliding + wheel.load * wheel.slip[0], rolling + wheel.load * wheel.slip[1].max(CREEP)]
        });
        for (mean, sum) in self.mean_slip.iter_mut().zip(sums) {
            *mean += (sum - *mean) * duration / (LAG + duration);
        }
    }

    /// Why it stays in one place under power. `obstacle` is what its body touches, if anything.
    pub fn cause_of_standstill(&self, world: &World, obstacle: Option<&str>) -> String {
        let (Going { slip, sinkage, water_depth }, position) = (self.going(), self.motion().position());
        let is_dug_in = sinkage > 0.15 * *self.model.spec.tyre.radius;
        let soil = self
            .model
            .corners
            .iter()
            .find_map(|it| world.footing_at((self.motion().world_from_body * it.hub).xy()).soil);
        match (soil.filter(|_| is_dug_in), obstacle) {
            _ if self.plants.force > 0.3 * self.model.greatest_push() => "plants held it back".into(),
            (Some(soil), None | Some("the ground")) => {
                format!("it had dug itself {sinkage:.2} m into `{}`", soil.name)
            }
            (_, Some(obstacle)) => format!("it was caught on {obstacle}"),
            _ if slip > 0.5 && water_depth > 0.0 => format!("its wheels spun in {water_depth:.2} m of water"),
            _ if slip > 0.5 => format!(
                "its wheels spun on `{}`",
                soil.map_or(&world.cover.surface_at(position).name, |it| &it.name)
            ),
            _ => "its motors were too weak".into(),
        }
    }
}
