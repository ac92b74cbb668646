//! The `.msg` text of any type in the sourced ROS 2, which lets other programs read a record.

use std::path::PathBuf;

/// That of the type, followed by that of every type it uses. `None` if a file is not installed.
pub fn of(message_type: &str) -> Option<String> {
    let (mut names, mut whole) = (vec![message_type.replace("/msg/", "/")], String::new());
    for index in 0.. {
        let Some(name) = names.get(index).cloned() else { break };
        let (package, own) = name.split_once('/')?;
        let text = read(package, own)?;
        for used in text.lines().filter_map(|line| used_type(line, package)) {
            if !names.contains(&used) {
                names.push(used);
            }
        }
        if index > 0 {
            whole += &format!("\n{}\nMSG: {name}\n", "=".repeat(80));
        }
        whole += &text;
    }
    Some(whole)
}

fn read(package: &str, name: &str) -> Option<String> {
    let file =
        |prefix: PathBuf| std::fs::read_to_string(prefix.join(format!("share/{package}/msg/{name}.msg")));
    std::env::split_paths(&std::env::var_os("AMENT_PREFIX_PATH")?).find_map(|prefix| file(prefix).ok())
}

/// The name of a message begins with a capital, and that of a primitive type does not.
fn used_type(line: &str, own_package: &str) -> Option<String> {
    let word = line.split('#').next()?.split_whitespace().next()?.split(['[', '<']).next()?;
    let (package, name) = word.split_once('/').unwrap_or((own_package, word));
    name.starts_with(char::is_uppercase).then(|| format!("{package}/{name}"))
}
