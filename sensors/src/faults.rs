//! The way from one of a vehicle's units to the next, and what an injected fault does on it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rand::RngExt;
use world::Tick;
use world::random::{RandomStream, stream};

use crate::{SignalChange, SignalQuantity, normal};

/// What is wrong with a flow. The default is nothing.
#[derive(Clone, Debug, Default)]
pub struct InjectedFault {
    /// The chance that a message is lost.
    pub drop: f64,
    /// How late each is.
    pub delay: Tick,
    /// Whether each repeats the first.
    pub freezes: bool,
    /// What is added.
    pub bias: BTreeMap<SignalQuantity, f64>,
    /// The standard deviation of what is added at random.
    pub noise: BTreeMap<SignalQuantity, f64>,
    /// What stays as it first was.
    pub stuck: Vec<SignalQuantity>,
    /// The share of a camera's or a LiDAR's view that mud covers.
    pub dirt: f64,
    /// How long it lasts, if not until it is mended.
    pub duration: Option<Tick>,
}

/// In the keys of a mission, and in SI units.
impl std::fmt::Display for InjectedFault {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let amounts = |key: &'static str, amounts: &BTreeMap<SignalQuantity, f64>| {
            let amount = |(quantity, amount): (&SignalQuantity, &f64)| {
                let (name, dimension) = quantity.key();
                format!("{key} of {name} {} {}", *amount as f32, dimension.si_unit()).trim_end().to_owned()
            };
            amounts.iter().map(amount).collect::<Vec<_>>()
        };
        let parts = [
            Vec::from_iter((self.drop > 0.0).then(|| format!("drop {} %", (100.0 * self.drop) as f32))),
            Vec::from_iter((self.delay > Tick(0)).then(|| format!("delay {} s", self.delay.seconds()))),
            Vec::from_iter(self.freezes.then(|| "freeze".into())),
            amounts("bias", &self.bias),
            amounts("noise", &self.noise),
            self.stuck.iter().map(|quantity| format!("stuck {}", quantity.key().0)).collect(),
            Vec::from_iter((self.dirt > 0.0).then(|| format!("dirt {} %", (100.0 * self.dirt) as f32))),
            Vec::from_iter(self.duration.map(|duration| format!("for {} s", duration.seconds()))),
        ];
        out.write_str(&parts.concat().join(", "))
    }
}

/// Messages on their way, which arrive in the order in which they were sent.
#[derive(Clone)]
pub struct MessageQueue<T> {
    fault: Option<ActiveFault<T>>,
    random: RandomStream,
    queue: VecDeque<QueuedMessage<T>>,
}

#[derive(Clone)]
struct ActiveFault<T> {
    injection: Arc<InjectedFault>,
    since: Tick,
    frozen: Option<T>,
    stuck_at: BTreeMap<SignalQuantity, f64>,
}

impl<T> ActiveFault<T> {
    fn is_over(&self, now: Tick) -> bool {
        self.injection.duration.is_some_and(|duration| now >= self.since + duration)
    }
}

#[derive(Clone)]
struct QueuedMessage<T> {
    sent: Tick,
    arrival: Tick,
    message: T,
}

impl<T: Clone> MessageQueue<T> {
    /// Its randomness comes from the seed and from `name` alone.
    pub fn new(seed: u64, name: &str) -> Self {
        Self { fault: None, random: stream(seed, &format!("fault in {name}")), queue: VecDeque::new() }
    }

    /// Replaces the fault, or with none, mends it.
    pub fn inject(&mut self, injection: Option<Arc<InjectedFault>>, now: Tick) {
        self.fault = injection.map(|injection| ActiveFault {
            injection,
            since: now,
            frozen: None,
            stuck_at: BTreeMap::new(),
        });
    }

    /// Whether what arrives may differ from what is sent.
    pub fn is_faulty(&self) -> bool {
        self.fault.is_some()
    }

    /// The fault that holds at this time.
    pub fn injection(&self, now: Tick) -> Option<&InjectedFault> {
        self.fault.as_ref().filter(|fault| !fault.is_over(now)).map(|fault| &*fault.injection)
    }

    /// Gives whether the message is on its way, and not lost. `disturb` passes each of its numbers through a change.
    pub fn send(
        &mut self,
        mut message: T,
        now: Tick,
        latency: Tick,
        disturb: impl FnOnce(&mut T, SignalChange),
    ) -> bool {
        self.fault.take_if(|fault| fault.is_over(now));
        let mut arrival = now + latency;
        if let Some(ActiveFault { injection, frozen, stuck_at, .. }) = &mut self.fault {
            if injection.freezes {
                message = frozen.get_or_insert(message).clone();
            }
            if self.random.random_bool(injection.drop) {
                return false;
            }
            if !(injection.bias.is_empty() && injection.noise.is_empty() && injection.stuck.is_empty()) {
                disturb(&mut message, &mut |quantity, value| {
                    let [bias, noise] =
                        [&injection.bias, &injection.noise].map(|it| *it.get(&quantity).unwrap_or(&0.0));
                    let value = value + bias + normal(&mut self.random, noise);
                    if injection.stuck.contains(&quantity) {
                        *stuck_at.entry(quantity).or_insert(value)
                    } else {
                        value
                    }
                });
            }
            arrival = arrival + injection.delay;
        }
        self.queue.push_back(QueuedMessage { sent: now, arrival, message });
        true
    }

    /// The next message that has arrived, and how long it took.
    pub fn take(&mut self, now: Tick) -> Option<(T, Tick)> {
        self.queue.front().filter(|next| next.arrival <= now)?;
        self.queue.pop_front().map(|QueuedMessage { sent, message, .. }| (message, Tick(now.0 - sent.0)))
    }
}

/// A flow whose receiver goes by the latest message, until that is too old.
#[derive(Clone)]
pub struct LatestMessage<T> {
    /// What brings the messages.
    pub flow: MessageQueue<T>,
    timeout: Tick,
    latest: Option<(T, Tick)>,
}

impl<T: Copy> LatestMessage<T> {
    /// A message holds for `timeout` after it arrives.
    pub fn new(seed: u64, name: &str, timeout: Tick) -> Self {
        Self { flow: MessageQueue::new(seed, name), timeout, latest: None }
    }

    /// Sends the message, if there is one, and gives the one that holds now.
    pub fn pass(&mut self, message: Option<T>, now: Tick, disturb: fn(&mut T, SignalChange)) -> Option<T> {
        if let Some(message) = message {
            self.flow.send(message, now, Tick(0), disturb);
        }
        while let Some((message, _)) = self.flow.take(now) {
            self.latest = Some((message, now + self.timeout));
        }
        self.latest.filter(|(_, until)| now < *until).map(|(message, _)| message)
    }
}
