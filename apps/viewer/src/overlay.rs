//! Flat boxes and words over the picture, placed in points from its top left.

use bytemuck::{Pod, Zeroable};
use kiss3d::text::Font;
use nalgebra::{Point2, Point3, Vector2};

/// sRGB and opacity.
pub type Colour = [u8; 4];

pub const WHITE: Colour = [245, 246, 248, 255];
pub const FAINT: Colour = [176, 184, 196, 255];
pub const RED: Colour = [255, 104, 92, 255];
pub const AMBER: Colour = [255, 196, 64, 255];
pub const GREEN: Colour = [116, 220, 140, 255];
pub const PANEL: Colour = [16, 20, 28, 200];

pub fn faded([red, green, blue, _]: Colour, opacity: u8) -> Colour {
    [red, green, blue, opacity]
}

/// The one that it has in the report.
pub fn vehicle_colour(vehicle: usize) -> Colour {
    let rgb = u32::from_str_radix(&reports::kit::vehicle_colour(vehicle)[1..], 16).unwrap_or_default();
    (rgb << 8 | 0xff).to_be_bytes()
}

/// A corner of a triangle that is not lit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct OverlayVertex {
    position: [f32; 3],
    colour: Colour,
}

/// The two triangles between four corners, which go round.
pub fn quad(corners: [(Point3<f32>, Colour); 4]) -> [OverlayVertex; 6] {
    [0, 1, 2, 0, 2, 3]
        .map(|index| OverlayVertex { position: corners[index].0.into(), colour: corners[index].1 })
}

/// In pixels.
pub struct OverlayText {
    pub words: String,
    pub place: [f32; 2],
    pub height: f32,
    pub colour: Colour,
}

/// The top left corner and the size.
type Rectangle = [[f32; 2]; 2];

fn overlap([corner, size]: Rectangle, [other, other_size]: Rectangle) -> bool {
    (0..2)
        .all(|axis| corner[axis] < other[axis] + other_size[axis] && other[axis] < corner[axis] + size[axis])
}

pub struct Overlay {
    /// Of the picture, in points.
    pub size: Vector2<f32>,
    /// Pixels to a point.
    pub scale: f32,
    /// In clip space.
    pub boxes: Vec<OverlayVertex>,
    /// They lie over all boxes.
    pub texts: Vec<OverlayText>,
    /// What is taken, and so is no place for a label.
    taken: Vec<Rectangle>,
}

impl Overlay {
    pub fn new(pixels: Vector2<f32>, scale: f32) -> Self {
        Self { size: pixels / scale, scale, boxes: Vec::new(), texts: Vec::new(), taken: Vec::new() }
    }

    pub fn fill(&mut self, [left, top]: [f32; 2], [width, height]: [f32; 2], colour: Colour) {
        let corner = |[x, y]: [f32; 2]| {
            (Point3::new(2.0 * x / self.size.x - 1.0, 1.0 - 2.0 * y / self.size.y, 0.0), colour)
        };
        let (right, bottom) = (left + width, top + height);
        self.boxes.extend(quad([[left, top], [right, top], [right, bottom], [left, bottom]].map(corner)));
    }

    /// A box that hides the words that were written under it.
    pub fn panel(&mut self, corner: [f32; 2], size: [f32; 2]) {
        let in_pixels = [corner, size].map(|pair| pair.map(|points| points * self.scale));
        self.texts
            .retain(|text| !overlap(in_pixels, [text.place, [width(&text.words, text.height), text.height]]));
        self.fill(corner, size, PANEL);
        self.keep_clear(corner, size);
    }

    pub fn keep_clear(&mut self, corner: [f32; 2], size: [f32; 2]) {
        self.taken.push([corner, size]);
    }

    /// Over the first of some places that is free.
    pub fn label(&mut self, places: impl IntoIterator<Item = Point2<f32>>, colour: Colour, words: &str) {
        const HEIGHT: f32 = 14.0;
        let words = fitted(words, HEIGHT, 200.0);
        let size = [width(&words, HEIGHT) + 14.0, HEIGHT + 4.0];
        let mut corners =
            places.into_iter().map(|foot| [foot.x - size[0] / 2.0, foot.y - size[1] - 6.0].map(f32::round));
        if let Some([left, top]) =
            corners.find(|corner| !self.taken.iter().any(|taken| overlap(*taken, [*corner, size])))
        {
            self.fill([left, top], size, faded(PANEL, 170));
            self.fill([left, top], [3.0, size[1]], colour);
            self.write([left + 8.0, top + 2.0], HEIGHT, WHITE, &words);
            self.keep_clear([left, top], size);
        }
    }

    pub fn write(&mut self, place: [f32; 2], height: f32, colour: Colour, words: &str) {
        let place = place.map(|at| (at * self.scale).round());
        self.texts.push(OverlayText { words: plain(words), place, height: height * self.scale, colour });
    }

    pub fn write_up_to(&mut self, [right, top]: [f32; 2], height: f32, colour: Colour, words: &str) {
        self.write([right - width(words, height), top], height, colour, words);
    }
}

/// On one line, and without the backticks round names.
fn plain(words: &str) -> String {
    reports::kit::one_line(words).replace('`', "")
}

pub fn width(words: &str, height: f32) -> f32 {
    let (font, words) = (Font::default(), plain(words));
    let last =
        font.font().layout(&words, rusttype::Scale::uniform(height), rusttype::Point::default()).last();
    last.map_or(0.0, |glyph| glyph.position().x + glyph.unpositioned().h_metrics().advance_width)
}

/// Cut short, if need be, to fit a width.
pub fn fitted(words: &str, height: f32, room: f32) -> String {
    let needed = width(words, height);
    if needed <= room {
        return words.into();
    }
    let letters = (words.chars().count() as f32 * room / needed - 2.0) as usize;
    words.chars().take(letters).chain(['…']).collect()
}
