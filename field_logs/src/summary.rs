//! The figures of a topic, as it is in the log: nothing here is smoothed.

use nalgebra::{Point2, Vector3};
use serde::Serialize;
use world::LocalFrame;

use crate::Role;
use crate::drive::Samples;

/// One topic of a bag, or one group of a table's columns.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TopicSummary {
    /// Its name.
    pub name: String,
    /// In the form of ROS 2.
    #[serde(rename = "type")]
    pub message_type: String,
    /// Of its messages.
    pub count: u64,
    /// What it can be used as.
    pub role: Option<Role>,
    /// That of its first message.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub frame: String,
    /// From its first measurement to its last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stamp_span_s: Option<f64>,
    /// Between two of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_gap_s: Option<f64>,
    /// From each position to the next, with all their noise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_length_m: Option<f64>,
    /// In a straight line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_to_end_m: Option<f64>,
    /// The highest that it states.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_speed_m_s: Option<f64>,
    /// Of an IMU, which shows how it is mounted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_acceleration: Option<[f64; 3]>,
}

impl TopicSummary {
    /// With the figures of its samples.
    pub(crate) fn with(mut self, samples: &Samples) -> Self {
        let times = samples.times();
        self.role = samples.role();
        self.stamp_span_s = times.first().zip(times.last()).map(|(first, last)| last - first);
        self.largest_gap_s = times.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::max);
        let points: Vec<Point2<f64>> = match samples {
            Samples::Poses(poses) => {
                let speeds = poses.values.iter().filter_map(|pose| Some(pose.velocity?.norm()));
                self.max_speed_m_s = speeds.reduce(f64::max);
                poses.values.iter().map(|pose| pose.position.xy()).collect()
            }
            Samples::Fixes(fixes) => {
                let place = |fix: &crate::Fix| LocalFrame::about(fixes.values[0].place).to_local(fix.place);
                fixes.values.iter().map(place).collect()
            }
            Samples::Imu(imu) if !imu.is_empty() => {
                let sum: Vector3<f64> = imu.values.iter().map(|reading| reading.specific_force).sum();
                self.mean_acceleration = Some((sum / imu.values.len() as f64).into());
                Vec::new()
            }
            _ => Vec::new(),
        };
        if let [first, .., last] = points[..] {
            self.path_length_m = Some(points.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum());
            self.start_to_end_m = Some((last - first).norm());
        }
        self
    }
}
