//! The services that control a run: what each request asks, and how its answer is worded.

use messages::geometry_msgs::{Pose, Twist};
use messages::std_msgs::Header;
use serde_json::{Value, json};

use crate::RealTimeFactor;

/// A service under `/fieldtrial/`.
pub struct ControlService {
    pub name: &'static str,
    pub service_type: &'static str,
    read: fn(&Value) -> Result<ServiceRequest, ServiceError>,
}

pub enum ServiceRequest {
    Play,
    Pause,
    Step(u64),
    Reset,
    SetRate(RealTimeFactor),
    GetState,
    GetFeatures,
    GetEntity(String),
    SetEntity(String, TeleportTarget),
}

/// What `set_entity_state` does to a vehicle.
pub enum TeleportTarget {
    /// It is set down at rest, at a pose in this frame.
    At(String, Pose),
    Halted,
    Unchanged,
}

/// As `simulation_interfaces` numbers them.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum SimulationState {
    #[default]
    Stopped = 0,
    Playing = 1,
    Paused = 2,
}

pub enum ServiceResponse {
    Done,
    State(SimulationState),
    Features { resets: bool, has_truth: bool },
    Entity(Header, Pose, Twist),
}

/// A code of `simulation_interfaces`, and why.
pub struct ServiceError(u8, String);

impl ServiceError {
    pub fn unsupported(cause: impl Into<String>) -> Self {
        Self(0, cause.into())
    }

    pub fn not_found(cause: impl Into<String>) -> Self {
        Self(2, cause.into())
    }

    pub fn failed(cause: impl Into<String>) -> Self {
        Self(4, cause.into())
    }
}

const fn service(
    name: &'static str,
    service_type: &'static str,
    read: fn(&Value) -> Result<ServiceRequest, ServiceError>,
) -> ControlService {
    ControlService { name, service_type, read }
}

const TRIGGER: &str = "std_srvs/srv/Trigger";
const SET_PARAMETERS: &str = "rcl_interfaces/srv/SetParameters";

pub const SERVICES: [ControlService; 12] = [
    service("start", TRIGGER, |_| Ok(ServiceRequest::Play)),
    service("pause", TRIGGER, |_| Ok(ServiceRequest::Pause)),
    service("step", TRIGGER, |_| Ok(ServiceRequest::Step(1))),
    service("reset", TRIGGER, |_| Ok(ServiceRequest::Reset)),
    service("set_parameters", SET_PARAMETERS, set_rate),
    service("get_simulator_features", "simulation_interfaces/srv/GetSimulatorFeatures", |_| {
        Ok(ServiceRequest::GetFeatures)
    }),
    service("get_simulation_state", "simulation_interfaces/srv/GetSimulationState", |_| {
        Ok(ServiceRequest::GetState)
    }),
    service("set_simulation_state", "simulation_interfaces/srv/SetSimulationState", set_state),
    service("step_simulation", "simulation_interfaces/srv/StepSimulation", |it| {
        Ok(ServiceRequest::Step(it["steps"].as_u64().unwrap_or(1)))
    }),
    service("reset_simulation", "simulation_interfaces/srv/ResetSimulation", reset),
    service("get_entity_state", "simulation_interfaces/srv/GetEntityState", |it| {
        Ok(ServiceRequest::GetEntity(entity(it)))
    }),
    service("set_entity_state", "simulation_interfaces/srv/SetEntityState", set_entity),
];

fn set_rate(request: &Value) -> Result<ServiceRequest, ServiceError> {
    let value = match request["parameters"].as_array().map(Vec::as_slice) {
        Some([parameter]) if parameter["name"] == "rate" => &parameter["value"],
        _ => Err(ServiceError::not_found("the one parameter is `rate`"))?,
    };
    let text = match value["string_value"].as_str().filter(|text| !text.is_empty()) {
        Some(text) => text.to_owned(),
        None => ["double_value", "integer_value"]
            .iter()
            .filter_map(|key| value[key].as_f64())
            .sum::<f64>()
            .to_string(),
    };
    text.parse()
        .map(ServiceRequest::SetRate)
        .map_err(|error: config::InputError| ServiceError::failed(error.to_string()))
}

