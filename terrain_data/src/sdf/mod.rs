//! The static models of a Gazebo world, from its SDF file and the local files that it includes.

mod geometry;
mod height_map;
mod pose;
mod resources;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use config::xml::{self, XmlFile};
use config::{InputError, SourceLocation};
use nalgebra::{Isometry3, Vector3};
use roxmltree::Node;
use serde::{Deserialize, Serialize};

pub(crate) use self::geometry::Shape;
use self::geometry::ShapeList;
pub(crate) use self::height_map::HeightMap;
use self::resources::Resources;

/// Files can include each other in a circle, or each include the next many times.
const DEEPEST: usize = 16;
const MOST_MODELS: usize = 100_000;

/// What is taken of a world.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SdfWorld {
    pub shapes: Vec<Shape>,
    pub parts: Vec<Part>,
    pub height_maps: Vec<HeightMap>,
    /// The latitude, the longitude and the elevation of its origin. They are zero unless it gives them.
    pub origin: [f64; 3],
    /// The names of the models that are not taken, or not whole, by the cause.
    pub left_out: BTreeMap<String, Vec<String>>,
}

/// One shape of a model, in its place.
#[derive(Serialize, Deserialize)]
pub(crate) struct Part {
    /// That of the outermost model.
    pub name: String,
    /// Its index among the shapes.
    pub shape: usize,
    pub position: [f64; 3],
    /// A quaternion: x, y, z and w.
    pub rotation: [f64; 4],
    pub is_solid: bool,
}

/// What a model takes from where it stands.
#[derive(Clone)]
struct Placement {
    name: String,
    /// With those of the inner models, joined by `::`.
    scoped_name: String,
    world_from_model: Isometry3<f64>,
    /// From Gazebo's tool for resizing.
    scale: Vector3<f64>,
    /// An include or an outer model overrides the model's own word.
    is_static: Option<bool>,
    depth: usize,
}

struct Reader {
    resources: Resources,
    shapes: ShapeList,
    world: SdfWorld,
    models: usize,
    /// Where `state` puts each model and link in the world, by its scoped name.
    saved_poses: BTreeMap<String, Isometry3<f64>>,
}

/// `model_path` has more folders in which to look for `model://NAME`.
pub(crate) fn read(path: &Path, model_path: Vec<PathBuf>) -> Result<SdfWorld, InputError> {
    let resources = Resources::new(path, model_path);
    let mut reader = Reader {
        resources,
        shapes: ShapeList::default(),
        world: SdfWorld::default(),
        models: 0,
        saved_poses: BTreeMap::new(),
    };
    with_file(path, |file| {
        let root = file.root();
        let worlds: Vec<_> = children(root, "world").collect();
        let scope = match worlds[..] {
            [world] => world,
            [] if xml::is(root, "sdf") && xml::child(root, "model").is_some() => root,
            _ => Err(SourceLocation::file(path)
                .error("this is not an SDF file with one world or a model")
                .help("give a .world or .sdf file of Gazebo"))?,
        };
        reader.add_world(Source { file, path }, scope)
    })?;
    Ok(SdfWorld { shapes: reader.shapes.into_shapes(), ..reader.world })
}

/// The file that a node is in.
#[derive(Clone, Copy)]
struct Source<'a> {
    file: &'a XmlFile<'a>,
    path: &'a Path,
}

