//! The NMEA 0183 sentences of a satellite receiver.

use config::InputError;

use crate::HeightFrame;
use crate::vector::{Feature, FeatureReadPass, FeatureSource, Shape, Vertex, reasons};

type Kind = (&'static str, usize);

/// The sentences that hold a position, the best first, and the field at which it starts.
const SENTENCES: [Kind; 4] = [("GGA", 2), ("GNS", 2), ("RMC", 3), ("GLL", 1)];

pub(crate) struct NmeaLog {
    text: String,
    /// A receiver tells each fix in several sentences, so one kind is read, except where that kind pauses.
    kind: Kind,
    /// If most sentences have one, a sentence with none has been cut short.
    has_checksums: bool,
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

/// The best kind that tells of over two fixes in some lines. One lost sentence leaves two of another kind in a row.
fn kind_with_fixes(lines: &[(usize, &str)]) -> Option<Kind> {
    SENTENCES.into_iter().find(|(kind, _)| {
        let own = lines.iter().filter_map(|(_, text)| sentence(text)).filter(|(own, _)| own == kind);
        let mut times: Vec<_> = own.filter_map(time_of).collect();
        times.dedup();
        times.len() > 2
    })
}

pub(crate) fn is_one(text: &str) -> bool {
    text.lines().take(100).filter_map(sentence).nth(1).is_some()
        || text.lines().next().and_then(sentence).is_some()
}

impl NmeaLog {
    pub fn new(text: String) -> Self {
        let sentences = || text.lines().flat_map(pieces).filter_map(sentence);
        let has_checksums = 2 * sentences().filter(|(_, it)| it.contains('*')).count() > sentences().count();
        let counts = SENTENCES.map(|kind| {
            sentences()
                .filter(|(own, it)| *own == kind.0 && Self::fix(kind, it, has_checksums).is_ok())
                .count()
        });
        // A log starts and ends between two sentences of a fix, and may lose some.
        let enough = counts.into_iter().max().unwrap_or(0) * 9 / 10;
        let kind = SENTENCES[counts.iter().position(|count| *count >= enough.max(1)).unwrap_or(0)];
        Self { text, kind, has_checksums }
    }

    /// The fix, or why there is none.
    fn fix((kind, first): Kind, sentence: &str, has_checksums: bool) -> Result<Vertex, &'static str> {
        let (body, checksum) =
            sentence.split_once('*').map_or((sentence, None), |(body, sum)| (body, Some(sum)));
        let sum = body.bytes().fold(0, |sum, byte| sum ^ byte);
        let fields: Vec<&str> = body.split(',').collect();
        let is_right =
            |checksum: &str| checksum.get(..2).is_some_and(|it| u8::from_str_radix(it, 16) == Ok(sum));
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
}

impl FeatureSource for NmeaLog {
    fn read(&self, reading: &mut FeatureReadPass) -> Result<(), InputError> {
        let lines = (1..).zip(self.text.lines()).filter(|(_, text)| !text.trim().is_empty());
        let lines: Vec<_> =
            lines.flat_map(|(line, text)| pieces(text).map(move |piece| (line, piece))).collect();
        let is_usual =
            |(_, text): &(usize, &str)| sentence(text).is_some_and(|(kind, _)| kind == self.kind.0);
        let with_kinds = lines.chunk_by(|a, b| is_usual(a) == is_usual(b)).flat_map(|stretch| {
            let kind = if is_usual(&stretch[0]) { None } else { kind_with_fixes(stretch) };
            stretch.iter().map(move |&(line, text)| (line, text, kind.unwrap_or(self.kind)))
        });
        // The talker with the kind, and the time, of the last fix.
        let mut last = ("", None);
        for (line, text, kind) in with_kinds {
            let label = || format!("line {line}");
            let own = sentence(text).filter(|(own, _)| *own == kind.0);
            match own.map(|own| (Self::fix(kind, own.1, self.has_checksums), &own.1[..5], time_of(own))) {
                None => reading.account.leave_out(1, &format!("that are not {}", self.kind.0), || None),
                Some((Err(reason), ..)) => reading.account.leave_out(1, reason, || Some(label())),
                Some((_, talker, time)) if talker != last.0 && time.is_some() && time == last.1 => {
                    reading.account.leave_out(1, "that repeat a fix", || None);
                }
                Some((Ok(fix), talker, time)) => {
                    last = (talker, time);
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
