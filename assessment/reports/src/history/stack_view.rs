//! What the stack planned and believed, thinned so that a run of any length takes the same memory.

use std::collections::{BTreeMap, VecDeque};

use nalgebra::{Isometry2, Isometry3, Vector3};
use record::{LogLevel, LogLine, PoseEstimate};
use world::{Motion, Tick};

use crate::track::{Track, TrackSample};

/// Of each topic.
const MOST_PLANS: usize = 400;
const MOST_TOPICS: usize = 16;
/// No estimate is older than this when it arrives.
const OLDEST_ESTIMATE: Tick = Tick(31 * Tick::PER_SECOND);
/// A warning that comes again within this time is listed once, and with other figures only a few times.
const REPEAT_INTERVAL: Tick = Tick(30 * Tick::PER_SECOND);
const MOST_FORMS: usize = 6;
const MOST_WARNINGS: usize = 1000;

/// The stack's own view of a run.
#[derive(Clone, Default)]
pub struct StackView {
    /// By topic.
    pub(crate) plans: BTreeMap<String, Vec<Plan>>,
    /// By vehicle. The `off_route` of a sample is its distance from the true position.
    pub(crate) beliefs: BTreeMap<usize, Track>,
}

/// A path that the stack published.
#[derive(Clone)]
pub struct Plan {
    /// When.
    pub tick: Tick,
    /// For which vehicle.
    pub vehicle: usize,
    /// On which topic.
    pub topic: String,
    /// In metres east and north.
    pub points: Vec<[f64; 2]>,
}

impl StackView {
    /// The latest plan of each topic.
    pub fn plans_at(&self, time: f64) -> impl Iterator<Item = &Plan> {
        self.plans
            .values()
            .filter_map(move |plans| plans[..plans.partition_point(|it| it.tick.seconds() <= time)].last())
    }

    /// Where the stack believes a vehicle to be, if it has said so lately.
    pub fn believed_at(&self, vehicle: usize, time: f64) -> Option<Isometry2<f64>> {
        let track = self.beliefs.get(&vehicle)?;
        let next = track.samples.partition_point(|sample| sample.tick.seconds() <= time);
        let before = track.samples[..next].last()?;
        let after = track.samples.get(next).unwrap_or(before);
        let [start, end] = [before, after].map(|sample| sample.tick.seconds());
        let [from, to] =
            [before, after].map(|it| Isometry2::new(it.motion.position().coords, it.motion.yaw()));
        let longest_gap = 1.0 + 2.0 * track.interval().seconds();
        match end > start && (end - start < longest_gap || from == to) {
            true => Some(from.lerp_slerp(&to, (time - start) / (end - start))),
            false => (time - start < longest_gap).then_some(from),
        }
    }
}

/// Builds a [`StackView`] from a record's entries.
#[derive(Default)]
pub(super) struct StackViewBuilder {
    /// By topic: the least ticks between two plans.
    intervals: BTreeMap<String, u64>,
    /// By vehicle.
    truths: BTreeMap<usize, VecDeque<(Tick, Motion)>>,
    /// By vehicle. As in scoring, the first estimate lays a frame of the stack's own on the truth.
    world_from_own: BTreeMap<usize, Isometry3<f64>>,
    /// By a warning's words without its figures: when it was first listed, and each form that has been since.
    warned: BTreeMap<String, (Tick, Vec<String>)>,
}

impl StackViewBuilder {
    pub fn take_state(&mut self, tick: Tick, vehicle: usize, motion: Motion) {
        let truths = self.truths.entry(vehicle).or_default();
        truths.push_back((tick, motion));
        truths.drain(..truths.partition_point(|(then, _)| *then + OLDEST_ESTIMATE < tick));
    }

    pub fn take_plan(&mut self, view: &mut StackView, plan: Plan) {
        if view.plans.len() == MOST_TOPICS && !view.plans.contains_key(&plan.topic) {
            return;
        }
        let interval = self.intervals.entry(plan.topic.clone()).or_insert(Tick::PER_SECOND / 5);
        let plans = view.plans.entry(plan.topic.clone()).or_default();
        let push = |plans: &mut Vec<Plan>, plan: Plan, interval: u64| {
            if matches!(&plans[..], [.., last] if plan.tick.0 / interval == last.tick.0 / interval) {
                plans.pop();
            }
            plans.push(plan);
        };
        push(plans, plan, *interval);
        while plans.len() > MOST_PLANS {
            *interval *= 2;
            std::mem::take(plans).into_iter().for_each(|plan| push(plans, plan, *interval));
        }
    }

    pub fn take_estimate(
        &mut self,
        view: &mut StackView,
        vehicle: usize,
        name: &str,
        estimate: PoseEstimate,
    ) {
        let Some(truths) = self.truths.get(&vehicle) else { return };
        let before = truths.partition_point(|(tick, _)| *tick <= estimate.tick).checked_sub(1);
        let Some((tick, truth)) = before.map(|index| truths[index]) else { return };
        let truth = truth.extrapolated(estimate.tick.seconds() - tick.seconds());
        let level = |[x, y]: [f64; 2], yaw| Isometry3::new(Vector3::new(x, y, 0.0), Vector3::z() * yaw);
        let mut believed = level([estimate.position[0], estimate.position[1]], estimate.yaw);
        if !estimate.is_in_map {
            let aligned = level(truth.position().into(), truth.yaw()) * believed.inverse();
            believed = *self.world_from_own.entry(vehicle).or_insert(aligned) * believed;
        }
        let motion = Motion { world_from_body: believed, ..Motion::default() };
        let track = view.beliefs.entry(vehicle).or_insert_with(|| Track::new(name, Some(vehicle)));
        if track.samples.last().is_none_or(|last| last.tick < estimate.tick) {
            let off_route = Some((motion.position() - truth.position()).norm());
            track.push(TrackSample { off_route, ..TrackSample::new(estimate.tick, motion) });
        }
    }

    /// Whether a line is a warning or worse, and does not only repeat a recent one.
    pub fn is_news(&mut self, tick: Tick, line: &LogLine) -> bool {
        if line.level < LogLevel::Warn {
            return false;
        }
        if self.warned.len() == MOST_WARNINGS {
            self.warned.clear();
        }
        let text = line.to_string();
        let words = text.replace(|letter: char| letter.is_ascii_digit() || letter == '-', "");
        let (since, forms) = self.warned.entry(words).or_default();
        if forms.is_empty() || tick >= *since + REPEAT_INTERVAL {
            (*since, *forms) = (tick, Vec::new());
        }
        let is_news = forms.len() < MOST_FORMS && !forms.contains(&text);
        forms.extend(is_news.then_some(text));
        is_news
    }
}
