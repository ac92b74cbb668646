//! The NMEA 0183 sentences of a satellite receiver.

use std::collections::{BTreeMap, BTreeSet};

use config::InputError;

use crate::HeightFrame;
use crate::vector::{Feature, FeatureReadPass, FeatureSource, Shape, Vertex, reasons};

type Kind = (&'static str, usize);

/// The sentences that hold a position, the best first, and the field at which it starts.
const SENTENCES: [Kind; 4] = [("GGA", 2), ("GNS", 2), ("RMC", 3), ("GLL", 1)];

pub(crate) struct NmeaLog {
    text: String,
}

/// A sentence of a kind that holds a position.
struct PositionSentence<'a> {
    /// Its talker and its kind, such as `GPGGA`.
    address: &'a str,
    /// The place of its kind in [`SENTENCES`].
    rank: usize,
    time: Option<f64>,
    fix: Result<Vertex, &'static str>,
}

/// The kind of the sentence in a line, and the sentence after its `$`. A logger may have put a time in front.
fn sentence(line: &str) -> Option<(&str, &str)> {
    let sentence = line.split_once('$')?.1.trim_end();
    let is_address =
        sentence.bytes().take(5).all(|byte| byte.is_ascii_uppercase()) && sentence.get(5..6)? == ",";
    is_address.then(|| (&sentence[2..5], sentence))
}

/// A line, cut before each of its sentences but the first. A logger may have lost a line's end.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let (mut start, ends) = (0, line.match_indices('$').skip(1).map(|(at, _)| at).chain([line.len()]));
    ends.map(move |end| &line[std::mem::replace(&mut start, end)..end])
}

fn time_of((kind, sentence): (&str, &str)) -> Option<f64> {
    sentence.split(',').nth(if kind == "GLL" { 5 } else { 1 })?.parse().ok()
}

pub(crate) fn is_one(text: &str) -> bool {
    text.lines().take(100).filter_map(sentence).nth(1).is_some()
        || text.lines().next().and_then(sentence).is_some()
}

/// The fix, or why there is none.
fn fix((kind, first): Kind, sentence: &str, has_checksums: bool) -> Result<Vertex, &'static str> {
    let (body, checksum) = sentence.split_once('*').map_or((sentence, None), |(body, sum)| (body, Some(sum)));
    let sum = body.bytes().fold(0, |sum, byte| sum ^ byte);
    let fields: Vec<&str> = body.split(',').collect();
    let is_right = |checksum: &str| checksum.get(..2).is_some_and(|it| u8::from_str_radix(it, 16) == Ok(sum));
    if !checksum.map_or(!has_checksums, is_right) || fields.len() < first + 4 {
        return Err(reasons::DAMAGED);
    }
    let field = |index: usize| fields.get(index).copied().unwrap_or_default();
    let has_fix = match kind {
        // 7 and M mark a position that was typed in.
        "GGA" => !["0", "7"].contains(&field(6)),
        "GNS" => field(6).contains(|mode| !"NM".contains(mode)),
        "RMC" => field(2) != "V" && !["N", "M"].contains(&field(12)),
        _ => field(6) != "V" && !["N", "M"].contains(&field(7)),
    };
    if !has_fix || field(first).is_empty() {
        return Err(reasons::NO_FIX);
    }
    let degrees = |index: usize, sides: [&str; 2]| {
        let number: f64 = field(index).parse().ok().filter(|number| (0.0..=18_000.0).contains(number))?;
        let sign = [1.0, -1.0][sides.iter().position(|side| *side == field(index + 1))?];
        (number % 100.0 < 60.0).then(|| sign * ((number / 100.0).floor() + number % 100.0 / 60.0))
    };
    let (lat, lon) =
        degrees(first, ["N", "S"]).zip(degrees(first + 2, ["E", "W"])).ok_or(reasons::DAMAGED)?;
    let height = field(9).parse().ok().filter(|height: &f64| first == 2 && height.is_finite());
    Ok(Vertex::new(lon, lat, height.unwrap_or(f64::NAN)))
}

