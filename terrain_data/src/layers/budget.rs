//! How much all the layers of a mission may ask for, those of its events too. A few lines can ask for a great deal.

use std::cell::Cell;

use config::{InputError, store};
use world::{MapRectangle, Route, World};

/// What is counted. Each is charged before it is spent.
#[derive(Clone, Copy)]
pub(crate) enum LimitedResource {
    Objects,
    /// Of buildings, walls and fences.
    Triangles,
    /// Of the ground, where it is refined.
    Heights,
    /// Of laying them. A step takes about a nanosecond.
    Steps,
}

impl LimitedResource {
    /// The most that there may be, in words, and the mend.
    fn limit(self) -> (f64, &'static str, &'static str) {
        match self {
            Self::Objects => (
                3e6,
                "3 million objects",
                "lower `density` or `site.margin`, raise `spacing`, or narrow `from`",
            ),
            Self::Triangles => (
                6e6,
                "6 million triangles in buildings, walls and fences",
                "keep to the part that vehicles come near; 300 km of fence is the most",
            ),
            Self::Heights => {
                (80e6, "80 million heights of fine detail", "keep it to the part that is driven on")
            }
            Self::Steps => (
                1e10,
                "10 billion steps of work",
                "join layers of one kind, make their shapes smaller, or lower `site.margin`",
            ),
        }
    }
}

/// What has been spent so far.
#[derive(Default)]
pub(crate) struct LayerBudget([Cell<f64>; 4]);

/// How much of each limit the layers of a site have used.
#[derive(Clone, Copy, Default)]
pub struct LayerCosts([f64; 4]);

impl LayerBudget {
    pub fn spent(&self) -> LayerCosts {
        LayerCosts(self.0.each_ref().map(Cell::get))
    }

    pub fn reset(&self, LayerCosts(costs): LayerCosts) {
        self.0.iter().zip(costs).for_each(|(spent, cost)| spent.set(cost));
    }

    pub fn left(&self, resource: LimitedResource) -> f64 {
        if store::is_recalling() {
            f64::INFINITY
        } else {
            resource.limit().0 - self.0[resource as usize].get()
        }
    }

    pub fn spend(&self, resource: LimitedResource, amount: f64) -> Result<(), InputError> {
        let (is_too_much, (_, limit, mend)) = (amount > self.left(resource), resource.limit());
        self.0[resource as usize].update(|spent| spent + amount);
        match is_too_much {
            true => {
                Err(InputError::new(format!("with this layer the mission's layers would take over {limit}"))
                    .help(mend))
            }
            false => Ok(()),
        }
    }

    pub fn is_overdrawn(&self) -> bool {
        [
            LimitedResource::Objects,
            LimitedResource::Triangles,
            LimitedResource::Heights,
            LimitedResource::Steps,
        ]
        .into_iter()
        .any(|it| self.left(it) < 0.0)
    }

    /// For going along lines, on the site or off it, at so many steps to a metre.
    pub fn walk<'a>(&self, lines: impl IntoIterator<Item = &'a Route>, steps: f64) -> Result<(), InputError> {
        self.spend(LimitedResource::Steps, steps * lines.into_iter().map(Route::length).sum::<f64>())
    }

    /// For going over the part of an area that is on the site, at so many steps to a square metre.
    pub fn sweep(&self, area: Option<MapRectangle>, steps: f64, world: &World) -> Result<(), InputError> {
        let on_site = area.and_then(|area| area.intersection(world.ground.base().area()));
        self.spend(LimitedResource::Steps, on_site.map_or(0.0, |area| steps * area.size().product()))
    }

    /// For a layer that removes objects, and looks at so many.
    pub fn remove_objects(&self, count: usize) -> Result<(), InputError> {
        self.spend(LimitedResource::Steps, 40.0 * count as f64)
    }
}
