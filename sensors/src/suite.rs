//! The sensors of one vehicle during a run: when each measures, and when its measurement arrives.

use std::sync::Arc;

use nalgebra::Isometry3;
use world::{Motion, Schedule, Tick, World};

use crate::{
    InjectedFault, Measurement, MessageQueue, MotionHistory, RunningSensor, Sensor, SensorKind, SensorScene,
    SignalQuantity,
};

/// A sensor on demand can be read at any time. What it has in sight is tested this often, or at its own rate.
const ON_DEMAND_SIGHT: Schedule = Schedule::hertz(5.0);

/// One frame of a camera in this time is part of the digest. The others can be left out if nothing reads them.
const DIGESTED_FRAME_INTERVAL: Tick = Tick(5 * Tick::PER_SECOND);

/// Which of a mission's sensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SensorId {
    /// The vehicle's index in the mission.
    pub vehicle: usize,
    /// The sensor's index on that vehicle.
    pub sensor: usize,
}

/// What one sensor has just delivered.
#[derive(Clone, Debug)]
pub struct SensorReading {
    /// Which.
    pub from: SensorId,
    /// How long before now it is stamped.
    pub age: Tick,
    /// One for each of the sensor's outputs.
    pub measurements: Vec<Measurement>,
}

/// A sensor, with a name that no other on its vehicle has.
#[derive(Clone)]
pub struct MountedSensor {
    /// Fit for use in a ROS name.
    pub name: String,
    /// The sensor.
    pub sensor: Sensor,
    /// Whether what it measures is only the stimulus of a unit outside.
    pub is_external: bool,
}

/// The id among a world's movers of a vehicle, or of an actor counted after the vehicles. 0 is no object.
pub fn mover_id(index: usize) -> u32 {
    index as u32 + 1
}

/// The running sensors of one vehicle.
#[derive(Clone)]
pub struct SensorSuite {
    track: MotionHistory,
    channels: Vec<SensorChannel>,
}

#[derive(Clone)]
struct SensorChannel {
    id: SensorId,
    running: RunningSensor,
    is_watched: bool,
    is_external: bool,
    /// Whether it leaves out the measurements that nobody watches, although it is not on demand.
    skips_unwatched: bool,
    /// The next measurement from this tick on is part of the digest.
    next_digested: Tick,
    /// Whether it can make out objects, and has taken a usable measurement at this tick.
    is_seeing: bool,
    flow: MessageQueue<Vec<Measurement>>,
}

impl SensorSuite {
    /// For the vehicle with this index and name, which starts in this motion.
    pub fn new(vehicle: usize, name: &str, sensors: &[MountedSensor], start: Motion, seed: u64) -> Self {
        let channel = |(sensor, mounted): (usize, &MountedSensor)| {
            let stream_name = format!("{name}/{}", mounted.name);
            SensorChannel {
                id: SensorId { vehicle, sensor },
                running: mounted.sensor.start(seed, &stream_name),
                is_watched: false,
                is_external: mounted.is_external,
                skips_unwatched: false,
                next_digested: Tick(0),
                is_seeing: false,
                flow: MessageQueue::new(seed, &stream_name),
            }
        };
        Self { track: MotionHistory::new(start), channels: sensors.iter().enumerate().map(channel).collect() }
    }

    /// Whether any sensor measures at this tick, so that the world's movers must be up to date.
    pub fn is_due(&self, tick: Tick) -> bool {
        self.channels.iter().any(|channel| channel.is_due(tick))
    }

    /// Reads the encoders of the wheels, if any sensor needs them. Call it at every tick, before [`Self::step`].
    pub fn read_wheels(&mut self, speed_and_yaw_rate: impl FnOnce() -> Option<[f64; 2]>) {
        if self.channels.iter().any(|channel| channel.sensor().reads_wheels) {
            self.track.reckon(speed_and_yaw_rate().unwrap_or_default());
        }
    }

    /// Reads the battery or the tank. Call it at every tick too, if there is one.
    pub fn read_battery(&mut self, battery: crate::BatteryReading) {
        self.track.battery = battery;
    }

