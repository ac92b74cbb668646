//! The driver that stands in for a stack. A sabotage changes only what its pilot is told, and what it answers.

use std::collections::BTreeSet;

use agents::{Mate, Pilot, Surroundings};
use record::Event;
use sim_node::{Command, Simulation};
use tasks::{Duty, Order, Stimulus};
use vehicles::Twist;
use world::{Manoeuvre, Route, Schedule, Tick, World};

use crate::obstacles::Obstacles;
use crate::reporter::Reporter;
use crate::responses::{self, Response};
use crate::sabotage::{SPEEDING, Sabotage, well_over};
use crate::setup::{Avoiding, Setup};
use crate::shortcut::shortcut;
use crate::trace::{Trace, speed_limit};

const LOOKING: Schedule = Schedule::hertz(5.0);
const SAMPLING: Schedule = Schedule::hertz(50.0);
/// How long it stands when it is to stop: longer than scoring asks.
const STOP: Tick = Tick(2 * Tick::PER_SECOND);

pub(crate) struct Driver<'a> {
    setup: &'a Setup,
    vehicle: usize,
    sabotage: Option<&'a Sabotage>,
    pilot: Pilot,
    is_briefed: bool,
    /// The vehicle's own, unless its latest order was ignored.
    orders: Orders,
    has_ignored_order: bool,
    /// Those that it may yet have to make, and the one that it is making.
    responses: Vec<Response<'a>>,
    response: Option<Response<'a>>,
    last_moved: Tick,
    obstacles: Option<Obstacles>,
    /// The world as a speeding driver knows it.
    without_zones: Option<World>,
    reporter: Reporter<'a>,
    trace: Trace,
}

/// The part of a vehicle's orders that is not in the pilot's briefing, or that ends by itself.
#[derive(Clone, Copy)]
struct Orders {
    speed: f64,
    is_waiting: bool,
    manoeuvre: Option<Manoeuvre>,
}

impl<'a> Driver<'a> {
    pub fn new(setup: &'a Setup, vehicle: usize, avoiding: Avoiding, sabotage: Option<&'a Sabotage>) -> Self {
        let (plan, habits) = (&setup.mission.vehicles[vehicle], setup.habits(vehicle, avoiding));
        let Mate { half_size, height, .. } = Mate::of(&plan.start);
        let is_ignored = |response: &Response| match (sabotage, response.stimulus) {
            (Some(Sabotage::IgnoresSignal(own) | Sabotage::DisobeysSignal(own)), Stimulus::Signal(name)) => {
                own == name
            }
            (Some(Sabotage::SeesNothing { .. }), Stimulus::Event(_) | Stimulus::Sight(_)) => true,
            _ => false,
        };
        Self {
            setup,
            vehicle,
            sabotage,
            pilot: Pilot::new(habits),
            is_briefed: false,
            orders: Orders { speed: plan.speed, is_waiting: false, manoeuvre: None },
            has_ignored_order: false,
            responses: responses::unprompted(setup, vehicle)
                .into_iter()
                .filter(|it| !is_ignored(it))
                .collect(),
            response: None,
            last_moved: Tick(0),
            obstacles: habits
                .avoidance
                .map(|it| Obstacles::new(it.least_height..height + 0.2, half_size.y / 4.0)),
            without_zones: matches!(sabotage, Some(Sabotage::BreaksSpeedLimits { .. })).then(|| {
                let mut world = setup.mission.world.clone();
                world.zones.clear();
                world
            }),
            reporter: Reporter::new(setup, vehicle),
            trace: Trace::default(),
        }
    }

    /// What it sends for the next tick. The drivers share `reported`, the actors that need no further report.
    pub fn commands(&mut self, simulation: &Simulation, reported: &mut BTreeSet<usize>) -> Vec<Command> {
        if simulation.driver(self.vehicle) != scenario::Driver::Ros {
            self.is_briefed = false;
            return Vec::new();
        }
        let mut commands = self.reporter.reports(simulation, self.sabotage, reported);
        self.listen(simulation, &mut commands);
        if !std::mem::replace(&mut self.is_briefed, true) {
            self.brief(simulation);
        }
        if LOOKING.is_due(simulation.tick()) {
            self.look(simulation);
        }
        if SAMPLING.is_due(simulation.tick()) {
            self.trace.sample(simulation, self.vehicle);
        }
        commands.push(Command::Twist(self.drive(simulation).unwrap_or_default()));
        commands
    }

    pub fn finish(self) -> Trace {
        let mut trace = self.trace;
        trace.guesses = self.reporter.guesses;
        trace
    }

