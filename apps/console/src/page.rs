//! The page, which is inside the program and asks for nothing from outside.

use axum::Router;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::routing::get;
use reports::kit::{DRAWING_SCRIPT, STYLE};

const POLICY: &str = "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; form-action 'none'";
const SCRIPTS: [&str; 12] = [
    DRAWING_SCRIPT,
    include_str!("../page/shell.js"),
    include_str!("../page/chart.js"),
    include_str!("../page/editor.js"),
    include_str!("../page/risk.js"),
    include_str!("../page/drawing.js"),
    include_str!("../page/log.js"),
    include_str!("../page/station.js"),
    include_str!("../page/flying.js"),
    include_str!("../page/cockpit.js"),
    include_str!("../page/run.js"),
    include_str!("../page/start.js"),
];

pub(crate) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let file = |kind: &str, content: String| {
        let headers =
            [(CONTENT_TYPE, format!("{kind}; charset=utf-8")), (CONTENT_SECURITY_POLICY, POLICY.into())];
        get((headers, content))
    };
    Router::new()
        .route("/", file("text/html", include_str!("../page/index.html").into()))
        .route("/console.css", file("text/css", [STYLE, include_str!("../page/console.css")].concat()))
        .route("/console.js", file("text/javascript", SCRIPTS.concat()))
}
