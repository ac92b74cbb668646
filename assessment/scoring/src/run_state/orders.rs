//! Whether a vehicle carried out the slots and manoeuvres that it was given.
//!
//! This asks only that it did so roughly. How well it did so is for the mission's criteria.

use nalgebra::Point2;
use tasks::{FormationSlot, VehicleTask};
use world::{Manoeuvre, Tick};

use crate::run_state::{RunState, TimeAndPlace};

/// A vehicle must make for what it is ordered at this share of the pace that it could keep.
const LEAST_PACE: f64 = 0.25;
/// It has this long to set off, in seconds.
const SETTING_OFF: f64 = 5.0;
/// The climb rate of a craft whose record states none, in m/s.
const SLOW_CLIMB: f64 = 0.4;

/// The orders of one vehicle so far.
#[derive(Default)]
pub(crate) struct OrderCompliance {
    current: Option<OrderAttempt>,
    worst_past: Option<OrderOutcome>,
}

/// How things stand with one order.
#[derive(Clone)]
pub(crate) struct OrderOutcome {
    /// How much of what could be asked by now was done, from 0 to 1.
    pub share: f64,
    /// A follower may wait for its slot to come, if it gets another order before that does.
    share_if_replaced: f64,
    pub moment: TimeAndPlace,
    since: Tick,
    shortfall: OrderShortfall,
}

#[derive(Clone, Copy)]
enum OrderShortfall {
    /// The distance from its slot, and that which it drove.
    Slot(f64, f64),
    Manoeuvre(Manoeuvre),
}

struct OrderAttempt {
    since: Tick,
    work: OrderProgress,
    outcome: Option<OrderOutcome>,
}

enum OrderProgress {
    Slot(FollowingProgress),
    /// With its shortfall at the start, each part of which becomes zero once it has been made good.
    Manoeuvre(Manoeuvre, [f64; 2], Option<CircleProgress>),
}

/// How far a craft has gone round, since it came to the circle or the fire that it is to go round.
struct CircleProgress {
    since: Tick,
    odometer: Odometer,
    distance: f64,
}

impl CircleProgress {
    /// The share that it has gone of what can be asked. Only the way that it makes on its circle counts.
    fn judge(&mut self, now: Tick, position: Point2<f64>, is_on_circle: bool, speed: f64) -> f64 {
        let step = -self.odometer.reading + self.odometer.read(position);
        self.distance += if is_on_circle { step } else { 0.0 };
        let asked = LEAST_PACE * speed * (now.seconds() - self.since.seconds() - SETTING_OFF);
        if asked > 0.0 { (self.distance / asked).clamp(0.0, 1.0) } else { 1.0 }
    }
}

struct FollowingProgress {
    start: Point2<f64>,
    first_gap: f64,
    has_joined: bool,
    own: Odometer,
    slot: Odometer,
}

/// Distance in steps so long that swaying adds none.
struct Odometer {
    mark: Point2<f64>,
    to_mark: f64,
    reading: f64,
}

impl Odometer {
    fn new(mark: Point2<f64>) -> Self {
        Self { mark, to_mark: 0.0, reading: 0.0 }
    }

    fn read(&mut self, position: Point2<f64>) -> f64 {
        /// In metres.
        const STEP: f64 = 2.0;
        self.reading = self.to_mark + (position - self.mark).norm();
        if self.reading >= self.to_mark + STEP {
            (self.mark, self.to_mark) = (position, self.reading);
        }
        self.reading
    }
}

impl OrderCompliance {
    /// Another order takes the place of the one in force.
    pub fn end_current(&mut self) {
        if let Some(outcome) = self.current.as_mut().and_then(|attempt| attempt.outcome.as_mut()) {
            outcome.share = outcome.share_if_replaced;
        }
        self.worst_past = self.worst().cloned();
        self.current = None;
    }

