//! A LiDAR's points, laid out as its maker's driver sends them.

use messages::Bytes;
use messages::sensor_msgs::{PointCloud2, PointField};
use messages::std_msgs::Header;
use sensors::{LidarPoint, PointLayout};

const F32: u8 = PointField::FLOAT32;
const U16: u8 = PointField::UINT16;
const U32: u8 = PointField::UINT32;

pub(super) fn cloud(header: Header, points: &[LidarPoint], layout: PointLayout) -> PointCloud2 {
    let stamp = header.stamp.nanoseconds() as f64;
    let mut cloud = match layout {
        PointLayout::Velodyne => {
            let fields = [("intensity", 12, F32), ("ring", 16, U16), ("time", 18, F32)];
            blank(&fields, 22, [points.len(), 1])
        }
        PointLayout::Livox => {
            let (byte, double) = (PointField::UINT8, PointField::FLOAT64);
            let fields =
                [("intensity", 12, F32), ("tag", 16, byte), ("line", 17, byte), ("timestamp", 18, double)];
            blank(&fields, 26, [points.len(), 1])
        }
        PointLayout::Ouster { beams, columns, .. } => {
            let fields = [
                ("intensity", 16, F32),
                ("t", 20, U32),
                ("reflectivity", 24, U16),
                ("ring", 26, U16),
                ("ambient", 28, U16),
                ("range", 32, U32),
            ];
            PointCloud2 { is_dense: false, ..blank(&fields, 48, [columns, beams]) }
        }
    };
    let (step, data) = (cloud.point_step as usize, &mut cloud.data.0);
    let mut put = |cell: usize, offset: usize, bytes: &[u8]| {
        data[cell * step + offset..][..bytes.len()].copy_from_slice(bytes)
    };
    let position = |position: [f32; 3]| position.map(f32::to_le_bytes);
    if let PointLayout::Ouster { beams, columns, time_step } = layout {
        for cell in 0..beams * columns {
            put(cell, 0, position([f32::NAN; 3]).as_flattened());
            put(cell, 20, &(((cell % columns) as f64 * time_step * 1e9).round() as u32).to_le_bytes());
            put(cell, 26, &((cell / columns) as u16).to_le_bytes());
        }
    }
    for (index, point) in points.iter().enumerate() {
        let cell = match layout {
            PointLayout::Velodyne => {
                put(index, 12, &point.intensity.to_le_bytes());
                put(index, 16, &point.ring.to_le_bytes());
                put(index, 18, &point.time.to_le_bytes());
                index
            }
            PointLayout::Livox => {
                put(index, 12, &point.intensity.to_le_bytes());
                put(index, 17, &[(point.ring % 4) as u8]);
                put(index, 18, &(stamp + (f64::from(point.time) * 1e9).round()).to_le_bytes());
                index
            }
            PointLayout::Ouster { beams, columns, .. } => {
                // Ouster counts its beams from the top.
                let cell = (beams - 1 - usize::from(point.ring)) * columns + usize::from(point.column);
                let millimetres = (nalgebra::Vector3::from(point.position).norm() * 1e3).round() as u32;
                put(cell, 16, &point.intensity.to_le_bytes());
                put(cell, 24, &(point.intensity.round() as u16).to_le_bytes());
                put(cell, 32, &millimetres.to_le_bytes());
                cell
            }
        };
        put(cell, 0, position(point.position).as_flattened());
    }
    PointCloud2 { header, ..cloud }
}

/// Filled with zeros. The fields are those after x, y and z, each with its offset and its type.
fn blank(fields: &[(&str, u32, u8)], point_step: usize, [width, height]: [usize; 2]) -> PointCloud2 {
    let fields = [("x", 0, F32), ("y", 4, F32), ("z", 8, F32)].iter().chain(fields);
    PointCloud2 {
        height: height as u32,
        width: width as u32,
        fields: fields
            .map(|&(name, offset, datatype)| PointField { name: name.into(), offset, datatype, count: 1 })
            .collect(),
        point_step: point_step as u32,
        row_step: (point_step * width) as u32,
        data: Bytes(vec![0; point_step * width * height]),
        is_dense: true,
        ..PointCloud2::default()
    }
}
