//! What is read from URDFs and data sheets, against closed forms.

use std::sync::Arc;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use nalgebra::{Matrix3, Point3, Vector3};
use robots::{ModelSource, Robot};
use vehicles::{GroundModel, VehicleModel};

use crate::urdf_text::Urdf;

const SHEET: &str = "version: 1\nmass: 280 kg\nsize: 1.52 x 1.38 m\nwheelbase: 0.914 m\ntrack: 1.136 m\n\
    wheel_radius: 0.305 m\ntop_speed: 18 km/h\nsteering: skid\n";

fn try_read(path: &str) -> Result<Robot, String> {
    robots::load(&ModelSource::named_by_user(path, [].into())).map_err(|errors| errors.to_string())
}

fn read(path: &str) -> (Robot, Arc<GroundModel>) {
    let robot = try_read(path).unwrap_or_else(|errors| panic!("{errors}"));
    let VehicleModel::Ground(model) = robot.model.clone() else { panic!("a craft") };
    (robot, model)
}

fn says(robot: &Robot, words: &str) -> bool {
    robot.assumed.iter().any(|sentence| sentence.contains(words))
}

#[test]
fn mass_and_inertia_are_summed_through_turned_links() {
    let urdf = Urdf::skid_steered()
        .link("mast", 0.0, [0.0; 3], "")
        .joint(
            "revolute",
            "base_link",
            "mast",
            [0.1, 0.0, 0.1],
            r#"<limit lower="0" upper="1" effort="1" velocity="1"/>"#,
        )
        .replaced(r#"xyz="0.1 0 0.1""#, r#"xyz="0.1 0 0.1" rpy="0 0 1.5707963268""#)
        .link("head", 6.0, [0.1, 0.3, 0.3], "")
        .joint("fixed", "mast", "head", [0.15, 0.0, 0.2], "");
    let (robot, model) = read(&urdf.path());
    let head = Vector3::new(0.1, 0.15, 0.3);
    let hubs = [[0.2, 0.25], [0.2, -0.25], [-0.2, 0.25], [-0.2, -0.25]]
        .map(|[x, y]| (1.0, Vector3::new(x, y, -0.05)));
    let masses = || hubs.into_iter().chain([(20.0, Vector3::zeros()), (6.0, head)]);
    let centre = masses().map(|(mass, at)| at * mass).sum::<Vector3<f64>>() / 30.0;
    let own = Vector3::new(0.17, 0.37, 0.52) * 20.0 / 12.0
        + Vector3::new(0.01, 0.02, 0.01)
        + Vector3::new(0.3, 0.1, 0.3);
    let shift = |(mass, at): (f64, Vector3<f64>)| {
        let arm = at - centre;
        (Matrix3::identity() * arm.norm_squared() - arm * arm.transpose()) * mass
    };
    assert_relative_eq!(model.mass(), 30.0, max_relative = 1e-5);
    assert_abs_diff_eq!(model.centre_of_mass(), Point3::from(centre + Vector3::z() * 0.147), epsilon = 1e-4);
    assert_abs_diff_eq!(
        model.inertia(),
        Matrix3::from_diagonal(&own) + masses().map(shift).sum::<Matrix3<f64>>(),
        epsilon = 1e-3
    );
    assert!(says(&robot, "held at zero: `mast`"));
}

#[test]
fn the_inner_wheel_reaches_the_limit_of_its_joint_at_full_lock() {
    let (_, model) = read(&Urdf::steered().path());
    assert_relative_eq!(
        1.0 / model.max_curvature().unwrap(),
        0.4 / libm::tan(0.6) + 0.25,
        max_relative = 1e-3
    );
    assert_eq!(model.spec().axles.iter().map(|axle| axle.driven).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn the_limits_come_from_the_controller_file_that_the_urdf_names() {
    let urdf = Urdf::skid_steered().with(
        r#"<gazebo><plugin name="control" filename="control"><parameters>$(find my_config)/base.yaml</parameters></plugin></gazebo>"#,
    );
    let (lacking, _) = read(&urdf.path());
    assert!(
        lacking.warnings[0].message.contains("`my_config` is not found")
            && says(&lacking, "The top speed is")
    );
    urdf.file(
        "my_config/base.yaml",
        "drive:\n  ros__parameters:\n    wheel_separation: 0.5\n    wheel_separation_multiplier: 1.5\n    \
         linear.x.max_velocity: 1.25\n    angular: {z: {max_velocity: 0.7}}\n",
    );
    let (robot, model) = read(&urdf.path());
    assert!(robot.warnings.is_empty() && !says(&robot, "The top speed is"));
    assert_relative_eq!(model.top_speed(), 1.25, max_relative = 0.03);
    assert_eq!(model.max_yaw_rate(0.0), 0.7);
    assert_eq!(*model.spec().base_controller.as_ref().unwrap().track.unwrap(), 0.75);
}

#[test]
fn a_broken_urdf_is_refused_with_the_link_and_the_mend() {
    let good = Urdf::skid_steered;
    for (urdf, cause, mend) in [
        (Urdf::chassis(20.0, [0.6, 0.4, 0.1]), "no wheels: the link `base_link`", "`continuous` joint"),
        (
            good().replaced("continuous", "fixed").replaced("front_left", "wheel"),
            "`wheel` is not on a",
            "`continuous`",
        ),
        (good().replaced(r#"mass value="20""#, r#"mass value="0""#), "`base_link` has no mass", "<inertial>"),
        (good().replaced("0.2 0.25 -0.05", "200 250 -50"), "`front_left` is 324 m", "millimetres"),
        (good().replaced("0.6 0.4 0.1", "600 400 100"), "`base_link` reaches 300 m", "millimetres"),
        (good().replaced("0 1 0", "1 0 0"), "`front_left` does not roll along x", "<axis>"),
        (
            good().replaced(r#"<parent link="base_link"/>"#, r#"<parent link="base_lnk"/>"#),
            "`base_lnk`",
            "`base_link`",
        ),
        (good().link("loose", 1.0, [1.0; 3], ""), "the link `loose`", "add a joint"),
        (
            good().replaced(r#"radius="0.1""#, r#"radius="wide""#),
            "the link `front_left` cannot be read",
            "URDF",
        ),
        (good().replaced(r#"mass value="1""#, r#"mass value="nan""#), "`front_left`", "kilograms"),
    ] {
        let said = try_read(&urdf.path()).err().unwrap_or_default();
        assert!(said.contains(cause) && said.contains(mend), "{cause}: {said}");
    }
}

#[test]
fn what_ros_passes_over_changes_nothing() {
    let figures = |urdf: Urdf| read(&urdf.path()).0.file.to_yaml();
    let untidy = Urdf::skid_steered()
        .replaced("</geometry>", r#"<material name="grey"/> --> </geometry><contact/>"#)
        .replaced("</inertial>", r#"<mass value="7"/></inertial><self_collide>true</self_collide>"#)
        .replaced(r#"<axis xyz="0 1 0"/>"#, r#"<axis xyz="0 1 0"/><limit/><dynamics damping=""/>"#);
    assert_eq!(figures(untidy), figures(Urdf::skid_steered()));
}

#[test]
fn the_body_of_a_round_robot_is_nearly_round() {
    let cylinder = r#"<cylinder radius="0.4" length="0.1"/>"#;
    let (_, model) = read(&Urdf::skid_steered().replaced(r#"<box size="0.6 0.4 0.1"/>"#, cylinder).path());
    let corners = model.spec().body.iter().map(|part| part.corners());
    let reach =
        corners.map(|[min, max]| min.coords.abs().sup(&max.coords.abs()).xy().norm()).fold(0.0, f64::max);
    assert!((0.4..0.47).contains(&reach), "{reach}");
}

#[test]
fn a_mesh_gives_the_body_and_a_missing_one_is_named() {
    let mesh = r#"<mesh filename="package://shells/hull.stl" scale="0.001 0.001 0.001"/>"#;
    let urdf = Urdf::skid_steered().replaced(r#"<box size="0.6 0.4 0.1"/>"#, mesh);
    let (robot, _) = read(&urdf.path());
    assert!(
        robot.warnings[0].message.contains("`base_link` lacks its mesh")
            && says(&robot, "Its chassis has no shape")
    );

    let facet = |corners: [&str; 3]| {
        format!(
            "facet normal 0 0 1\nouter loop\n{}endloop\nendfacet\n",
            corners.map(|it| format!("vertex {it}\n")).concat()
        )
    };
    let facets = [["-350 -150 0", "450 -150 0", "450 150 80"], ["-350 -150 0", "-350 150 80", "450 150 80"]]
        .map(facet);
    urdf.file("shells/hull.stl", &format!("solid hull\n{}endsolid hull\n", facets.concat()));
    let (robot, model) = read(&urdf.path());
    let [min, max] = model.body_bounds();
    assert!(robot.warnings.is_empty());
    assert_abs_diff_eq!(min, Point3::new(-0.35, -0.15, 0.147), epsilon = 1e-3);
    assert_abs_diff_eq!(max, Point3::new(0.45, 0.15, 0.227), epsilon = 1e-3);
}

#[test]
fn a_data_sheet_keeps_its_figures_and_a_base_takes_changes() {
    let urdf = Urdf::skid_steered();
    let (robot, model) = read(&urdf.file("sheet.yaml", SHEET));
    assert_relative_eq!(model.mass(), 280.0, max_relative = 1e-5);
    assert_eq!(
        (*model.spec().tyre.radius, model.half_track(), *model.spec().axles[0].x),
        (0.305, 0.568, 0.457)
    );
    assert!(says(&robot, "The height is") && says(&robot, "Give `power`"));

    for (base, own_mass) in [("sheet.yaml".into(), 280.0), (urdf.path(), 24.0), ("skid_robot".into(), 70.0)] {
        let (_, model) = read(
            &urdf.file("loaded.yaml", &format!("version: 1\nbase: {base}\npayload: 10 kg\ntop_speed: 1.5")),
        );
        assert_relative_eq!(model.mass(), own_mass + 10.0, max_relative = 1e-5);
        assert_relative_eq!(model.governed_speed(usize::MAX), 1.5, max_relative = 0.03);
    }
}

#[test]
fn a_wrong_data_sheet_is_refused_with_its_cause() {
    let urdf = Urdf::skid_steered();
    for (sheet, said) in [
        (SHEET.replace("track: 1.136 m\n", ""), "lacks `track`"),
        (SHEET.replace("0.305 m", "0.61 m"), "not its diameter"),
        (SHEET.replace("0.914 m", "914"), "914"),
        (SHEET.replace("wheelbase", "wheel_base"), "`wheelbase`"),
        (format!("{SHEET}turning_radius: 2 m"), "has no turning radius"),
        (format!("version: 1\nbase: {}\ntrack: 1 m", urdf.path()), "change the URDF itself"),
        ("version: 1\nbase: sheet.yaml".into(), "each other's `base`"),
    ] {
        let errors = try_read(&urdf.file("sheet.yaml", &sheet)).err().unwrap_or_default();
        assert!(errors.contains(said), "{said}: {errors}");
    }
}

#[test]
fn the_saved_vehicle_file_gives_the_same_model() {
    let urdf = Urdf::steered();
    let (robot, model) = read(&urdf.path());
    let (saved, again) = read(&urdf.file("saved.yaml", &robot.file.to_yaml()));
    assert!(saved.assumed.is_empty());
    assert_eq!(
        (again.mass(), again.inertia(), again.max_curvature()),
        (model.mass(), model.inertia(), model.max_curvature())
    );
}

#[test]
fn a_payload_changes_neither_the_motors_nor_the_tyres() {
    let urdf = Urdf::skid_steered();
    let [empty, loaded] =
        ["", "payload: 200 kg\n"].map(|more| read(&urdf.file("sheet.yaml", &(SHEET.to_owned() + more))).1);
    let motors = |model: &GroundModel| model.spec().powertrain.full_throttle.points().to_vec();
    assert_eq!(motors(&empty), motors(&loaded));
    assert_eq!(empty.spec().tyre.across.friction, loaded.spec().tyre.across.friction);
}

#[test]
fn a_robot_may_be_balanced_on_its_axle() {
    let urdf = Urdf::chassis(20.0, [0.6, 0.4, 0.1]).axle("middle", [0.0, 0.25], 0.1, 1.0);
    let (_, model) = read(&urdf.ball_caster("nose", 0.25, 0.1).ball_caster("tail", -0.25, 0.1).path());
    assert_eq!(model.spec().axles.len(), 3);
}

#[test]
fn wheels_that_only_steer_and_mimic_a_virtual_one_make_a_car() {
    let steering = r#"<axis xyz="0 0 1"/><limit lower="-0.4" upper="0.4" effort="9" velocity="3"/>"#;
    let disc = r#"<origin rpy="1.5708 0 0"/><geometry><cylinder radius="0.1" length="0.05"/></geometry>"#;
    let mut urdf = Urdf::chassis(20.0, [0.6, 0.4, 0.1])
        .axle("rear", [-0.2, 0.25], 0.1, 1.0)
        .wheel("rear_virtual", "base_link", [-0.2, 0.0, -0.05], 0.1, 0.0)
        .link("virtual", 0.0, [0.0; 3], "")
        .joint("revolute", "base_link", "virtual", [0.2, 0.0, -0.05], steering);
    for (name, y) in [("left", 0.25), ("right", -0.25)] {
        let more = format!(r#"{steering}<mimic joint="virtual"/>"#);
        urdf = urdf.link(name, 1.0, [0.003; 3], disc).joint(
            "revolute",
            "base_link",
            name,
            [0.2, y, -0.05],
            &more,
        );
    }
    let (robot, model) = read(&urdf.path());
    assert!(model.max_curvature().is_some() && !says(&robot, "held at zero"));
    assert_abs_diff_eq!(
        &[model.wheelbase(), *model.spec().axles[1].track][..],
        &[0.4, 0.5][..],
        epsilon = 1e-5
    );
}

#[test]
fn an_inertia_that_no_body_of_that_size_can_have_is_replaced() {
    let urdf = Urdf::skid_steered().link("plate", 0.1, [9.0; 3], "").joint(
        "fixed",
        "base_link",
        "plate",
        [0.0; 3],
        "",
    );
    let (robot, model) = read(&urdf.path());
    assert!(says(&robot, "inertia is too large") && model.inertia().m33 < 2.0);
}

#[test]
fn a_controller_for_other_wheels_is_refused() {
    let urdf = Urdf::skid_steered();
    for (left, cause) in [("front_right", "on the other side"), ("port", "no such wheel")] {
        let file = urdf.file(
            "c.yaml",
            &format!("c: {{ros__parameters: {{wheel_radius: 0.1, left_wheel_names: [{left}]}}}}"),
        );
        let model = format!("version: 1\nbase: {{file: {}, controllers: {file}}}", urdf.path());
        assert!(try_read(&urdf.file("m.yaml", &model)).err().unwrap().contains(cause));
    }
}

#[test]
fn a_sensors_pose_is_read_in_each_form_of_sdformat() {
    for pose in [
        "<pose>0 0 0.2 0 0 1.5707963</pose>",
        r#"<pose degrees="true">0 0 0.2 0 0 90</pose>"#,
        r#"<pose rotation_format="quat_xyzw">0 0 0.2 0 0 0.70710678 0.70710678</pose>"#,
        r#"<pose relative_to="base_link">0.1 0 0.5 0 0 1.5707963</pose>"#,
    ] {
        let urdf = Urdf::skid_steered().link("mast", 0.0, [0.0; 3], "").joint(
            "fixed",
            "base_link",
            "mast",
            [0.1, 0.0, 0.3],
            "",
        );
        let (robot, _) = read(
            &urdf
                .with(&format!(
                    r#"<gazebo reference="mast"><sensor name="it" type="imu">{pose}</sensor></gazebo>"#
                ))
                .path(),
        );
        let in_base =
            robot.description.unwrap().links[0].body_from_link.inv_mul(&robot.sensors["it"].body_from_sensor);
        assert_abs_diff_eq!(in_base * Point3::new(1.0, 0.0, 0.0), Point3::new(0.1, 1.0, 0.5), epsilon = 1e-6);
    }
}

#[test]
fn the_tags_of_gazebo_mean_what_they_do_there() {
    let with = |tags: &str| {
        let urdf = Urdf::skid_steered().with(tags);
        read(&urdf.path())
    };
    let drive = |tags: &str| {
        let joints = "<left_joint>front_left</left_joint><right_joint>front_right</right_joint>";
        with(&format!("<gazebo><plugin filename='drive'>{joints}{tags}</plugin></gazebo>")).1
    };
    let both_axes = drive("<max_velocity>0.5</max_velocity><max_linear_velocity>0.8</max_linear_velocity>");
    assert_relative_eq!(both_axes.top_speed(), 0.8, max_relative = 0.03);
    assert_eq!(both_axes.max_yaw_rate(0.0), 0.5);
    let classic = drive("<max_wheel_acceleration>0.3</max_wheel_acceleration>");
    assert_eq!(*classic.spec().base_controller.as_ref().unwrap().acceleration.unwrap(), 0.3);

    let clips =
        "<clip><near>0.1</near><far>100</far></clip><depth_camera><clip><far>5</far></clip></depth_camera>";
    let (robot, _) = with(&format!(
        "<gazebo reference='base_link'><sensor name='eye' type='rgbd_camera'><camera>{clips}</camera></sensor></gazebo>"
    ));
    assert_eq!(robot.sensors["eye"].depth_range(), Some(5.0));
}
