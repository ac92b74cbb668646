//! The loop of a run: the operator, the stack, the links and the simulation take their turns.

use std::sync::Arc;

use record::{EndReason, Event, ReportFormat, RunFolder, RunManifest, TestedStack};
use scenario::Scenario;
use scoring::Report;
use serde_json::json;
use sim_node::Simulation;
use world::Tick;

use crate::earlier_run::ReplaySource;
use crate::links::ExternalLinks;
use crate::pace::Pacer;
use crate::recording::RecordedSimulation;
use crate::sensor_record::SensorRecorder;
use crate::stack::{NextAction, StackSession};
use crate::watchdog::Watchdog;
use crate::{Frontend, InProcessStack, InvalidRun, OperatorConnection, RunOptions};

/// It is invalid like any other that is unfinished, so that no script takes it for a pass.
const SAVED: &str =
    "the run was saved before its end, so it has no verdict yet; go on with `fieldtrial resume`";

pub struct RunLoop<'a> {
    pub options: &'a RunOptions,
    pub frontend: &'a Frontend,
    pub scenario: &'a Arc<Scenario>,
    pub past: Option<&'a ReplaySource>,
    pub tested: TestedStack,
    pub folder: &'a RunFolder,
    pub watchdog: &'a Watchdog,
}

impl RunLoop<'_> {
    pub fn record_and_assess(
        &self,
        at_viewer: Option<OperatorConnection>,
        mut links: ExternalLinks,
        mut local: Option<&mut dyn InProcessStack>,
    ) -> Result<Report, InvalidRun> {
        let Self { options, frontend, scenario, past, folder, watchdog, .. } = *self;
        folder.write_whole(&folder.resolved_mission(), scenario.resolved.as_bytes())?;
        let (mut run, restored) = match past {
            Some(past) => past.restore(scenario, &self.manifest(), folder, watchdog, frontend)?,
            None => (self.begin()?, Ok(())),
        };
        let caught_up = past.map_or(Ok::<_, InvalidRun>(()), |past| {
            restored?;
            Ok(past.record_resume_aid(&mut run, options.needs_stack(scenario) || options.links.listens())?)
        });
        let connected = frontend.connect_operator.map(|connect| connect(folder, links.stanag));
        let mut operator = connected.transpose()?.or(at_viewer);
        // The wait for a stack may be long, and the start can be shown meanwhile.
        operator.iter_mut().try_for_each(|it| it.show(&run.simulation, options.rate_without_stack()))?;
        let start_session = || StackSession::start(scenario, &options.stack, options.rate, folder, watchdog);
        let needs_session = options.needs_stack(scenario) && local.is_none();
        let mut session = caught_up.and_then(|()| needs_session.then(start_session).transpose());
        let ending = loop {
            let outcome = match &mut session {
                Ok(session) => {
                    self.attempt(&mut run, session.as_mut(), &mut local, operator.as_mut(), &mut links)
                }
                Err(cause) => Err(cause.to_string().into()),
            };
            match (outcome, &mut session) {
                (Ok(None), Ok(Some(session))) => {
                    run.finish(EndReason::Invalid("the run was reset".into()))?;
                    folder.set_aside(session.reset()?)?;
                    run = self.begin()?;
                }
                (Ok(ending), _) => break ending.expect("only a stack resets"),
                (Err(cause), _) => break EndReason::Invalid(cause.to_string()),
            }
        };
        self.conclude(run, ending, session.ok().flatten(), local, links)
    }

    fn manifest(&self) -> RunManifest {
        let Some(past) = self.past else {
            return RunManifest { tested: self.tested.clone(), ..self.scenario.manifest() };
        };
        let terms = past.terms(self.scenario);
        RunManifest { tested: self.tested.clone().after(&terms.tested, past.until.seconds()), ..terms }
    }

    fn begin(&self) -> Result<RecordedSimulation, record::Error> {
        RecordedSimulation::start(self.scenario, &self.manifest(), self.folder)
    }

    /// Ends the record, and scores it.
    fn conclude(
        &self,
        mut run: RecordedSimulation,
        ending: EndReason,
        mut session: Option<StackSession>,
        local: Option<&mut dyn InProcessStack>,
        links: ExternalLinks,
    ) -> Result<Report, InvalidRun> {
        session.iter_mut().try_for_each(|session| session.record(&mut run))?;
        let aid_of_links = links.aid;
        links
            .close(&run.simulation)
            .into_iter()
            .try_for_each(|warning| run.note(Event::Warned { warning }))?;
        let ending = match (ending, session.as_ref().and_then(StackSession::overload)) {
            (ending @ EndReason::Invalid(_), _) | (ending, None) => ending,
            (ending, Some(cause)) => EndReason::Invalid(format!("{cause} (the run ended when {ending})")),
        };
        let of_local = local.and_then(|stack| stack.conclude(&run.simulation, self.folder));
        if let Some(mut summary) =
            session.as_mut().map(|session| session.summary(&run.simulation)).or(of_local)
        {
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
        let write = |formats: &[ReportFormat]| {
            reports::write(report, formats, self.folder, Some(self.scenario), self.folder)
        };
        write(&[ReportFormat::Json])?;
        let is_wanted = |format: &ReportFormat| {
            *format != ReportFormat::Json && !(self.options.no_html && *format == ReportFormat::Html)
        };
        if let Err(error) = write(&ReportFormat::ALL.into_iter().filter(is_wanted).collect::<Vec<_>>()) {
            tracing::warn!("{error}; write the reports again with `fieldtrial score --out`");
        } else if self.options.clips
            && let Err(errors) = crate::video::add_clips(report, self.folder, self.scenario, self.folder)
        {
            tracing::warn!("the report has no clips: {errors}");
        }
        Ok(())
    }

    /// Runs to the mission's end; or with no ending, until the stack resets the run.
    fn attempt(
        &self,
        run: &mut RecordedSimulation,
        mut session: Option<&mut StackSession>,
        local: &mut Option<&mut dyn InProcessStack>,
        mut operator: Option<&mut OperatorConnection>,
        links: &mut ExternalLinks,
    ) -> Result<Option<EndReason>, InvalidRun> {
        let mut sensor_record =
            self.options.record_sensors.then(|| SensorRecorder::start(self.scenario, run)).transpose()?;
        if session.is_none() && local.is_none() && sensor_record.is_none() {
            run.simulation.skip_unwatched_frames();
        }
        let (mut pacer, mut progress) = (Pacer::new(self.options.rate_without_stack()), None);
        let ending = loop {
            self.watchdog.check()?;
            if self.options.save_at.is_some_and(|time| run.simulation.tick() >= Tick::from_seconds(time)) {
                break EndReason::Invalid(SAVED.into());
            }
            links.serve(&mut run.simulation, false);
            if let Some(operator) = &mut operator {
                self.update_speed_limit(
                    operator,
                    &mut run.simulation,
                    session.as_deref_mut(),
                    &mut pacer,
                    links,
                )?;
            }
            match session.as_mut().map(|session| session.await_tick(&mut run.simulation)).transpose()? {
                None => pacer.wait(),
                Some(NextAction::Step) => {}
                Some(NextAction::Reset) => return Ok(None),
                Some(NextAction::End(ending)) => break ending,
            }
            if let Some(ending) = local.as_mut().and_then(|stack| stack.before_tick(&mut run.simulation)) {
                // An interrupt may be what has ended the stack.
                self.watchdog.check()?;
                break ending;
            }
            session.iter_mut().try_for_each(|session| session.record(run))?;
            run.step()?;
            sensor_record.iter_mut().try_for_each(|record| record.write(run))?;
            session.iter_mut().try_for_each(|session| session.publish(&run.simulation))?;
            if let Some(ending) = run.simulation.ending() {
                break ending.clone();
            }
            progress.get_or_insert_with(self.frontend.start_progress)(&run.simulation);
        };
        session.into_iter().try_for_each(StackSession::confirm)?;
        operator.into_iter().try_for_each(|operator| operator.show(&run.simulation, pacer.rate()))?;
        Ok(Some(ending))
    }

    /// Shows the run to its operator and does what is asked, until the next tick may be taken.
    fn update_speed_limit(
        &self,
        operator: &mut OperatorConnection,
        simulation: &mut Simulation,
        mut session: Option<&mut StackSession>,
        pacer: &mut Pacer,
        links: &mut ExternalLinks,
    ) -> Result<(), InvalidRun> {
        loop {
            operator.show(simulation, session.as_deref().map_or(pacer.rate(), StackSession::rate))?;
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
            session.iter_mut().try_for_each(|session| session.serve_while_paused(simulation))?;
        }
    }
}
