//! What an external sensor has measured, as the built-in driver takes it.

use messages::decode;
use messages::sensor_msgs::{LaserScan, PointCloud2, PointField};
use sensors::{Detection, LidarPoint, Measurement, Scan, Sensor, SensorKind};

/// Whether the built-in driver has a use for what an external sensor of this kind measures.
pub fn is_used_by_driver(kind: SensorKind) -> bool {
    matches!(kind, SensorKind::Lidar | SensorKind::LaserScanner | SensorKind::Detector)
}

/// The measurement in a message from such a sensor. The record holds the message, so it is decoded here.
pub fn decode_measurement(sensor: &Sensor, cdr: &[u8]) -> Result<Measurement, String> {
    if sensor.kind == SensorKind::LaserScanner {
        return scan(decode(cdr).map_err(|error| error.to_string())?);
    }
    let cloud: PointCloud2 = decode(cdr).map_err(|error| error.to_string())?;
    let position = ["x", "y", "z"].map(|name| field(&cloud, name));
    let ([Some(x), Some(y), Some(z)], false) = (position, cloud.is_bigendian) else {
        return Err("a cloud must be little-endian, and have x, y and z of four bytes each".into());
    };
    let points = cloud
        .data
        .0
        .chunks_exact(cloud.point_step as usize)
        .map(|point| ([x(point), y(point), z(point)], point));
    let points = points.filter(|(position, _)| position.iter().all(|axis| axis.abs() < 1e5));
    let optional = |name| {
        let read = field(&cloud, name);
        move |point: &[u8]| read.map(|read| read(point)).filter(|value| value.is_finite()).unwrap_or_default()
    };
    if sensor.kind == SensorKind::Lidar {
        let time = optional("time");
        let turn = sensor.duration.seconds() as f32;
        let returns = points.map(|(position, point)| LidarPoint {
            position,
            time: time(point).clamp(0.0, turn),
            ..Default::default()
        });
        return Ok(Measurement::Returns(returns.collect()));
    }
    let [length, width, height, yaw, visible, class, id] =
        ["length", "width", "height", "yaw", "visible", "class", "id"].map(optional);
    let detection = |(position, point): ([f32; 3], &[u8])| Detection {
        position,
        size: [length(point), width(point), height(point)],
        yaw: yaw(point),
        visible: visible(point),
        class: class(point) as u32,
        id: id(point) as u32,
    };
    Ok(Measurement::Detections(points.map(detection).collect()))
}

/// What reads a field of four bytes from a point.
fn field(cloud: &PointCloud2, name: &str) -> Option<impl Fn(&[u8]) -> f32 + Copy + use<>> {
    let fits = |field: &&PointField| u64::from(field.offset) + 4 <= cloud.point_step.into();
    let &PointField { offset, datatype, .. } =
        cloud.fields.iter().filter(fits).find(|field| field.name == name)?;
    [PointField::FLOAT32, PointField::UINT32].contains(&datatype).then_some(move |point: &[u8]| {
        let bits = u32::from_le_bytes(std::array::from_fn(|byte| point[offset as usize + byte]));
        if datatype == PointField::FLOAT32 { f32::from_bits(bits) } else { bits as f32 }
    })
}

fn scan(scan: LaserScan) -> Result<Measurement, String> {
    let numbers = [scan.angle_min, scan.angle_increment, scan.time_increment, scan.scan_time].map(f64::from);
    let [first_angle, angle_step, time_step, period] = messages::finite(numbers)?;
    let reach = scan.range_min..scan.range_max.min(1e5);
    let ranges = scan
        .ranges
        .iter()
        .map(|range| if reach.contains(range) || range.is_nan() { *range } else { f32::INFINITY })
        .collect();
    Ok(Measurement::Scan(Scan {
        first_angle,
        angle_step,
        time_step: time_step.clamp(0.0, 1.0),
        period,
        reach,
        ranges,
    }))
}