    /// Takes the measurements that are due, and adds those that have arrived to `readings`. Call it at every tick.
    ///
    /// `on_scheduled` sees each measurement that is part of the digest. None of those depends on who watches.
    pub fn step(
        &mut self,
        tick: Tick,
        motion: Motion,
        world: &World,
        readings: &mut Vec<SensorReading>,
        mut on_scheduled: impl FnMut(&Measurement),
    ) {
        self.track.push(motion);
        for channel in &mut self.channels {
            let mut is_sent = false;
            if channel.is_due(tick) {
                let reading = channel.measure(tick, &self.track, world);
                if !channel.sensor().is_on_demand && tick >= channel.next_digested {
                    reading.measurements.iter().for_each(&mut on_scheduled);
                    if channel.sensor().kind == SensorKind::Camera {
                        channel.next_digested = tick + DIGESTED_FRAME_INTERVAL;
                    }
                }
                // The first readings are neither late nor lost, since a stack starts up on them.
                if tick == Tick(0) {
                    is_sent = true;
                    readings.push(reading);
                } else {
                    is_sent = channel.send(reading.measurements, tick, world);
                }
            } else if channel.sensor().schedule.is_due(tick) {
                // A measurement that is left out counts as it would have.
                is_sent = !channel.running.drops_out(tick);
            }
            // Who watches a sensor is not recorded, and so must not change what is in its sight.
            let has_measured = match channel.sensor().is_on_demand {
                true => channel.sensor().schedule.is_due(tick) || ON_DEMAND_SIGHT.is_due(tick),
                false => is_sent,
            };
            channel.is_seeing = has_measured && channel.can_see(tick);
            while let Some((measurements, latency)) = channel.flow.take(tick) {
                readings.push(SensorReading {
                    from: channel.id,
                    age: channel.sensor().duration + latency,
                    measurements,
                });
            }
        }
    }

    /// The sensors that can make out objects, and have taken a usable measurement at this tick.
    pub fn seeing(&self) -> impl Iterator<Item = &Sensor> {
        self.channels.iter().filter(|channel| channel.is_seeing).map(SensorChannel::sensor)
    }

    /// Whether one sensor is among those.
    pub fn is_seeing(&self, sensor: usize) -> bool {
        self.channels[sensor].is_seeing
    }

    /// From now on, a sensor measures only while it is watched, or has a fault: what that does depends on each message.
    pub fn skip_unwatched(&mut self) {
        for channel in &mut self.channels {
            (channel.skips_unwatched, channel.next_digested) = (true, Tick(u64::MAX));
        }
    }

    /// The same for cameras alone, which still take the frames of the digest.
    pub fn skip_unwatched_frames(&mut self) {
        let cameras = self.channels.iter_mut().filter(|channel| channel.sensor().kind == SensorKind::Camera);
        cameras.for_each(|channel| channel.skips_unwatched = true);
    }

    /// Replaces a sensor's fault, or with `None` mends it.
    pub fn inject(&mut self, sensor: usize, injection: Option<Arc<InjectedFault>>, now: Tick) {
        self.channels[sensor].flow.inject(injection, now);
    }

    /// Says whether anyone watches a sensor, and returns whether it should be read at once.
    ///
    /// That is so for an on-demand sensor that begins to be watched, unless its readings can be late or lost.
    pub fn set_watched(&mut self, sensor: usize, is_watched: bool, now: Tick) -> bool {
        let channel = &mut self.channels[sensor];
        !std::mem::replace(&mut channel.is_watched, is_watched)
            && is_watched
            && channel.sensor().is_on_demand
            && (channel.is_prompt() || now == Tick(0) && !channel.flow.is_faulty())
    }

    /// Reads a sensor outside its schedule.
    pub fn read_now(&mut self, sensor: usize, now: Tick, world: &World) -> SensorReading {
        self.channels[sensor].measure(now, &self.track, world)
    }

