//! The run as it goes, for Google Earth: a file to open, which has it read a second one again and again.

use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use bridges::{EarthFrame, GeodeticState};
use config::InputError;
use record::RunFolder;
use reports::kit::{Element, element, vehicle_colour};
use scenario::Scenario;
use sim_node::Simulation;
use world::{Medium, Tick};

use super::{ExternalLink, WallClockTimer, flies, motions};

const ENTRANCE: &str = "live.kml";
const POSITIONS: &str = "positions.kml";
/// Of each track. Beyond this, every other one is dropped.
const MOST_POINTS: usize = 1000;

pub struct LiveKml {
    globe: EarthFrame,
    /// The vehicles and then the actors.
    movers: Vec<TrackedObject>,
    /// Between the points of a track.
    spacing: Tick,
    timer: WallClockTimer,
    /// A disk may stall, so a thread writes. It ends with the last error, if there was any.
    documents: SyncSender<String>,
    writer: JoinHandle<Option<record::Error>>,
}

struct TrackedObject {
    name: String,
    colour: &'static str,
    /// Google Earth has ground of its own, on which the rest are put.
    is_aloft: bool,
    track: Vec<GeodeticState>,
}

impl LiveKml {
    const FIRST_SPACING: Tick = Tick(Tick::PER_SECOND / 2);

    pub fn start(path: &Path, scenario: &Scenario, globe: EarthFrame) -> Result<Self, InputError> {
        let refreshing = [("href", POSITIONS), ("refreshMode", "onInterval"), ("refreshInterval", "1")];
        let link = element("Link").children(refreshing.map(|(name, value)| element(name).text(value)));
        let entrance = kml(element("NetworkLink").children([element("name").text(&scenario.name), link]));
        let (folder, positions) = (RunFolder::existing(path), path.join(POSITIONS));
        std::fs::create_dir_all(path)
            .map_err(record::Error::at(path))
            .and_then(|()| folder.write_whole(&path.join(ENTRANCE), entrance.as_bytes()))
            .map_err(|error| {
                InputError::new(error.to_string()).help("give --live-kml a folder that can be written")
            })?;
        tracing::info!("To follow the run in Google Earth, open {}", path.join(ENTRANCE).display());

        let (documents, waiting) = sync_channel::<String>(1);
        let writer = std::thread::spawn(move || {
            waiting.iter().filter_map(|text| folder.write_whole(&positions, text.as_bytes()).err()).last()
        });
        let vehicles = scenario.vehicles.iter().enumerate();
        let vehicles = vehicles
            .map(|(index, plan)| (&plan.name, vehicle_colour(index), plan.start.medium() != Medium::Ground));
        let actors = scenario.actors.iter().map(|plan| (&plan.name, "#ffffff", flies(plan)));
        let mover = |(name, colour, is_aloft): (&String, _, _)| TrackedObject {
            name: name.clone(),
            colour,
            is_aloft,
            track: Vec::new(),
        };
        let movers = vehicles.chain(actors).map(mover).collect();
        Ok(Self {
            globe,
            movers,
            spacing: Self::FIRST_SPACING,
            timer: WallClockTimer::hertz(2.0),
            documents,
            writer,
        })
    }

    fn extend_tracks(&mut self, simulation: &Simulation) {
        for (mover, motion) in self.movers.iter_mut().zip(motions(simulation)) {
            mover.track.extend(motion.map(|motion| self.globe.fix(&motion)));
        }
        if self.movers.iter().any(|mover| mover.track.len() > MOST_POINTS) {
            self.movers
                .iter_mut()
                .for_each(|mover| mover.track = mover.track.iter().copied().step_by(2).collect());
            self.spacing.0 *= 2;
        }
    }

    fn document(&self, simulation: &Simulation) -> String {
        let present = self.movers.iter().zip(motions(simulation));
        let placemarks =
            present.filter_map(|(mover, motion)| Some(mover.placemark(self.globe.fix(&motion?))));
        let title = format!("{} at {:.1} s", simulation.scenario().name, simulation.tick().seconds());
        kml(element("Document").child(element("name").text(title)).lines(placemarks))
    }
}

impl ExternalLink for LiveKml {
    fn serve(&mut self, simulation: &mut Simulation, is_paused: bool) {
        if simulation.tick().0 == 0 {
            self.movers.iter_mut().for_each(|mover| mover.track.clear());
            self.spacing = Self::FIRST_SPACING;
        }
        if !is_paused && simulation.tick().0.is_multiple_of(self.spacing.0) {
            self.extend_tracks(simulation);
        }
        if self.timer.is_due() {
            _ = self.documents.try_send(self.document(simulation));
        }
    }

    fn close(self: Box<Self>, simulation: &Simulation) -> Vec<String> {
        _ = self.documents.send(self.document(simulation));
        drop(self.documents);
        self.writer.join().ok().flatten().map(|error| format!("live KML: {error}")).into_iter().collect()
    }
}

impl TrackedObject {
    fn placemark(&self, now: GeodeticState) -> Element {
        let geometry = |name, fixes: &[GeodeticState]| {
            let triples: Vec<_> = fixes
                .iter()
                .map(|fix| format!("{:.7},{:.7},{:.2}", fix.place.lon, fix.place.lat, fix.altitude))
                .collect();
            let mode = element("altitudeMode").text(if self.is_aloft { "absolute" } else { "clampToGround" });
            element(name).children([mode, element("coordinates").text(triples.join(" "))])
        };
        let rgb = self.colour;
        let colour = element("color").text(format_args!("ff{}{}{}", &rgb[5..], &rgb[3..5], &rgb[1..3]));
        let style = element("Style").children([
            element("IconStyle").child(colour.clone()),
            element("LineStyle").children([colour, element("width").text(3)]),
        ]);
        let track =
            (!self.track.is_empty()).then(|| geometry("LineString", &[&self.track[..], &[now]].concat()));
        let shapes = element("MultiGeometry").child(geometry("Point", &[now])).children(track);
        element("Placemark").children([element("name").text(&self.name), style, shapes])
    }
}

fn kml(content: Element) -> String {
    element("kml").with("xmlns", "http://www.opengis.net/kml/2.2").child(content).into_xml()
}
