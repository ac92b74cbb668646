//! The forms in which a run's folder keeps what was read from GIS files. Each gives back the very same bits.

use config::{InputError, store};
use geo::{Geometry, LineString, Polygon};
use nalgebra::Point2;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;
use world::objects::{Material, SurfaceTexture, Triangle};
use world::{GeoPoint, HeightGrid, LocalFrame};

/// Something that is kept in another form.
pub(crate) trait Packable: Sized {
    type Packed: Serialize + DeserializeOwned;

    fn pack(&self) -> Self::Packed;
    /// `None` if nothing packs to this.
    fn unpack(packed: Self::Packed) -> Option<Self>;
}

/// [`store::packed`] for a list.
pub(crate) fn list<T: Packable>(
    label: &str,
    read: impl FnOnce() -> Result<Vec<T>, InputError>,
) -> Result<Vec<T>, InputError> {
    let pack = |items: &Vec<T>| items.iter().map(T::pack).collect::<Vec<_>>();
    store::packed(label, read, pack, |items| items.into_iter().map(T::unpack).collect())
}

pub(crate) fn pack_ground((frame, grid): &(LocalFrame, HeightGrid)) -> (GeoPoint, f64, PackedGrid) {
    (frame.origin, frame.elevation_m, grid.pack())
}

pub(crate) fn unpack_ground(
    (origin, elevation_m, grid): (GeoPoint, f64, PackedGrid),
) -> Option<(LocalFrame, HeightGrid)> {
    Some((LocalFrame { origin, elevation_m }, HeightGrid::unpack(grid)?))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PackedGrid {
    corner: [f64; 2],
    spacing: f64,
    columns: usize,
    /// By how much the bits of each height differ from those [`predicted`], folded about zero: all the lowest bytes,
    /// then all the next, and so on. The upper ones are nearly all zero, and compress to nothing.
    misses: ByteBuf,
}

/// The bits of a height, if it lay in the plane of its neighbours to the west and south.
fn predicted(heights: &[f32], index: usize, columns: usize) -> u32 {
    let back = |steps: usize| index.checked_sub(steps).map_or(0, |earlier| heights[earlier].to_bits());
    back(1).wrapping_add(back(columns)).wrapping_sub(back(columns + 1))
}

impl Packable for HeightGrid {
    type Packed = PackedGrid;

    fn pack(&self) -> PackedGrid {
        let (heights, [columns, _]) = (self.heights(), self.size());
        let mut misses = vec![0; 4 * heights.len()];
        for (index, height) in heights.iter().enumerate() {
            let miss = height.to_bits().wrapping_sub(predicted(heights, index, columns)).cast_signed();
            for (plane, byte) in ((miss << 1) ^ (miss >> 31)).to_le_bytes().into_iter().enumerate() {
                misses[plane * heights.len() + index] = byte;
            }
        }
        PackedGrid { corner: self.area().min.into(), spacing: self.spacing(), columns, misses: misses.into() }
    }

    fn unpack(PackedGrid { corner, spacing, columns, misses }: PackedGrid) -> Option<Self> {
        let count = misses.len() / 4;
        if columns < 2 || count / 2 < columns || !count.is_multiple_of(columns) {
            return None;
        }
        let mut heights = Vec::with_capacity(count);
        for index in 0..count {
            let folded = u32::from_le_bytes([0, 1, 2, 3].map(|plane| misses[plane * count + index]));
            let miss = (folded >> 1) ^ (folded & 1).wrapping_neg();
            heights.push(f32::from_bits(predicted(&heights, index, columns).wrapping_add(miss)));
        }
        Some(Self::new(corner.into(), spacing, columns, heights))
    }
}

type Line = Vec<[f64; 2]>;

#[derive(Serialize, Deserialize)]
pub(crate) enum PackedGeometry {
    Point([f64; 2]),
    Line(Line),
    Polygon(Line, Vec<Line>),
}

impl Packable for Geometry {
    type Packed = PackedGeometry;

    fn pack(&self) -> PackedGeometry {
        let line = |line: &LineString| line.coords().map(|&point| point.into()).collect();
        match self {
            Self::Point(point) => PackedGeometry::Point((*point).into()),
            Self::LineString(points) => PackedGeometry::Line(line(points)),
            Self::Polygon(polygon) => PackedGeometry::Polygon(
                line(polygon.exterior()),
                polygon.interiors().iter().map(line).collect(),
            ),
            _ => unreachable!("features are split into points, lines and polygons as they are read"),
        }
    }

    fn unpack(packed: PackedGeometry) -> Option<Self> {
        Some(match packed {
            PackedGeometry::Point(point) => Self::Point(point.into()),
            PackedGeometry::Line(points) => Self::LineString(points.into()),
            PackedGeometry::Polygon(outline, holes) => {
                Polygon::new(outline.into(), holes.into_iter().map(LineString::from).collect()).into()
            }
        })
    }
}

impl Packable for Triangle {
    type Packed = ([[f32; 3]; 3], [f32; 3], u8);

    fn pack(&self) -> Self::Packed {
        (self.corners.map(Into::into), self.material.colour.into(), self.material.finish as u8)
    }

    fn unpack((corners, colour, finish): Self::Packed) -> Option<Self> {
        let finishes = [
            SurfaceTexture::Plain,
            SurfaceTexture::Rough,
            SurfaceTexture::Foliage,
            SurfaceTexture::Glass,
            SurfaceTexture::Lamp,
        ];
        let finish = finishes.into_iter().find(|known| *known as u8 == finish)?;
        Some(Self {
            corners: corners.map(Into::into),
            material: Material { colour: colour.into(), finish },
            texture: None,
        })
    }
}

/// For `#[serde(with)]` on a point or a vector.
pub(crate) mod pair {
    use super::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<Number: Serialize, S: Serializer>(
        pair: &(impl Copy + Into<[Number; 2]>),
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        (*pair).into().serialize(serializer)
    }

    pub fn deserialize<'de, Number: Deserialize<'de>, Pair: From<[Number; 2]>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Pair, D::Error> {
        <[Number; 2]>::deserialize(deserializer).map(Pair::from)
    }
}

/// For `#[serde(with)]` on a list of points.
pub(crate) mod points {
    use super::{Deserialize, Deserializer, Line, Point2, Serializer};

    pub fn serialize<S: Serializer>(points: &[Point2<f64>], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(points.iter().map(|point| [point.x, point.y]))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Point2<f64>>, D::Error> {
        Ok(Line::deserialize(deserializer)?.into_iter().map(Point2::from).collect())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 50, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_heights_come_back_bit_for_bit(bits in prop::collection::vec(any::<u32>(), 35)) {
            let grid = HeightGrid::new(Point2::new(-3.1, 0.7), 0.3, 7, bits.iter().copied().map(f32::from_bits).collect());
            let back = HeightGrid::unpack(grid.pack()).unwrap();
            prop_assert_eq!(back.area(), grid.area());
            prop_assert_eq!(back.heights().iter().map(|height| height.to_bits()).collect::<Vec<_>>(), bits);
        }
    }
}