    /// The channel of the first odometry, and how its `odom` frame has drifted.
    fn odometry(&self) -> Option<(&SensorChannel, Isometry3<f64>)> {
        let mut simulated = self.channels.iter().filter(|channel| !channel.is_external);
        simulated.find_map(|channel| Some((channel, channel.running.odom_from_map()?)))
    }

    /// How far the `odom` frame has drifted, if there is odometry.
    pub fn odom_from_map(&self) -> Option<Isometry3<f64>> {
        self.odometry().map(|(_, odom_from_map)| odom_from_map)
    }

    /// Where the first odometry puts the vehicle, and how long ago. `readings` are those of the present tick.
    ///
    /// Between two measurements this is the true motion, so it is told only where that gives nothing away.
    pub fn odom_from_body(&self, readings: &[SensorReading]) -> Option<(Isometry3<f64>, Tick)> {
        const FREQUENT: Schedule = Schedule::hertz(50.0);
        let (channel, odom_from_map) = self.odometry()?;
        let sensor = channel.sensor();
        if channel.is_prompt() && (sensor.is_ideal_odometry() || sensor.schedule >= FREQUENT) {
            return Some((odom_from_map * self.track.motion(Tick(0)).world_from_body, Tick(0)));
        }
        let reading = readings.iter().rfind(|reading| reading.from == channel.id)?;
        let [Measurement::Odometry(odometry)] = &reading.measurements[..] else { return None };
        Some((odometry.motion.world_from_body, reading.age))
    }
}

impl SensorChannel {
    fn sensor(&self) -> &Sensor {
        &self.running.sensor
    }

    fn is_due(&self, tick: Tick) -> bool {
        let sensor = self.sensor();
        let is_skipped =
            || self.skips_unwatched && tick < self.next_digested && self.flow.injection(tick).is_none();
        sensor.schedule.is_due(tick) && (self.is_watched || !(sensor.is_on_demand || is_skipped()))
    }

    /// Whether every measurement arrives at once, as it was taken.
    fn is_prompt(&self) -> bool {
        let sensor = self.sensor();
        !self.flow.is_faulty() && sensor.latency == Tick(0) && sensor.dropout == 0.0
    }

    /// Whether it makes out objects, and no fault has blinded it.
    fn can_see(&self, now: Tick) -> bool {
        /// An error of this share of all that a quantity can span leaves nothing to make out.
        const BLINDING: f64 = 0.9;
        let sensor = self.sensor();
        let Some(range) = sensor.sight_range.filter(|_| sensor.dropout < 1.0) else { return false };
        self.flow.injection(now).is_none_or(|fault| {
            let is_lost = |quantity: &SignalQuantity| {
                let span = if *quantity == SignalQuantity::Brightness { 1.0 } else { range };
                let mut errors = [&fault.bias, &fault.noise].into_iter().filter_map(|it| it.get(quantity));
                errors.any(|error| error.abs() >= BLINDING * span)
            };
            !fault.freezes
                && fault.dirt < BLINDING
                && fault.drop < 1.0
                && !sensor.quantities().iter().all(is_lost)
        })
    }

    fn measure(&mut self, tick: Tick, track: &MotionHistory, world: &World) -> SensorReading {
        let mut measurements =
            self.running.measure(SensorScene { world, track, carrier: mover_id(self.id.vehicle), tick });
        if let Some(fault) = self.flow.injection(tick).filter(|fault| fault.dirt > 0.0) {
            measurements.iter_mut().for_each(|measurement| measurement.cover_with_dirt(fault.dirt));
        }
        SensorReading { from: self.id, age: self.sensor().duration, measurements }
    }

    /// Returns whether the measurements are on their way, and not lost.
    fn send(&mut self, measurements: Vec<Measurement>, now: Tick, world: &World) -> bool {
        !self.running.drops_out(now)
            && self.flow.send(measurements, now, self.running.sensor.latency, |measurements, change| {
                measurements.iter_mut().for_each(|measurement| measurement.disturb(&world.frame, change));
            })
    }
}
