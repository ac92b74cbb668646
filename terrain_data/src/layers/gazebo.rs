//! The layer that lays a Gazebo world on a site, with its origin on the ground at the site's origin.

use std::sync::Arc;

use config::{InputError, Located, ShortOrLong, store};
use nalgebra::{Isometry3, Point2, Quaternion, UnitQuaternion, Vector3};
use schemars::JsonSchema;
use serde::Deserialize;
use world::WorldEdit;
use world::objects::{Object, ObjectClass};

use super::LayerContext;
use super::budget::LimitedResource;
use crate::sdf::{self, HeightMap, Part, Shape};

/// A file's name, or `{file, model_path}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct GazeboSpec(Located<ShortOrLong<String, GazeboFileSpec>>);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GazeboFileSpec {
    file: Located<String>,
    /// More folders in which to look for `model://NAME`.
    #[serde(default)]
    model_path: Vec<Located<String>>,
}

impl GazeboSpec {
    pub fn prepare(&self, context: &mut LayerContext) -> Result<WorldEdit, InputError> {
        let (path, model_path) = match &self.0.value {
            ShortOrLong::Short(name) => {
                (Located { value: name.clone(), place: self.0.place.clone() }.path(), Vec::new())
            }
            ShortOrLong::Long(spec) => {
                (spec.file.path(), spec.model_path.iter().map(|it| it.path()).collect())
            }
        };
        let read =
            store::value(&format!("Gazebo world in {}", path.display()), || sdf::read(&path, model_path))?;
        let level = super::footing(Point2::origin(), context.world).ok_or_else(|| {
            InputError::new("there is no ground at the site's origin for this world to stand on")
                .help("set `site.origin`")
        })?;
        context.warnings.extend(read.left_out.iter().map(|(cause, names)| left_out(&path, cause, names)));
        if read.parts.is_empty() && read.height_maps.is_empty() {
            context.warnings.push(InputError::new(format!("{} has no static models", path.display())));
        }
        context.budget.spend(LimitedResource::Objects, read.parts.len() as f64)?;
        let site = context.area();
        for map in &read.height_maps {
            let on_site = map.area().intersection(site).map_or(0.0, |area| area.size().product());
            context.budget.spend(LimitedResource::Heights, on_site / spacing(map).powi(2))?;
        }

        let meshes: Vec<_> = read.shapes.iter().map(Shape::mesh).collect();
        let object = |Part { name, shape, position, rotation, is_solid }: &Part| {
            let rotation = UnitQuaternion::new_normalize(Quaternion::from(*rotation));
            let pose =
                Isometry3::from_parts((Vector3::from(*position) + Vector3::z() * level).into(), rotation);
            let object = Object::new(ObjectClass::Object, meshes.get(*shape)?.clone(), pose);
            Some(Object { name: Some(name.as_str().into()), is_solid: *is_solid, ..object })
        };
        let objects: Vec<_> = read.parts.iter().filter_map(object).collect();
        Ok(WorldEdit::new(move |world| {
            for (map, area) in
                read.height_maps.iter().filter_map(|map| Some((map, map.area().intersection(site)?)))
            {
                let ground = &mut world.ground;
                ground.refine(area, spacing(map));
                let own = map.area().grown(1e-6);
                ground.reshape(area, &|point, old| {
                    if own.contains(point) { level + map.height_at(point) } else { old }
                });
            }
            Arc::make_mut(&mut world.scenery).add(objects.iter().cloned());
        }))
    }
}

/// The grid of the ground does not lie on the pixels, so it must be finer.
fn spacing(map: &HeightMap) -> f64 {
    (map.spacing().min() / 2.0).max(0.02)
}

