//! URDFs for tests, made of boxes and cylinders.

use std::f64::consts::FRAC_PI_2;

use tempfile::TempDir;

/// The elements of a `<robot>`, and a folder for it and its other files.
pub struct Urdf {
    pub text: String,
    pub folder: TempDir,
}

impl Urdf {
    /// An evenly filled box as `base_link`.
    pub fn chassis(mass: f64, [x, y, z]: [f64; 3]) -> Self {
        let empty = Self { text: String::new(), folder: tempfile::tempdir().unwrap() };
        let moments = [y * y + z * z, x * x + z * z, x * x + y * y].map(|it| it * mass / 12.0);
        empty.link("base_link", mass, moments, &format!(r#"<geometry><box size="{x} {y} {z}"/></geometry>"#))
    }

    /// Four fixed wheels of radius 0.1 m, with a wheelbase of 0.4 m and a track of 0.5 m. It weighs 24 kg.
    pub fn skid_steered() -> Self {
        Self::chassis(20.0, [0.6, 0.4, 0.1]).axle("front", [0.2, 0.25], 0.1, 1.0).axle(
            "rear",
            [-0.2, 0.25],
            0.1,
            1.0,
        )
    }

    /// Likewise, but the front wheels steer by up to 0.6 rad.
    pub fn steered() -> Self {
        Self::chassis(20.0, [0.6, 0.4, 0.1]).steered_axle([0.2, 0.25], 0.1, 1.0).axle(
            "rear",
            [-0.2, 0.25],
            0.1,
            1.0,
        )
    }

    pub fn with(mut self, text: &str) -> Self {
        self.text += &format!("{text}\n");
        self
    }

    pub fn replaced(mut self, old: &str, new: &str) -> Self {
        assert!(self.text.contains(old), "{old}");
        self.text = self.text.replace(old, new);
        self
    }

    pub fn link(self, name: &str, mass: f64, [xx, yy, zz]: [f64; 3], shape: &str) -> Self {
        let inertia = format!(r#"<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/>"#);
        let shape = if shape.is_empty() { String::new() } else { format!("<collision>{shape}</collision>") };
        self.with(&format!(
            r#"<link name="{name}"><inertial><mass value="{mass}"/>{inertia}</inertial>{shape}</link>"#
        ))
    }

    /// It has the name of its child.
    pub fn joint(self, kind: &str, parent: &str, child: &str, [x, y, z]: [f64; 3], more: &str) -> Self {
        let ends = format!(r#"<parent link="{parent}"/><child link="{child}"/>"#);
        self.with(&format!(
            r#"<joint name="{child}" type="{kind}">{ends}<origin xyz="{x} {y} {z}"/>{more}</joint>"#
        ))
    }

    pub fn wheel(self, name: &str, parent: &str, at: [f64; 3], radius: f64, mass: f64) -> Self {
        let cylinder = format!(r#"<cylinder radius="{radius}" length="{}"/>"#, radius / 2.0);
        let shape = format!(r#"<origin rpy="{FRAC_PI_2} 0 0"/><geometry>{cylinder}</geometry>"#);
        let moments = [0.25, 0.5, 0.25].map(|share| share * mass * radius * radius);
        self.link(name, mass, moments, &shape).joint("continuous", parent, name, at, r#"<axis xyz="0 1 0"/>"#)
    }

    /// The wheels `NAME_left` and `NAME_right`, with their hubs half a radius below `base_link`.
    pub fn axle(self, name: &str, [x, y]: [f64; 2], radius: f64, mass: f64) -> Self {
        [("left", y), ("right", -y)].into_iter().fold(self, |urdf, (side, y)| {
            urdf.wheel(&format!("{name}_{side}"), "base_link", [x, y, -radius / 2.0], radius, mass)
        })
    }

    /// The wheels `front_left` and `front_right`, on the joints `steer_left` and `steer_right`.
    pub fn steered_axle(self, [x, y]: [f64; 2], radius: f64, mass: f64) -> Self {
        let upright = r#"<axis xyz="0 0 1"/><limit lower="-0.6" upper="0.6" effort="9" velocity="3"/>"#;
        [("left", y), ("right", -y)].into_iter().fold(self, |urdf, (side, y)| {
            let knuckle = format!("steer_{side}");
            urdf.link(&knuckle, 0.0, [0.0; 3], "")
                .joint("revolute", "base_link", &knuckle, [x, y, -radius / 2.0], upright)
                .wheel(&format!("front_{side}"), &knuckle, [0.0; 3], radius, mass)
        })
    }

    /// A ball that reaches the ground of wheels of this radius.
    pub fn ball_caster(self, name: &str, x: f64, radius: f64) -> Self {
        let ball = format!(r#"<geometry><sphere radius="{}"/></geometry>"#, radius / 2.0);
        self.link(name, 0.0, [0.0; 3], &ball).joint("fixed", "base_link", name, [x, 0.0, -radius], "")
    }

    /// Writes another file into its folder, and gives the path.
    pub fn file(&self, name: &str, content: &str) -> String {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    /// Writes it, and gives the path.
    pub fn path(&self) -> String {
        self.file("robot.urdf", &format!("<robot name=\"test\">\n{}</robot>", self.text))
    }
}
