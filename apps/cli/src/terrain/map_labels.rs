//! The axes, the scale and the legend of a preview. The map itself keeps the top left of the picture.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use sensors::Image;
use world::MapRectangle;

pub type Rgb = [u8; 3];

const INK: Rgb = [20, 24, 32];
const PAPER: Rgb = [255; 3];
const LINE: usize = 18;
const LETTER: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size16);
const MARGIN: usize = 8;

/// The greatest of 0.1, 0.2, 0.5, 1, 2, 5 and so on that is no more than `most`.
pub fn round_number(most: f64) -> f64 {
    let numbers = (0..7).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10_f64.powi(power) / 10.0));
    numbers.take_while(|number| *number <= most).last().unwrap_or(0.1)
}

/// What falls outside the picture is left out.
pub fn blend(picture: &mut Image<Rgb>, [column, row]: [usize; 2], colour: Rgb, share: f64) {
    if column < picture.size[0] && row < picture.size[1] {
        let pixel = &mut picture.pixels[row * picture.size[0] + column];
        *pixel = [0, 1, 2].map(|channel| {
            (f64::from(pixel[channel]) * (1.0 - share) + f64::from(colour[channel]) * share).round() as u8
        });
    }
}

fn fill(
    picture: &mut Image<Rgb>,
    [left, top]: [usize; 2],
    [width, height]: [usize; 2],
    colour: Rgb,
    share: f64,
) {
    for at in (top..top + height).flat_map(|row| (left..left + width).map(move |column| [column, row])) {
        blend(picture, at, colour, share);
    }
}

fn write(picture: &mut Image<Rgb>, [left, top]: [usize; 2], text: &str) {
    for (index, letter) in text.chars().enumerate() {
        let Some(glyph) = get_raster(letter, FontWeight::Regular, RasterHeight::Size16) else { continue };
        for (row, levels) in glyph.rows().enumerate() {
            for (column, level) in levels.iter().enumerate() {
                blend(
                    picture,
                    [left + index * LETTER + column, top + row],
                    INK,
                    (f64::from(*level) / 200.0).min(1.0),
                );
            }
        }
    }
}

fn write_on_paper(picture: &mut Image<Rgb>, [left, top]: [usize; 2], text: &str) {
    fill(picture, [left, top], [text.len() * LETTER + 6, LINE], PAPER, 0.85);
    write(picture, [left + 3, top + 1], text);
}

/// A grid, numbered in metres east along the top and in metres north along the left.
pub fn draw_axes(picture: &mut Image<Rgb>, area: MapRectangle, pixel: f64) {
    let ([width, height], step) = (picture.size, round_number(240.0 * pixel));
    for axis in 0..2 {
        for line in (area.min[axis] / step).ceil() as i64..=(area.max[axis] / step).floor() as i64 {
            let metres = line as f64 * step;
            let text = format!("{} {metres:.*}", ["x", "y"][axis], usize::from(step < 1.0));
            if axis == 0 {
                let column = ((metres - area.min.x) / pixel) as usize;
                fill(picture, [column, 0], [1, height], PAPER, 0.55);
                (column + (text.len() + 1) * LETTER < width)
                    .then(|| write_on_paper(picture, [column + 1, 0], &text));
            } else {
                let row = ((area.max.y - metres) / pixel) as usize;
                fill(picture, [0, row], [width, 1], PAPER, 0.55);
                (row > 2 * LINE).then(|| write_on_paper(picture, [0, row - LINE], &text));
            }
        }
    }
}

/// Adds a strip below the map, with a bar of so many metres and the entries.
pub fn add_legend(picture: &mut Image<Rgb>, entries: &[(Rgb, String)], [bar, pixel]: [f64; 2]) {
    const SAMPLE: usize = 22;
    let scale = (INK, (bar / pixel).round() as usize, format!("{bar} m (x is east, y is north)"));
    let entries = entries.iter().map(|(colour, text)| (*colour, SAMPLE, text.clone()));
    let mut left = picture.size[0];
    for (colour, sample, text) in [scale].into_iter().chain(entries) {
        let width = sample + MARGIN + text.len() * LETTER;
        if left + width > picture.size[0] {
            (left, picture.size[1]) = (MARGIN, picture.size[1] + LINE + MARGIN);
            picture.pixels.resize(picture.size[0] * picture.size[1], PAPER);
        }
        let top = picture.size[1] - LINE - MARGIN / 2;
        fill(picture, [left, top + 6], [sample, 5], colour, 1.0);
        write(picture, [left + sample + MARGIN, top], &text);
        left += width + 3 * MARGIN;
    }
}
