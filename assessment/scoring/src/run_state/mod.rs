//! How things stand at one point of a record.

pub(crate) mod orders;
mod proximity;

use std::collections::{BTreeMap, BTreeSet};

use nalgebra::{Point2, Point3, Vector2, Vector3};
use record::{Event, RecordEntry, RunManifest};
use tasks::{Order, Orders, Stimulus, SweptBody, TimeWindow, Trail};
use world::{Medium, Motion, Tick, Zone};

use crate::PhaseTimes;
use crate::run_state::orders::OrderCompliance;

pub(crate) struct RunState<'a> {
    pub manifest: &'a RunManifest,
    pub tick: Tick,
    pub vehicles: Vec<VehicleState>,
    /// `None` for one that is not there.
    pub actors: Vec<Option<Motion>>,
    /// When each was last recorded.
    actors_since: Vec<Tick>,
    /// Those with a rule that are in force.
    pub zones: Vec<Zone>,
    pub phases: Vec<PhaseTimes>,
    /// When each event took place, in seconds.
    pub fired: BTreeMap<String, f64>,
    /// When each event with a delay became due to, likewise.
    pub due: BTreeMap<String, f64>,
    /// The phases that ran out of time.
    pub timed_out: BTreeSet<String>,
    /// One for each vehicle.
    pub compliance: Vec<OrderCompliance>,
    signals: BTreeSet<String>,
    has_appeared: Vec<bool>,
    /// The mean wind and current.
    flows: [Vector2<f64>; 2],
}

pub(crate) struct VehicleState {
    pub motion: Motion,
    /// At the sample before; or the present one, if it has only just been put here.
    pub before: Motion,
    pub orders: Orders,
    /// `None` before its first state.
    pub trail: Option<Trail>,
    /// The z of the ground under a craft, where the record tells it.
    pub ground: Option<f64>,
    /// When it was last given a slot, and any order.
    pub slot_since: Tick,
    pub order_since: Tick,
    /// When it completed the route that it has.
    pub arrival: Option<Tick>,
    /// What it has hit and not driven on from, and its least speed since.
    pub crash: Option<(String, f64)>,
    pub has_moved: bool,
    /// Of its seat since the sample before: the size of the part across its vertical, and the part along that.
    pub acceleration: [f64; 2],
    sampled: Option<Tick>,
}

impl VehicleState {
    fn take_state(&mut self, tick: Tick, motion: &Motion) {
        /// To gain this much speed after a collision, in m/s, is to drive on.
        const DRIVING_ON: f64 = 0.5;
        /// No vehicle goes this much further in one sample than its speed allows, in metres, unless it is put there.
        const JUMP: f64 = 1.0;
        let (speed, last) = (motion.velocity.norm(), std::mem::replace(&mut self.motion, *motion));
        let has_driven = self.sampled.replace(tick).is_some_and(|then| {
            let most = speed.max(last.velocity.norm()) * (tick.seconds() - then.seconds()) + JUMP;
            (motion.point() - last.point()).norm() <= most
        });
        self.before = if has_driven { last } else { *motion };
        self.has_moved |= !motion.is_at_rest();
        self.orders.advance(motion.point());
        self.trail.get_or_insert_with(|| Trail::new(motion)).extend(motion);
        self.arrival = self.orders.has_arrived().then(|| self.arrival.unwrap_or(tick));
        let crash = self.crash.take().filter(|(_, least)| speed < least + DRIVING_ON);
        self.crash = crash.map(|(other, least)| (other, least.min(speed)));
    }

    fn find_acceleration(&mut self, seat: Vector3<f64>) {
        let [before, now] = [self.before, self.motion].map(|motion| {
            motion.world_from_body.rotation * (motion.velocity + motion.angular_velocity.cross(&seat))
        });
        let own = self.motion.world_from_body.inverse_transform_vector(&(now - before))
            * TimeWindow::SAMPLES_PER_SECOND;
        self.acceleration = [own.xy().norm(), own.z];
    }

    /// Where `base_link` went since the sample before.
    pub fn step(&self) -> [Point2<f64>; 2] {
        [self.before.position(), self.motion.position()]
    }
}

impl<'a> RunState<'a> {
    pub fn new(manifest: &'a RunManifest) -> Self {
        let vehicle = |task| VehicleState {
            motion: Motion::default(),
            before: Motion::default(),
            orders: Orders::new(task),
            trail: None,
            ground: None,
            slot_since: Tick(0),
            order_since: Tick(0),
            arrival: None,
            crash: None,
            has_moved: false,
            acceleration: [0.0; 2],
            sampled: None,
        };
        let phase = |name: &String| PhaseTimes { name: name.clone(), start_s: None, end_s: None };
        Self {
            manifest,
            tick: Tick(0),
            vehicles: manifest.tasks.iter().map(vehicle).collect(),
            actors: vec![None; manifest.script.actors.len()],
            actors_since: vec![Tick(0); manifest.script.actors.len()],
            zones: manifest.zones.clone(),
            phases: manifest.script.phases.iter().map(phase).collect(),
            fired: BTreeMap::new(),
            due: BTreeMap::new(),
            timed_out: BTreeSet::new(),
            compliance: manifest.tasks.iter().map(|_| OrderCompliance::default()).collect(),
            signals: BTreeSet::new(),
            has_appeared: vec![false; manifest.script.actors.len()],
            flows: Default::default(),
        }
    }