impl Reader {
    fn add_world(&mut self, source: Source, world: Node) -> Result<(), InputError> {
        // A world that Gazebo has saved has the last pose of each model here, and the first one in the model.
        let states = children(world, "state").flat_map(|state| children(state, "model"));
        let states: BTreeMap<_, _> = states.filter_map(|it| Some((it.attribute("name")?, it))).collect();
        states.iter().try_for_each(|(name, state)| self.read_saved_poses(source, *state, name))?;
        for node in world.children() {
            let name = name_of(node);
            match node.tag_name().name() {
                "model" | "include" => {
                    let state = states.get(name.as_str());
                    let scale = state.map(|state| numbers(source, *state, "scale", [1.0; 3])).transpose()?;
                    let pose = pose::in_scope(source, node, world)?;
                    let outer = Placement {
                        scoped_name: name.clone(),
                        name,
                        world_from_model: Isometry3::identity(),
                        scale: scale.unwrap_or([1.0; 3]).into(),
                        is_static: None,
                        depth: 0,
                    };
                    self.add_model_or_include(source, node, pose, &outer)?;
                }
                "spherical_coordinates" => {
                    let number = |name| numbers(source, node, name, [0.0]).map(|[number]| number);
                    self.world.origin =
                        [number("latitude_deg")?, number("longitude_deg")?, number("elevation")?];
                    if number("heading_deg")? != 0.0 {
                        self.leave_out("x always points east", "heading_deg");
                    }
                }
                "actor" => self.leave_out("they are actors, which move", &name),
                "population" => self.leave_out("they are populations", &name),
                "state" if xml::child(node, "insertions").or(xml::child(node, "deletions")).is_some() => {
                    self.leave_out("they are insertions or deletions", "state");
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn read_saved_poses(&mut self, source: Source, state: Node, scoped_name: &str) -> Result<(), InputError> {
        if let Some(pose) = xml::child(state, "pose") {
            self.saved_poses.insert(scoped_name.into(), pose::parse(source, pose)?);
        }
        let mut parts = children(state, "model").chain(children(state, "link"));
        parts.try_for_each(|part| self.read_saved_poses(source, part, &scoped(scoped_name, part)))
    }

    /// `pose` is in the frame of `outer`. An include without one keeps that of its model.
    fn add_model_or_include(
        &mut self,
        source: Source,
        node: Node,
        pose: Option<Isometry3<f64>>,
        outer: &Placement,
    ) -> Result<(), InputError> {
        self.models += 1;
        if outer.depth > DEEPEST || self.models > MOST_MODELS {
            let error =
                format!("this world has over {MOST_MODELS} models, or over {DEEPEST} inside each other");
            return Err(source.file.place(node).error(error).help("check that no model includes itself"));
        }
        if node.has_attribute("placement_frame") || xml::child(node, "placement_frame").is_some() {
            let error = source.file.place(node).error("`placement_frame` is not supported");
            return Err(error.help("give the pose of the model's own frame"));
        }
        let is_static =
            outer.is_static.or_else(|| xml::child(node, "static").map(|it| is_true(&xml::text(it))));
        let own = Placement { is_static, depth: outer.depth + 1, ..outer.clone() };
        if xml::is(node, "model") {
            let saved = self.saved_poses.get(&own.scoped_name).copied();
            let world_from_model = saved.unwrap_or(outer.world_from_model * pose.unwrap_or_default());
            return self.add_model(source, node, &Placement { world_from_model, ..own });
        }
        let uri = xml::child(node, "uri").map(xml::text).unwrap_or_default();
        let Some(path) = self.resources.model(&uri, source.path)? else {
            if !resources::is_sun_or_ground(&uri) {
                self.leave_out("their files are not on this machine, and nothing is downloaded", &uri);
            }
            return Ok(());
        };
        with_file(&path, |file| {
            let source = Source { file, path: &path };
            match xml::child(file.root(), "model") {
                Some(model) => {
                    let pose =
                        pose.map_or_else(|| pose::in_scope(source, model, file.root()), |it| Ok(Some(it)))?;
                    self.add_model_or_include(source, model, pose, &own)
                }
                None if xml::child(file.root(), "light").is_some() => Ok(()),
                None => {
                    self.leave_out("their files hold no SDF model", &uri);
                    Ok(())
                }
            }
        })
    }

    fn add_model(&mut self, source: Source, model: Node, placement: &Placement) -> Result<(), InputError> {
        let is_static = placement.is_static == Some(true);
        for node in model.children() {
            match node.tag_name().name() {
                "model" | "include" => {
                    let outer = Placement {
                        is_static: is_static.then_some(true),
                        scoped_name: scoped(&placement.scoped_name, node),
                        ..placement.clone()
                    };
                    self.add_model_or_include(source, node, pose::in_scope(source, node, model)?, &outer)?;
                }
                "link" if is_static => self.add_link(source, node, model, placement)?,
                "link" => self.leave_out("they are not static", &placement.name),
                _ => {}
            }
        }
        Ok(())
    }

    /// Its collision shapes are also what is seen. A link without any is only seen.
    fn add_link(
        &mut self,
        source: Source,
        link: Node,
        model: Node,
        placement: &Placement,
    ) -> Result<(), InputError> {
        let is_solid = xml::child(link, "collision").is_some();
        let colour = geometry::colour(source, link)?;
        let mut world_from_model = placement.world_from_model;
        if let Some(world_from_link) = self.saved_poses.get(&scoped(&placement.scoped_name, link)) {
            let mut model_from_link = pose::in_scope(source, link, model)?.unwrap_or_default();
            model_from_link.translation.vector.component_mul_assign(&placement.scale);
            world_from_model = world_from_link * model_from_link.inverse();
        }
        for node in children(link, if is_solid { "collision" } else { "visual" }) {
            let mut model_from_part = pose::in_scope(source, node, model)?.unwrap_or_default();
            model_from_part.translation.vector.component_mul_assign(&placement.scale);
            let pose = world_from_model * model_from_part;
            let form = xml::child(node, "geometry").and_then(|geometry| geometry.first_element_child());
            match form.map(|form| (form.tag_name().name(), form)) {
                None | Some(("empty", _)) => {}
                Some(("plane", form)) => {
                    let normal =
                        pose * Vector3::from(numbers(source, form, "normal", [0.0, 0.0, 1.0])?).normalize();
                    if pose.translation.z.abs() > 0.02 || normal.z < 0.9999 {
                        self.leave_out("they are planes other than the ground", &placement.name);
                    }
                }
                Some(("heightmap", form)) => match HeightMap::read(source, form, &pose, &self.resources)? {
                    Some(map) => self.world.height_maps.push(map),
                    None => self.leave_out(
                        "their heights are no PNG or JPEG, and belong in `site.elevation`",
                        &placement.name,
                    ),
                },
                Some((kind, form)) => {
                    match self.shapes.add(source, form, placement.scale, colour, &self.resources)? {
                        Some(shape) => self.world.parts.push(Part {
                            name: placement.name.clone(),
                            shape,
                            position: pose.translation.vector.into(),
                            rotation: pose.rotation.coords.into(),
                            is_solid,
                        }),
                        None => {
                            self.leave_out(&format!("a `{kind:.40}` of theirs is not read"), &placement.name)
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn leave_out(&mut self, cause: &str, name: &str) {
        let names = self.world.left_out.entry(cause.into()).or_default();
        if names.last().is_none_or(|last| last != name) {
            names.push(name.into());
        }
    }
}

fn with_file<T>(
    path: &Path,
    use_it: impl FnOnce(&XmlFile) -> Result<T, InputError>,
) -> Result<T, InputError> {
    xml::read(path, &xml::decode(&config::read_bytes(path)?, path)?, |file| {
        let is_macro = |node: &Node| node.tag_name().namespace().is_some_and(|name| name.contains("xacro"));
        match file.root().descendants().find(is_macro) {
            Some(node) => Err(file
                .place(node)
                .error("this is a macro of xacro")
                .help("expand the file with `xacro` first")),
            None => use_it(file),
        }
    })
}

fn children<'a, 'input>(
    node: Node<'a, 'input>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| xml::is(*child, name))
}

/// Some versions of Gazebo save the name with its scope.
fn scoped(scope: &str, node: Node) -> String {
    format!("{scope}::{}", name_of(node).rsplit("::").next().unwrap_or_default())
}

/// An include has it as a child, or else goes by the end of its address.
fn name_of(node: Node) -> String {
    let of_uri = || Some(resources::last_part(&xml::text(xml::child(node, "uri")?)).into());
    let own = node.attribute("name").map(String::from);
    own.or_else(|| xml::child(node, "name").map(xml::text)).or_else(of_uri).unwrap_or_default()
}

fn is_true(text: &str) -> bool {
    text == "1" || text.eq_ignore_ascii_case("true")
}

/// Those of a child, or else the default.
fn numbers<const N: usize>(
    source: Source,
    node: Node,
    name: &str,
    default: [f64; N],
) -> Result<[f64; N], InputError> {
    xml::child(node, name).map_or(Ok(default), |child| own_numbers(source, child))
}

fn own_numbers<const N: usize>(source: Source, node: Node) -> Result<[f64; N], InputError> {
    const LARGEST: f64 = 1e6;
    let text = xml::text(node);
    let number = |word: &str| word.parse().ok().filter(|number: &f64| number.abs() <= LARGEST);
    let numbers: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
        let error = format!("`{text:.60}` is not what a `{}` holds", node.tag_name().name());
        source
            .file
            .place(node)
            .error(error)
            .help(format!("give {N} numbers under a million, parted by spaces"))
    })
}
