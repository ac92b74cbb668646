//! Waypoints in YAML or JSON: Nav2's list of latitudes and longitudes, or one list for x and one for y.

use input::{Fault, Place};
use serde_json::{Map, Value};

use super::line::{Axes, Line, point};
use super::{columns, number};

/// Each line is named by its key.
pub(super) fn lines(root: &Value, file: &Place) -> Result<Vec<Line>, Fault> {
    let mut lines = Vec::new();
    gather(root, "", file, &mut lines)?;
    if lines.is_empty() {
        return Err(file.fault("found no waypoints in this file").help(
            "it needs a list of `{latitude, longitude}` or `{x, y}`, or two lists such as `waypoints_x` and `waypoints_y`",
        ));
    }
    Ok(lines)
}

fn gather(value: &Value, name: &str, file: &Place, lines: &mut Vec<Line>) -> Result<(), Fault> {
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
    let mut line = Line::new(name, Vec::new(), axes.clone());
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
fn position(value: &Value, may_be_bare: bool) -> Option<([&Value; 2], Axes)> {
    match value {
        Value::Array(items)
            if may_be_bare && (2..=4).contains(&items.len()) && number::of_json(&items[0]).is_some() =>
        {
            Some(([&items[0], &items[1]], Axes::Unnamed))
        }
        Value::Object(entries) => {
            let plain: Vec<_> =
                entries.iter().filter(|(_, value)| !value.is_array() && !value.is_object()).collect();
            let own = columns::find(plain.iter().map(|(key, _)| key.as_str()));
            let nested =
                || ["pose", "position"].into_iter().find_map(|key| position(entries.get(key)?, false));
            own.map(|columns| (columns.indices.map(|index| plain[index].1), columns.axes)).or_else(nested)
        }
        _ => None,
    }
}

fn paired_lists(entries: &Map<String, Value>, name: &str, file: &Place) -> Result<Option<Line>, Fault> {
    let lists: Vec<_> =
        entries.iter().filter_map(|(key, value)| Some((key.as_str(), value.as_array()?))).collect();
    let Some(columns) = columns::find(lists.iter().map(|(key, _)| *key)) else { return Ok(None) };
    let [(x_key, xs), (y_key, ys)] = columns.indices.map(|index| lists[index]);
    if let Some(rival) = columns.rival {
        let message = format!("the route may be in `{x_key}` and `{y_key}`, or in `{}`", lists[rival].0);
        return Err(file
            .fault(message)
            .help("put each pair of lists under a key of its own, and choose by that name"));
    }
    if xs.len() != ys.len() {
        let message = format!("`{x_key}` has {} entries, and `{y_key}` {}", xs.len(), ys.len());
        return Err(file.fault(message).help("give each point both its coordinates"));
    }
    let points = (1..).zip(xs.iter().zip(ys)).map(|(number, (x, y))| pair(Some([x, y]), number, x_key, file));
    Ok(Some(Line::new(name, points.collect::<Result<_, _>>()?, columns.axes)))
}

fn pair(
    values: Option<[&Value; 2]>,
    number: usize,
    list: &str,
    file: &Place,
) -> Result<input::Placed<nalgebra::Point2<f64>>, Fault> {
    match values.map(|values| values.map(number::of_json)) {
        Some([Some(x), Some(y)]) => Ok(point(x, y, file.clone())),
        _ => {
            let of_list = if list.is_empty() { String::new() } else { format!(" of `{list}`") };
            Err(file
                .fault(format!("point {number}{of_list} is not a whole position"))
                .help("give it two numbers, under the same keys as the others"))
        }
    }
}
