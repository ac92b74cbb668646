//! The sensors in a URDF's `<gazebo>` tags, as those of fieldtrial with their frames and their topics.

use std::f64::consts::TAU;
use std::path::Path;

use config::{InputError, Located, YamlDocument, xml};
use indexmap::IndexMap;
use nalgebra::{Isometry3, Point3, Quaternion, UnitQuaternion};
use roxmltree::Node;
use scenario::{FIXED_UNITS, SensorRosNames};
use sensors::{DefaultMounts, Sensor, SensorSpec};
use serde_json::{Value, json};

use super::ImportNotes;
use super::tree::LinkTree;

/// A `<sensor>`, in the words of a mission.
struct TranslatedSensor {
    preset: &'static str,
    keys: Value,
    /// What is not simulated as its tags say.
    assumed: Option<&'static str>,
    /// What the usual topic of an output has after the sensor's name, and the topic that Gazebo would use.
    topics: Vec<(&'static str, String)>,
}

/// The sensors and their ROS names, each by its name. One that cannot be simulated is left out, with a note.
pub(super) fn read(
    file: &xml::XmlFile,
    tree: &LinkTree,
    body_from_base: &Isometry3<f64>,
    notes: &mut ImportNotes,
) -> (IndexMap<String, Sensor>, IndexMap<String, SensorRosNames>) {
    const MOST_SENSORS: usize = 32;
    let (mut sensors, mut all_names) = (IndexMap::new(), IndexMap::<String, SensorRosNames>::new());
    let blocks = file.root().children().filter(|node| xml::is(*node, "gazebo"));
    for (block, tag) in blocks.flat_map(|block| xml::all(block, "sensor").map(move |tag| (block, tag))) {
        let (written, kind) =
            (tag.attribute("name").unwrap_or("sensor"), tag.attribute("type").unwrap_or_default());
        let link = block.attribute("reference").and_then(|name| tree.find(name));
        let built = match (link, translate(tag, kind)) {
            _ if sensors.len() == MOST_SENSORS => Err(format!("a vehicle can have {MOST_SENSORS} sensors")),
            (_, None) => Err(format!("its type `{kind}` is not simulated")),
            (None, _) => Err("its <gazebo> names no link of the robot".into()),
            (Some(link), Some(translated)) => pose_of(tag, link, tree)
                .and_then(|pose| Ok((link, pose, build(&translated, written, notes)?, translated))),
        };
        let (link, base_from_sensor, mut sensor, translated) = match built {
            Ok(built) => built,
            Err(cause) => {
                notes.assumed.push(format!("The sensor `{written}` is left out: {cause}."));
                continue;
            }
        };
        sensor.body_from_sensor = body_from_base * base_from_sensor;
        notes.assumed.extend(translated.assumed.map(|words| format!("The sensor `{written}` {words}.")));
        let frames =
            ["optical_frame_id", "gz_frame_id", "ignition_frame_id", "frame_id", "frame_name", "frameName"];
        let frames = frames.into_iter().filter_map(|key| tree.find(text(tag, key)?.trim_start_matches('/')));
        let is_free =
            |topic: &str| all_names.values().flat_map(|names| &names.topics).all(|(_, other)| other != topic);
        let topics = translated.topics.iter().filter_map(|(suffix, topic)| {
            Some(((*suffix).to_owned(), ros_topic(topic).filter(|it| is_free(it))?))
        });
        let names = SensorRosNames { frames: frames.chain([link]).collect(), topics: topics.collect() };
        let name = unused_name(written, &sensors);
        all_names.insert(name.clone(), names);
        sensors.insert(name, sensor);
    }
    if !sensors.is_empty() {
        notes.assumed.push(
            "Its own sensors see through its body, and have only the noise that their tags give.".into(),
        );
    }
    (sensors, all_names)
}

fn build(translated: &TranslatedSensor, name: &str, notes: &mut ImportNotes) -> Result<Sensor, String> {
    /// Those of a 4K camera.
    const MOST_RAYS: usize = 9_000_000;
    let attempt = |keys: &Value| {
        let mut keys = keys.clone();
        keys.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
        let document = YamlDocument::parse(
            &json!({ translated.preset: keys }).to_string(),
            Path::new("a sensor of a URDF"),
        )?;
        let spec: Located<SensorSpec> = document
            .decode()
            .map_err(|errors| errors.as_slice().first().cloned().unwrap_or(InputError::new("")))?;
        if spec.rays() > MOST_RAYS {
            return Err(InputError::new(format!("it has over {MOST_RAYS} rays or pixels")));
        }
        SensorSpec::build(&spec, &DefaultMounts { roof: Point3::origin(), front: Point3::origin() })
    };
    let mut plain = translated.keys.clone();
    let has_distortion = !plain["distortion"].take().is_null();
    let built = attempt(&translated.keys).or_else(|error| match attempt(&plain) {
        Ok(sensor) if has_distortion => {
            notes.assumed.push(format!(
                "The camera `{name}` has no distortion, because its own would fold the picture."
            ));
            Ok(sensor)
        }
        _ => Err(error),
    });
    built.map_err(|error: InputError| error.message)
}

/// One that fits into a ROS name.
fn unused_name(written: &str, before: &IndexMap<String, Sensor>) -> String {
    let name: String = written
        .chars()
        .take(56)
        .map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' })
        .collect();
    let name =
        if name.starts_with(|first: char| first.is_ascii_alphabetic()) { name } else { format!("s{name}") };
    let mut choices = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
    choices
        .find(|it| !before.contains_key(it) && FIXED_UNITS.iter().all(|(unit, _)| unit != it))
        .unwrap_or_default()
}

fn ros_topic(written: &str) -> Option<String> {
    let words: Vec<_> = written.split('/').filter(|word| !word.is_empty()).collect();
    let is_word = |word: &&str| {
        word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
            && !word.starts_with(|it: char| it.is_ascii_digit())
    };
    (!words.is_empty() && words.iter().all(is_word)).then(|| format!("/{}", words.join("/")))
}

/// The text of the first tag of a name, at any depth.
fn text(node: Node, name: &'static str) -> Option<String> {
    xml::all(node, name).map(xml::text).find(|text| !text.is_empty())
}

/// The number at the end of some tags, each at any depth within the one before.
fn number(node: Node, path: &[&'static str]) -> Option<f64> {
    let found = path.iter().try_fold(node, |node, name| xml::all(node, name).next())?;
    xml::text(found).parse().ok().filter(|number: &f64| number.is_finite())
}

/// Its pose in `base_link`, from its `<pose>` in any of the forms of SDFormat.
fn pose_of(tag: Node, link: usize, tree: &LinkTree) -> Result<Isometry3<f64>, String> {
    let Some(pose) = xml::child(tag, "pose") else { return Ok(tree.links[link].base_from_link) };
    let parent = match pose.attribute("relative_to").filter(|name| !name.is_empty()) {
        Some(name) => {
            tree.find(name).ok_or(format!("its <pose> is relative to `{name}`, which is no link"))?
        }
        None => link,
    };
    let text = xml::text(pose);
    let numbers = text.split_whitespace().map(|word| word.parse().ok().filter(|it: &f64| it.is_finite()));
    let unit = if matches!(pose.attribute("degrees"), Some("true" | "1")) { 1_f64.to_radians() } else { 1.0 };
    let (position, rotation) = match numbers.collect::<Option<Vec<_>>>().as_deref() {
        Some([]) => Default::default(),
        Some(&[x, y, z, roll, pitch, yaw]) => {
            ([x, y, z], UnitQuaternion::from_euler_angles(roll * unit, pitch * unit, yaw * unit))
        }
        Some(&[x, y, z, i, j, k, w]) if [i, j, k, w] != [0.0; 4] => {
            ([x, y, z], UnitQuaternion::new_normalize(Quaternion::new(w, i, j, k)))
        }
        _ => return Err("its <pose> is not six or seven numbers".into()),
    };
    Ok(tree.links[parent].base_from_link * Isometry3::from_parts(position.into(), rotation))
}

fn radians(angle: f64) -> String {
    format!("{angle} rad")
}

/// That of Gazebo, of Gazebo Classic with ROS 1, or of Gazebo Classic with ROS 2.
fn topic_of(tag: Node) -> Option<String> {
    let remapped = || {
        let mut rules = xml::all(tag, "remapping").chain(xml::all(tag, "argument"));
        rules.find_map(|it| Some(xml::text(it).split_once("~/out:=")?.1.to_owned()))
    };
    let topic = text(tag, "topicName").or_else(remapped).or_else(|| text(tag, "topic"))?;
    Some(match text(tag, "namespace") {
        Some(namespace) if !topic.starts_with('/') => format!("{namespace}/{topic}"),
        _ => topic,
    })
}

fn translate(tag: Node, kind: &str) -> Option<TranslatedSensor> {
    let own_topic = |suffix| topic_of(tag).map(|topic| (suffix, topic)).into_iter().collect();
    let mut sensor = match kind {
        "gpu_lidar" | "lidar" | "gpu_ray" | "ray" => lidar(tag),
        "camera" => camera(tag, false),
        "rgbd_camera" | "depth_camera" | "depth" | "rgbd" => camera(tag, true),
        "imu" => TranslatedSensor { topics: own_topic("/data"), ..imu(tag) },
        // The versions of Gazebo disagree on the unit of a receiver's noise.
        "navsat" | "gps" => {
            TranslatedSensor { preset: "gnss", keys: json!({}), assumed: None, topics: own_topic("/fix") }
        }
        _ => return None,
    };
    let fastest = world::Tick::PER_SECOND as f64;
    sensor.keys["rate"] =
        json!(number(tag, &["update_rate"]).filter(|rate| *rate > 0.0).map(|rate| rate.min(fastest)));
    Some(sensor)
}

fn imu(tag: Node) -> TranslatedSensor {
    let values = |part, key| {
        let nodes = xml::all(tag, part).flat_map(move |part| xml::all(part, key));
        nodes.filter_map(|node| xml::text(node).parse().ok().filter(|it: &f64| it.is_finite()).map(f64::abs))
    };
    let most = |part, key| values(part, key).fold(0.0, f64::max);
    let bias = |part| libm::hypot(most(part, "mean") + most(part, "bias_mean"), most(part, "bias_stddev"));
    let [turning, speeding] = ["angular_velocity", "linear_acceleration"];
    let is_simple = |part| bias(part) == 0.0 && values(part, "stddev").all(|it| it == most(part, "stddev"));
    TranslatedSensor {
        preset: "imu",
        keys: json!({
            "noise": { "angular_velocity": most(turning, "stddev"), "acceleration": most(speeding, "stddev") },
            "bias": { "angular_velocity": bias(turning), "acceleration": bias(speeding) },
        }),
        assumed: (!is_simple(turning) || !is_simple(speeding))
            .then_some("has its largest noise on all axes, and a random bias of the size that its tags give"),
        topics: Vec::new(),
    }
}

fn lidar(tag: Node) -> TranslatedSensor {
    let fan = |direction, usual_samples: f64| {
        let value = |key| number(tag, &["scan", direction, key]);
        (
            (value("samples").unwrap_or(usual_samples)
                * value("resolution").filter(|it| *it > 0.0).unwrap_or(1.0))
            .round(),
            value("min_angle").unwrap_or_default(),
            value("max_angle").unwrap_or_default(),
        )
    };
    let ((columns, right, left), (beams, lowest, highest)) = (fan("horizontal", 640.0), fan("vertical", 1.0));
    let is_all_round = left - right > TAU - 0.02;
    let mut keys = json!({
        "columns": columns as u32,
        "field_of_view": (!is_all_round).then(|| radians(left - right)),
        "first_angle": radians(right.clamp(-TAU, TAU)),
        "range": number(tag, &["range", "max"]).map(|furthest| [number(tag, &["range", "min"]).unwrap_or_default(), furthest]),
        "noise": number(tag, &["noise", "stddev"]),
    });
    let is_tilted = (lowest + highest).abs() > 0.01;
    let is_ray_plugin =
        |plugin: Node| plugin.attribute("filename").is_some_and(|it| it.contains("ros_ray_sensor"));
    let gives_cloud = text(tag, "output_type")
        .map_or_else(|| xml::all(tag, "plugin").any(is_ray_plugin), |it| it.contains("PointCloud"));
    let topic = topic_of(tag);
    if beams <= 1.0 && !is_tilted && !gives_cloud {
        return TranslatedSensor {
            preset: "scan",
            keys,
            assumed: None,
            topics: topic.map(|topic| ("", topic)).into_iter().collect(),
        };
    }
    (keys["beams"], keys["elevation"]) =
        (json!(beams.max(1.0) as u32), json!([lowest, highest].map(radians)));
    // Gazebo puts the cloud below the topic of the scan. A plugin of Gazebo Classic names the cloud's own topic.
    let cloud =
        topic.map(|topic| if xml::child(tag, "plugin").is_some() { topic } else { topic + "/points" });
    TranslatedSensor {
        preset: "lidar",
        keys,
        assumed: (beams <= 1.0 && !gives_cloud).then_some("gives a cloud, because its one beam is not level"),
        topics: cloud.map(|topic| ("/points", topic)).into_iter().collect(),
    }
}

fn camera(tag: Node, has_depth: bool) -> TranslatedSensor {
    let terms =
        ["k1", "k2", "p1", "p2", "k3"].map(|term| number(tag, &["distortion", term]).unwrap_or_default());
    // The camera, its <depth_camera> and its plugin can each narrow the range of depths.
    let limits = |of_clip, of_plugin| {
        xml::all(tag, "clip")
            .filter_map(move |clip| number(clip, &[of_clip]))
            .chain(number(tag, &[of_plugin]))
    };
    let furthest = limits("far", "max_depth").reduce(f64::min).filter(|_| has_depth);
    let clip = furthest.map(|far| (limits("near", "min_depth").reduce(f64::max).unwrap_or(0.1), far));
    let intrinsics = ["fx", "fy", "cx", "cy"].map(|key| number(tag, &["intrinsics", key]));
    let intrinsics = match intrinsics {
        [Some(fx), Some(fy), Some(cx), Some(cy)] => Some(json!({ "fx": fx, "fy": fy, "cx": cx, "cy": cy })),
        _ => None,
    };
    let keys = json!({
        "width": number(tag, &["image", "width"]).unwrap_or(320.0) as u32,
        "height": number(tag, &["image", "height"]).unwrap_or(240.0) as u32,
        "field_of_view": intrinsics.is_none().then(|| radians(number(tag, &["horizontal_fov"]).unwrap_or(1.047))),
        "intrinsics": intrinsics,
        "distortion": (terms != [0.0; 5]).then_some(terms),
        "noise": number(tag, &["noise", "stddev"]),
        "range": clip.map(|(near, far)| [near, far.min(5000.0)]),
        "own_body": "ignore",
    });
    let topics = match (xml::child(tag, "plugin"), topic_of(tag)) {
        (Some(plugin), _) => {
            let name = text(plugin, "cameraName").or_else(|| text(plugin, "camera_name"));
            let name = name.unwrap_or_else(|| tag.attribute("name").unwrap_or_default().into());
            let folder = format!("{}/{name}", text(plugin, "namespace").unwrap_or_default());
            let outputs = [
                ("/image_raw", "imageTopicName"),
                ("/camera_info", "cameraInfoTopicName"),
                ("/depth/image_raw", "depthImageTopicName"),
                ("/depth/camera_info", "depthImageCameraInfoTopicName"),
                ("/points", "pointCloudTopicName"),
            ];
            let named = |(suffix, key)| match text(plugin, key) {
                Some(topic) if topic.starts_with('/') => (suffix, topic),
                topic => (suffix, format!("{folder}/{}", topic.as_deref().unwrap_or(suffix))),
            };
            outputs.map(named).into()
        }
        (None, Some(topic))
            if has_depth && tag.attribute("type").is_some_and(|kind| kind.starts_with("rgbd")) =>
        {
            let outputs = [
                ("/image_raw", "image"),
                ("/camera_info", "camera_info"),
                ("/depth/image_raw", "depth_image"),
                ("/points", "points"),
            ];
            outputs.map(|(suffix, name)| (suffix, format!("{topic}/{name}"))).into()
        }
        (None, Some(topic)) => {
            let beside = format!("{}/camera_info", topic.rsplit_once('/').map_or("", |(folder, _)| folder));
            let info = ("/camera_info", text(tag, "camera_info_topic").unwrap_or(beside));
            match has_depth {
                true => vec![info, ("/points", format!("{topic}/points")), ("/depth/image_raw", topic)],
                false => vec![info, ("/image_raw", topic)],
            }
        }
        (None, None) => Vec::new(),
    };
    TranslatedSensor {
        preset: if has_depth { "depth_camera" } else { "camera" },
        keys,
        assumed: None,
        topics,
    }
}
