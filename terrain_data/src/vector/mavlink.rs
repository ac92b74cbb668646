//! MAVLink missions: QGroundControl's `.plan`, and the `.waypoints` text that Mission Planner writes too.

use std::path::Path;

use config::{InputError, InputSummary, SourceLocation};
use serde_json::Value;
use world::GeoPoint;

use crate::vector::Vertex;
use crate::vector::geofence::Geofence;
use crate::{HeightFrame, number};

const WAYPOINTS_HEADER: &str = "QGC WPL";

// MAV_CMD and MAV_FRAME, from MAVLink's common.xml.
const WAYPOINTS: [u32; 4] = [16, 36, 82, 94];
/// Those at whose place the vehicle does something more. It passes over that place.
const STOPS: [(u32, &str); 7] = [
    (17, "loiter"),
    (18, "loiter"),
    (19, "loiter"),
    (31, "loiter"),
    (21, "landing"),
    (85, "landing"),
    (94, "payload drop"),
];
/// The others that move a vehicle, or change the order of its waypoints.
const MOVES: [(u32, &str); 11] = [
    (20, "return to launch"),
    (22, "take-off"),
    (84, "take-off"),
    (23, "local landing"),
    (24, "local take-off"),
    (30, "change of altitude"),
    (34, "orbit"),
    (93, "delay"),
    (177, "jump"),
    (192, "reposition"),
    (601, "jump"),
];
const CHANGE_SPEED: u32 = 178;
/// The corners of polygons to keep in and to keep out of, and then circles.
const FENCES: std::ops::RangeInclusive<u32> = 5001..=5004;
const FRAMES: [(&[u32], HeightFrame); 3] = [
    (&[0, 5], HeightFrame::AboveSea),
    (&[3, 6], HeightFrame::AboveHome),
    (&[10, 11], HeightFrame::AboveGround),
];

/// A place that the vehicle goes to.
pub(crate) struct Item {
    pub at: Vertex,
    pub frame: HeightFrame,
    pub line: usize,
    /// It is not a loiter, a landing or the like.
    pub is_waypoint: bool,
}

pub(crate) struct MavlinkPlan {
    pub items: Vec<Item>,
    /// With its height above the sea.
    pub home: Option<(GeoPoint, f64)>,
    pub fences: Vec<Geofence>,
    /// Of all but `items`.
    pub account: InputSummary,
    /// The kinds of item that would move a real vehicle otherwise than the route does.
    pub not_followed: Vec<String>,
    /// The corners so far of a fence, and its command.
    corners: (Vec<GeoPoint>, u32),
    inclusion_group: Option<f64>,
}

/// The numbers of one item. Those that it lacks are NaN.
struct MavlinkItem {
    id: u32,
    frame: u32,
    /// Four of its own, then latitude, longitude and height.
    parameters: [f64; 7],
    label: String,
}

impl MavlinkPlan {
    fn new(path: &Path) -> Self {
        let account = InputSummary::new(path, "route", "items");
        Self {
            items: Vec::new(),
            home: None,
            fences: Vec::new(),
            account,
            not_followed: Vec::new(),
            corners: (Vec::new(), 0),
            inclusion_group: None,
        }
    }

    fn leave_out(&mut self, what: &str, label: &str, moves: bool) {
        self.account.leave_out(1, "that are not waypoints", || Some(format!("{what} at {label}")));
        if moves && !self.not_followed.iter().any(|known| known == what) {
            self.not_followed.push(what.into());
        }
    }

