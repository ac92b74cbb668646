//! Taking passwords and tokens out of a command, since reports are passed round.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

const HIDDEN: &str = "***";
/// The name of a variable, a flag or a key whose value is a secret: for certain, and most likely.
const SURE_NAME: &str = r"[\w.-]*(?:token|secret|passw|passphrase)[\w.-]*|bearer";
const LIKELY_NAME: &str = r"[\w.-]*(?:pwd|credential|auth|cookie|signature|apikey|licen[sc]e)[\w.-]*|(?:[\w.-]*[_.-])?(?:keys?|pass|pw|pat|sig|psk|dsn|pin)(?:[_.-][\w.-]*)?|\w+(?-i:Key|Pass)";
/// These take a password after `-p`.
const PROGRAMS_WITH_PASSWORDS: [&str; 5] = ["sshpass", "login", "mysql", "mosquitto_pub", "mosquitto_sub"];

struct Patterns {
    variable: Regex,
    /// A whole word, after which comes a secret.
    flag: Regex,
    /// Within a word, all after it is hidden.
    key: Regex,
    address: Regex,
    long_word: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let regex = |pattern: &str| Regex::new(pattern).expect("the patterns are valid");
    let (name, flag) =
        (format!("(?:{SURE_NAME}|{LIKELY_NAME})"), format!("(?:{SURE_NAME}|-+(?:{LIKELY_NAME}))"));
    Patterns {
        variable: regex(&format!("(?i)^{name}$")),
        flag: regex(&format!("(?i)^(?:{flag}|{name}:)$")),
        key: regex(&format!(r#"(?i)(?:^|[^\w.-])(?:{name}["']?\s*(?::=|=|:)\s*|{flag}["']?[\s,]+)"#)),
        address: regex(
            r"(?<before>://)(?:[^/:@\s]+:\S*|[^/\s]+)@|(?<start>^|=)[^/:@=\s]+:\S*@(?<digest>sha256:)?",
        ),
        long_word: regex(r"(sha256:)?[A-Za-z0-9+/]{20,}"),
    }
});

/// The words of a shell command. One that the shell would refuse is split at its spaces.
pub(super) fn words_of(command: &str) -> Vec<String> {
    let words =
        shlex::split(command).unwrap_or_else(|| command.split_whitespace().map(String::from).collect());
    // A line that is continued leaves an empty word.
    words.into_iter().filter(|word| !word.is_empty()).collect()
}

pub(super) fn without_passwords_in_addresses(text: &str) -> String {
    let hide = |found: &Captures| match found.name("before").or(found.name("start")) {
        Some(before) if found.name("digest").is_none() => format!("{}{HIDDEN}@", before.as_str()),
        _ => found[0].to_owned(),
    };
    PATTERNS.address.replace_all(text, hide).into()
}

/// A shell command with `***` for all that its name, its place, its look or the environment shows to be a secret.
pub fn without_secrets(command: &str) -> String {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    without_values(command, variables)
}

fn without_values(command: &str, variables: impl Iterator<Item = (String, String)>) -> String {
    let is_secret = |(name, value): &(String, String)| {
        PATTERNS.variable.is_match(name) && value.len() >= 5 && value != "false" && !Path::new(value).exists()
    };
    in_command(
        &variables
            .filter(is_secret)
            .fold(command.to_owned(), |text, (_, value)| text.replace(&value, HIDDEN)),
    )
}

fn in_command(command: &str) -> String {
    let words = words_of(command);
    let hide = |(index, word): (usize, &String)| {
        let earlier = &words[..index];
        let takes_password = earlier.iter().any(|it| PROGRAMS_WITH_PASSWORDS.contains(&it.as_str()));
        match earlier.last().map_or("", String::as_str) {
            flag if PATTERNS.flag.is_match(flag) && !Path::new(flag).exists() => HIDDEN.into(),
            "-p" | "-P" if takes_password => HIDDEN.into(),
            _ if takes_password && word.len() > 2 && word.starts_with("-p") => format!("-p{HIDDEN}"),
            "-u" | "--user" if word.contains(':') => HIDDEN.into(),
            "-c" | "-lc" | "-ec" if word.len() < command.len() => in_command(word),
            _ => in_word(word),
        }
    };
    let shown: Vec<String> = words.iter().enumerate().map(hide).collect();
    // What is not a word, such as a comment, has not been looked at.
    if shown == words && !command.contains('#') {
        return command.into();
    }
    let quoted = |word: &String| match word
        .contains(|letter: char| letter.is_whitespace() || "'\"".contains(letter))
    {
        true => format!("'{}'", word.replace('\'', r"'\''")),
        false => word.clone(),
    };
    shown.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

fn in_word(word: &str) -> String {
    let word = without_passwords_in_addresses(word);
    let key = PATTERNS.key.find(&word).filter(|key| key.end() < word.len());
    let word = key.map_or(word.clone(), |key| format!("{}{HIDDEN}", &word[..key.end()]));
    // A long mixture of letters and digits is a token, unless it is a path, or the digest of an image.
    let hide = |found: &Captures| {
        let (text, has_digit) =
            (&found[0], |text: &str| text.contains(|letter: char| letter.is_ascii_digit()));
        let is_base64 = has_digit(text) && 4 * text.matches(char::is_uppercase).count() > text.len();
        let is_token = is_base64 || text.split('/').any(|part| part.len() >= 20 && has_digit(part));
        if is_token && found.get(1).is_none() { HIDDEN.to_owned() } else { text.to_owned() }
    };
    PATTERNS.long_word.replace_all(&word, hide).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(command: &str) -> String {
        let variables = [("CI_JOB_TOKEN", "from-the-job"), ("PWD", "/"), ("HOME", "hunter")];
        without_values(command, variables.into_iter().map(|(name, value)| (name.into(), value.into())))
    }

    #[test]
    fn a_secret_is_hidden_however_it_is_passed() {
        for command in [
            "API_TOKEN=hunter2 ./stack",
            "NTRIP_PASS='a hunter2 b' ./stack",
            "./stack --password hunter2",
            "./stack --api-key=hunter2",
            "./stack --key \"x hunter2\"",
            "ros2 launch a b.py ntrip_password:=hunter2",
            "sh -c 'AWS_SECRET_ACCESS_KEY=hunter2 ./stack'",
            "./stack ntrip://me:hunter2@caster:2101/mount",
            "./stack 'https://maps/tiles?x=1&access_token=hunter2'",
            "curl -H 'Authorization: Basic hunter2' x",
            "curl -u me:hunter2 x",
            "sshpass -p hunter2 ssh robot",
            r#"./stack --config '{"apiKey": "hunter2"}'"#,
            "./stack --password \\\n  hunter2",
            r#"./stack "--password" "hunter2""#,
            r#"./stack '["--password","hunter2"]'"#,
            r#"sh -c "true --password \"aa hunter2\"""#,
            r#"./stack -p "ntrip_password: hunter2" --ros-args -p "password:=a hunter2""#,
            "./stack ntrip://bob:hunter2/x@caster.example/MP",
            "./stack wJalrXUtnFEMI/hunter2/bPxRfiCYEXAMPLEKEY",
            "scp bob:hunter2@host.example:/x .",
            "./stack --param password hunter2",
            "./stack --token 'hunter2",
            "./stack ghp_hunter2AbCdEfGhIjKlMnOpQrSt",
        ] {
            assert!(
                !shown(command).contains("hunter2") && shown(command).contains(HIDDEN),
                "{}",
                shown(command)
            );
        }
        assert_eq!(shown("./stack from-the-job"), "./stack ***");
    }

    #[test]
    fn what_tells_stacks_apart_is_kept() {
        for command in [
            "ROS_DOMAIN_ID=7 python3 examples/reference_stack navigate --vehicle hunter",
            "ros2 launch nav2_bringup navigation_launch.py params_file:=/ws/nav2.yaml use_sim_time:=true",
            "docker run -p 9090:9090 stack@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
            "docker run stack:1.2@sha256:9f86d081884c7d659a2feaa0c55ad015 /home/robot/ws/install/nav2/share/maps/yard2.yaml",
            "./stack --keyframes 5 --compass on --bypass=no",
        ] {
            assert_eq!(shown(command), command);
        }
    }
}
