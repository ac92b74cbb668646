//! STL, as text or binary. It has no colours.

use std::path::Path;

use config::InputError;
use nalgebra::Point3;
use world::objects::Triangle;

use super::{GREY, check_size, unreadable};

/// In bytes: a binary file's header with its count, and each of its facets.
const HEADER: usize = 84;
const FACET: usize = 50;

type Facets = Result<Vec<[Point3<f32>; 3]>, &'static str>;

pub(super) fn read(path: &Path) -> Result<Vec<Triangle>, InputError> {
    let facets = parse(&config::read_bytes(path)?).map_err(|cause| unreadable(path, cause))?;
    check_size(path, facets.len())?;
    Ok(facets.into_iter().map(|corners| Triangle { corners, material: GREY, texture: None }).collect())
}

/// A binary file may start with `solid` too, so its size tells it from text.
fn parse(bytes: &[u8]) -> Facets {
    let Some((&[.., a, b, c, d], rest)) = bytes.split_first_chunk::<HEADER>() else { return of_text(bytes) };
    let (stated, (facets, _)) = (u32::from_le_bytes([a, b, c, d]) as usize, rest.as_chunks::<FACET>());
    if stated != facets.len()
        && config::decode_text(&bytes[..bytes.len().min(4096)]).to_lowercase().contains("vertex")
    {
        return of_text(bytes);
    }
    // Some programs leave the count at zero.
    if stated > facets.len() {
        return Err("it is cut off");
    }
    if (1..facets.len()).contains(&stated) {
        return Err("it holds more than the facets that it counts");
    }
    let corners = |facet: &[u8; FACET]| {
        let numbers = facet.as_chunks::<4>().0;
        [3, 6, 9].map(|first| Point3::from([0, 1, 2].map(|axis| f32::from_le_bytes(numbers[first + axis]))))
    };
    Ok(facets.iter().map(corners).collect())
}

fn of_text(bytes: &[u8]) -> Facets {
    let text = config::decode_text(bytes).to_lowercase();
    let facet = |text: &str| {
        let numbers = text.split_whitespace().filter(|word| *word != "vertex").map(|word| word.parse().ok());
        let numbers: [f32; 9] = numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        Some([0, 3, 6].map(|first| Point3::from_slice(&numbers[first..first + 3])))
    };
    let mut pieces: Vec<&str> = text.split("endloop").collect();
    let end = pieces.pop().unwrap_or_default();
    let goes_on = |rest: &str| rest.lines().skip(1).any(|line| line.contains(char::is_alphabetic));
    if end.replace("end solid", "endsolid").rsplit_once("endsolid").is_none_or(|(_, rest)| goes_on(rest)) {
        return Err("it is cut off, or is not STL");
    }
    let facets = pieces.into_iter().map(|piece| facet(piece.rsplit_once("loop")?.1));
    facets.collect::<Option<_>>().ok_or("a facet does not have three corners of three numbers each")
}

#[cfg(test)]
mod tests {
    use super::*;

    const CORNERS: [f32; 9] = [0.0, 0.0, 0.0, 1.5, 0.0, 0.0, 0.0, -2.0, 0.001];

    fn numbers(bytes: &[u8]) -> Result<Vec<f32>, &'static str> {
        Ok(parse(bytes)?.into_iter().flatten().flat_map(<[f32; 3]>::from).collect())
    }

    #[test]
    fn text_is_read_as_programs_write_it_and_never_in_part() {
        let facet = "facet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  vertex 1.5 0 0\n  vertex 0 -2 1E-3\n endloop\nendfacet\n";
        let plain = format!("solid loop\n{facet}{facet}endsolid loop\n");
        for text in [
            plain.replace(" loop\nf", "\nf"),
            plain.replace("solid loop", "solid Gehäuse"),
            format!("\u{feff}{}", plain.replace('\n', "\r\n")),
            plain.to_uppercase(),
            plain.replace("endfacet\nfacet", "endfacet\nendsolid\nsolid other\nfacet"),
        ] {
            assert_eq!(numbers(text.as_bytes()), Ok(CORNERS.repeat(2)), "{text}");
        }
        assert!((0..plain.len() - 7).all(|length| parse(&plain.as_bytes()[..length]).is_err()));
        assert!(parse(format!("{plain}solid other\n").as_bytes()).is_err());
        assert!(parse(plain.replace("1.5", "1,5").as_bytes()).is_err());
    }

    #[test]
    fn binary_is_read_whatever_its_header_says_and_never_in_part() {
        let facet = [&[0; 12], CORNERS.map(f32::to_le_bytes).as_flattened(), &[0; 2]].concat();
        let file = |count: u32| {
            [format!("{:80}", "solid part\n").as_bytes(), &count.to_le_bytes(), &facet, &facet].concat()
        };
        for count in [2, 0] {
            assert_eq!(numbers(&file(count)), Ok(CORNERS.repeat(2)));
        }
        assert_eq!(numbers(&file(3)), Err("it is cut off"));
        assert!(numbers(&file(2).repeat(2)).is_err());
    }
}
