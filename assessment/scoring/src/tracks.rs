//! How far apart the tracks of two runs lie.

use nalgebra::Point2;
use record::{RecordEntry, RecordReader};
use rstar::primitives::Line;
use rstar::{PointDistance, RTree};
use world::LocalFrame;

/// The mean and the greatest distance from the first vehicle's track in either record to that in the other.
pub fn distance_between_tracks(first: RecordReader, second: RecordReader) -> Option<[f64; 2]> {
    let frame = first.manifest().origin;
    let (first, second) = (track(first, frame), track(second, frame));
    let distances = [distances(&first, &second)?, distances(&second, &first)?].concat();
    Some([distances.iter().sum::<f64>() / distances.len() as f64, distances.into_iter().reduce(f64::max)?])
}

fn distances(from: &[Point2<f64>], to: &[Point2<f64>]) -> Option<Vec<f64>> {
    let legs = to.windows(2).map(|leg| Line::new(leg[0].into(), leg[1].into())).collect();
    let legs: RTree<Line<[f64; 2]>> = RTree::bulk_load(legs);
    let distance =
        |&point: &Point2<f64>| Some(legs.nearest_neighbor(point.into())?.distance_2(&point.into()).sqrt());
    from.iter().map(distance).collect()
}

fn track(reader: RecordReader, frame: LocalFrame) -> Vec<Point2<f64>> {
    /// In metres.
    const SPACING: f64 = 0.2;
    let (origin, mut points) = (reader.manifest().origin, Vec::<Point2<f64>>::new());
    for (_, entry) in reader {
        if let RecordEntry::State { vehicle: 0, motion } = entry
            && points.last().is_none_or(|last| (last - motion.position()).norm() > SPACING)
        {
            points.push(motion.position());
        }
    }
    points.into_iter().map(|point| frame.to_local(origin.to_geo(point))).collect()
}
