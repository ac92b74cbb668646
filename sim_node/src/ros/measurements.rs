//! Measurements as ROS messages.

use messages::Floats;
use messages::sensor_msgs::{self, CameraInfo, PointCloud2, PointField};
use messages::std_msgs::Header;
use sensors::{Image, Intrinsics, PointCloud};

/// The name, offset and type of each field of a point, as Velodyne's driver has them.
const POINT_FIELDS: [(&str, u32, u8); 5] = [
    ("x", 0, PointField::FLOAT32),
    ("y", 4, PointField::FLOAT32),
    ("z", 8, PointField::FLOAT32),
    ("intensity", 12, PointField::FLOAT32),
    ("ring", 16, PointField::UINT16),
];
const POINT_STEP: usize = 20;

/// The points, laid out as [`POINT_FIELDS`] says.
pub(crate) fn point_bytes(cloud: &PointCloud) -> Vec<u8> {
    let mut bytes = vec![0; cloud.points.len() * POINT_STEP];
    for (point, bytes) in cloud.points.iter().zip(bytes.chunks_exact_mut(POINT_STEP)) {
        let floats = [point.position.x, point.position.y, point.position.z, point.intensity];
        bytes[..16].copy_from_slice(floats.map(f32::to_le_bytes).as_flattened());
        bytes[16..18].copy_from_slice(&point.ring.to_le_bytes());
    }
    bytes
}

pub(super) fn cloud(header: Header, cloud: &PointCloud) -> PointCloud2 {
    let data = point_bytes(cloud);
    PointCloud2 {
        header,
        height: 1,
        width: cloud.points.len() as u32,
        fields: POINT_FIELDS
            .map(|(name, offset, datatype)| PointField { name: name.into(), offset, datatype, count: 1 })
            .into(),
        is_bigendian: false,
        point_step: POINT_STEP as u32,
        row_step: data.len() as u32,
        data: data.into(),
        is_dense: true,
    }
}

pub(super) fn image(header: Header, image: &Image) -> sensor_msgs::Image {
    let [width, height] = image.intrinsics.size.map(|pixels| pixels as u32);
    let data = image.pixels.as_flattened().to_vec().into();
    sensor_msgs::Image {
        header,
        height,
        width,
        encoding: "rgb8".into(),
        is_bigendian: 0,
        step: 3 * width,
        data,
    }
}

pub(super) fn camera_info(header: Header, intrinsics: &Intrinsics) -> CameraInfo {
    let Intrinsics { size: [width, height], focal_length: f, principal_point: [cx, cy] } = *intrinsics;
    CameraInfo {
        header,
        height: height as u32,
        width: width as u32,
        distortion_model: "plumb_bob".into(),
        d: vec![0.0; 5],
        k: Floats([f, 0.0, cx, 0.0, f, cy, 0.0, 0.0, 1.0]),
        r: Floats([1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]),
        p: Floats([f, 0.0, cx, 0.0, 0.0, f, cy, 0.0, 0.0, 0.0, 1.0, 0.0]),
        ..CameraInfo::default()
    }
}
