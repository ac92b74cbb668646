//! What the page can ask, and who answers.

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, SET_COOKIE, X_CONTENT_TYPE_OPTIONS};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use config::{InputError, InputErrors};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::planning::MissionEditor;
use crate::running::RunManager;
use crate::{AccessControl, RunCommand, files, page, past_runs};

const LARGEST_REQUEST: usize = 32 << 20;

struct ServerState {
    gate: AccessControl,
    planner: MissionEditor,
    runs: RunManager,
}

type SharedServerState = State<Arc<ServerState>>;

#[derive(Deserialize)]
struct FileNameQuery {
    path: PathBuf,
}

/// Serves for as long as the process lasts, which from now on keeps to the present folder.
pub fn serve(listener: TcpListener, gate: AccessControl, launcher: RunCommand) -> Result<(), InputError> {
    config::confine()?;
    let console =
        Arc::new(ServerState { gate, planner: MissionEditor::default(), runs: RunManager::new(launcher) });
    let routes = Router::new()
        .merge(page::routes())
        .route("/api/missions", call(|_, _: Value| Ok(missions())))
        .route("/api/open", call(|_, FileNameQuery { path }| Ok(json!(files::open(path)?))))
        .route("/api/save", call(|_, mission| Ok(json!({ "stamp": files::save(&mission)? }))))
        .route("/api/check", call(|console, mission| console.planner.check(&mission)))
        .route("/api/backdrop", call(|console, view| console.planner.backdrop(&view)))
        .route("/api/change", call(|console, change| console.planner.change(&change)))
        .route("/api/rasters", call(|_, _: Value| Ok(json!({ "rasters": files::rasters() }))))
        .route("/api/plan", call(|console, wish| console.planner.plan(&wish)))
        .route("/api/import", post(import))
        .route("/api/export", post(export))
        .route("/api/start", call(|console, order| console.runs.start(&order)))
        .route("/api/request", call(|console, request| console.runs.request(&request)))
        .route("/api/station", call(|console, engagement| console.runs.engage(engagement)))
        .route("/api/news", call(|console, known| Ok(console.runs.news(&known))))
        .route("/api/runs", call(|_, _: Value| Ok(past_runs::list().into())))
        .route("/report", get(report))
        .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
        .layer(from_fn_with_state(console.clone(), guard))
        .with_state(console);
    let served = tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|runtime| {
        listener.set_nonblocking(true)?;
        runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })
    });
    served.map_err(|error| InputError::new(format!("cannot serve the console: {error}")))
}

async fn guard(State(console): SharedServerState, request: Request, next: Next) -> Response {
    let address = request.uri();
    let response =
        match console.gate.admit(address.path(), address.query().unwrap_or_default(), request.headers()) {
            Ok(None) => next.run(request).await,
            Ok(Some(cookie)) => ([(SET_COOKIE, cookie)], Redirect::to("/")).into_response(),
            Err(refusal) => refusal.into_response(),
        };
    ([(CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff")], response).into_response()
}

/// A route that takes JSON and gives JSON.
fn call<Question: DeserializeOwned + Send + 'static>(
    answer: fn(&ServerState, Question) -> Result<Value, InputErrors>,
) -> MethodRouter<Arc<ServerState>> {
    post(move |State(console): SharedServerState, Json(question)| {
        aside(move || answer(&console, question).map(Json))
    })
}

/// Reading files and drawing maps take time, so all work is done off the thread that serves.
async fn aside<T: IntoResponse + Send + 'static>(
    work: impl FnOnce() -> Result<T, InputErrors> + Send + 'static,
) -> Response {
    match tokio::task::spawn_blocking(work).await {
        Ok(Ok(answer)) => answer.into_response(),
        Ok(Err(errors)) => (StatusCode::BAD_REQUEST, Json(json!({ "errors": errors }))).into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}

fn missions() -> Value {
    let files: Vec<_> = files::missions().iter().filter_map(|path| path.to_str().map(String::from)).collect();
    let bundled: Vec<_> = missions::BUNDLED.iter().map(|(name, _)| name).collect();
    json!({ "files": files, "bundled": bundled, "formats": terrain_data::routes::FORMATS })
}

async fn import(
    State(console): SharedServerState,
    Query(FileNameQuery { path }): Query<FileNameQuery>,
    content: Bytes,
) -> Response {
    aside(move || console.planner.import(&path, &content).map(Json)).await
}

async fn export(
    State(console): SharedServerState,
    Json(route): Json<crate::planning::RouteExport>,
) -> Response {
    aside(move || console.planner.export(&route)).await
}

/// A report is only a file that someone has put there, so it gets an origin of its own.
async fn report(Query(FileNameQuery { path }): Query<FileNameQuery>) -> Response {
    aside(move || Ok(([(CONTENT_SECURITY_POLICY, "sandbox allow-scripts")], Html(past_runs::page(&path)?))))
        .await
}
