//! Who may use the console: its own page, under a name of this machine, and beyond loopback only with the token.

use std::net::{IpAddr, SocketAddr};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use config::InputError;

/// What a request is checked against.
pub struct AccessControl {
    /// Beside addresses and `localhost`. Any other name could be made to lead here by whoever owns it.
    names: Vec<String>,
    token: Option<String>,
    /// Cookies know no ports, so each console has its own.
    cookie: String,
}

pub(crate) type AccessRefusal = (StatusCode, &'static str);

impl AccessControl {
    /// For a server at an address. Beyond loopback, a token is made up unless one is given.
    pub fn new(address: SocketAddr, names: Vec<String>, token: Option<String>) -> Result<Self, InputError> {
        let is_fit = |token: &String| {
            token.len() >= 16 && token.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
        };
        let token =
            match token {
                Some(token) if !is_fit(&token) => Err(InputError::new("this token will not do")
                    .help("use at least 16 letters, digits, `-` or `_`"))?,
                None if !address.ip().is_loopback() => {
                    let mut bytes = [0; 16];
                    getrandom::fill(&mut bytes)
                        .map_err(|error| InputError::new(format!("cannot make a token: {error}")))?;
                    Some(format!("{:032x}", u128::from_le_bytes(bytes)))
                }
                token => token,
            };
        Ok(Self { names, token, cookie: format!("fieldtrial_{}", address.port()) })
    }

    /// The path that opens the page.
    pub fn entrance(&self) -> String {
        self.token.as_ref().map_or("/".into(), |token| format!("/?token={token}"))
    }

    /// Lets a request in. One that has the token in its address is given a cookie to set.
    pub(crate) fn admit(
        &self,
        path: &str,
        query: &str,
        headers: &HeaderMap,
    ) -> Result<Option<String>, AccessRefusal> {
        let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST.as_str()).unwrap_or_default();
        if !host.parse().is_ok_and(|authority: Authority| self.is_own(authority.host())) {
            return Err((
                StatusCode::FORBIDDEN,
                "The console is not known by this name. Add it with --host-name.",
            ));
        }
        let is_foreign = text(header::ORIGIN.as_str())
            .is_some_and(|origin| origin.split_once("://").is_none_or(|(_, authority)| authority != host));
        // A link from elsewhere may open the page, which by itself does nothing.
        let is_embedded = path != "/" && text("sec-fetch-site").is_some_and(|site| site.ends_with("-site"));
        if is_foreign || is_embedded {
            return Err((StatusCode::FORBIDDEN, "The console answers only its own page."));
        }
        let Some(token) = &self.token else { return Ok(None) };
        // Hashes are compared in constant time.
        let holds = |pairs: &str, name: &str| {
            let mut values =
                pairs.split(['&', ';']).filter_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='));
            values.any(|value| blake3::hash(value.as_bytes()) == blake3::hash(token.as_bytes()))
        };
        if holds(query, "token") {
            Ok(Some(format!("{}={token}; Path=/; HttpOnly; SameSite=Lax", self.cookie)))
        } else if holds(text(header::COOKIE.as_str()).unwrap_or_default(), &self.cookie) {
            Ok(None)
        } else {
            Err((StatusCode::UNAUTHORIZED, "Open the address that the console printed, with its token."))
        }
    }

    fn is_own(&self, host: &str) -> bool {
        let mut names = self.names.iter().map(String::as_str).chain(["localhost"]);
        host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || names.any(|name| name.eq_ignore_ascii_case(host))
    }
}
