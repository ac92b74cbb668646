//! Whether the vehicle kept out of no-go zones, and to the limits of speed zones.

use record::Ending;
use world::{Motion, Rule, Tick, Zone};

use super::{Context, Meter};
use crate::{Category, Metric, Value};

/// A vehicle may be this much over a limit, in m/s: what a good speed controller overshoots by on rough ground.
const SPEED_ALLOWANCE: f64 = 0.5;

#[derive(Default)]
struct ZoneMeter {
    is_trespassing: bool,
    entries: usize,
    first_entry: Option<String>,
    /// The most by which a limit was broken, and the words that report it.
    worst_speeding: (f64, String),
}

pub(super) fn meter(_context: &Context) -> Box<dyn Meter> {
    Box::new(ZoneMeter::default())
}

impl Meter for ZoneMeter {
    fn state(&mut self, context: &Context, tick: Tick, motion: &Motion) {
        let (position, speed) = (motion.position(), motion.velocity.xy().norm());
        let was_trespassing = std::mem::take(&mut self.is_trespassing);
        for Zone { name, rule, .. } in context.zones.iter().filter(|zone| zone.contains(position)) {
            let place = || context.when_and_where(tick, position);
            match *rule {
                Rule::NoGo => {
                    self.is_trespassing = true;
                    self.first_entry
                        .get_or_insert_with(|| format!("entered the no-go zone `{name}` {}", place()));
                }
                Rule::SpeedLimit(limit) if speed - limit > self.worst_speeding.0 => {
                    let words = format!(
                        "drove at {speed:.1} m/s in `{name}`, where the limit is {limit:.1} m/s, {}",
                        place()
                    );
                    self.worst_speeding = (speed - limit, words);
                }
                Rule::SpeedLimit(_) => {}
            }
        }
        self.entries += usize::from(self.is_trespassing && !was_trespassing);
    }

    fn metrics(&self, context: &Context, _ending: &Ending) -> Vec<Metric> {
        let has = |is_no_go: bool| context.zones.iter().any(|zone| (zone.rule == Rule::NoGo) == is_no_go);
        let entries = context
            .metric(Category::Safety, "no_go_entries", Some(Value::Count(self.entries)))
            .limited_to(Value::Count(0), || self.first_entry.clone().unwrap_or_default());
        let speeding = context
            .amount(Category::Safety, "speeding_max", Some(self.worst_speeding.0), "m/s")
            .limited_to(Value::Amount(SPEED_ALLOWANCE), || self.worst_speeding.1.clone());
        [has(true).then_some(entries), has(false).then_some(speeding)].into_iter().flatten().collect()
    }
}
