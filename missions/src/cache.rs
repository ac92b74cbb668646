//! What is slow to make, kept from one loading of a mission for the next.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use config::store::InputStore;
use config::{InputError, InputSummary};
use robots::Robot;
use sensors::Sensor;
use terrain_data::{LayerCosts, SiteSpec};
use vehicles::GroundVehicle;
use world::World;

const MOST_ENTRIES: usize = 1000;

/// The parts of a scenario that a seed or a setting seldom changes. By default, nothing is kept.
#[derive(Default)]
pub struct LoadCache {
    /// With their bases read.
    pub(crate) sites: Cache<SiteSpec>,
    /// With their warnings.
    pub(crate) worlds: Cache<(World, Vec<InputError>, LayerCosts)>,
    pub(crate) robots: Cache<Robot>,
    pub(crate) sensors: Cache<Sensor>,
    /// Once they have settled on the ground.
    pub(crate) starts: Cache<GroundVehicle>,
}

impl LoadCache {
    /// Keeps about so many bytes of each kind of thing, and always the latest.
    pub fn keeping(size: usize) -> Self {
        Self {
            sites: Cache::keeping(size),
            worlds: Cache::keeping(size),
            robots: Cache::keeping(size),
            sensors: Cache::keeping(size),
            starts: Cache::keeping(size),
        }
    }
}

/// Values by their keys. When it is full, the oldest go.
pub(crate) struct Cache<T> {
    entries: Mutex<VecDeque<Entry<T>>>,
    /// In bytes. With none, it is switched off.
    capacity: usize,
}

struct Entry<T> {
    key: blake3::Hash,
    value: T,
    /// What was read to make it. Each run that uses it must keep and report that too.
    store: InputStore,
    summaries: Vec<InputSummary>,
    size: usize,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { entries: Mutex::default(), capacity: 0 }
    }
}

impl<T: Clone> Cache<T> {
    pub fn keeping(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    /// The value of this key, which is made if it is not there. `size` estimates its bytes. With no key, it is not kept.
    pub fn get_or_make<Error>(
        &self,
        key: impl FnOnce() -> Option<String>,
        make: impl FnOnce() -> Result<T, Error>,
        size: impl FnOnce(&T) -> usize,
    ) -> Result<T, Error> {
        let Some(key) = (self.capacity > 0).then(key).flatten() else { return make() };
        let key = blake3::hash(key.as_bytes());
        let find = |entries: &VecDeque<Entry<T>>| entries.iter().rfind(|it| it.key == key).map(Entry::take);
        if let Some(value) = find(&self.lock()) {
            return Ok(value);
        }
        // Other threads go on meanwhile, so one of them may be the first to make it.
        let ((value, summaries), store) = InputStore::keep(|| InputSummary::collect(make));
        let value = value?;
        let mut entries = self.lock();
        Ok(find(&entries).unwrap_or_else(|| {
            let entry = Entry { key, size: size(&value) + store.size(), value, store, summaries };
            let value = entry.take();
            entries.push_back(entry);
            let mut total: usize = entries.iter().map(|entry| entry.size).sum();
            while entries.len() > MOST_ENTRIES || total > self.capacity && entries.len() > 1 {
                total -= entries.pop_front().map_or(0, |entry| entry.size);
            }
            value
        }))
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Entry<T>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Clone> Entry<T> {
    /// The value, as though its files had been read again.
    fn take(&self) -> T {
        self.store.keep_again();
        self.summaries.iter().cloned().for_each(InputSummary::submit);
        self.value.clone()
    }
}

/// Roughly, in bytes.
pub(crate) fn size_of_world(world: &World) -> usize {
    let ground = world.ground.base();
    let cells = ground.area().size().product() / ground.spacing().powi(2);
    8 * cells as usize + 300 * world.scenery.all().len()
}

/// Likewise, of a sensor with so many rays.
pub(crate) fn size_of_rays(rays: usize) -> usize {
    40 * rays
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_made_once_until_newer_ones_push_it_out() {
        let cache = Cache::keeping(100);
        let get = |key: &str, value: u32| {
            cache.get_or_make(|| Some(key.into()), || Ok::<_, ()>(value), |_| 50).unwrap()
        };
        assert_eq!([get("a", 1), get("b", 2), get("a", 3), get("c", 4), get("a", 5)], [1, 2, 1, 4, 5]);
    }
}
