//! COLLADA, in its diffuse colours and textures. Its unit is applied and its up axis is not, as in RViz and Gazebo.
//!
//! The Rust libraries for it lose repeated instances, or all materials of a mesh but the first.

use std::collections::HashMap;
use std::path::Path;
use std::str::FromStr;

use config::{InputError, xml};
use nalgebra::{Matrix4, Point3, Rotation3, Unit, Vector3};
use percent_encoding::percent_decode_str;
use roxmltree::Node;
use world::objects::{Material, TextureWrap, Triangle};

use super::obj::textured;
use super::textures::TextureLoader;
use super::{GREY, check_size, unreadable};

/// For each face, an index for each of its corners.
type Faces = Vec<Vec<usize>>;

/// Nodes can name each other in a circle.
const MOST_VISITS: usize = 100_000;

/// Assimp exports names such as `"<STL_BINARY>"`. They are not valid XML, but ROS and Gazebo read them.
fn read_text(path: &Path) -> Result<String, InputError> {
    Ok(xml::decode(&config::read_bytes(path)?, path)?.replace("=\"<", "=\"&lt;").replace("=\"#<", "=\"#&lt;"))
}

pub(super) fn read(path: &Path, warnings: &mut Vec<InputError>) -> Result<Vec<Triangle>, InputError> {
    let mut textures = TextureLoader::new(path, warnings);
    xml::read(path, &read_text(path)?, |file| {
        let root = file.root();
        let ids =
            ElementIndex(root.descendants().filter_map(|node| Some((node.attribute("id")?, node))).collect());
        let unit = xml::child(root, "asset").and_then(|asset| xml::child(asset, "unit")?.attribute("meter"));
        let unit = unit
            .map_or(Ok(1.0), |text| text.trim().replace(',', ".").parse())
            .map_err(|error| unreadable(path, error))?;
        let chosen = xml::all(root, "instance_visual_scene").find_map(|instance| ids.target(instance, "url"));
        let scene = chosen.or_else(|| xml::all(root, "visual_scene").next());
        let mut pending: Vec<_> =
            scene.into_iter().map(|scene| (scene, Matrix4::new_scaling(unit))).collect();
        let (mut triangles, mut visits) = (Vec::new(), 0);
        while let Some((node, scene_from_parent)) = pending.pop() {
            visits += 1;
            let damaged = || unreadable(path, format!("the node in line {} is damaged", file.line(node)));
            let scene_from_node =
                scene_from_parent * transform(node).filter(|_| visits < MOST_VISITS).ok_or_else(damaged)?;
            for child in node.children() {
                match child.tag_name().name() {
                    "node" => pending.push((child, scene_from_node)),
                    "instance_node" => {
                        pending.extend(ids.target(child, "url").map(|node| (node, scene_from_node)))
                    }
                    "instance_geometry" => {
                        triangles.extend(
                            ids.triangles_of(child, &scene_from_node, &mut textures).ok_or_else(damaged)?,
                        );
                        check_size(path, triangles.len())?;
                    }
                    "instance_controller" => {
                        let cause = format!("the shape in line {} is moved by a skeleton", file.line(child));
                        return Err(unreadable(path, cause).help("save the mesh without its skeleton"));
                    }
                    _ => {}
                }
            }
        }
        Ok(triangles)
    })
}

pub(super) fn has_z_up(path: &Path) -> Result<bool, InputError> {
    xml::read(path, &read_text(path)?, |file| {
        match xml::all(file.root(), "up_axis").next().map(xml::text).as_deref() {
            Some("X_UP") => Err(unreadable(path, "its x axis is up").help("save it with y or z up")),
            axis => Ok(axis == Some("Z_UP")),
        }
    })
}

fn numbers<T: FromStr>(node: Node) -> Option<Vec<T>> {
    node.text().unwrap_or_default().split_ascii_whitespace().map(|word| word.parse().ok()).collect()
}