/// For each address that tells fixes, the rank of its kind and the indices of those. The one to prefer comes first.
fn sources(sentences: &[Option<PositionSentence>]) -> Vec<(usize, Vec<usize>)> {
    let mut by_address: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, sentence) in sentences.iter().enumerate() {
        if let Some(sentence) = sentence.as_ref().filter(|it| it.fix.is_ok()) {
            by_address.entry((sentence.rank, sentence.address)).or_default().push(index);
        }
    }
    let mut sources: Vec<_> = by_address.into_iter().map(|((rank, _), fixes)| (rank, fixes)).collect();
    // A log starts and ends between two sentences of a fix, and may lose some.
    let enough = sources.iter().map(|(_, fixes)| fixes.len()).max().unwrap_or(0) * 9 / 10;
    sources.sort_by_key(|(rank, fixes)| (fixes.len() < enough, *rank, fixes[0]));
    sources
}

/// The indices of the fixes to use. Receivers tell each fix several times, and not always in step. So one source is
/// read, and another only where all before it pause.
fn chosen(sentences: &[Option<PositionSentence>], sources: &[(usize, Vec<usize>)]) -> BTreeSet<usize> {
    let time = |index: &usize| sentences[*index].as_ref()?.time;
    let mut used: BTreeSet<usize> = sources.iter().take(1).flat_map(|(_, fixes)| fixes).copied().collect();
    for (_, fixes) in sources.iter().skip(1) {
        let mut added = Vec::new();
        for pause in fixes.chunk_by(|a, b| used.range(*a..*b).next().is_none()) {
            let neighbours = [used.range(..pause[0]).next_back(), used.range(pause[0]..).next()];
            let [before, after] = neighbours.map(|index| index.and_then(time));
            let is_at = |told: Option<f64>| move |index: &usize| told.is_some() && time(index) == told;
            let pause = &pause[pause.iter().rposition(is_at(before)).map_or(0, |last| last + 1)..];
            let pause = &pause[..pause.iter().position(is_at(after)).unwrap_or(pause.len())];
            // Between two fixes of a source that is in order, another may tell one or two.
            if pause.chunk_by(|a, b| time(a) == time(b)).count() > 2 {
                added.extend(pause);
            }
        }
        used.extend::<Vec<usize>>(added);
    }
    used
}

impl NmeaLog {
    pub fn new(text: String) -> Self {
        Self { text }
    }
}

impl FeatureSource for NmeaLog {
    fn read(&self, reading: &mut FeatureReadPass) -> Result<(), InputError> {
        let lines = (1..).zip(self.text.lines()).filter(|(_, text)| !text.trim().is_empty());
        let lines: Vec<_> =
            lines.flat_map(|(line, text)| pieces(text).map(move |piece| (line, sentence(piece)))).collect();
        let all = || lines.iter().filter_map(|(_, sentence)| *sentence);
        // If most sentences have one, a sentence with none has been cut short.
        let has_checksums = 2 * all().filter(|(_, it)| it.contains('*')).count() > all().count();
        let with_position = |(_, sentence): &(_, Option<(&str, _)>)| {
            let (kind, text) = (*sentence)?;
            let rank = SENTENCES.iter().position(|known| known.0 == kind)?;
            let fix = fix(SENTENCES[rank], text, has_checksums);
            Some(PositionSentence { address: &text[..5], rank, time: time_of((kind, text)), fix })
        };
        let sentences: Vec<_> = lines.iter().map(with_position).collect();
        let sources = sources(&sentences);
        let used = chosen(&sentences, &sources);
        let usual =
            sources.first().map(|(rank, _)| *rank).or(sentences.iter().flatten().map(|it| it.rank).min());
        let other_kinds = format!("that are not {}", SENTENCES[usual.unwrap_or(0)].0);
        for (index, (&(line, _), sentence)) in lines.iter().zip(sentences).enumerate() {
            match sentence.filter(|it| Some(it.rank) == usual || used.contains(&index)).map(|it| it.fix) {
                None => reading.account.leave_out(1, &other_kinds, || None),
                Some(Err(reason)) => reading.account.leave_out(1, reason, || Some(format!("line {line}"))),
                Some(Ok(_)) if !used.contains(&index) => {
                    reading.account.leave_out(1, "from a second talker", || None)
                }
                Some(Ok(fix)) => {
                    let (shapes, heights) = (vec![Shape::Point(fix)], HeightFrame::Unstated);
                    reading.offer(
                        &[0],
                        Feature { shapes, line, heights, is_logged: true, ..Feature::default() },
                    )?;
                }
            }
        }
        Ok(())
    }
}
