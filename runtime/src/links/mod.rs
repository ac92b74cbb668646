//! A run's links to other systems. None of them waits, and none can end the run.

mod args;
mod dis_in;
mod dis_out;
mod flightgear;
mod kml;
mod stanag;

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use bridges::{EarthFrame, UdpPort};
use config::{InputError, InputErrors};
use scenario::{ActorPlan, Scenario};
use sim_node::Simulation;
use world::objects::ObjectClass;
use world::{Motion, World};

pub use self::args::LinkArgs;
use self::dis_in::DisReceiver;
use self::dis_out::DisSender;
use self::flightgear::FlightGearLink;
use self::kml::LiveKml;
use self::stanag::StanagLink;

trait ExternalLink {
    /// It is called before each tick, and now and then during a pause. After a reset, the ticks begin again.
    fn serve(&mut self, simulation: &mut Simulation, is_paused: bool);

    /// Tells of the run's end, and gives what was amiss.
    fn close(self: Box<Self>, simulation: &Simulation) -> Vec<String>;
}

/// Those that were asked for.
pub struct ExternalLinks {
    all: Vec<Box<dyn ExternalLink>>,
    /// Where control stations are listened for.
    pub stanag: Option<SocketAddr>,
    /// The aid that they are to a stack, if one of them sends true state where the stack could read it.
    pub aid: Option<&'static str>,
}

impl ExternalLinks {
    pub fn open(args: &LinkArgs, scenario: &Scenario) -> Result<Self, InputErrors> {
        let geoid_height = scenario.world.datum.above_ellipsoid(args.geoid_height);
        let globe = EarthFrame { frame: scenario.world.frame, geoid_height };
        let listen = |address, what: &str, flag: &str| {
            let port = UdpPort::listen(address).map_err(|error| {
                InputError::new(format!("cannot listen for {what} on {address}: {error}"))
                    .help(format!("give {flag} another port, or an address of this machine"))
            })?;
            tracing::info!("Listening for {what} on {}", port.address());
            Ok::<_, InputError>(port)
        };
        let mut links =
            Self { all: Vec::new(), stanag: None, aid: args.sends_state().then_some("true_state_on_link") };
        if let Some(address) = args.dis_listen {
            let port = listen(address, "DIS", "--dis-listen")?;
            links.all.push(Box::new(DisReceiver::new(port, args, scenario, globe)?));
        }
        if let Some(address) = args.stanag {
            let port = listen(address, "STANAG 4586", "--stanag")?;
            links.stanag = Some(port.address());
            links.all.push(Box::new(StanagLink::new(port, scenario, globe)));
        }
        if let Some(peer) = args.dis {
            links.all.push(Box::new(DisSender::new(peer, args, scenario, globe)?));
        }
        if let Some(peer) = args.flightgear {
            links.all.push(Box::new(FlightGearLink::new(
                peer,
                args.flightgear_vehicle.as_deref(),
                scenario,
                globe,
            )?));
        }
        if let Some(folder) = &args.live_kml {
            links.all.push(Box::new(LiveKml::start(folder, scenario, globe)?));
        }
        Ok(links)
    }

    pub fn serve(&mut self, simulation: &mut Simulation, is_paused: bool) {
        self.all.iter_mut().for_each(|link| link.serve(simulation, is_paused));
    }

    /// Returns what was amiss.
    pub fn close(self, simulation: &Simulation) -> Vec<String> {
        self.all.into_iter().flat_map(|link| link.close(simulation)).collect()
    }
}

/// For what goes by the wall clock, since a person is watching.
struct WallClockTimer {
    interval: Duration,
    due: Instant,
}

impl WallClockTimer {
    fn hertz(rate: f64) -> Self {
        Self { interval: Duration::from_secs_f64(1.0 / rate), due: Instant::now() }
    }

    fn is_due(&mut self) -> bool {
        let now = Instant::now();
        let is_due = now >= self.due;
        if is_due {
            self.due = (self.due + self.interval).max(now);
        }
        is_due
    }
}

fn port_towards(peer: SocketAddr) -> Result<UdpPort, InputError> {
    if peer.port() == 0 {
        Err(InputError::new("nothing can be sent to port 0")
            .help("give the port that the other program listens on"))?;
    }
    UdpPort::towards(peer)
        .map_err(|error| InputError::new(format!("cannot send to {peer}: {error}")).help("check the address"))
}

/// Those of the vehicles, and then of the actors, which may not be there.
fn motions(simulation: &Simulation) -> impl Iterator<Item = Option<Motion>> {
    let actors = (0..simulation.scenario().actors.len()).map(|actor| simulation.actor_motion(actor));
    simulation.motions().map(Some).chain(actors)
}

fn flies(actor: &ActorPlan) -> bool {
    actor.object.class == ObjectClass::Aircraft || actor.altitude > 0.0
}

fn above_ground(motion: &Motion, world: &World) -> f64 {
    motion.point().z - world.ground.height_near(motion.position())
}