    fn add(&mut self, command: &MavlinkItem, place: &SourceLocation) -> Result<(), InputError> {
        let MavlinkItem { id, parameters: [first, second, .., lat, lon, height], label, .. } = command;
        let named =
            |table: &[(u32, &'static str)]| table.iter().find(|(own, _)| own == id).map(|(_, name)| *name);
        let (is_waypoint, stop, has_place) = (WAYPOINTS.contains(id), named(&STOPS), (lat + lon).is_finite());
        if FENCES.contains(id) {
            if id % 2 == 1 && second.is_finite() && *self.inclusion_group.get_or_insert(*second) != *second {
                let error = place.error(
                    "this plan has several groups of keep-in fences, of which any one may hold the vehicle",
                );
                return Err(error.help("draw one fence round them all"));
            }
            return self.add_to_fence(*id, *first, GeoPoint { lat: *lat, lon: *lon }, place);
        }
        if is_waypoint && !has_place {
            return Err(place
                .error(format!("the waypoint at {label} has no position"))
                .help("save the plan again"));
        }
        // 0, 0 means "where the vehicle is".
        if !(is_waypoint || stop.is_some()) || !has_place || (*lat, *lon) == (0.0, 0.0) {
            let moves = stop.or(named(&MOVES)).or(is_waypoint.then_some("change of altitude"));
            let other = if *id == CHANGE_SPEED { "change of speed".into() } else { format!("command {id}") };
            self.leave_out(moves.unwrap_or(&other), label, moves.is_some() || *id < 100);
            return Ok(());
        }
        let frame = FRAMES
            .iter()
            .find(|(numbers, _)| numbers.contains(&command.frame))
            .map(|(_, frame)| *frame)
            .ok_or_else(|| {
                place
                    .error(format!("the waypoint at {label} is in the local frame {}", command.frame))
                    .help("plan it in a global frame")
            })?;
        // A landing is approached at the height before it, which a loiter at 0 keeps too.
        let kept = self.items.last().filter(|_| stop == Some("landing") || stop.is_some() && *height == 0.0);
        let (height, frame) = kept.map_or((*height, frame), |before| (before.at.z, before.frame));
        self.items.push(Item { at: Vertex::new(*lon, *lat, height), frame, line: place.line, is_waypoint });
        let otherwise = match id {
            36 => Some("arc (flown straight)".into()),
            16 | 82 if *first > 0.0 => Some("wait at a waypoint".into()),
            _ => None,
        };
        let stop = stop.map(|name| format!("{name} (its place is passed)")).or(otherwise);
        self.not_followed.extend(stop.filter(|name| !self.not_followed.contains(name)));
        Ok(())
    }

    /// `size` is the number of a polygon's corners, or the radius of a circle.
    fn add_to_fence(
        &mut self,
        command: u32,
        size: f64,
        point: GeoPoint,
        place: &SourceLocation,
    ) -> Result<(), InputError> {
        let (keeps_in, number) = (command % 2 == 1, self.fences.len() + 1);
        self.account.add_used(1);
        if !self.corners.0.is_empty() && self.corners.1 != command {
            return Err(unfinished_fence(place));
        }
        let fence = if command >= 5003 {
            Geofence::circle(number, keeps_in, point, size)
        } else {
            self.corners.0.push(point);
            self.corners.1 = command;
            if (self.corners.0.len() as f64) < size {
                return Ok(());
            }
            Geofence::polygon(number, keeps_in, std::mem::take(&mut self.corners.0))
        };
        self.fences.push(fence.map_err(|error| error.or_at(place))?);
        Ok(())
    }

    fn add_items(&mut self, items: &[Value], within: &str, file: &SourceLocation) -> Result<(), InputError> {
        for (number, item) in (1..).zip(items) {
            let label = format!("item {within}{number}");
            let kind = item["complexItemType"].as_str();
            match (number::of_json(&item["command"]), item["TransectStyleComplexItem"]["Items"].as_array()) {
                (Some(id), _) => {
                    // Before version 2 of the format, the position had a key of its own.
                    let own = |index: usize| {
                        index.checked_sub(4).and_then(|axis| number::of_json(&item["coordinate"][axis]))
                    };
                    let parameter =
                        |index| own(index).or(number::of_json(&item["params"][index])).unwrap_or(f64::NAN);
                    let frame = number::of_json(&item["frame"]).unwrap_or(0.0) as u32;
                    self.add(
                        &MavlinkItem {
                            id: id as u32,
                            frame,
                            parameters: std::array::from_fn(parameter),
                            label,
                        },
                        file,
                    )?;
                }
                (None, Some(nested)) if !nested.is_empty() => {
                    self.add_items(nested, &format!("{within}{number}."), file)?
                }
                (None, _) if kind.is_some_and(|kind| kind.contains("Landing")) => {
                    self.leave_out("landing pattern", &label, true)
                }
                _ => {
                    let error = file.error(format!(
                        "{label} of this plan, a {}, holds no waypoints",
                        kind.unwrap_or("step")
                    ));
                    return Err(error.help("open the plan in QGroundControl 4 or later, put waypoints in its place if need be, and save it again"));
                }
            }
        }
        Ok(())
    }

    fn finish(self, file: &SourceLocation) -> Result<Self, InputError> {
        if self.corners.0.is_empty() { Ok(self) } else { Err(unfinished_fence(file)) }
    }
}

fn unfinished_fence(place: &SourceLocation) -> InputError {
    place.error("a fence has fewer corners than it says").help("save the plan again")
}

pub(crate) fn is_plan(root: &Value) -> bool {
    root["mission"]["items"].is_array() || root["groundStation"].is_string()
}

pub(crate) fn plan(root: &Value, path: &Path) -> Result<MavlinkPlan, InputError> {
    let (mut plan, file) = (MavlinkPlan::new(path), SourceLocation::file(path));
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let number = |value: &Value| number::of_json(value).unwrap_or(f64::NAN);
    let point = |pair: &Value| GeoPoint { lat: number(&pair[0]), lon: number(&pair[1]) };
    let mission = root.get("mission").unwrap_or(root);
    plan.add_items(&list(&mission["items"]), "", &file)?;
    let home = &mission["plannedHomePosition"];
    let home = home.get("coordinate").unwrap_or(home);
    plan.home = Some((point(home), number(&home[2]))).filter(|(place, _)| place.is_valid());

    // Version 1 has one polygon, which keeps the vehicle in.
    let fences = root.get("geoFence").unwrap_or(root);
    let first = Some(fences).filter(|fences| !list(&fences["polygon"]).is_empty()).cloned();
    for fence in [list(&fences["polygons"]), list(&fences["circles"])].concat().into_iter().chain(first) {
        let (count, keeps_in) = (plan.fences.len() + 1, fence["inclusion"].as_bool().unwrap_or(true));
        let fence = match fence.get("circle") {
            Some(circle) => {
                Geofence::circle(count, keeps_in, point(&circle["center"]), number(&circle["radius"]))
            }
            None => Geofence::polygon(count, keeps_in, list(&fence["polygon"]).iter().map(point).collect()),
        };
        plan.fences.push(fence.map_err(|error| error.or_at(&file))?);
        plan.account.add_used(1);
    }
    plan.account.leave_out(list(&root["rallyPoints"]["points"]).len(), "rally points", || None);
    plan.finish(&file)
}

/// Read as a plain table, such a file would give its home and its commands for points.
pub(crate) fn is_waypoints(text: &str) -> bool {
    text.lines()
        .take(5)
        .any(|line| line.trim_start_matches(['"', ' ']).to_uppercase().starts_with(WAYPOINTS_HEADER))
}

pub(crate) fn waypoints(text: &str, path: &Path) -> Result<MavlinkPlan, InputError> {
    let (mut plan, file) = (MavlinkPlan::new(path), SourceLocation::file(path));
    let mut rows =
        (1..).zip(text.lines()).skip_while(|(_, row)| !row.to_uppercase().contains(WAYPOINTS_HEADER));
    // In version 110 the first item is the home position, which is not driven to. Version 120 has none.
    let has_home = rows.next().is_some_and(|(_, header)| !header.contains("120"));
    for (line, row) in
        rows.filter(|(_, row)| row.contains(char::is_alphanumeric) && !row.trim_start().starts_with('#'))
    {
        let place = file.at_line(line, row);
        let row = row.split('#').next().unwrap_or_default();
        let mut cells: Vec<&str> = row.split_whitespace().collect();
        if cells.len() < 11 || cells[0].ends_with([',', ';']) {
            cells =
                row.split([';', '|'].into_iter().find(|mark| row.contains(*mark)).unwrap_or(',')).collect();
        }
        while cells.pop_if(|cell| cell.trim().is_empty()).is_some() {}
        let numbers: Vec<f64> = cells.iter().map(|cell| number::parse(cell).unwrap_or(f64::NAN)).collect();
        let (Some(&[index, _, frame, id, a, b, c, d, lat, lon, height]), true) =
            (numbers.first_chunk(), numbers.len() <= 12)
        else {
            return Err(not_an_item(&place));
        };
        if (index + frame + id).is_nan() {
            return Err(not_an_item(&place));
        } else if index == 0.0 && has_home && !FENCES.contains(&(id as u32)) {
            plan.home = Some((GeoPoint { lat, lon }, height)).filter(|(place, _)| place.is_valid());
            plan.leave_out("home", &format!("line {line}"), false);
        } else {
            let (parameters, label) = ([a, b, c, d, lat, lon, height], format!("line {line}"));
            plan.add(&MavlinkItem { id: id as u32, frame: frame as u32, parameters, label }, &place)?;
        }
    }
    plan.finish(&file)
}

fn not_an_item(place: &SourceLocation) -> InputError {
    place
        .error("this is not a mission item")
        .help("it has 12 numbers: index, current, frame, command, four parameters, lat, lon, height and autocontinue")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keep_in_fences_of_several_groups_are_refused() {
        let circle = |group: u32| format!("0\t0\t0\t5003\t50\t{group}\t0\t0\t47.1\t-88.5\t0\t1\n");
        let read =
            |group| waypoints(&format!("QGC WPL 110\n{}{}", circle(0), circle(group)), Path::new("plan"));
        assert_eq!(read(0).map(|plan| plan.fences.len()).ok(), Some(2));
        assert!(read(1).is_err_and(|error| error.message.contains("several groups")));
    }
}
