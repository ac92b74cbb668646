//! Reading one link, joint or material with `urdf-rs`, which is stricter than ROS is.
//!
//! ROS takes the first of each tag that it knows, and passes over all else. Makers' files rely on that.

use config::{InputError, xml};
use quick_xml::Writer;
use quick_xml::events::{BytesStart, Event};
use roxmltree::Node;

/// One at a time, so that an error can name its link or its joint.
pub(super) fn parse(node: Node, file: &xml::XmlFile) -> Result<urdf_rs::Robot, InputError> {
    let version = file.root().attribute("version").filter(|it| it.parse::<f32>().is_ok()).unwrap_or("1.0");
    let mut writer = Writer::new(Vec::new());
    let robot = writer.create_element("robot").with_attributes([("name", ""), ("version", version)]);
    robot.write_inner_content(|writer| write_known(node, writer)).expect("a vector takes any bytes");
    urdf_rs::read_from_string(&String::from_utf8_lossy(&writer.into_inner())).map_err(|error| {
        let (kind, name) = (node.tag_name().name(), node.attribute("name").unwrap_or_default());
        let mut values = node.descendants().flat_map(|it| it.attributes());
        let is_numeric = |text: &str| text.chars().all(|it| it.is_ascii_digit() || " ,.-+eE".contains(it));
        let help = match values.find(|it| it.value().contains(',') && is_numeric(it.value())) {
            Some(it) => format!(
                "write {}=\"{:.40}\" with decimal points, and with spaces between numbers",
                it.name(),
                it.value()
            ),
            None => "compare it with the URDF format, or try `check_urdf`".into(),
        };
        file.place(node).error(format!("the {kind} `{name}` cannot be read: {error}")).help(help)
    })
}

/// The attributes that are taken as these values where they are missing.
fn defaults(tag: &str) -> &'static [(&'static str, &'static str)] {
    match tag {
        "material" => &[("name", "")],
        "limit" => &[("velocity", "0")],
        "axis" => &[("xyz", "1 0 0")],
        _ => &[],
    }
}

fn known_children<'a, 'input>(node: Node<'a, 'input>) -> Vec<Node<'a, 'input>> {
    let all = |name: &'static str| node.children().filter(move |child| child.has_tag_name(name));
    let first = |names: &[&'static str]| names.iter().filter_map(|name| all(name).next()).collect();
    match node.tag_name().name() {
        "link" => all("inertial").take(1).chain(all("visual")).chain(all("collision")).collect(),
        "inertial" => first(&["origin", "mass", "inertia"]),
        "visual" => first(&["origin", "geometry", "material"]),
        "collision" => first(&["origin", "geometry"]),
        "geometry" => node.first_element_child().into_iter().collect(),
        "material" => first(&["color"]),
        "joint" => first(&["origin", "parent", "child", "axis", "limit", "mimic"]),
        _ => Vec::new(),
    }
}

fn write_known(node: Node, writer: &mut Writer<Vec<u8>>) -> std::io::Result<()> {
    let name = node.tag_name().name();
    let given = node.attributes().filter(|it| it.namespace().is_none()).map(|it| (it.name(), it.value()));
    let missing = defaults(name).iter().copied().filter(|(key, _)| !node.has_attribute(*key));
    let start = BytesStart::new(name).with_attributes(given.chain(missing));
    writer.write_event(Event::Start(start.borrow()))?;
    known_children(node).into_iter().try_for_each(|child| write_known(child, writer))?;
    writer.write_event(Event::End(start.to_end()))
}