fn set_state(request: &Value) -> Result<ServiceRequest, ServiceError> {
    const NOT_ALLOWED: u8 = 103;
    match request["state"]["state"].as_u64() {
        Some(0) => Ok(ServiceRequest::Reset),
        Some(1) => Ok(ServiceRequest::Play),
        Some(2) => Ok(ServiceRequest::Pause),
        _ => Err(ServiceError(
            NOT_ALLOWED,
            "a run can be stopped, playing or paused, and ends only with its mission".into(),
        )),
    }
}

fn reset(request: &Value) -> Result<ServiceRequest, ServiceError> {
    const STATE: u64 = 2;
    match request["scope"].as_u64().unwrap_or(0) {
        scope if scope == 0 || scope & STATE != 0 => Ok(ServiceRequest::Reset),
        _ => Err(ServiceError::unsupported("only the state can be reset; the clock never goes back")),
    }
}

fn entity(request: &Value) -> String {
    request["entity"].as_str().unwrap_or_default().into()
}

fn set_entity(request: &Value) -> Result<ServiceRequest, ServiceError> {
    const BAD_POSE: u8 = 101;
    // The request has no flags in Jazzy.
    let (state, is_set) = (&request["state"], |flag: &str| request[flag].as_bool());
    let mut rates =
        ["linear", "angular"].into_iter().filter_map(|part| state["twist"][part].as_object()).flatten();
    let sets_twist = is_set("set_twist") == Some(true);
    if is_set("set_twist") != Some(false) && rates.any(|(_, rate)| rate.as_f64() != Some(0.0)) {
        return Err(ServiceError::unsupported("a vehicle can only be set down at rest"));
    }
    let placement = match (is_set("set_pose").unwrap_or(!sets_twist), sets_twist) {
        (true, _) => {
            let pose = serde_json::from_value(state["pose"].clone())
                .map_err(|error| ServiceError(BAD_POSE, error.to_string()))?;
            TeleportTarget::At(state["header"]["frame_id"].as_str().unwrap_or_default().into(), pose)
        }
        (false, true) => TeleportTarget::Halted,
        (false, false) => TeleportTarget::Unchanged,
    };
    Ok(ServiceRequest::SetEntity(entity(request), placement))
}

impl ControlService {
    /// A client of rosbridge may list a request's values, in the order of its fields.
    pub fn request(&self, request: &Value) -> Result<ServiceRequest, ServiceError> {
        let Some(values) = request.as_array() else { return (self.read)(request) };
        let fields: &[&str] = match self.name {
            "set_parameters" => &["parameters"],
            "set_simulation_state" => &["state"],
            "step_simulation" => &["steps"],
            "reset_simulation" => &["scope"],
            "get_entity_state" => &["entity"],
            "set_entity_state" => &["entity", "state", "set_pose", "set_twist", "set_acceleration"],
            _ => &[],
        };
        if values.len() > fields.len() {
            return Err(ServiceError::failed(format!("its request has {} fields", fields.len())));
        }
        (self.read)(&fields.iter().copied().zip(values.iter().cloned()).collect())
    }

    pub fn response(&self, outcome: Result<ServiceResponse, ServiceError>) -> Value {
        const OK: u8 = 1;
        let (code, cause) =
            outcome.as_ref().map_or_else(|ServiceError(code, cause)| (*code, cause.as_str()), |_| (OK, ""));
        let result = json!({ "result": code, "error_message": cause });
        match (self.service_type, &outcome) {
            (TRIGGER, _) => json!({ "success": code == OK, "message": cause }),
            (SET_PARAMETERS, _) => json!({ "results": [{ "successful": code == OK, "reason": cause }] }),
            (_, Ok(ServiceResponse::State(state))) => {
                json!({ "result": result, "state": { "state": *state as u8 } })
            }
            (_, Ok(ServiceResponse::Entity(header, pose, twist))) => {
                json!({ "result": result, "state": { "header": header, "pose": pose, "twist": twist } })
            }
            (_, Ok(ServiceResponse::Features { resets, has_truth })) => {
                // Getting and setting the state, pausing and stepping; resetting; getting and setting entities.
                let groups: [(bool, &[u16]); 3] =
                    [(true, &[24, 25, 26, 31, 32]), (*resets, &[20, 22]), (*has_truth, &[10, 11])];
                let features: Vec<_> =
                    groups.iter().filter(|(has, _)| *has).flat_map(|(_, codes)| *codes).collect();
                json!({ "features": { "features": features, "custom_info": "fieldtrial" } })
            }
            _ => json!({ "result": result }),
        }
    }
}
