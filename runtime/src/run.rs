//! The loop of a run: the operator, the stack, the links and the simulation take their turns.

use std::sync::Arc;

use record::{Ending, Event, Format, RunFolder};
use scenario::Mission;
use scoring::Report;
use serde_json::json;
use sim_node::Simulation;
use world::Tick;

use crate::links::Links;
use crate::pace::Pacer;
use crate::past::Past;
use crate::recording::RecordedSimulation;
use crate::sensor_record::SensorRecord;
use crate::stack::{Session, Turn};
use crate::watchdog::Watchdog;
use crate::{Frontend, Invalid, Operator, RunOptions};

/// It is invalid like any other that is unfinished, so that no script takes it for a pass.
const SAVED: &str =
    "the run was saved before its end, so it has no verdict yet; go on with `fieldtrial resume`";

pub struct Run<'a> {
    pub options: &'a RunOptions,
    pub frontend: &'a Frontend,
    pub mission: &'a Arc<Mission>,
    pub past: Option<&'a Past>,
    pub folder: &'a RunFolder,
    pub watchdog: &'a Watchdog,
}

impl Run<'_> {
    pub fn record_and_assess(
        &self,
        at_viewer: Option<Operator>,
        mut links: Links,
    ) -> Result<Report, Invalid> {
        let Self { options, frontend, mission, past, folder, watchdog } = *self;
        folder.write_whole(&folder.resolved_mission(), mission.resolved.as_bytes())?;
        let (mut run, restored) = match past {
            Some(past) => past.restore(mission, folder, watchdog, frontend)?,
            None => (self.begin()?, Ok(())),
        };
        let caught_up = past.map_or(Ok::<_, Invalid>(()), |past| {
            restored?;
            Ok(past.own_up(&mut run, options.needs_stack(mission) || options.links.listens())?)
        });
        let connected = frontend.connect_operator.map(|connect| connect(folder, links.stanag));
        let mut operator = connected.transpose()?.or(at_viewer);
        // The wait for a stack may be long, and the start can be shown meanwhile.
        operator.iter_mut().try_for_each(|it| it.show(&run.simulation, options.rate_without_stack()))?;
        let start_session = || Session::start(mission, &options.stack, options.rate, folder, watchdog);
        let mut session =
            caught_up.and_then(|()| options.needs_stack(mission).then(start_session).transpose());
        let ending = loop {
            let outcome = match &mut session {
                Ok(session) => self.attempt(&mut run, session.as_mut(), operator.as_mut(), &mut links),
                Err(cause) => Err(cause.to_string().into()),
            };
            match (outcome, &mut session) {
                (Ok(None), Ok(Some(session))) => {
                    run.finish(Ending::Invalid("the run was reset".into()))?;
                    folder.set_aside(session.reset()?)?;
                    run = self.begin()?;
                }
                (Ok(ending), _) => break ending.expect("only a stack resets"),
                (Err(cause), _) => break Ending::Invalid(cause.to_string()),
            }
        };
        self.conclude(run, ending, session.ok().flatten(), links)
    }

    fn begin(&self) -> Result<RecordedSimulation, record::Error> {
        let manifest = self.past.map_or_else(|| self.mission.manifest(), |past| past.terms(self.mission));
        RecordedSimulation::start(self.mission, &manifest, self.folder)
    }

    /// Ends the record, and scores it.
    fn conclude(
        &self,
        mut run: RecordedSimulation,
        ending: Ending,
        mut session: Option<Session>,
        links: Links,
    ) -> Result<Report, Invalid> {
        let aid_of_links = links.aid;
        links
            .close(&run.simulation)
            .into_iter()
            .try_for_each(|warning| run.note(Event::Warned { warning }))?;
        let ending = match (ending, session.as_ref().and_then(Session::overload)) {
            (ending @ Ending::Invalid(_), _) | (ending, None) => ending,
            (ending, Some(cause)) => Ending::Invalid(format!("{cause} (the run ended when {ending})")),
        };
        if let Some(mut summary) = session.as_mut().map(|session| session.summary(&run.simulation)) {
            self.past.inspect(|past| past.pass_on_aids(&mut summary));
            if let Event::Linked { aids, .. } = &mut summary {
                aids.extend(aid_of_links.map(String::from));
            }
            run.note(summary)?;
        }
        let ruts = terrain_data::save_ruts(run.simulation.world(), &self.folder.ruts());
        run.finish(ending)?;
        ruts.map_err(record::Error::at(self.folder.path()))?;
        let report = scoring::assess(self.folder)?;
        if let Some(mut session) = session {
            session.announce(json!(report.verdict).as_str().unwrap_or_default());
        }
        self.write_reports(&report)?;
        Ok(report)
    }

    /// Once `report.json` is written the verdict stands, whatever becomes of the other forms.
    fn write_reports(&self, report: &Report) -> Result<(), record::Error> {
        let write = |formats: &[Format]| {
            reports::write(report, formats, self.folder, Some(self.mission), self.folder)
        };
        write(&[Format::Json])?;
        let is_wanted =
            |format: &Format| *format != Format::Json && !(self.options.no_html && *format == Format::Html);
        if let Err(error) = write(&Format::ALL.into_iter().filter(is_wanted).collect::<Vec<_>>()) {
            tracing::warn!("{error}; write the reports again with `fieldtrial score --out`");
        }
        Ok(())
    }

    /// Runs to the mission's end; or with no ending, until the stack resets the run.
    fn attempt(
        &self,
        run: &mut RecordedSimulation,
        mut session: Option<&mut Session>,
        mut operator: Option<&mut Operator>,
        links: &mut Links,
    ) -> Result<Option<Ending>, Invalid> {
        let mut sensor_record =
            self.options.record_sensors.then(|| SensorRecord::start(self.mission, run)).transpose()?;
        let (mut pacer, mut progress) = (Pacer::new(self.options.rate_without_stack()), None);
        let ending = loop {
            self.watchdog.check()?;
            if self.options.save_at.is_some_and(|time| run.simulation.tick() >= Tick::from_seconds(time)) {
                break Ending::Invalid(SAVED.into());
            }
            links.serve(&mut run.simulation, false);
            if let Some(operator) = &mut operator {
                self.heed(operator, &mut run.simulation, session.as_deref_mut(), &mut pacer, links)?;
            }
            match session.as_mut().map(|session| session.await_tick(&mut run.simulation)).transpose()? {
                None => pacer.wait(),
                Some(Turn::Step) => {}
                Some(Turn::Reset) => return Ok(None),
                Some(Turn::End(ending)) => break ending,
            }
            run.step()?;
            sensor_record.iter_mut().try_for_each(|record| record.write(run))?;
            session.iter_mut().try_for_each(|session| session.publish(&run.simulation))?;
            if let Some(ending) = run.simulation.ending() {
                break ending.clone();
            }
            progress.get_or_insert_with(self.frontend.start_progress)(&run.simulation);
        };
        session.into_iter().try_for_each(Session::confirm)?;
        operator.into_iter().try_for_each(|operator| operator.show(&run.simulation, pacer.rate()))?;
        Ok(Some(ending))
    }

    /// Shows the run to its operator and does what is asked, until the next tick may be taken.
    fn heed(
        &self,
        operator: &mut Operator,
        simulation: &mut Simulation,
        mut session: Option<&mut Session>,
        pacer: &mut Pacer,
        links: &mut Links,
    ) -> Result<(), Invalid> {
        loop {
            operator.show(simulation, session.as_deref().map_or(pacer.rate(), Session::rate))?;
            let may_step = operator.attend(simulation)?;
            if let Some(rate) = operator.new_rate.take() {
                pacer.set_rate(rate);
                session.iter_mut().for_each(|session| session.set_rate(rate));
            }
            if may_step {
                return Ok(());
            }
            self.watchdog.check()?;
            pacer.resume();
            links.serve(simulation, true);
            session.iter_mut().try_for_each(|session| session.stand_by(simulation))?;
        }
    }
}
