//! The console as a STANAG 4586 control station. Orders and telemetry pass through its frames, over UDP.

mod orders;

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant, SystemTime};

use bridges::stanag::messages::mode;
use bridges::stanag::{ControlStation, Telemetry};
use bridges::{EarthFrame, UdpPort};
use config::InputError;
use scenario::Intervention;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use world::LocalFrame;

/// On the link rates stand until the next order, so it is the station that halts a vehicle whose page has fallen silent.
const LONGEST_SILENCE: Duration = Duration::from_millis(500);

/// What a station must know beforehand, as no message tells it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StationSetup {
    pub address: SocketAddr,
    pub frame: LocalFrame,
    /// The name of each, and whether it keeps its speed over the ground.
    pub vehicles: Vec<(String, bool)>,
}

pub(super) struct StationState {
    briefing: StationSetup,
    port: UdpPort,
    station: ControlStation,
    /// The vehicle that is driven by hand, and when that was last heard of.
    by_hand: Option<(String, Instant)>,
}

fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

impl StationState {
    pub fn open(mut briefing: StationSetup) -> io::Result<Self> {
        match briefing.address {
            SocketAddr::V4(it) if it.ip().is_unspecified() => {
                briefing.address.set_ip(Ipv4Addr::LOCALHOST.into())
            }
            SocketAddr::V6(it) if it.ip().is_unspecified() => {
                briefing.address.set_ip(Ipv6Addr::LOCALHOST.into())
            }
            _ => {}
        }
        let port = UdpPort::towards(briefing.address)?;
        // Other stations tend to have low ids.
        let station = ControlStation::new(0x00F1_0000 | u32::from(port.address().port()));
        Ok(Self { briefing, port, station, by_hand: None })
    }

    fn send(&mut self, datagrams: &[Vec<u8>]) {
        datagrams.iter().for_each(|it| self.port.send(it, self.briefing.address, &mut self.station.dropped));
    }

    /// Asks for a vehicle, or lets it go.
    pub fn engage(&mut self, vehicle: usize, is_engaged: bool) -> Result<(), InputError> {
        self.briefing.vehicles.get(vehicle).ok_or_else(|| InputError::new("the run has no such vehicle"))?;
        let datagrams = if is_engaged {
            self.station.engage(vehicle, now())
        } else {
            self.station.disengage(vehicle, now())
        };
        self.send(&datagrams);
        Ok(())
    }

    /// Sends an intervention over the link if it steers a vehicle that is on it, and says whether it has.
    pub fn pass_on(&mut self, intervention: &Intervention) -> Result<bool, InputError> {
        let StationSetup { frame, vehicles, .. } = &self.briefing;
        let vehicle = vehicles.iter().position(|(name, _)| Some(name.as_str()) == intervention.steers());
        let Some((vehicle, telemetry)) = vehicle.and_then(|it| Some((it, self.station.telemetry(it)?)))
        else {
            return Ok(false);
        };
        let (name, hovers) = vehicles[vehicle].clone();
        let order =
            orders::of(intervention, EarthFrame { frame: *frame, geoid_height: 0.0 }, telemetry, hovers)?;
        self.by_hand.take_if(|(other, _)| *other == name);
        if matches!(intervention, Intervention::Drive { .. }) {
            self.by_hand = Some((name, Instant::now()));
        }
        let datagrams = self.station.order(vehicle, &order, now());
        self.send(&datagrams);
        Ok(true)
    }

    /// Call it many times a second.
    pub fn attend(&mut self) {
        for (datagram, _) in self.port.receive().iter().filter(|(_, sender)| *sender == self.briefing.address)
        {
            self.station.receive_datagram(datagram);
        }
        if let Some((vehicle, _)) = self.by_hand.take_if(|(_, heard)| heard.elapsed() > LONGEST_SILENCE) {
            _ = self.pass_on(&Intervention::Hold { vehicle });
        }
    }

    pub fn news(&self) -> Value {
        let vehicles =
            (0..self.briefing.vehicles.len()).map(|vehicle| self.station.telemetry(vehicle).map(news_of));
        json!({
            "vehicles": vehicles.collect::<Value>(),
            "sent": self.station.sent,
            "received": self.station.received,
            "dropped": self.station.dropped.total(),
        })
    }
}

/// The gauges are named as those that a run tells directly.
fn news_of(telemetry: &Telemetry) -> Value {
    let Telemetry { inertial, air_and_ground: air, operating, .. } = telemetry;
    let gauges = inertial.as_ref().map(|inertial| {
        let ([roll, pitch, heading], [north, east, down]) = (inertial.attitude, inertial.velocity);
        let ((sin_heading, cos_heading), (sin_pitch, cos_pitch)) =
            (libm::sincosf(heading), libm::sincosf(pitch));
        json!({
            "speed": (north * cos_heading + east * sin_heading) * cos_pitch - down * sin_pitch,
            "airspeed": air.true_airspeed,
            "heading": heading.to_degrees().rem_euclid(360.0),
            "roll": roll.to_degrees(),
            "pitch": pitch.to_degrees(),
            "climb": air.climb_rate,
            "altitude": air.barometric_altitude,
            "above_ground": air.above_ground,
            "throttle": f64::from(operating.throttle) / 100.0,
            "place": { "lat": inertial.place[0].to_degrees(), "lon": inertial.place[1].to_degrees() },
        })
    });
    let mode = match telemetry.mode {
        mode::FLIGHT_DIRECTOR => "flight director",
        mode::WAYPOINT => "waypoint",
        mode::LOITER => "loiter",
        mode::AUTOPILOT => "autopilot",
        mode::AUTOLAND => "autoland",
        mode::LAUNCH => "launch",
        _ => "none",
    };
    json!({
        "gauges": gauges,
        "mode": mode,
        "is_in_control": telemetry.is_in_control,
        "is_acknowledged": telemetry.unacknowledged.is_none(),
    })
}
