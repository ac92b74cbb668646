//! Waypoints in YAML or JSON: Nav2's list of latitudes and longitudes, or one list for x and one for y.

use config::{InputError, SourceLocation};
use serde_json::{Map, Value};

use super::line::{FileLine, Waypoint};
use crate::vector::{CoordinateAxes, Layer, Vertex};
use crate::{HeightFrame, headings, number};

/// The values of a waypoint: two coordinates, and any height.
type WaypointValues<'a> = ([&'a Value; 2], Option<(&'a Value, HeightFrame)>);

/// Each line is named by its key.
pub(super) fn lines(root: &Value, file: &SourceLocation) -> Result<Vec<FileLine>, InputError> {
    let mut lines = Vec::new();
    gather(root, "", file, &mut lines)?;
    if lines.is_empty() {
        return Err(file.error("found no waypoints in this file").help(
            "it needs a list of `{latitude, longitude}` or `{x, y}`, or two lists such as `waypoints_x` and `waypoints_y`",
        ));
    }
    Ok(lines)
}

fn gather(
    value: &Value,
    name: &str,
    file: &SourceLocation,
    lines: &mut Vec<FileLine>,
) -> Result<(), InputError> {
    let children: Vec<(&str, &Value)> = match value {
        Value::Array(items) => {
            items.iter().map(|item| (item["name"].as_str().unwrap_or(name), item)).collect()
        }
        Value::Object(entries) => {
            lines.extend(paired_lists(entries, name, file)?);
            let own_name = value["name"].as_str();
            entries.iter().map(|(key, value)| (own_name.unwrap_or(key), value)).collect()
        }
        _ => return Ok(()),
    };
    let positions: Vec<_> = children.iter().map(|(_, child)| position(child, value.is_array())).collect();
    let found = positions.iter().flatten().count();
    // A list of waypoints holds nothing else. Named waypoints may have settings beside them.
    let is_line = if value.is_array() {
        found > 0
    } else {
        found >= 2 && children.iter().filter(|(_, child)| child.is_object()).count() == found
    };
    let Some((_, axes)) = positions.iter().flatten().next().filter(|_| is_line) else {
        return children.into_iter().try_for_each(|(name, child)| gather(child, name, file, lines));
    };
    let mut line = FileLine::new(name, Vec::new(), Layer::new("", axes.clone()));
    for (number, position) in
        (1..).zip(&positions).filter(|(_, position)| value.is_array() || position.is_some())
    {
        let same_kind =
            position.as_ref().filter(|(_, own)| std::mem::discriminant(own) == std::mem::discriminant(axes));
        line.points.push(pair(same_kind.map(|(pair, _)| *pair), number, name, file)?);
    }
    lines.push(line);
    Ok(())
}

/// The two values of a waypoint. Those of a pose are under `position`.
fn position(value: &Value, may_be_bare: bool) -> Option<(WaypointValues<'_>, CoordinateAxes)> {
    match value {
        Value::Array(items)
            if may_be_bare && (2..=4).contains(&items.len()) && number::of_json(&items[0]).is_some() =>
        {
            Some((
                ([&items[0], &items[1]], items.get(2).map(|z| (z, HeightFrame::Unstated))),
                CoordinateAxes::Unnamed,
            ))
        }
        Value::Object(entries) => {
            let plain: Vec<_> =
                entries.iter().filter(|(_, value)| !value.is_array() && !value.is_object()).collect();
            let keys = || plain.iter().map(|(key, _)| key.as_str());
            let height = headings::find_height(keys()).map(|(index, frame)| (plain[index].1, frame));
            let nested =
                || ["pose", "position"].into_iter().find_map(|key| position(entries.get(key)?, false));
            let own = headings::find_pair(keys()).filter(|pair| pair.rival.is_none());
            own.map(|pair| ((pair.indices.map(|index| plain[index].1), height), axes_of(&pair)))
                .or_else(nested)
        }
        _ => None,
    }
}

fn paired_lists(
    entries: &Map<String, Value>,
    name: &str,
    file: &SourceLocation,
) -> Result<Option<FileLine>, InputError> {
    let lists: Vec<_> =
        entries.iter().filter_map(|(key, value)| Some((key.as_str(), value.as_array()?))).collect();
    let Some(columns) = headings::find_pair(lists.iter().map(|(key, _)| *key)) else { return Ok(None) };
    let [(x_key, xs), (y_key, ys)] = columns.indices.map(|index| lists[index]);
    if let Some(rival) = columns.rival {
        let message = format!("the route may be in `{x_key}` and `{y_key}`, or in `{}`", lists[rival].0);
        return Err(file
            .error(message)
            .help("put each pair of lists under a key of its own, and choose by that name"));
    }
    if xs.len() != ys.len() {
        let message = format!("`{x_key}` has {} entries, and `{y_key}` {}", xs.len(), ys.len());
        return Err(file.error(message).help("give each point both its coordinates"));
    }
    let heights = headings::find_height(lists.iter().map(|(key, _)| *key));
    let height = |index: usize| heights.and_then(|(list, frame)| Some((lists[list].1.get(index)?, frame)));
    let points = xs
        .iter()
        .zip(ys)
        .enumerate()
        .map(|(index, (x, y))| pair(Some(([x, y], height(index))), index + 1, x_key, file));
    Ok(Some(FileLine::new(name, points.collect::<Result<_, _>>()?, Layer::new("", axes_of(&columns)))))
}

fn axes_of(pair: &headings::CoordinateColumns) -> CoordinateAxes {
    if pair.is_in_degrees { CoordinateAxes::Degrees } else { CoordinateAxes::Named }
}

fn pair(
    values: Option<WaypointValues>,
    number: usize,
    list: &str,
    file: &SourceLocation,
) -> Result<Waypoint, InputError> {
    match values.map(|(pair, height)| (pair.map(number::of_json), height)) {
        Some(([Some(x), Some(y)], height)) => {
            let z = height.and_then(|(z, _)| number::of_json(z)).unwrap_or(f64::NAN);
            let frame = height.map(|(_, frame)| frame).unwrap_or_default();
            Ok(Waypoint { at: Vertex::new(x, y, z), frame, line: 0, is_waypoint: true })
        }
        _ => {
            let of_list = if list.is_empty() { String::new() } else { format!(" of `{list}`") };
            Err(file
                .error(format!("point {number}{of_list} is not a whole position"))
                .help("give it two numbers, under the same keys as the others"))
        }
    }
}
