//! The orienteering problem: of the routes from a start to an end that are within a range, the one that gains most.
//!
//! A search finds a good route, and an exact method then proves it best or betters it, if there are few enough nodes.
//! There are no files, coordinates or clocks here.

mod exact;
mod partial_tour;
mod problem;
mod search;
#[cfg(test)]
mod tests;

pub use problem::{OrienteeringProblem, Tour};

/// With no more nodes than this the best route is always found, whatever the time.
const ALWAYS_EXACT: usize = 15;

/// What is known of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimality {
    /// No route gains more.
    Best,
    /// The search ran its course, and would find the same again.
    Good,
    /// Time ran out, so another try may find another.
    Hurried,
}

/// `None` if even the direct way is out of range. `has_time` is asked often, and must not change its mind once it says no.
pub fn solve(problem: &OrienteeringProblem, has_time: &dyn Fn() -> bool) -> Option<(Tour, Optimality)> {
    problem.tour(&[])?;
    let nodes = problem.worthwhile_nodes();
    let has_time = &|| nodes.len() <= ALWAYS_EXACT || has_time();
    let good = search::search(problem, &nodes, has_time);
    if good.nodes.len() == nodes.len() {
        return Some((good, Optimality::Best));
    }
    Some(match exact::best(problem, &nodes, &good, has_time) {
        Some(best) => (best, Optimality::Best),
        None if has_time() => (good, Optimality::Good),
        None => (good, Optimality::Hurried),
    })
}
