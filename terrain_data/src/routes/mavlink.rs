//! MAVLink missions: QGroundControl's `.plan`, and the `.waypoints` text that Mission Planner writes too.

use input::{Fault, Place};
use serde_json::Value;

use super::line::{Line, point};
use super::number;

const WAYPOINTS_HEADER: &str = "QGC WPL";

// MAV_CMD and MAV_FRAME, from MAVLink's common.xml.
const WAYPOINT_COMMANDS: [u32; 2] = [16, 82];
/// The others that move a vehicle or change the order of its waypoints.
const MOVING_COMMANDS: [(u32, &str); 10] = [
    (17, "loiter"),
    (18, "loiter"),
    (19, "loiter"),
    (20, "return to launch"),
    (21, "landing"),
    (22, "take-off"),
    (31, "loiter"),
    (84, "take-off"),
    (85, "landing"),
    (177, "jump"),
];
const LOCAL_FRAMES: [u32; 8] = [1, 4, 7, 8, 9, 12, 20, 21];

#[derive(Default)]
struct Mission {
    line: Line,
    left_out: Vec<String>,
}

impl Mission {
    fn add(
        &mut self,
        command: f64,
        frame: f64,
        position: Option<(f64, f64)>,
        place: Place,
    ) -> Result<(), Fault> {
        if !WAYPOINT_COMMANDS.contains(&(command as u32)) {
            let moving = MOVING_COMMANDS.iter().find(|(known, _)| *known == command as u32);
            self.left_out.extend(moving.map(|(_, name)| (*name).to_owned()));
            return Ok(());
        }
        let number = self.line.points.len() + 1;
        match position {
            _ if LOCAL_FRAMES.contains(&(frame as u32)) => {
                return Err(place
                    .fault(format!("waypoint {number} is in the local frame {frame}"))
                    .help("plan it in a global frame"));
            }
            // This means "where the vehicle is": only the height changes.
            Some((0.0, 0.0)) => {}
            Some((lat, lon)) => self.line.points.push(point(lon, lat, place)),
            None => {
                return Err(place
                    .fault(format!("waypoint {number} has no position"))
                    .help("save the plan again"));
            }
        }
        Ok(())
    }

    fn add_items(&mut self, items: &[Value], file: &Place) -> Result<(), Fault> {
        for item in items {
            let pair = |list: &Value, first: usize| {
                number::of_json(&list[first]).zip(number::of_json(&list[first + 1]))
            };
            let kind = item["complexItemType"].as_str();
            match (number::of_json(&item["command"]), item["TransectStyleComplexItem"]["Items"].as_array()) {
                (Some(command), _) => {
                    // Before version 2 of the format, the position had a key of its own.
                    let position = pair(&item["coordinate"], 0).or(pair(&item["params"], 4));
                    self.add(
                        command,
                        number::of_json(&item["frame"]).unwrap_or(0.0),
                        position,
                        file.clone(),
                    )?;
                }
                (None, Some(nested)) if !nested.is_empty() => self.add_items(nested, file)?,
                _ if matches!(kind, None | Some("survey" | "CorridorScan")) => {
                    let fault =
                        file.fault(format!("a {} of this plan holds no waypoints", kind.unwrap_or("step")));
                    return Err(fault.help("open the plan in QGroundControl 4 or later, and save it again"));
                }
                _ => self.left_out.extend(kind.map(str::to_owned)),
            }
        }
        Ok(())
    }

    fn finish(mut self, file: &Place) -> Vec<Line> {
        self.left_out.sort();
        self.left_out.dedup();
        if !self.left_out.is_empty() {
            let warning =
                file.fault(format!("only waypoints make the route; left out: {}", self.left_out.join(", ")));
            self.line.warnings.push(warning.help("add a waypoint wherever the vehicle must pass"));
        }
        vec![self.line]
    }
}

pub(super) fn plan(items: &[Value], file: &Place) -> Result<Vec<Line>, Fault> {
    let mut mission = Mission::default();
    mission.add_items(items, file)?;
    Ok(mission.finish(file))
}

/// Read as a plain table, such a file would give its home and its commands for points.
pub(super) fn is_waypoints(text: &str) -> bool {
    text.lines().take(5).any(|line| line.trim_start_matches(['"', ' ']).starts_with(WAYPOINTS_HEADER))
}

pub(super) fn waypoints(text: &str, file: &Place) -> Result<Vec<Line>, Fault> {
    let mut mission = Mission::default();
    let is_item = |row: &str| {
        row.contains(char::is_alphanumeric) && !row.starts_with('#') && !row.contains(WAYPOINTS_HEADER)
    };
    for (number, row) in (1..).zip(text.lines()).filter(|(_, row)| is_item(row.trim_start())) {
        let place = file.at_line(number, row);
        let row = row.split('#').next().unwrap_or_default();
        let mut cells: Vec<&str> = row.split_whitespace().collect();
        if cells.len() < 11 || cells[0].ends_with([',', ';']) {
            cells = row.split(if row.contains(';') { ';' } else { ',' }).collect();
        }
        match cells.iter().map(|cell| number::parse(cell)).collect::<Vec<_>>()[..] {
            // The first item is the home position, which is not driven to.
            [Some(0.0), ..] if cells.len() >= 11 => {}
            [Some(_), _, Some(frame), Some(command), _, _, _, _, lat, lon, _, ref rest @ ..]
                if rest.len() <= 1 =>
            {
                mission.add(command, frame, lat.zip(lon), place)?;
            }
            _ => {
                return Err(place.fault("this is not a mission item").help(
                    "it has 12 numbers: index, current, frame, command, four parameters, lat, lon, height and autocontinue",
                ));
            }
        }
    }
    Ok(mission.finish(file))
}
