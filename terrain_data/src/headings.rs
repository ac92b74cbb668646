//! Telling by their names which columns, keys or fields hold a position.

use config::INVALID_BYTE;
use config::units::US_SURVEY_FOOT;

use crate::HeightFrame;
use crate::length_unit::unit_named;

/// The spellings of the two coordinates, and whether they are degrees.
const PAIRS: [(&str, &str, bool); 3] = [
    (
        "lon long lng longitude longitud longitudine länge laenge längengrad laengengrad",
        "lat latitude latitud latitudine breite breitengrad",
        true,
    ),
    ("e east easting eastings rechtswert ostwert", "n north northing northings hochwert nordwert", false),
    ("x xcoord tx px posx", "y ycoord ty py posy", false),
];
/// Words that may stand beside those without changing their meaning.
const FILLERS: &str = "cm coord coordinate dd dec decimal deg degree degrees e feet field fix foot ft ftus gnss gps grad in km \
    m meters metres mm n point points pos pose position rad radians s survey us usft utm w waypoint waypoints wgs wp yards yd";
/// Words that make a column something else, as in `orientation.x`, `lat_error` or `long_accel`.
const OTHER_QUANTITIES: &str = "acc accel acceleration accuracy angular b bias cov covariance delta dev ecef err error force \
    gyro linear mag orientation q quat quaternion rate rot rotation sd sigma speed std stddev twist v var variance vel \
    velocity";
const HEIGHTS: &str = "agl alt altitude amsl depth ele elev elevation height höhe msl pz tz z";
const TIMES: &str = "date datetime epoch gpst jst sec secs stamp t time timestamp utc zeit";

/// Where a table has its two coordinates.
#[derive(Clone)]
pub(crate) struct CoordinateColumns {
    /// Longitude or easting first.
    pub indices: [usize; 2],
    pub is_in_degrees: bool,
    /// Another column whose name is as good as one of these.
    pub rival: Option<usize>,
}

/// The words of a name such as `GPSLatitude`, `pos_x` or `Lat. (deg)`, in lower case.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().take(200).collect();
    let mut spaced = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let follows_lower = index > 0 && letters[index - 1].is_lowercase();
        if letter.is_uppercase()
            && (follows_lower || letters.get(index + 1).is_some_and(|next| next.is_lowercase()))
        {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    spaced
        .split(|letter: char| !letter.is_alphabetic() && letter != INVALID_BYTE)
        .filter(|word| word.contains(char::is_alphabetic))
        .map(str::to_owned)
        .collect()
}

/// A letter that was lost in decoding fits any that is not ASCII.
fn is_among(list: &str, word: &str) -> bool {
    let as_decoded = |letter: char| if letter.is_ascii() { letter } else { INVALID_BYTE };
    list.split(' ').any(|known| known == word || known.chars().map(as_decoded).eq(word.chars()))
}

fn has_any(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_among(list, word))
}

/// The names that fit a list of spellings, the best first: each with the words that it has to spare, and its index.
fn fitting<'a>(names: &'a [Vec<String>], spellings: &str) -> Vec<(Vec<&'a String>, usize)> {
    let spare_words = |words: &'a [String]| {
        // A lone letter beside a full word, as in `Latitude N`, is a hemisphere.
        let is_plain = words.iter().all(|word| is_among(FILLERS, word));
        let fits = |word: &&String| is_among(spellings, word) && (is_plain || !is_among("e n", word));
        let found = words.iter().find(fits).filter(|_| !has_any(words, OTHER_QUANTITIES))?;
        Some(words.iter().filter(|word| *word != found && !is_among(FILLERS, word)).collect::<Vec<_>>())
    };
    let mut found: Vec<_> =
        names.iter().zip(0..).filter_map(|(words, index)| Some((spare_words(words)?, index))).collect();
    found.sort_by_key(|(spare, _)| spare.len());
    found
}

