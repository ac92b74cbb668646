//! The things that a record holds.

use serde::{Deserialize, Serialize};
use tasks::Order;
use world::objects::ObjectClass;
use world::{Motion, Tick, Zone};

use crate::{Costmap, LinkStatistics, LogLine};

/// Clearance is measured up to this distance, in metres.
pub const CLEARANCE_RANGE: f64 = 3.0;
/// The aid of a run that was resumed while something outside could steer it.
pub const RESUME_AID: &str = "resume";

/// One thing that was true, or happened, at a tick. Vehicles are counted as in the manifest.
#[derive(Clone, Debug, PartialEq)]
pub enum RecordEntry {
    /// The true motion of a vehicle's `base_link`.
    State {
        /// Which.
        vehicle: usize,
        /// Its motion.
        motion: Motion,
    },
    /// The true motion of an actor, when it appears and whenever that has changed.
    Actor {
        /// Which.
        actor: usize,
        /// Its motion.
        motion: Motion,
    },
    /// Something happened.
    Event(Event),
}

/// Something that happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// A command from the stack took effect.
    Command {
        /// For which vehicle.
        vehicle: usize,
        /// The command.
        command: serde_json::Value,
    },
    /// An actor was moved from outside. Like a command, this is an input, which a replay feeds back.
    Steered {
        /// Which.
        actor: usize,
        /// In metres east and north, and above the ground.
        position: [f64; 3],
        /// Zero at east, growing anticlockwise.
        yaw: f64,
    },
    /// An operator changed the run. This is an input too.
    Intervened {
        /// The change.
        intervention: serde_json::Value,
        /// What the operator did, unless it only goes on from the change before.
        words: Option<String>,
    },
    /// The run had help that the manifest does not list.
    Aid {
        /// What the report calls it.
        name: String,
    },
    /// A vehicle's body began to touch something.
    Collision {
        /// Which vehicle. When two collide, each has an event.
        vehicle: usize,
        /// What it touched, in words.
        other: String,
        /// The actor that it touched, if it was one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        actor: Option<usize>,
        /// What kind of thing that is. Records of version 1 say it only of actors.
        #[serde(default)]
        class: Option<ObjectClass>,
        /// Where, in the world.
        position: [f64; 3],
        /// The speed of the one relative to the other just before, in m/s.
        speed: f64,
    },
    /// A person, an animal or a vehicle under test came against a vehicle at rest. It is not that vehicle's collision.
    Struck {
        /// The vehicle at rest.
        vehicle: usize,
        /// What came against it.
        other: String,
        /// Where, in the world.
        position: [f64; 3],
        /// The speed of the one relative to the other just before, in m/s.
        speed: f64,
    },
    /// A vehicle overturned.
    Rollover {
        /// Which.
        vehicle: usize,
    },
    /// A craft crashed.
    Wrecked {
        /// Which.
        vehicle: usize,
    },
    /// A craft came down on its legs, other than from a bounce.
    TouchedDown {
        /// Which.
        vehicle: usize,
        /// In m/s.
        sink_rate: f64,
    },
    /// A craft has been off the ground for longer than a bounce.
    LiftedOff {
        /// Which.
        vehicle: usize,
    },
    /// The mean wind or current is this from now on, in m/s towards the east and the north. Both start at zero.
    Weather {
        /// That of the air.
        wind: [f64; 2],
        /// That of the sea.
        current: [f64; 2],
    },
    /// A fire has spread so far. It is repeated every two minutes.
    Burning {
        /// In metres east and north.
        front: Vec<[f64; 2]>,
    },
    /// A vehicle ran off the known ground.
    LeftSite {
        /// Which.
        vehicle: usize,
    },
    /// A vehicle drove onto a surface that cannot be crossed.
    Stranded {
        /// Which.
        vehicle: usize,
        /// The surface's name.
        surface: String,
    },
    /// A vehicle has been under power for some seconds, and has got nowhere.
    Stuck {
        /// Which.
        vehicle: usize,
        /// Why, in words.
        cause: String,
    },
    /// A vehicle's battery or tank has run out.
    RanEmpty {
        /// Which.
        vehicle: usize,
    },
    /// A vehicle's gauges were read: five times a second, when a phase changes, and at the end.
    Gauges {
        /// Whose.
        vehicle: usize,
        /// What they show.
        gauges: Gauges,
    },
    /// The stack said where it believes its vehicle to have been.
    PoseEstimated {
        /// Which vehicle.
        vehicle: usize,
        /// The estimate.
        estimate: PoseEstimate,
    },
    /// The stack wrote to its log.
    Logged {
        /// What.
        line: LogLine,
    },
    /// The stack published a path.
    Planned {
        /// For which vehicle.
        vehicle: usize,
        /// On which topic.
        topic: String,
        /// When it came, which may be a little before it is recorded.
        received: Tick,
        /// In metres east and north, thinned.
        points: Vec<[f64; 2]>,
    },
    /// The stack's costmap was like this.
    Mapped {
        /// For which vehicle.
        vehicle: usize,
        /// On which topic.
        topic: String,
        /// The part near the vehicle.
        costmap: Box<Costmap>,
    },
    /// The IMU of a real vehicle measured this since the sample before, without gravity.
    Accelerated {
        /// Which.
        vehicle: usize,
        /// The size of the part across the vertical, and the part along it.
        acceleration: [f64; 2],
    },
    /// The ground under a craft is at this z from now on. It is recorded while a zone or a manoeuvre depends on it.
    GroundBelow {
        /// Which craft.
        vehicle: usize,
        /// `None` where the ground is unknown.
        height: Option<f64>,
    },
    /// The trigger of an event with a delay held.
    Triggered {
        /// The event's name.
        name: String,
        /// When it is to take place.
        due_s: f64,
    },
    /// A phase is about to end by its time, although the vehicles could have ended it.
    TimedOut {
        /// Its name.
        phase: String,
    },
    /// One of the mission's events took place.
    Fired {
        /// Its name.
        name: String,
    },
    /// A phase began.
    PhaseBegan {
        /// Its name.
        name: String,
    },
    /// A phase was finished.
    PhaseEnded {
        /// Its name.
        name: String,
    },
    /// The mission sent a signal to the vehicles.
    Signal {
        /// Its name.
        name: String,
    },
    /// A vehicle's driver said that it had heard a signal.
    Acknowledged {
        /// Whose.
        vehicle: usize,
        /// The signal's name.
        signal: String,
    },
    /// The mission gave a vehicle an order.
    Ordered {
        /// Which.
        vehicle: usize,
        /// The order.
        order: Order,
    },
    /// An actor left the world.
    Removed {
        /// Which.
        actor: usize,
    },
    /// A measurement of one of a vehicle's sensors shows an actor. It is repeated for as long as that lasts.
    Sighted {
        /// Whose.
        vehicle: usize,
        /// Which.
        actor: usize,
    },
    /// A vehicle is in the line of sight of an actor that keeps watch. It is repeated for as long as that lasts.
    Exposed {
        /// Which.
        vehicle: usize,
        /// To whom.
        actor: usize,
        /// The time since the last look, times the share of the vehicle that is in sight.
        seconds: f64,
    },
    /// A vehicle's driver reported an object.
    Reported {
        /// Whose.
        vehicle: usize,
        /// What it took it for.
        class: ObjectClass,
        /// In metres east and north.
        position: [f64; 2],
        /// The distance from there to scenery or a vehicle of that class, if any is near: true, but known already.
        from_known: Option<f64>,
    },
    /// A vehicle's body came nearer to something than it had just been, within [`CLEARANCE_RANGE`].
    /// It is repeated, with a distance of zero, for as long as the vehicle moves in touch with an actor.
    Neared {
        /// Which vehicle.
        vehicle: usize,
        /// To what, in words.
        other: String,
        /// The actor that it came near to, if it was one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        actor: Option<usize>,
        /// In metres.
        distance: f64,
    },
    /// A zone came into force.
    ZoneAdded {
        /// The zone.
        zone: Zone,
    },
    /// How the exchange with the stack went, just before the end. A replay takes it as it is.
    Linked {
        /// In figures.
        link: Box<LinkStatistics>,
        /// The help that the stack took with time.
        aids: Vec<String>,
        /// What was amiss.
        warnings: Vec<String>,
    },
    /// What was amiss on a link to another system, or what a resumed run has to say of its past. A replay takes it as it is.
    Warned {
        /// In words.
        warning: String,
    },
    /// The record so far was copied from an earlier run, and the simulation starts here from its poses and velocities.
    Restarted {
        /// The version of fieldtrial that made the earlier run.
        made_by: String,
    },
    /// The last entry of a whole record.
    Ended {
        /// Why.
        ending: EndReason,
        /// Of all true state and scheduled measurements.
        digest: String,
    },
}