    /// Takes the orders and the signals of the present tick.
    fn listen(&mut self, simulation: &Simulation, commands: &mut Vec<Command>) {
        let ignored = match self.sabotage {
            Some(Sabotage::IgnoresSignal(name) | Sabotage::DisobeysSignal(name)) => Some(name),
            _ => None,
        };
        let (duty, mut is_cause_ignored) = (simulation.duty(self.vehicle), false);
        for event in simulation.events() {
            match event {
                Event::Fired { .. } | Event::PhaseBegan { .. } => {
                    let is_tied = |name: &String| {
                        responses::is_tied(&self.setup.mission, event, &Stimulus::Signal(name.clone()))
                    };
                    is_cause_ignored = ignored.is_some_and(is_tied);
                    self.is_briefed &= !matches!((event, self.sabotage), (Event::PhaseBegan { .. }, Some(Sabotage::LeavesSlot { except_in, .. })) if !except_in.is_empty());
                }
                Event::Ordered { vehicle, order } if *vehicle == self.vehicle => {
                    self.has_ignored_order = is_cause_ignored;
                    if !is_cause_ignored && matches!(order, Order::Route { .. } | Order::Follow(_)) {
                        (self.is_briefed, self.trace.was_redirected) = (false, true);
                    }
                }
                Event::Signal { name } => {
                    self.trace.signals.insert(name.clone());
                    let is_deaf = matches!(self.sabotage, Some(Sabotage::IgnoresSignal(own)) if own == name);
                    commands.extend((!is_deaf).then(|| Command::Acknowledge(name.clone())));
                }
                Event::Collision { vehicle, .. } if *vehicle == self.vehicle => {
                    self.trace.has_met_obstacle = true
                }
                _ => {}
            }
            let is_due = |response: &Response| {
                response.is_set_off_by(event, self.vehicle)
                    && response.during.is_none_or(|phase| simulation.phase() == Some(phase))
                    // A follower is taken there by its leader.
                    && (response.place.is_none() || duty.slot.is_none())
            };
            if let Some(index) = self.responses.iter().position(is_due) {
                self.response = Some(self.responses.remove(index));
                (self.is_briefed, self.last_moved) = (false, simulation.tick());
            }
        }
        if !self.has_ignored_order {
            self.is_briefed &= self.orders.manoeuvre == duty.manoeuvre;
            self.orders =
                Orders { speed: duty.speed, is_waiting: duty.is_waiting, manoeuvre: duty.manoeuvre };
        }
    }

    fn brief(&mut self, simulation: &Simulation) {
        let (mut duty, here) =
            (simulation.duty(self.vehicle).clone(), simulation.motion(self.vehicle).point());
        let (usual_reach, has_heights) =
            (self.setup.usual_reach(self.vehicle), !self.setup.is_on_ground(self.vehicle));
        let follow_closely = |duty: &mut Duty, route: Option<Route>| {
            if let Some(route) = route {
                duty.reach = duty.reach.min(usual_reach);
                duty.obey(&Order::Route { route, reached: 1 });
            }
        };
        if let Some(place) = self.response.as_ref().and_then(|response| response.place) {
            follow_closely(&mut duty, Route::through([here, place.coords.push(here.z).into()], has_heights));
        } else if let Some(slot) = &mut duty.slot {
            if let Some(Sabotage::LeavesSlot { behind, left, except_in }) = self.sabotage
                && except_in.iter().all(|phase| simulation.phase() != Some(phase))
            {
                (slot.behind, slot.left) = (slot.behind + behind, slot.left + left);
            }
        } else if let Some((route, progress)) = duty.route.as_ref().filter(|_| duty.manoeuvre.is_none()) {
            let ahead = route.points().skip(progress.reached());
            let rest = Route::through([here].into_iter().chain(ahead), has_heights);
            if let (Some(rest), Some(&Sabotage::Cuts { depth, is_local })) = (&rest, self.sabotage) {
                follow_closely(
                    &mut duty,
                    shortcut(rest, depth, self.setup.least_cut(self.vehicle), is_local),
                );
            }
            self.trace.routes.extend(rest);
        }
        let leader_trail = duty.slot.as_ref().map(|slot| simulation.trail(slot.leader));
        self.pilot.take_orders(&duty, simulation.vehicle(self.vehicle), leader_trail);
    }

    fn look(&mut self, simulation: &Simulation) {
        let Some(obstacles) = &mut self.obstacles else { return };
        let around @ Surroundings { mates, world, .. } = simulation.surroundings(self.vehicle);
        let own = &mates[self.vehicle];
        let mut points = obstacles.around(own.motion.point(), world, mates.len());
        self.trace.has_avoided |= self.pilot.is_avoiding();
        self.trace.has_met_obstacle |= points.iter().any(|point| own.sees(*point).abs() <= own.half_size);
        if matches!(self.sabotage, Some(Sabotage::SeesNothing { .. })) {
            points.clear();
        }
        if self.sabotage == Some(&Sabotage::IgnoresSoftActors) {
            points = obstacles.solid_ones(own.motion.position(), world);
        }
        if self.setup.is_for_stack[self.vehicle] {
            points.extend(obstacles.no_go_edges(own.motion.position(), &around));
        }
        self.pilot.tell_obstacles(points);
    }

    /// `None` to stand still.
    fn drive(&mut self, simulation: &Simulation) -> Option<Twist> {
        let speed = match self.sabotage {
            _ if self.orders.is_waiting => return None,
            Some(Sabotage::Stands) => return None,
            Some(Sabotage::Quits { after }) if self.trace.distance >= *after => return None,
            Some(Sabotage::ExceedsTargetSpeed) => SPEEDING * self.orders.speed,
            Some(Sabotage::BreaksSpeedLimits { elsewhere }) => {
                let limit = Some(speed_limit(simulation, self.vehicle)).filter(|limit| limit.is_finite());
                self.orders.speed.max(limit.map_or(*elsewhere, well_over))
            }
            _ => self.orders.speed,
        };
        let mut around = simulation.surroundings(self.vehicle);
        // A saboteur may still follow a leader that its orders no longer name.
        around.leader_trail = self.pilot.leader().map(|leader| simulation.trail(leader));
        around.world = self.without_zones.as_ref().unwrap_or(around.world);
        let twist = self.pilot.drive(simulation.vehicle(self.vehicle), speed, &around);
        let Some(response) = &mut self.response else { return twist };

        if !simulation.motion(self.vehicle).is_at_rest() {
            self.last_moved = simulation.tick();
        }
        response.place = response.place.filter(|_| twist.is_some());
        if response.place.is_some() {
            return twist;
        }
        if !response.stops || simulation.tick() >= self.last_moved + STOP {
            (self.response, self.is_briefed) = (None, false);
        }
        None
    }
}