fn left_out(path: &std::path::Path, cause: &str, names: &[String]) -> InputError {
    const MOST_NAMES: usize = 10;
    let more = names.len().checked_sub(MOST_NAMES + 1).map(|rest| format!(" and {} more", rest + 1));
    let listed = names[..names.len().min(MOST_NAMES)].join("`, `");
    InputError::new(format!(
        "some things in {} are left out, because {cause}: `{listed}`{}",
        path.display(),
        more.unwrap_or_default()
    ))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use world::World;

    use crate::fixtures::Folder;
    use crate::layers::tests::{FLAT, height, lay};

    const BOX: &str = "<geometry><box><size>2 4 6</size></box></geometry>";

    fn write(folder: &Folder, name: &str, content: &str) {
        std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path(name), format!("<sdf version='1.9'>{content}</sdf>")).unwrap();
    }

    fn model(name: &str, own: &str, collision: &str) -> String {
        format!(
            "<model name='{name}'><static>true</static>{own}<link name='l'><collision name='c'>{collision}</collision></link></model>"
        )
    }

    fn build(folder: &Folder, world: &str) -> Result<(World, String), String> {
        write(folder, "worlds/a.world", &format!("<world name='w'>{world}</world>"));
        lay(folder, FLAT, &["gazebo: worlds/a.world"])
    }

    /// The least and the greatest x, y and z of its corners.
    #[track_caller]
    fn assert_spans(world: &World, name: &str, expected: [f64; 6]) {
        let object = world.scenery.all().into_iter().find(|it| it.name.as_deref() == Some(name)).unwrap();
        let corners: Vec<_> =
            object.mesh.triangles().flat_map(|it| it.corners).map(|it| object.in_world(it)).collect();
        let [least, most] = [f64::min, f64::max]
            .map(|pick| [0, 1, 2].map(|axis| corners.iter().map(|it| it[axis]).reduce(pick).unwrap()));
        assert_abs_diff_eq!([least, most].as_flattened(), &expected[..], epsilon = 0.005);
    }

    #[test]
    fn shapes_stand_where_their_chains_of_poses_put_them() {
        let round = |form: &str| format!("<geometry>{form}</geometry>");
        let parts = [
            model(
                "turned",
                "<pose degrees='true'>10 0 0 0 0 90</pose>",
                &format!("<pose>5 0 3 0 0 0</pose>{BOX}"),
            ),
            "<frame name='f' attached_to='turned'><pose>1 0 0 0 0 0</pose></frame>".into(),
            model("framed", "<pose relative_to='f' rotation_format='quat_xyzw'>0 0 1 0 0 0 1</pose>", BOX),
            model(
                "lying",
                "<pose>0 0 1 0 1.5708 0</pose>",
                &round("<cylinder><radius>1</radius><length>6</length></cylinder>"),
            ),
            model("ball", "", &round("<sphere><radius>2</radius></sphere>")),
            model("pill", "", &round("<capsule><radius>1</radius><length>2</length></capsule>")),
            model("saved", "<pose>9 9 9 0 0 0</pose>", BOX),
            "<state><model name='saved'><pose>-5 0 0 0 0 0</pose><scale>2 1 1</scale></model></state>".into(),
            format!(
                "<model name='outer'><static>1</static>{}{}</model>",
                model("a", "", BOX),
                model("b", "", BOX)
            ),
            "<state><model name='outer'><model name='a'><pose>30 0 0 0 0 0</pose></model>".into(),
            "<model name='outer::b'><link name='l'><pose>30 9 0 0 0 0</pose></link></model></model></state>"
                .into(),
        ];
        let (world, warnings) = build(&Folder::new(), &parts.concat()).unwrap();
        assert_eq!((world.scenery.all().len(), warnings.as_str()), (8, ""));
        let places =
            world.scenery.all().into_iter().skip(6).map(|it| [it.pose.translation.x, it.pose.translation.y]);
        assert!(places.eq([[30.0, 0.0], [30.0, 9.0]]));
        assert_spans(&world, "turned", [8.0, 4.0, 0.0, 12.0, 6.0, 6.0]);
        assert_spans(&world, "framed", [8.0, 0.0, -2.0, 12.0, 2.0, 4.0]);
        assert_spans(&world, "lying", [-3.0, -1.0, 0.0, 3.0, 1.0, 2.0]);
        assert_spans(&world, "ball", [-2.0, -2.0, -2.0, 2.0, 2.0, 2.0]);
        assert_spans(&world, "pill", [-1.0, -1.0, -2.0, 1.0, 1.0, 2.0]);
        assert_spans(&world, "saved", [-7.0, -2.0, -3.0, -3.0, 2.0, 3.0]);
    }

    #[test]
    fn local_includes_are_followed_and_what_is_left_out_is_named() {
        let folder = Folder::new();
        let mesh =
            "<geometry><mesh><uri>model://sign/meshes/a.obj</uri><scale>2 2 2</scale></mesh></geometry>";
        write(
            &folder,
            "models/sign/new.sdf",
            &model("sign", "<pose>50 0 0 0 0 0</pose>", mesh).replace("true", "false"),
        );
        write(&folder, "models/sign/meshes/a.obj", "");
        std::fs::write(folder.path("models/sign/meshes/a.obj"), "v 0 0 0\nv 1 0 0\nv 0 2 3\nf 1 2 3\n")
            .unwrap();
        let manifest = "<model><sdf version='1.10'>new.sdf</sdf><sdf version='1.5'>old.sdf</sdf></model>";
        std::fs::write(folder.path("models/sign/model.config"), manifest).unwrap();
        let include = |uri: &str, own: &str| format!("<include><uri>{uri}</uri>{own}</include>");
        let parts = [
            include("model://sign", "<name>here</name><static>1</static><pose>1 0 0 0 0 0</pose>"),
            include("model://sign", "<name>own</name><static>1</static>"),
            include("model://sign", "<name>loose</name>"),
            include("model://sun", ""),
            include("https://fuel.example/models/Pine", ""),
            model("fence", "", "<geometry><polyline/></geometry>"),
            model("ground", "", "<geometry><plane/></geometry>"),
            model("poster", "", BOX).replace("collision", "visual"),
        ];
        let (world, warnings) = build(&folder, &parts.concat()).unwrap();
        assert_spans(&world, "here", [1.0, 0.0, 0.0, 3.0, 4.0, 6.0]);
        assert_spans(&world, "own", [50.0, 0.0, 0.0, 52.0, 4.0, 6.0]);
        assert!(world.scenery.all().into_iter().map(|it| it.is_solid).eq([true, true, false]));
        for said in [
            "not static: `loose`",
            "downloaded: `https://fuel.example/models/Pine`",
            "`polyline` of theirs is not read: `fence`",
        ] {
            assert!(warnings.contains(said), "{warnings}");
        }
        assert_eq!(warnings.matches("left out").count(), 3);
    }

    #[test]
    fn a_height_map_has_its_top_row_in_the_north_and_its_brightest_pixel_at_full_height() {
        let folder = Folder::new();
        write(&folder, "worlds/a.world", "");
        crate::gis::init();
        let image = gdal::DriverManager::get_driver_by_name("MEM").unwrap().create("", 3, 3, 1).unwrap();
        let mut greys = gdal::raster::Buffer::new((3, 3), vec![100_u8, 50, 0, 0, 0, 0, 0, 0, 25]);
        image.rasterband(1).unwrap().write((0, 0), (3, 3), &mut greys).unwrap();
        let png = gdal::DriverManager::get_driver_by_name("PNG").unwrap();
        drop(image.create_copy(&png, folder.path("worlds/h.png"), &Default::default()).unwrap());
        let map = "<geometry><heightmap><uri>file://h.png</uri><size>40 40 8</size><pos>10 0 1</pos></heightmap></geometry>";
        let (pose, without_pos) = ("<pose>10 0 1 0 0 0</pose>", map.replace("<pos>10 0 1</pos>", ""));
        for (pose, map) in [("", map), (pose, map), (pose, &without_pos)] {
            let (world, _) = build(&folder, &model("hills", pose, map)).unwrap();
            for (x, y, expected) in
                [(-10.0, 20.0, 9.0), (0.0, 10.0, 4.0), (30.0, -20.0, 3.0), (60.0, 0.0, 0.0)]
            {
                assert_abs_diff_eq!(height(&world, x, y), expected, epsilon = 0.05);
            }
        }
    }

    #[test]
    fn a_world_that_cannot_be_placed_is_refused_with_the_cause() {
        let folder = Folder::new();
        write(
            &folder,
            "models/loop/model.sdf",
            "<model name='m'><include><uri>model://loop</uri></include></model>",
        );
        for (world, said) in [
            (model("a", "<pose>1, 2, 3</pose>", BOX), "give 6 numbers"),
            (model("a", "<pose>nan 0 0 0 0 0</pose>", BOX), "give 6 numbers"),
            (model("a", "<pose relative_to='a'/>", BOX), "relative to itself"),
            (model("a", "<pose relative_to='b'/>", BOX), "no frame `b`"),
            (model("a", "", "<geometry><mesh><uri>model://b/c.dae</uri></mesh></geometry>"), "`model_path`"),
            ("<include><uri>model://loop</uri></include>".into(), "includes itself"),
            (model("a", "", "<geometry><sphere><radius>-1</radius></sphere></geometry>"), "is negative"),
            ("<xacro:if value='1'/>".into(), "with `xacro` first"),
            ("</world><world>".into(), "one world"),
        ] {
            let error = build(&folder, &world).err().unwrap();
            assert!(error.contains(said), "{error}");
        }
    }
}
