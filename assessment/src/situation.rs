//! How things stand at one point of a record.

use nalgebra::Vector2;
use record::{Duty, Entry, Event, Manifest, Order};
use world::{Medium, Motion, Tick, Trail, Zone};

use crate::Phase;

pub(crate) struct Situation<'a> {
    pub manifest: &'a Manifest,
    pub tick: Tick,
    pub vehicles: Vec<Vehicle>,
    /// `None` for one that is not there.
    pub actors: Vec<Option<Motion>>,
    /// Those with a rule that are in force.
    pub zones: Vec<Zone>,
    pub phases: Vec<Phase>,
    /// The mean wind and current.
    flows: [Vector2<f64>; 2],
}

pub(crate) struct Vehicle {
    pub motion: Motion,
    pub duty: Duty,
    /// `None` before its first state.
    pub trail: Option<Trail>,
    /// When it was last given a slot, and any order.
    pub slot_since: Tick,
    pub order_since: Tick,
    /// The most of its route that it has had behind it.
    share_done: Option<f64>,
}

impl<'a> Situation<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        let vehicle = |task| Vehicle {
            motion: Motion::default(),
            duty: Duty::new(task),
            trail: None,
            slot_since: Tick(0),
            order_since: Tick(0),
            share_done: None,
        };
        let phase = |name: &String| Phase { name: name.clone(), start_s: None, end_s: None };
        Self {
            manifest,
            tick: Tick(0),
            vehicles: manifest.tasks.iter().map(vehicle).collect(),
            actors: vec![None; manifest.script.actors.len()],
            zones: manifest.zones.clone(),
            flows: Default::default(),
            phases: manifest.script.phases.iter().map(phase).collect(),
        }
    }

    pub fn take(&mut self, tick: Tick, entry: &Entry) {
        self.tick = tick;
        match entry {
            Entry::State { vehicle, motion } => {
                let vehicle = &mut self.vehicles[*vehicle];
                vehicle.motion = *motion;
                vehicle.duty.advance(motion.point());
                vehicle.trail.get_or_insert_with(|| Trail::new(motion)).extend(motion);
                let share = vehicle.duty.share_done(motion.position());
                vehicle.share_done = share.map(|share| share.max(vehicle.share_done.unwrap_or(0.0)));
            }
            Entry::Actor { actor, motion } => self.actors[*actor] = Some(*motion),
            Entry::Event(Event::Removed { actor }) => self.actors[*actor] = None,
            Entry::Event(Event::ZoneAdded { zone }) => self.zones.push(zone.clone()),
            Entry::Event(Event::Weather { wind, current }) => self.flows = [*wind, *current].map(Into::into),
            Entry::Event(Event::Ordered { vehicle, order }) => {
                let vehicle = &mut self.vehicles[*vehicle];
                vehicle.duty.obey(order);
                vehicle.order_since = tick;
                if matches!(order, Order::Follow(_)) {
                    vehicle.slot_since = tick;
                }
            }
            Entry::Event(Event::PhaseBegan { name } | Event::PhaseEnded { name }) => {
                for phase in self.phases.iter_mut().filter(|phase| phase.name == *name) {
                    let time = if phase.start_s.is_none() { &mut phase.start_s } else { &mut phase.end_s };
                    *time = Some(tick.seconds());
                }
            }
            Entry::Event(_) => {}
        }
    }

    pub fn phase(&self, name: &str) -> Option<&Phase> {
        self.phases.iter().find(|phase| phase.name == name)
    }

    /// A vehicle's speed, of the kind that it is told to keep.
    pub fn pace(&self, vehicle: usize) -> f64 {
        let (task, motion) = (&self.manifest.tasks[vehicle], &self.vehicles[vehicle].motion);
        let flow = self.flows[usize::from(task.medium == Medium::Water)];
        match task.medium {
            Medium::Ground => motion.velocity.xy().norm(),
            _ if task.drifts => (motion.velocity_in_world() - flow.push(0.0)).norm(),
            _ => motion.velocity_in_world().xy().norm(),
        }
    }

    /// How far a vehicle is from its slot, if it has one.
    pub fn off_slot(&self, vehicle: usize) -> Option<f64> {
        let Vehicle { motion, duty, .. } = &self.vehicles[vehicle];
        let slot = duty.slot.as_ref()?;
        Some((slot.position(self.vehicles[slot.leader].trail.as_ref()?) - motion.position()).norm())
    }

    /// The share of the phases that are finished; or with none, the mean share of the routes.
    pub fn progress(&self) -> f64 {
        let shares: Vec<f64> = match self.phases.is_empty() {
            true => self.vehicles.iter().filter_map(|vehicle| vehicle.share_done).collect(),
            false => self.phases.iter().map(|phase| f64::from(phase.end_s.is_some())).collect(),
        };
        if shares.is_empty() { 1.0 } else { shares.iter().sum::<f64>() / shares.len() as f64 }
    }
}
