//! Pictures on the faces of a mesh.

use std::sync::Arc;

use nalgebra::{Point3, Vector2, Vector3};

use super::{Colour, linear};

/// A picture, with ever smaller copies for faces that are far away.
#[derive(Debug, PartialEq)]
pub struct Texture {
    /// Each has half the sides of the one before, down to one texel.
    pub levels: Vec<TextureLevel>,
    /// Across it, and down it.
    pub wrap: [TextureWrap; 2],
}

/// What lies beyond the edge of a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum TextureWrap {
    /// The picture again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The colour of its edge.
    Clamp,
}

impl TextureWrap {
    fn index(self, index: i64, count: usize) -> usize {
        let count = count as i64;
        (match self {
            Self::Repeat => index.rem_euclid(count),
            Self::Mirror => index.rem_euclid(2 * count).min((-1 - index).rem_euclid(2 * count)),
            Self::Clamp => index.clamp(0, count - 1),
        }) as usize
    }
}

/// One size of a [`Texture`].
#[derive(Debug, PartialEq)]
pub struct TextureLevel {
    /// Width and height.
    pub size: [usize; 2],
    /// In sRGB, row by row from the top.
    pub texels: Vec<[u8; 3]>,
}

/// The part of a texture that is on one triangle.
#[derive(Clone, Debug, PartialEq)]
pub struct TexturePatch {
    /// The whole picture.
    pub texture: Arc<Texture>,
    /// Of each corner: from 0 to 1 across the picture, and down it.
    pub coordinates: [[f32; 2]; 3],
    /// What its colours are multiplied by.
    pub tint: Colour,
}

impl Texture {
    /// `None` if the texels do not fill a picture of that size.
    pub fn new(size: [usize; 2], texels: Vec<[u8; 3]>, wrap: [TextureWrap; 2]) -> Option<Self> {
        let whole = (size[0].checked_mul(size[1])? == texels.len() && !texels.is_empty())
            .then_some(TextureLevel { size, texels })?;
        let levels =
            std::iter::successors(Some(whole), |level| (level.size != [1, 1]).then(|| level.halved()));
        Some(Self { levels: levels.collect(), wrap })
    }
}

impl TextureLevel {
    /// Blended between the four nearest texels.
    fn sample(&self, at: Vector2<f32>, wrap: [TextureWrap; 2]) -> Colour {
        let at =
            at.component_mul(&Vector2::from(self.size).cast()).add_scalar(-0.5).map(|it| it.clamp(-1e9, 1e9));
        let (column, row, within) = (at.x.floor() as i64, at.y.floor() as i64, at - at.map(f32::floor));
        let [width, height] = self.size;
        let texel = |column, row| {
            linear(self.texels[wrap[1].index(row, height) * width + wrap[0].index(column, width)])
        };
        let along = |row| texel(column, row).lerp(&texel(column + 1, row), within.x);
        along(row).lerp(&along(row + 1), within.y)
    }

    fn halved(&self) -> Self {
        let size = self.size.map(|side| (side / 2).max(1));
        let texel = |index: usize| {
            let middle = Vector2::new(index % size[0], index / size[0]).cast::<f32>().add_scalar(0.5);
            let colour =
                self.sample(middle.component_div(&Vector2::from(size).cast()), [TextureWrap::Clamp; 2]);
            colour.map(|level| (255.0 * level.sqrt()).round() as u8).into()
        };
        Self { size, texels: (0..size[0] * size[1]).map(texel).collect() }
    }
}

impl TexturePatch {
    /// At a point of the triangle with these corners, as the mean over a spot that is `footprint` wide.
    pub fn colour_at(&self, [a, b, c]: [Point3<f32>; 3], point: Point3<f32>, footprint: f32) -> Colour {
        let normal = (b - a).cross(&(c - a));
        let shares = Vector3::new(
            (c - b).cross(&(point - b)),
            (a - c).cross(&(point - c)),
            (b - a).cross(&(point - a)),
        )
        .map(|area| area.dot(&normal) / normal.norm_squared());
        let [of_a, of_b, of_c] = self.coordinates.map(Vector2::from);
        let levels = &self.texture.levels;
        let texels_per_area =
            (of_b - of_a).perp(&(of_c - of_a)).abs() * levels[0].texels.len() as f32 / normal.norm();
        let level = ((texels_per_area * footprint * footprint) as u32).max(1).ilog2() / 2;
        let at = of_a * shares.x + of_b * shares.y + of_c * shares.z;
        levels[(level as usize).min(levels.len() - 1)].sample(at, self.texture.wrap).component_mul(&self.tint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beyond_its_edges_a_picture_repeats_is_mirrored_or_keeps_its_edge() {
        let row = |wrap: TextureWrap| (-4..7).map(|index| wrap.index(index, 3)).collect::<Vec<_>>();
        assert_eq!(row(TextureWrap::Repeat), [2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0]);
        assert_eq!(row(TextureWrap::Mirror), [2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0]);
        assert_eq!(row(TextureWrap::Clamp), [0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2]);
    }

    #[test]
    fn a_chequerboard_shows_its_squares_close_up_and_their_mean_from_afar() {
        let texels = (0..64).map(|index| [if (index % 8 / 4 + index / 32) % 2 == 0 { 255 } else { 0 }; 3]);
        let texture = Texture::new([8, 8], texels.collect(), Default::default()).unwrap().into();
        let patch = TexturePatch {
            texture,
            coordinates: [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]],
            tint: Colour::repeat(0.5),
        };
        let corners = [[0.0, 0.0, 1.0], [4.0, 0.0, 1.0], [0.0, 4.0, 1.0]].map(Point3::from);
        let grey = |x, y, footprint| patch.colour_at(corners, Point3::new(x, y, 1.0), footprint).x;
        assert_eq!([grey(0.5, 0.5, 0.01), grey(1.5, 0.5, 0.01), grey(2.5, 0.5, 0.01)], [0.5, 0.0, 0.5]);
        approx::assert_abs_diff_eq!(grey(0.5, 0.5, 5.0), 0.25, epsilon = 0.01);
    }
}