/// Latitude and longitude if there are both, or else x and y.
pub(crate) fn find_pair<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<CoordinateColumns> {
    let names: Vec<_> = names.into_iter().map(words).collect();
    let pair = |(first, second, is_in_degrees): (&str, &str, bool)| {
        let both = [fitting(&names, first), fitting(&names, second)];
        let (first, second) = (both[0].first()?, both[1].first()?);
        // Of names that all say more, such as `goal_x` and `robot_base_x`, the shortest is no likelier.
        let rival =
            both.iter().find_map(|all| all.get(1).filter(|next| next.0.is_empty() || !all[0].0.is_empty()));
        let pair = CoordinateColumns {
            indices: [first.1, second.1],
            is_in_degrees,
            rival: rival.map(|rival| rival.1),
        };
        (first.1 != second.1).then_some((!(first.0.is_empty() && second.0.is_empty()), pair))
    };
    let mut pairs: Vec<_> = PAIRS.into_iter().filter_map(pair).collect();
    pairs.sort_by_key(|(says_more, _)| *says_more);
    let (says_more, best) = pairs.first()?.clone();
    let other = pairs.get(1).filter(|other| other.0 == says_more && !best.is_in_degrees);
    Some(CoordinateColumns { rival: best.rival.or(other.map(|other| other.1.indices[0])), ..best })
}

/// The metres in the unit that a heading such as `x (ft)` states.
pub(crate) fn length_unit(name: &str) -> Option<f64> {
    let words = words(name);
    let unit = words.iter().filter(|word| *word != "in").find_map(|word| unit_named(word))?;
    Some(if has_any(&words, "us survey") { US_SURVEY_FOOT } else { unit })
}

/// What turns a column of angles into degrees north or east.
pub(crate) fn degrees_per_unit(name: &str) -> f64 {
    if has_any(&words(name), "rad radians") { 1_f64.to_degrees() } else { 1.0 }
}

/// Whether a heading such as `Longitude (W)` says that its numbers count west or south.
pub(crate) fn counts_backwards(name: &str) -> bool {
    let words = words(name);
    has_any(&words, "s w south west") && !has_any(&words, "n e north east")
}

/// The first column of heights, and what they count from.
pub(crate) fn find_height<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<(usize, HeightFrame)> {
    let mut names = names.into_iter().map(words).enumerate();
    let (index, words) =
        names.find(|(_, words)| has_any(words, HEIGHTS) && !has_any(words, OTHER_QUANTITIES))?;
    let frames = [
        ("agl", HeightFrame::AboveGround),
        ("amsl msl", HeightFrame::AboveSea),
        ("depth", HeightFrame::Depth),
    ];
    let stated = frames.into_iter().find(|(spellings, _)| has_any(&words, spellings));
    Some((index, stated.map_or(HeightFrame::Unstated, |(_, frame)| frame)))
}

pub(crate) fn is_time(name: &str) -> bool {
    has_any(&words(name), TIMES)
}

/// The value by which a column of this name says that a receiver had no fix.
pub(crate) fn no_fix_value(name: &str) -> Option<f64> {
    let words = words(name);
    match words
        .iter()
        .map(String::as_str)
        .filter(|word| !is_among("field gnss gps", word))
        .collect::<Vec<_>>()[..]
    {
        ["status"] | ["status", "status"] => Some(-1.0),
        ["fix"] | ["quality"] | ["fix", "quality" | "type"] => Some(0.0),
        _ => None,
    }
}

/// Whether a cell holds only a unit, as in the row under a header.
pub(crate) fn is_unit(cell: &str) -> bool {
    !cell.contains(char::is_numeric)
        && words(cell).iter().all(|word| is_among(FILLERS, word) || unit_named(word).is_some())
}

pub(crate) fn is_geometry(name: &str) -> bool {
    has_any(&words(name), "geom geometry shape wkt")
}

/// Whether a column may say which line each row belongs to.
pub(crate) fn names_the_line(name: &str) -> bool {
    matches!(&words(name)[..], [kind, rest @ ..] if is_among("line path route track", kind) && rest.iter().all(|word| is_among("fid id name", word)))
}

/// The value of the field, among pairs of name and value, that names a feature.
pub(crate) fn name_among(fields: &[(String, String)]) -> Option<&str> {
    let rank = |key: &str| match words(key).concat().as_str() {
        "name" => Some(0),
        "title" | "label" => Some(1),
        _ if names_the_line(key) => Some(2),
        "id" => Some(3),
        _ => None,
    };
    let named = fields.iter().filter(|(_, value)| !value.trim().is_empty());
    named
        .filter_map(|(key, value)| Some((rank(key)?, value.trim())))
        .min_by_key(|(rank, _)| *rank)
        .map(|(_, value)| value)
}
