//! Saving pictures.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use config::InputError;
use sensors::Image;

pub fn save_png(
    path: &Path,
    Image { size: [width, height], pixels }: &Image<[u8; 3]>,
) -> Result<(), InputError> {
    check_png_name(path, "--out")?;
    let save = || {
        let mut encoder =
            png::Encoder::new(BufWriter::new(File::create(path)?), *width as u32, *height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(pixels.as_flattened())?;
        writer.finish()
    };
    save().map_err(|error| InputError::new(format!("cannot write {}: {error}", path.display())))
}

pub fn check_png_name(path: &Path, flag: &str) -> Result<(), InputError> {
    match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        true => Ok(()),
        false => Err(InputError::new(format!("{} is not the name of a PNG", path.display()))
            .help(format!("end {flag} with .png"))),
    }
}
