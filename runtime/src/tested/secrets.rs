//! Taking passwords and tokens out of a command, since reports are passed round.

use regex_lite::{Captures, Regex};

const HIDDEN: &str = "***";
/// Parts of the name of a variable, a flag or a key whose value is a secret.
const SECRET_NAME: &str = r"[\w.-]*(?:token|secret|passw|passphrase|pwd|credential|auth|cookie|signature|apikey|licen[sc]e)[\w.-]*|(?:[\w.-]*[_.-])?(?:key|keys|pass|pw|pat|sig|psk|dsn|pin)(?:[_.-][\w.-]*)?|\w+(?-i:Key|Pass)";
/// One word of the shell.
const VALUE: &str = r#"(?:"(?:\\.|[^"])*"|'[^']*'|\\.|[^\s"'])+"#;

fn replace(text: &str, pattern: &str) -> String {
    let pattern = Regex::new(pattern).expect("the patterns are valid");
    pattern.replace_all(text, format!("${{before}}{HIDDEN}${{after}}")).into()
}

pub(super) fn without_passwords_in_addresses(text: &str) -> String {
    replace(text, r#"(?<before>://)[^/\s"']+(?<after>@)"#)
}

/// A shell command with `***` for all that its name, its place, its look or the environment shows to be a secret.
pub fn without_secrets(command: &str) -> String {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    without_values(command, variables)
}

fn without_values(command: &str, variables: impl Iterator<Item = (String, String)>) -> String {
    let secret_name = Regex::new(&format!("(?i)^(?:{SECRET_NAME})$")).expect("the pattern is valid");
    let is_secret = |(name, value): &(String, String)| {
        secret_name.is_match(name) && value.len() >= 6 && !std::path::Path::new(value).exists()
    };
    let text =
        variables.filter(is_secret).fold(command.to_owned(), |text, (_, value)| text.replace(&value, HIDDEN));
    let patterns = [
        format!(r#"(?i)(?<before>(?:authorization["']?\s*:\s*\w+|bearer)\s+){VALUE}"#),
        format!(r#"(?i)(?<before>(?:^|[^\w.-])(?:{SECRET_NAME})\\?["']?(?::=|=|\s*:\s*))\\?{VALUE}"#),
        format!(r"(?i)(?<before>(?:^|\s)-(?:{SECRET_NAME})\s+){VALUE}"),
        format!(r"(?<before>\s(?:-u|--user)[\s=]+[^\s:]+:){VALUE}"),
        format!(r"(?<before>(?:sshpass|login|mysql|mosquitto\w*)\b[^;&|]*?\s-[pP]\s*){VALUE}"),
    ];
    let text =
        patterns.iter().fold(without_passwords_in_addresses(&text), |text, pattern| replace(&text, pattern));
    // A long mixture of letters and digits is a token, unless it is said to be the digest of an image.
    let long_word = Regex::new(r"(sha256:)?[A-Za-z0-9+]{20,}").expect("the pattern is valid");
    let hide = |found: &Captures| {
        let is_token = found.get(1).is_none() && found[0].contains(|letter: char| letter.is_ascii_digit());
        if is_token { HIDDEN.to_owned() } else { found[0].to_owned() }
    };
    long_word.replace_all(&text, hide).into()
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
            "./stack --keyframes 5 --compass on --bypass=no",
        ] {
            assert_eq!(shown(command), command);
        }
    }
}