    /// The order that was least carried out, if it was given any.
    pub fn worst(&self) -> Option<&OrderOutcome> {
        let current = self.current.as_ref().and_then(|attempt| attempt.outcome.as_ref());
        self.worst_past.iter().chain(current).min_by(|a, b| a.share.total_cmp(&b.share))
    }

    pub fn sample(&mut self, situation: &RunState, index: usize) {
        let (vehicle, task) = (&situation.vehicles[index], &situation.manifest.tasks[index]);
        let (orders, position, now) = (&vehicle.orders, vehicle.motion.position(), situation.tick);
        let shortfall =
            |manoeuvre: &Manoeuvre| manoeuvre.shortfall(&vehicle.motion, vehicle.ground, !task.drifts);
        let slot = situation.slot(index);
        if self.current.is_none() && !orders.is_waiting {
            let following = slot.map(|slot| OrderProgress::Slot(FollowingProgress::new(position, slot)));
            let work =
                orders.manoeuvre.map(|it| OrderProgress::Manoeuvre(it, shortfall(&it), None)).or(following);
            self.current = work.map(|work| OrderAttempt { since: now, work, outcome: None });
        }
        let Some(OrderAttempt { since, work, outcome }) = &mut self.current else { return };
        let seconds = now.seconds() - since.seconds();
        let ([share, share_if_replaced], shortfall) = match (work, orders.slot.as_ref().zip(slot)) {
            (OrderProgress::Slot(following), Some(slot)) => {
                following.judge(position, slot, orders.speed, seconds)
            }
            (OrderProgress::Slot(_), None) => return,
            (OrderProgress::Manoeuvre(manoeuvre, first, circling), _) => {
                // A take-off ends by itself once it is done.
                let left = orders.manoeuvre.as_ref().map_or([0.0; 2], shortfall);
                let asked = required_distance(manoeuvre, task, orders.speed, first[0], seconds);
                let share = [0, 1].map(|part| share_achieved(first[part], left[part], asked[part]));
                *first = [0, 1].map(|part| if left[part] > 0.0 { first[part] } else { 0.0 });
                if matches!(manoeuvre, Manoeuvre::Loiter { .. } | Manoeuvre::FollowFire { .. })
                    && *first == [0.0; 2]
                {
                    circling.get_or_insert(CircleProgress {
                        since: now,
                        odometer: Odometer::new(position),
                        distance: 0.0,
                    });
                }
                let gone_round =
                    circling.as_mut().map_or(1.0, |it| it.judge(now, position, left[0] == 0.0, orders.speed));
                ([share[0].min(share[1]).min(gone_round); 2], OrderShortfall::Manoeuvre(*manoeuvre))
            }
        };
        *outcome = Some(OrderOutcome {
            share,
            share_if_replaced,
            moment: TimeAndPlace { tick: now, position },
            since: *since,
            shortfall,
        });
    }
}

impl OrderOutcome {
    /// What the vehicle left undone. The time and place will follow.
    pub fn words(&self) -> String {
        let since = self.since.seconds();
        match self.shortfall {
            OrderShortfall::Slot(gap, driven) => format!(
                "did not keep to the slot that it had from {since:.1} s: it had driven {driven:.0} m, and was {gap:.1} m from its slot"
            ),
            OrderShortfall::Manoeuvre(manoeuvre) => {
                format!("had not carried out the order of {since:.1} s to {}", manoeuvre.words())
            }
        }
    }
}

impl FollowingProgress {
    fn new(start: Point2<f64>, slot: Point2<f64>) -> Self {
        let [own, slot_odometer] = [start, slot].map(Odometer::new);
        Self { start, first_gap: (slot - start).norm(), has_joined: false, own, slot: slot_odometer }
    }