    pub fn take(&mut self, tick: Tick, entry: &RecordEntry) {
        self.tick = tick;
        match entry {
            RecordEntry::State { vehicle, motion } => {
                self.vehicles[*vehicle].take_state(tick, motion);
                if self.manifest.field_log.is_none() {
                    self.vehicles[*vehicle].find_acceleration(self.manifest.tasks[*vehicle].seat.into());
                }
                if vehicle + 1 == self.vehicles.len() {
                    let mut orders = std::mem::take(&mut self.compliance);
                    orders.iter_mut().enumerate().for_each(|(index, own)| own.sample(self, index));
                    self.compliance = orders;
                }
            }
            RecordEntry::Actor { actor, motion } => {
                (self.actors[*actor], self.has_appeared[*actor]) = (Some(*motion), true);
                self.actors_since[*actor] = tick;
            }
            RecordEntry::Event(event) => self.take_event(event),
        }
    }

    fn take_event(&mut self, event: &Event) {
        let tick = self.tick;
        match event {
            Event::Removed { actor } => self.actors[*actor] = None,
            Event::ZoneAdded { zone } => self.zones.push(zone.clone()),
            Event::Accelerated { vehicle, acceleration } => {
                self.vehicles[*vehicle].acceleration = *acceleration
            }
            Event::Weather { wind, current } => self.flows = [*wind, *current].map(Into::into),
            Event::GroundBelow { vehicle, height } => self.vehicles[*vehicle].ground = *height,
            Event::Collision { vehicle, other, .. } => {
                self.vehicles[*vehicle].crash = Some((other.clone(), f64::INFINITY))
            }
            Event::Fired { name } => _ = self.fired.insert(name.clone(), tick.seconds()),
            Event::Triggered { name, due_s } => _ = self.due.insert(name.clone(), *due_s),
            Event::TimedOut { phase } => _ = self.timed_out.insert(phase.clone()),
            Event::Signal { name } => _ = self.signals.insert(name.clone()),
            Event::Ordered { vehicle, order } => {
                let own = &mut self.vehicles[*vehicle];
                own.orders.obey(order);
                own.order_since = tick;
                if matches!(order, Order::Follow(_)) {
                    own.slot_since = tick;
                }
                if !matches!(order, Order::Speed(_)) {
                    self.compliance[*vehicle].end_current();
                }
            }
            Event::PhaseBegan { name } | Event::PhaseEnded { name } => {
                for phase in self.phases.iter_mut().filter(|phase| phase.name == *name) {
                    let time = if phase.start_s.is_none() { &mut phase.start_s } else { &mut phase.end_s };
                    *time = Some(tick.seconds());
                }
            }
            _ => {}
        }
    }

    /// Whether the mission gave no occasion to respond to something: by chance, or since an optional event stayed away.
    pub fn is_withheld(&self, stimulus: &Stimulus) -> bool {
        let script = &self.manifest.script;
        !self.has_come(stimulus) && (script.withheld.contains(stimulus) || script.optional.contains(stimulus))
    }

    /// Whether the mission has brought it about. An actor need not have been seen.
    pub fn has_come(&self, stimulus: &Stimulus) -> bool {
        match stimulus {
            Stimulus::Event(name) => self.fired.contains_key(name),
            Stimulus::Signal(name) => self.signals.contains(name),
            Stimulus::Sight(actor) => self.has_appeared[*actor],
        }
    }

    pub fn phase(&self, name: &str) -> Option<&PhaseTimes> {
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

    /// Where a vehicle's slot is, if it has one.
    pub fn slot(&self, vehicle: usize) -> Option<Point2<f64>> {
        let slot = self.vehicles[vehicle].orders.slot.as_ref()?;
        Some(slot.position(self.vehicles[slot.leader].trail.as_ref()?))
    }

    /// How far it is from there.
    pub fn off_slot(&self, vehicle: usize) -> Option<f64> {
        Some((self.slot(vehicle)? - self.vehicles[vehicle].motion.position()).norm())
    }

    /// What a vehicle's body passed through since the sample before.
    pub fn swept_body(&self, vehicle: usize) -> SweptBody {
        let VehicleState { before, motion, .. } = &self.vehicles[vehicle];
        SweptBody::new(
            self.manifest.tasks[vehicle].body.map(Point3::from),
            [before, motion].map(|it| it.world_from_body),
        )
    }

    /// Whether a zone's rule is for a vehicle, at any height.
    pub fn is_bound(&self, vehicle: usize, zone: &Zone) -> bool {
        let task = &self.manifest.tasks[vehicle];
        zone.scope.binds(&task.vehicle, task.medium)
    }

    /// Whether it also holds at the height that the vehicle is at.
    pub fn is_in_scope(&self, vehicle: usize, zone: &Zone) -> bool {
        let task = &self.manifest.tasks[vehicle];
        let altitudes = || match task.medium {
            Medium::Ground => Some([0.0, task.body[1][2]]),
            _ => self.vehicles[vehicle]
                .ground
                .map(|ground| self.swept_body(vehicle).heights().map(|z| z - ground)),
        };
        self.is_bound(vehicle, zone) && (!zone.scope.has_heights() || zone.scope.spans(altitudes()))
    }
}

/// When and where.
#[derive(Clone, Copy)]
pub(crate) struct TimeAndPlace {
    pub tick: Tick,
    pub position: Point2<f64>,
}