/// Where a stack believes `base_link` to have been.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoseEstimate {
    /// When, by the mission's time.
    pub tick: Tick,
    /// In metres.
    pub position: [f64; 3],
    /// Growing anticlockwise.
    pub yaw: f64,
    /// Whether it is in the world's frame, and not in one of the stack's own.
    pub is_in_map: bool,
}

/// What is measured of a vehicle beside its motion. The last three are the greatest since the reading before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gauges {
    /// In joules, since the start.
    pub energy_used: f64,
    /// In joules, if it has a battery or a tank.
    pub energy_left: Option<f64>,
    /// From 0 to 1. A craft has none.
    pub slip: Option<f64>,
    /// In metres.
    pub sinkage: Option<f64>,
    /// In metres.
    pub water_depth: Option<f64>,
}

impl Event {
    /// Whether it comes before the states of its tick, since it is needed to judge them.
    pub fn precedes_states(&self) -> bool {
        matches!(self, Self::GroundBelow { .. } | Self::Accelerated { .. })
    }

    /// Whether it came from outside the simulation, so that a replay must give it again.
    pub fn is_input(&self) -> bool {
        matches!(self, Self::Command { .. } | Self::Steered { .. } | Self::Intervened { .. })
    }

    /// Whether it only tells how the run was conducted, so that simulating does not give it again.
    pub fn is_remark(&self) -> bool {
        matches!(self, Self::Aid { name } if name == RESUME_AID)
            || matches!(self, Self::Linked { .. } | Self::Warned { .. })
            || matches!(self, Self::Logged { .. } | Self::Planned { .. } | Self::Mapped { .. })
    }
}

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    /// Every vehicle came to the end of its route.
    RoutesCompleted,
    /// The last phase was finished.
    PhasesCompleted,
    /// Time ran out.
    TimeLimit,
    /// A vehicle overturned, crashed or left the site.
    VehicleLost,
    /// The stack is gone or does not answer, as these words say, with its task undone.
    StackLost(String),
    /// The log of a real drive shows no more, as these words say.
    LogEnded(String),
    /// The run says nothing about the stack, for this reason.
    Invalid(String),
}

impl std::fmt::Display for EndReason {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::RoutesCompleted => out.write_str("every route was completed"),
            Self::PhasesCompleted => out.write_str("the last phase was finished"),
            Self::TimeLimit => out.write_str("time ran out"),
            Self::VehicleLost => out.write_str("a vehicle could not go on"),
            Self::StackLost(cause) | Self::LogEnded(cause) | Self::Invalid(cause) => out.write_str(cause),
        }
    }
}
