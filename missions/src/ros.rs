//! The `ros` block of a mission: how the stack under test is connected, and what it is granted.

use config::{InputErrors, Located, ShortOrLong, quantity};
use indexmap::IndexMap;
use scenario::{GoalDelivery, QosSpec, RosPreset, RosSettings, StackPrivilege};
use schemars::JsonSchema;
use sensors::SensorKind;
use serde::Deserialize;
use world::Tick;

quantity!(Period: TIME, 0.02..=10.0);
quantity!(StackTimeout: TIME, 0.1..=86_400.0);
quantity!(RecordLimit: DATA_SIZE, 1e5..=1e12);
quantity!(Resolution: LENGTH, 0.02..=10.0);

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RosSpec {
    preset: Option<RosPreset>,
    topics: IndexMap<String, Located<String>>,
    frames: IndexMap<String, Located<String>>,
    qos: IndexMap<String, Located<QosSpec>>,
    tf: TfSpec,
    base_footprint: Option<bool>,
    planar: Option<bool>,
    ros2_control: Option<Located<bool>>,
    goals: Option<GoalDelivery>,
    grant: Option<Vec<StackPrivilege>>,
    map_resolution: Option<Resolution>,
    lock_step: Option<Located<Period>>,
    patience: Option<StackTimeout>,
    /// The stack's own topics to keep in the record, such as its plan and its costmap.
    record: Vec<Located<String>>,
    record_limit: Option<RecordLimit>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct TfSpec {
    map_to_odom: Option<bool>,
    odom_to_base: Option<bool>,
    sensors: Option<bool>,
}

/// Fills in the preset and the defaults.
pub(crate) fn resolve(
    spec: Option<&ShortOrLong<RosPreset, RosSpec>>,
    errors: &mut InputErrors,
) -> RosSettings {
    let spec = match spec.cloned() {
        Some(ShortOrLong::Long(spec)) => spec,
        Some(ShortOrLong::Short(preset)) => RosSpec { preset: Some(preset), ..RosSpec::default() },
        None => RosSpec::default(),
    };
    let [is_nav2, is_lio] = [RosPreset::Nav2, RosPreset::Lio].map(|preset| spec.preset == Some(preset));
    if let Some(period) = &spec.lock_step {
        let steps = *period.value / RosSettings::STEP.seconds();
        if (steps - steps.round()).abs() > 1e-6 {
            errors.push(period.error("this is not a multiple of 20 ms").help("try 20 ms, or 100 ms"));
        }
    }
    for qos in spec.qos.values().filter(|qos| qos.depth == Some(0)) {
        errors.push(qos.error("with a depth of 0, nothing could be sent").help("give 1 or more"));
    }
    RosSettings {
        preset: spec.preset,
        topics: spec.topics,
        frames: spec.frames,
        qos: spec.qos,
        map_to_odom: spec.tf.map_to_odom.unwrap_or(!is_lio),
        odom_to_base: spec.tf.odom_to_base.unwrap_or(!is_lio),
        sensor_frames: spec.tf.sensors.unwrap_or(true),
        base_footprint: spec.base_footprint.unwrap_or(is_nav2),
        is_planar: spec.planar.unwrap_or(is_nav2),
        ros2_control: spec.ros2_control,
        goals: spec.goals.unwrap_or(if is_nav2 {
            GoalDelivery::NavigateThroughPoses
        } else {
            GoalDelivery::None
        }),
        grants: spec.grant.unwrap_or(if is_nav2 { vec![StackPrivilege::Map] } else { Vec::new() }),
        map_resolution: spec.map_resolution.map_or(0.25, |resolution| *resolution),
        lock_step: spec.lock_step.map(|period| Tick::from_seconds(*period.value)),
        patience: spec.patience.map_or(10.0, |patience| *patience),
        record: spec.record,
        record_limit: spec.record_limit.map_or(200e6, |limit| *limit),
    }
}

/// The sensors that the preset's stack cannot do without: the kind of each, and its preset.
pub(crate) fn needed_sensors(ros: &RosSettings) -> &'static [(SensorKind, &'static str)] {
    match ros.preset {
        Some(RosPreset::Nav2) => {
            &[(SensorKind::Odometry, "odometry"), (SensorKind::LaserScanner, "obstacle_scan")]
        }
        Some(RosPreset::Lio) => &[(SensorKind::Lidar, "lidar"), (SensorKind::Imu, "imu")],
        None => &[],
    }
}