fn transform(node: Node) -> Option<Matrix4<f32>> {
    let mut whole = Matrix4::identity();
    for step in node
        .children()
        .filter(|it| ["matrix", "translate", "rotate", "scale"].contains(&it.tag_name().name()))
    {
        whole *= match (step.tag_name().name(), &numbers::<f32>(step)?[..]) {
            ("matrix", entries) if entries.len() == 16 => Matrix4::from_row_slice(entries),
            ("translate", &[x, y, z]) => Matrix4::new_translation(&Vector3::new(x, y, z)),
            ("scale", &[x, y, z]) => Matrix4::new_nonuniform_scaling(&Vector3::new(x, y, z)),
            ("rotate", &[x, y, z, degrees]) => Unit::try_new(Vector3::new(x, y, z), 0.0)
                .map_or(Matrix4::identity(), |axis| {
                    Rotation3::from_axis_angle(&axis, degrees.to_radians()).into()
                }),
            _ => return None,
        };
    }
    Some(whole)
}

/// The elements by their ids.
struct ElementIndex<'a>(HashMap<&'a str, Node<'a, 'a>>);

impl<'a> ElementIndex<'a> {
    fn target(&self, node: Node, attribute: &str) -> Option<Node<'a, 'a>> {
        self.0.get(node.attribute(attribute)?.trim_start_matches('#')).copied()
    }

    fn triangles_of(
        &self,
        instance: Node,
        scene_from_node: &Matrix4<f32>,
        textures: &mut TextureLoader,
    ) -> Option<Vec<Triangle>> {
        let Some(mesh) = xml::child(self.target(instance, "url")?, "mesh") else { return Some(Vec::new()) };
        let points = self.points_of(mesh, scene_from_node)?;
        let mut triangles = Vec::new();
        for primitive in mesh.children() {
            let effect = self.effect_of(instance, primitive);
            let material = effect.and_then(material_of).unwrap_or(GREY);
            let texture = effect.and_then(|effect| {
                let wrap = ["wrap_s", "wrap_t"].map(|axis| {
                    match xml::all(effect, axis).next().and_then(|it| it.text()) {
                        Some("MIRROR") => TextureWrap::Mirror,
                        Some("CLAMP") => TextureWrap::Clamp,
                        _ => TextureWrap::Repeat,
                    }
                });
                textures.file(&percent_decode_str(&self.picture_of(effect)?).decode_utf8_lossy(), wrap)
            });
            let set = effect.and_then(|effect| set_of(instance, primitive, effect));
            let (places, in_texture) =
                texture.as_ref().and_then(|_| self.coordinates_of(mesh, primitive, set)).unwrap_or_default();
            for (index, face) in faces_of(primitive, input(primitive, "VERTEX"))?.into_iter().enumerate() {
                let corners: Vec<_> =
                    face.into_iter().map(|index| points.get(index).copied()).collect::<Option<_>>()?;
                let coordinates = |corner: usize| places.get(*in_texture.get(index)?.get(corner)?).copied();
                triangles.extend(textured(&corners, material, texture.as_ref(), coordinates));
            }
        }
        let is_mirrored = scene_from_node.determinant() < 0.0;
        Some(triangles.into_iter().map(|triangle| triangle.flipped_if(is_mirrored)).collect())
    }

    fn points_of(&self, mesh: Node, scene_from_node: &Matrix4<f32>) -> Option<Vec<Point3<f32>>> {
        let points = self.values_of(input(xml::child(mesh, "vertices")?, "POSITION")?)?;
        Some(
            points
                .into_iter()
                .map(|point: [f32; 3]| scene_from_node.transform_point(&point.into()))
                .collect(),
        )
    }

    /// The places in a texture, and the indices of those of each face. They may also be given with the vertices.
    fn coordinates_of(
        &self,
        mesh: Node,
        primitive: Node,
        set: Option<&str>,
    ) -> Option<(Vec<[f32; 2]>, Faces)> {
        let mut inputs = primitive.children().filter(|it| it.attribute("semantic") == Some("TEXCOORD"));
        let own = inputs.clone().find(|it| it.attribute("set") == set).or(inputs.next());
        let of_vertices = || input(xml::child(mesh, "vertices")?, "TEXCOORD");
        let faces = faces_of(primitive, own.or(input(primitive, "VERTEX")))?;
        Some((self.values_of(own.or_else(of_vertices)?)?, faces))
    }