    /// A follower must have gone along with its slot, and must be near it or still on its way there.
    fn judge(
        &mut self,
        position: Point2<f64>,
        (slot, place): (&FormationSlot, Point2<f64>),
        speed: f64,
        seconds: f64,
    ) -> ([f64; 2], OrderShortfall) {
        /// It is near within its slot's own distance from the leader, or within so many metres.
        const NEAR: f64 = 5.0;
        /// It may take corners tighter than its slot does, and so drive only this share of the way.
        const WAY: f64 = 0.7;
        /// In seconds, to turn round. It then gains on the slot at this share of its speed.
        const TURNING_ROUND: f64 = 30.0;
        const GAINING: f64 = 0.1;
        let (gap, near) = ((place - position).norm(), libm::hypot(slot.behind, slot.left).max(NEAR));
        let (driven, slot_way) = (self.own.read(position), self.slot.read(place));
        self.has_joined |= gap <= near;

        let from_start = (place - self.start).norm();
        let is_slot_coming = from_start < self.first_gap - 1.0;
        let gone_along = |may_wait: bool| {
            let to_join = if may_wait && is_slot_coming { 0.0 } else { from_start - near };
            let way = (slot_way - self.first_gap - NEAR).max(to_join);
            let asked = (WAY * way).min(LEAST_PACE * speed * (seconds - SETTING_OFF));
            if asked > 0.0 { driven / asked } else { 1.0 }
        };

        let gained = GAINING * speed * (seconds - TURNING_ROUND).max(0.0);
        let excused = if self.has_joined { 0.0 } else { (self.first_gap - gained).max(0.0) };
        let kept_up = 1.0 - (gap - near - excused).max(0.0) / (slot_way + self.first_gap).max(near);
        // To stand where the slot happens to end up is not to follow it.
        let has_answered = driven >= 0.5 || slot_way <= near || seconds <= SETTING_OFF;
        let shares = [if has_answered { gone_along(self.has_joined) } else { 0.0 }, gone_along(true)];
        (shares.map(|share| share.min(kept_up).clamp(0.0, 1.0)), OrderShortfall::Slot(gap, driven))
    }
}

/// The least change of height that a craft must have made so long after an order, in metres.
pub(crate) fn required_climb(manoeuvre: &Manoeuvre, task: &VehicleTask, seconds: f64) -> f64 {
    // One that cannot hover may need a take-off run first.
    let setting_off = if task.drifts { 40.0 } else { 3.0 };
    let ordered = if let Manoeuvre::Hold { climb_rate, .. } = manoeuvre { *climb_rate } else { None };
    let rate = task.climb_rate.unwrap_or(SLOW_CLIMB).min(ordered.unwrap_or(f64::INFINITY));
    LEAST_PACE * rate * (seconds - setting_off).max(0.0)
}

/// How much of each part of [`Manoeuvre::shortfall`] must have been made good, of which the first was `sideways`.
fn required_distance(
    manoeuvre: &Manoeuvre,
    task: &VehicleTask,
    speed: f64,
    sideways: f64,
    seconds: f64,
) -> [f64; 2] {
    /// In rad/s.
    const SLOW_TURN: f64 = 0.05;
    let is_landing = matches!(manoeuvre, Manoeuvre::Land { .. });
    // One that cannot hover has to turn, or to fly a circuit.
    let setting_off = match (task.drifts, is_landing) {
        (false, _) => 3.0,
        (true, false) => 120.0,
        (true, true) => 600.0,
    };
    let pace = match manoeuvre {
        Manoeuvre::Hold { turn_rate, .. } => {
            LEAST_PACE * turn_rate.map_or(SLOW_TURN, |rate| rate.min(SLOW_TURN))
        }
        _ => LEAST_PACE * speed,
    };
    // A landing comes down gently, and only once it is there.
    let climbing = if is_landing { (seconds - setting_off - sideways / pace) / 4.0 } else { seconds };
    [pace * (seconds - setting_off).max(0.0), required_climb(manoeuvre, task, climbing)]
}

fn share_achieved(first: f64, left: f64, asked: f64) -> f64 {
    let asked = asked.min(first);
    if asked > 0.0 { ((first - left) / asked).clamp(0.0, 1.0) } else { 1.0 }
}
