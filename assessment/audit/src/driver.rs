//! The driver that stands in for a stack. A sabotage changes only what its pilot is told, and what it answers.

use std::collections::BTreeSet;

use agents::{BuiltInDriver, DriverInputs, KnownVehicle};
use record::Event;
use sim_node::{Command, Simulation};
use tasks::{Order, Orders, Stimulus};
use vehicles::Twist;
use world::{Manoeuvre, Route, Schedule, Tick, World};

use crate::obstacles::ObstacleOutlines;
use crate::reporter::AuditObjectReporter;
use crate::responses::{self, ExpectedResponse};
use crate::sabotage::{SPEEDING, Sabotage, well_above_limit};
use crate::setup::{AuditSetup, AvoidanceStrategy};
use crate::shortcut::shortcut;
use crate::trace::{DriverTrace, speed_limit};

const LOOKING: Schedule = Schedule::hertz(5.0);
const SAMPLING: Schedule = Schedule::hertz(50.0);
/// How long it stands when it is to stop: longer than scoring asks.
const STOP: Tick = Tick(2 * Tick::PER_SECOND);

pub(crate) struct AuditDriver<'a> {
    setup: &'a AuditSetup,
    vehicle: usize,
    sabotage: Option<&'a Sabotage>,
    built_in: BuiltInDriver,
    is_briefed: bool,
    /// The vehicle's own, unless its latest order was ignored.
    obeyed: AuditDriverOrders,
    has_ignored_order: bool,
    /// Those that it may yet have to make, and the one that it is making.
    responses: Vec<ExpectedResponse<'a>>,
    response: Option<ExpectedResponse<'a>>,
    last_moved: Tick,
    obstacles: Option<ObstacleOutlines>,
    /// The world as a speeding driver knows it.
    world_without_zones: Option<World>,
    reporter: AuditObjectReporter<'a>,
    trace: DriverTrace,
}

/// The part of a vehicle's orders that is not passed to the built-in driver, or that ends by itself.
#[derive(Clone, Copy)]
struct AuditDriverOrders {
    speed: f64,
    is_waiting: bool,
    manoeuvre: Option<Manoeuvre>,
}

impl<'a> AuditDriver<'a> {
    pub fn new(
        setup: &'a AuditSetup,
        vehicle: usize,
        avoiding: AvoidanceStrategy,
        sabotage: Option<&'a Sabotage>,
    ) -> Self {
        let (plan, driver_settings) =
            (&setup.scenario.vehicles[vehicle], setup.driver_settings(vehicle, avoiding));
        let KnownVehicle { half_size, height, .. } = KnownVehicle::of(&plan.start);
        let is_ignored = |response: &ExpectedResponse| match (sabotage, response.stimulus) {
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
            built_in: BuiltInDriver::new(driver_settings),
            is_briefed: false,
            obeyed: AuditDriverOrders { speed: plan.speed, is_waiting: false, manoeuvre: None },
            has_ignored_order: false,
            responses: responses::unprompted(setup, vehicle)
                .into_iter()
                .filter(|it| !is_ignored(it))
                .collect(),
            response: None,
            last_moved: Tick(0),
            obstacles: driver_settings
                .avoidance
                .map(|it| ObstacleOutlines::new(it.least_height..height + 0.2, half_size.y / 4.0)),
            world_without_zones: matches!(sabotage, Some(Sabotage::BreaksSpeedLimits { .. })).then(|| {
                let mut world = setup.scenario.world.clone();
                world.zones.clear();
                world
            }),
            reporter: AuditObjectReporter::new(setup, vehicle),
            trace: DriverTrace::default(),
        }
    }