    /// The first numbers of each item of an input's source.
    fn values_of<const N: usize>(&self, input: Node) -> Option<Vec<[f32; N]>> {
        let source = self.target(input, "source")?;
        let stride =
            xml::all(source, "accessor").find_map(|it| it.attribute("stride")?.parse().ok()).unwrap_or(N);
        let values: Vec<f32> = numbers(xml::child(source, "float_array")?)?;
        (stride >= N)
            .then(|| values.chunks_exact(stride).filter_map(|item| item.first_chunk().copied()).collect())
    }

    fn effect_of(&self, instance: Node, primitive: Node) -> Option<Node<'a, 'a>> {
        let symbol = primitive.attribute("material")?;
        let bound = xml::all(instance, "instance_material").find(|it| it.attribute("symbol") == Some(symbol));
        let material =
            bound.and_then(|it| self.target(it, "target")).or_else(|| self.0.get(symbol).copied())?;
        self.target(xml::child(material, "instance_effect")?, "url")
    }

    /// A texture names a sampler, which names a surface, which names an image. Exporters leave out any of the steps.
    fn picture_of(&self, effect: Node) -> Option<String> {
        let mut name = xml::child(xml::all(effect, "diffuse").next()?, "texture")?.attribute("texture")?;
        for _ in 0..2 {
            let parameter = xml::all(effect, "newparam").find(|it| it.attribute("sid") == Some(name));
            let link = parameter.and_then(|it| {
                it.descendants()
                    .find(|it| ["source", "init_from", "instance_image"].contains(&it.tag_name().name()))
            });
            name = link
                .and_then(|it| it.attribute("url").or(it.text()))
                .map_or(name, |it| it.trim().trim_start_matches('#'));
        }
        let file = xml::child(*self.0.get(name)?, "init_from")?;
        Some(xml::child(file, "ref").unwrap_or(file).text()?.trim().into())
    }
}

/// Which set of coordinates an instance binds to the texture of an effect.
fn set_of<'a>(instance: Node<'a, 'a>, primitive: Node, effect: Node) -> Option<&'a str> {
    let name = xml::child(xml::all(effect, "diffuse").next()?, "texture")?.attribute("texcoord");
    let bound = xml::all(instance, "instance_material")
        .find(|it| it.attribute("symbol") == primitive.attribute("material"))?;
    bound.children().find(|it| it.attribute("semantic") == name)?.attribute("input_set")
}

fn material_of(effect: Node) -> Option<Material> {
    let levels: Vec<f32> = numbers(xml::child(xml::all(effect, "diffuse").next()?, "color")?)?;
    let colour = Vector3::from_column_slice(levels.get(..3)?).map(|level| level.clamp(0.0, 1.0).powi(2));
    Some(Material { colour, ..GREY })
}

fn input<'a, 'input>(parent: Node<'a, 'input>, semantic: &str) -> Option<Node<'a, 'input>> {
    parent.children().find(|it| xml::is(*it, "input") && it.attribute("semantic") == Some(semantic))
}

/// The indices that an input has for the corners of each face. What is not a surface has none.
fn faces_of(primitive: Node, input: Option<Node>) -> Option<Faces> {
    let kind = primitive.tag_name().name();
    if !["triangles", "polylist", "polygons", "tristrips", "trifans"].contains(&kind) {
        return Some(Vec::new());
    }
    let offset_of = |input: Node| input.attribute("offset")?.parse::<u16>().ok().map(usize::from);
    let (offset, stride) = (offset_of(input?)?, primitive.children().filter_map(offset_of).max()? + 1);
    let mut faces = Vec::new();
    for list in xml::all(primitive, "p") {
        let indices: Vec<usize> = numbers(list)?.into_iter().skip(offset).step_by(stride).collect();
        match kind {
            "triangles" => faces.extend(indices.chunks_exact(3).map(<[usize]>::to_vec)),
            "tristrips" => faces.extend(
                indices
                    .windows(3)
                    .zip([1, 2].into_iter().cycle())
                    .map(|(strip, second)| vec![strip[0], strip[second], strip[3 - second]]),
            ),
            "polylist" => {
                let mut rest = &indices[..];
                for count in numbers(xml::child(primitive, "vcount")?)? {
                    faces.push(rest.split_off(..count)?.to_vec());
                }
            }
            _ => faces.push(indices),
        }
    }
    Some(faces)
}
