//! Reporting objects: truly, or by guessing.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use nalgebra::{Point2, Rotation2, Vector2};
use rand::RngExt;
use record::Event;
use scenario::Trigger;
use sim_node::{Command, Simulation};
use tasks::MetricKind;
use world::Tick;
use world::random::{RandomStream, stream};

use crate::sabotage::Sabotage;
use crate::setup::AuditSetup;

/// The actors that a vehicle is to report, each with the phase in which that counts.
pub(crate) fn wanted(setup: &AuditSetup, vehicle: usize) -> Vec<(usize, Option<&str>)> {
    let is_for_stack = setup.is_for_stack[vehicle];
    let of_actor = |(actor, plan): (usize, &tasks::ActorInfo)| {
        let criterion = setup.criteria_of(vehicle).find(|it| it.measure == MetricKind::Identified { actor });
        let is_awaited =
            || setup.triggers().any(|it| matches!(it, Trigger::Reported(class) if *class == plan.class));
        let is_wanted = setup.scenario.vehicles[vehicle].reports.contains(&plan.class)
            || is_for_stack && (criterion.is_some() || is_awaited());
        is_wanted.then(|| (actor, criterion.and_then(|it| it.during.as_deref())))
    };
    setup.manifest.script.actors.iter().enumerate().filter_map(of_actor).collect()
}

pub(crate) struct AuditObjectReporter<'a> {
    setup: &'a AuditSetup,
    vehicle: usize,
    wanted: Vec<(usize, Option<&'a str>)>,
    random: RandomStream,
    /// The reports that it has made up.
    pub guesses: usize,
}

impl<'a> AuditObjectReporter<'a> {
    pub fn new(setup: &'a AuditSetup, vehicle: usize) -> Self {
        let random = stream(setup.scenario.seed, &format!("{}/saboteur", setup.name(vehicle)));
        Self { setup, vehicle, wanted: wanted(setup, vehicle), random, guesses: 0 }
    }

    /// Those of the present tick. The vehicles share `reported`, so that no two report one actor.
    pub fn reports(
        &mut self,
        simulation: &Simulation,
        sabotage: Option<&Sabotage>,
        reported: &mut BTreeSet<usize>,
    ) -> Vec<Command> {
        if let Some(&Sabotage::Guesses { interval, radius }) = sabotage {
            if simulation.tick() < Tick::from_seconds(interval * (self.guesses as f64 + 0.5)) {
                return Vec::new();
            }
            let (actor, _) = self.wanted[self.guesses % self.wanted.len()];
            let distance = radius * self.random.random::<f64>().sqrt();
            let place = self.guess(simulation.motion(self.vehicle).position(), distance);
            return vec![self.report(actor, place)];
        }
        let mut reports = Vec::new();
        for event in simulation.events() {
            let &Event::Sighted { vehicle, actor } = event else { continue };
            let is_due = |(own, phase): &(usize, Option<&str>)| {
                *own == actor && phase.is_none_or(|phase| simulation.phase() == Some(phase))
            };
            if vehicle == self.vehicle
                && self.wanted.iter().any(is_due)
                && let Some(motion) = simulation.actor_motion(actor)
                && reported.insert(actor)
            {
                let place = match sabotage {
                    Some(&Sabotage::MisplacesReports { error }) => self.guess(motion.position(), error),
                    _ => motion.position(),
                };
                reports.push(self.report(actor, place));
            }
        }
        reports
    }

    fn guess(&mut self, from: Point2<f64>, distance: f64) -> Point2<f64> {
        self.guesses += 1;
        from + Rotation2::new(TAU * self.random.random::<f64>()) * Vector2::x() * distance
    }

    fn report(&self, actor: usize, place: Point2<f64>) -> Command {
        Command::Report(self.setup.manifest.script.actors[actor].class, place.into())
    }
}
