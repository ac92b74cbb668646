//! The commands in a record, as the plots show them.

use serde::Deserialize;
use serde_json::Value as Json;
use world::Tick;

pub(crate) const COMMAND_COLOUR: &str = "#00a05a";
/// A command is drawn until the next, but for no longer than this, so that silence shows as a gap.
pub(crate) const LONGEST_SHOWN: Tick = Tick(Tick::PER_SECOND / 2);

/// A command that tells a vehicle how to move, as a record has it.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Commanded {
    #[serde(alias = "wheels")]
    Twist {
        speed: f64,
        yaw_rate: f64,
    },
    Pedals {
        throttle: f64,
        brake: f64,
        steer: f64,
    },
    Path(Vec<[f64; 3]>),
}

impl Commanded {
    pub fn of(command: &Json) -> Option<Self> {
        Self::deserialize(command).ok()
    }

    /// The speed, the turn rate in deg/s, and the throttle, the brake and the steering in %.
    pub fn figures(&self) -> [Option<f64>; 5] {
        match *self {
            Self::Twist { speed, yaw_rate } => [Some(speed), Some(yaw_rate.to_degrees()), None, None, None],
            Self::Pedals { throttle, brake, steer } => {
                let [throttle, brake, steer] = [throttle, brake, steer].map(|share| Some(100.0 * share));
                [None, None, throttle, brake, steer]
            }
            Self::Path(_) => [None; 5],
        }
    }
}
