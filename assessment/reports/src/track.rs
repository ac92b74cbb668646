//! Where one vehicle or actor went, thinned so that a run of any length takes the same memory.

use world::{Motion, Tick};

const MOST_SAMPLES: usize = 4000;
/// They stand out on grass, sand and asphalt, and on a light page or a dark one.
const VEHICLE_COLOURS: [&str; 8] =
    ["#1f6fff", "#f07800", "#d633c8", "#00a3a3", "#8455ff", "#b08d00", "#e8537a", "#6b8e00"];
const ACTOR_COLOUR: &str = "#3d4554";

/// That of the vehicle with this index, as `#rrggbb`.
pub fn vehicle_colour(vehicle: usize) -> &'static str {
    VEHICLE_COLOURS[vehicle % VEHICLE_COLOURS.len()]
}

#[derive(Clone)]
pub(crate) struct Track {
    pub name: String,
    /// Its index in the manifest; `None` for an actor.
    pub vehicle: Option<usize>,
    pub samples: Vec<TrackSample>,
    /// No two samples but the last are closer in time than this.
    interval: u64,
}

/// The motion at a tick, and the greatest of some quantities since the sample before: thinning hides no peak.
#[derive(Clone, Copy)]
pub(crate) struct TrackSample {
    pub tick: Tick,
    pub motion: Motion,
    pub off_route: Option<f64>,
    pub off_slot: Option<f64>,
    pub tilt: f64,
    pub gauges: Option<record::Gauges>,
    /// The speed, and the turn rate in deg/s, that a stack has just asked for.
    pub commanded: [Option<f64>; 2],
}

impl TrackSample {
    pub fn new(tick: Tick, motion: Motion) -> Self {
        Self {
            tick,
            motion,
            off_route: None,
            off_slot: None,
            tilt: motion.tilt(),
            gauges: None,
            commanded: [None; 2],
        }
    }

    fn after(self, earlier: Self) -> Self {
        let most = |a: Option<f64>, b| a.into_iter().chain(b).reduce(f64::max);
        Self {
            off_route: most(self.off_route, earlier.off_route),
            off_slot: most(self.off_slot, earlier.off_slot),
            tilt: self.tilt.max(earlier.tilt),
            gauges: self.gauges.zip(earlier.gauges).map(|(now, before)| record::Gauges {
                slip: most(now.slip, before.slip),
                sinkage: most(now.sinkage, before.sinkage),
                water_depth: most(now.water_depth, before.water_depth),
                ..now
            }),
            ..self
        }
    }
}

impl Track {
    pub fn new(name: &str, vehicle: Option<usize>) -> Self {
        Self { name: name.into(), vehicle, samples: Vec::new(), interval: Tick::PER_SECOND / 10 }
    }

    /// As `#rrggbb`.
    pub fn colour(&self) -> &'static str {
        self.vehicle.map_or(ACTOR_COLOUR, vehicle_colour)
    }

    pub fn interval(&self) -> Tick {
        Tick(self.interval)
    }

    pub fn after(&self, time: f64) -> Self {
        let first = self.samples.partition_point(|sample| sample.tick.seconds() <= time);
        Self { samples: self.samples[first..].into(), ..Self::new(&self.name, self.vehicle) }
    }

    pub fn push(&mut self, sample: TrackSample) {
        match &mut self.samples[..] {
            [.., last] if last.tick == sample.tick => {}
            [.., before, last]
                if last.tick.0 < before.tick.0 + self.interval
                    || before.motion == last.motion && last.motion == sample.motion =>
            {
                *last = sample.after(*last);
            }
            _ => self.samples.push(sample),
        }
        if self.samples.len() > MOST_SAMPLES {
            self.interval *= 2;
            std::mem::take(&mut self.samples).into_iter().for_each(|sample| self.push(sample));
        }
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::Isometry3;

    use super::*;

    #[test]
    fn a_days_drive_is_thinned_evenly_and_keeps_its_ends_and_its_peak() {
        let (mut track, end) = (Track::new("ugv", Some(0)), 86_400 * Tick::PER_SECOND);
        for tick in (0..=end).step_by(20) {
            let motion = Motion {
                world_from_body: Isometry3::translation(tick as f64, 0.0, 0.0),
                ..Motion::default()
            };
            let off_route = Some(if tick == 123_460 { 9.0 } else { 0.1 });
            track.push(TrackSample { off_route, ..TrackSample::new(Tick(tick), motion) });
        }
        let ticks: Vec<u64> = track.samples.iter().map(|sample| sample.tick.0).collect();
        assert!(ticks.len() <= MOST_SAMPLES && (ticks[0], ticks[ticks.len() - 1]) == (0, end));
        assert!(ticks.windows(2).all(|pair| pair[1] - pair[0] <= 2 * end / MOST_SAMPLES as u64));
        assert_eq!(track.samples.iter().filter(|sample| sample.off_route == Some(9.0)).count(), 1);
    }
}