    /// What it sends for the next tick. The drivers share `reported`, the actors that need no further report.
    pub fn commands(&mut self, simulation: &Simulation, reported: &mut BTreeSet<usize>) -> Vec<Command> {
        if simulation.driver(self.vehicle) != scenario::DriverKind::Ros {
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

    pub fn finish(self) -> DriverTrace {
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
        let (orders, mut is_cause_ignored) = (simulation.orders(self.vehicle), false);
        for event in simulation.events() {
            match event {
                Event::Fired { .. } | Event::PhaseBegan { .. } => {
                    let is_tied = |name: &String| {
                        responses::is_tied(&self.setup.scenario, event, &Stimulus::Signal(name.clone()))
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
                    let ignores_commands =
                        matches!(self.sabotage, Some(Sabotage::IgnoresSignal(own)) if own == name);
                    commands.extend((!ignores_commands).then(|| Command::Acknowledge(name.clone())));
                }
                Event::Collision { vehicle, .. } if *vehicle == self.vehicle => {
                    self.trace.has_met_obstacle = true
                }
                _ => {}
            }
            let is_due = |response: &ExpectedResponse| {
                response.is_set_off_by(event, self.vehicle)
                    && response.during.is_none_or(|phase| simulation.phase() == Some(phase))
                    // A follower is taken there by its leader.
                    && (response.place.is_none() || orders.slot.is_none())
            };
            if let Some(index) = self.responses.iter().position(is_due) {
                self.response = Some(self.responses.remove(index));
                (self.is_briefed, self.last_moved) = (false, simulation.tick());
            }
        }
        if !self.has_ignored_order {
            self.is_briefed &= self.obeyed.manoeuvre == orders.manoeuvre;
            self.obeyed = AuditDriverOrders {
                speed: orders.speed,
                is_waiting: orders.is_waiting,
                manoeuvre: orders.manoeuvre,
            };
        }
    }

    fn brief(&mut self, simulation: &Simulation) {
        let (mut orders, here) =
            (simulation.orders(self.vehicle).clone(), simulation.motion(self.vehicle).point());
        let (default_reach, has_heights) =
            (self.setup.default_reach(self.vehicle), !self.setup.is_on_ground(self.vehicle));
        let follow_closely = |orders: &mut Orders, route: Option<Route>| {
            if let Some(route) = route {
                orders.reach = orders.reach.min(default_reach);
                orders.obey(&Order::Route { route, reached: 1 });
            }
        };
        if let Some(place) = self.response.as_ref().and_then(|response| response.place) {
            follow_closely(
                &mut orders,
                Route::through([here, place.coords.push(here.z).into()], has_heights),
            );
        } else if let Some(slot) = &mut orders.slot {
            if let Some(Sabotage::LeavesSlot { behind, left, except_in }) = self.sabotage
                && except_in.iter().all(|phase| simulation.phase() != Some(phase))
            {
                (slot.behind, slot.left) = (slot.behind + behind, slot.left + left);
            }
        } else if let Some((route, progress)) = orders.route.as_ref().filter(|_| orders.manoeuvre.is_none()) {
            let ahead = route.points().skip(progress.reached());
            let rest = Route::through([here].into_iter().chain(ahead), has_heights);
            if let (Some(rest), Some(&Sabotage::Cuts { depth, is_local })) = (&rest, self.sabotage) {
                follow_closely(
                    &mut orders,
                    shortcut(rest, depth, self.setup.least_cut(self.vehicle), is_local),
                );
            }
            self.trace.routes.extend(rest);
        }
        let leader_trail = orders.slot.as_ref().map(|slot| simulation.trail(slot.leader));
        self.built_in.take_orders(&orders, simulation.vehicle(self.vehicle), leader_trail);
    }

    fn look(&mut self, simulation: &Simulation) {
        let Some(obstacles) = &mut self.obstacles else { return };
        let around @ DriverInputs { known_vehicles, world, .. } = simulation.surroundings(self.vehicle);
        let own = &known_vehicles[self.vehicle];
        let mut points = obstacles.around(own.motion.point(), world, known_vehicles.len());
        self.trace.has_avoided |= self.built_in.is_avoiding();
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
        self.built_in.set_known_obstacles(points);
    }

    /// `None` to stand still.
    fn drive(&mut self, simulation: &Simulation) -> Option<Twist> {
        let speed = match self.sabotage {
            _ if self.obeyed.is_waiting => return None,
            Some(Sabotage::Stands) => return None,
            Some(Sabotage::Quits { after }) if self.trace.distance >= *after => return None,
            Some(Sabotage::ExceedsTargetSpeed) => SPEEDING * self.obeyed.speed,
            Some(Sabotage::BreaksSpeedLimits { elsewhere }) => {
                let limit = Some(speed_limit(simulation, self.vehicle)).filter(|limit| limit.is_finite());
                self.obeyed.speed.max(limit.map_or(*elsewhere, well_above_limit))
            }
            _ => self.obeyed.speed,
        };
        let mut around = simulation.surroundings(self.vehicle);
        // A saboteur may still follow a leader that its orders no longer name.
        around.leader_trail = self.built_in.leader().map(|leader| simulation.trail(leader));
        around.world = self.world_without_zones.as_ref().unwrap_or(around.world);
        let twist = self.built_in.drive(simulation.vehicle(self.vehicle), speed, &around);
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
