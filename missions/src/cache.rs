//! What is slow to make, kept from one loading of a mission for the next.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use robots::Robot;
use sensors::Sensor;
use terrain_data::SiteSpec;
use vehicles::GroundVehicle;
use world::World;

/// In bytes, for each kind of thing.
const LARGEST_SIZE: usize = 128 << 20;
const MOST_ENTRIES: usize = 1000;

/// The parts of a scenario that a seed seldom changes. By default, nothing is kept.
#[derive(Default)]
pub(crate) struct LoadCache {
    /// With their bases read.
    pub sites: Cache<SiteSpec>,
    pub worlds: Cache<World>,
    pub robots: Cache<Robot>,
    pub sensors: Cache<Sensor>,
    /// Once they have settled on the ground.
    pub starts: Cache<GroundVehicle>,
}

impl LoadCache {
    pub fn keeping() -> Self {
        Self {
            sites: Cache::keeping(),
            worlds: Cache::keeping(),
            robots: Cache::keeping(),
            sensors: Cache::keeping(),
            starts: Cache::keeping(),
        }
    }
}

/// Values by their keys. When it is full, the oldest go.
pub(crate) struct Cache<T>(Option<Mutex<VecDeque<Entry<T>>>>);

struct Entry<T> {
    key: blake3::Hash,
    value: T,
    size: usize,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Clone> Cache<T> {
    pub fn keeping() -> Self {
        Self(Some(Mutex::default()))
    }

    /// The value of this key, which is made if it is not there. `size` estimates its bytes. With no key, it is not kept.
    pub fn get_or_make<Error>(
        &self,
        key: impl FnOnce() -> Option<String>,
        make: impl FnOnce() -> Result<T, Error>,
        size: impl FnOnce(&T) -> usize,
    ) -> Result<T, Error> {
        let Some((entries, key)) = self.0.as_ref().and_then(|entries| Some((entries, key()?))) else {
            return make();
        };
        let key = blake3::hash(key.as_bytes());
        let find =
            |entries: &VecDeque<Entry<T>>| Some(entries.iter().rfind(|it| it.key == key)?.value.clone());
        if let Some(value) = find(&lock(entries)) {
            return Ok(value);
        }
        // Other threads go on meanwhile, so one of them may be the first to make it.
        let value = make()?;
        let mut entries = lock(entries);
        Ok(find(&entries).unwrap_or_else(|| {
            entries.push_back(Entry { key, size: size(&value), value: value.clone() });
            let mut total: usize = entries.iter().map(|entry| entry.size).sum();
            while entries.len() > MOST_ENTRIES || total > LARGEST_SIZE && entries.len() > 1 {
                total -= entries.pop_front().map_or(0, |entry| entry.size);
            }
            value
        }))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
        let cache = Cache::keeping();
        let get = |key: &str, value: u32| {
            cache.get_or_make(|| Some(key.into()), || Ok::<_, ()>(value), |_| LARGEST_SIZE / 2).unwrap()
        };
        assert_eq!([get("a", 1), get("b", 2), get("a", 3), get("c", 4), get("a", 5)], [1, 2, 1, 4, 5]);
    }
}
