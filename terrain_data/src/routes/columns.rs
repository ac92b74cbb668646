//! Telling by their names which columns, keys or fields hold a route.

use super::line::Axes;

const LONGITUDE: &str = "lon long lng longitude longitud longitudine länge laenge längengrad laengengrad";
const LATITUDE: &str = "lat latitude latitud latitudine breite breitengrad";
const EASTING: &str = "x e east easting eastings rechtswert ostwert xcoord";
const NORTHING: &str = "y n north northing northings hochwert nordwert ycoord";
/// Words that may stand beside those without changing their meaning, as `error` or `rot` would.
const FILLERS: &str = "° coord coordinate dd dec decimal deg degree degrees e field fix ft gps grad in m meters metres \
    n point points pos pose position usft utm waypoint waypoints wgs wp";

/// Where a table has its two coordinates.
pub(super) struct Columns {
    /// Longitude or easting first.
    pub indices: [usize; 2],
    pub axes: Axes,
    /// Another column whose name is as good as one of these.
    pub rival: Option<usize>,
}

/// The words of a name such as `GPSLatitude`, `pos_x` or `Lat. (deg)`, in lower case.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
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
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The index of the name that best fits a list of spellings, and of another that fits as well.
fn best(names: &[Vec<String>], spellings: &str) -> Option<(usize, Option<usize>)> {
    let strange_words = |words: &[String]| {
        // A lone letter beside a full word, as in `Latitude N`, is a hemisphere.
        let fits = |word: &&String| {
            is_among(spellings, word) && (words.len() == 1 || !is_among("e n", word) || words[0] == "utm")
        };
        let found = words.iter().find(fits)?;
        Some(words.iter().filter(|word| *word != found && !is_among(FILLERS, word)).count())
    };
    let mut fitting: Vec<_> =
        names.iter().enumerate().filter_map(|(index, words)| Some((strange_words(words)?, index))).collect();
    fitting.sort_unstable();
    let (strangeness, index) = *fitting.first()?;
    Some((index, fitting.get(1).filter(|rival| rival.0 == strangeness).map(|rival| rival.1)))
}

/// Latitude and longitude if there are both, or else x and y.
pub(super) fn find<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<Columns> {
    let names: Vec<_> = names.into_iter().map(words).collect();
    [(LONGITUDE, LATITUDE, Axes::Degrees), (EASTING, NORTHING, Axes::Named)].into_iter().find_map(
        |(first, second, axes)| {
            let (first, second) = best(&names, first)
                .zip(best(&names, second))
                .filter(|(first, second)| first.0 != second.0)?;
            Some(Columns { indices: [first.0, second.0], axes, rival: first.1.or(second.1) })
        },
    )
}

/// Whether a column says which line each row belongs to.
pub(super) fn names_the_line(name: &str) -> bool {
    matches!(&words(name)[..], [kind, rest @ ..] if is_among("line path route track", kind) && rest.iter().all(|word| is_among("fid id name", word)))
}

/// The value of the field, among pairs of name and value, that names a feature.
pub(super) fn name_among(fields: impl Iterator<Item = (String, String)>) -> Option<String> {
    let rank = |key: &str| match words(key).concat().as_str() {
        "name" => Some(0),
        "title" | "label" => Some(1),
        _ if names_the_line(key) => Some(2),
        "id" => Some(3),
        _ => None,
    };
    let named = fields
        .filter(|(_, value)| !value.trim().is_empty())
        .filter_map(|(key, value)| Some((rank(&key)?, value)));
    named.min_by_key(|(rank, _)| *rank).map(|(_, value)| value)
}
