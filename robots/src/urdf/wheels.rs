//! Finding the wheels, the casters, the steering and the rockers of a robot, from its joints and its shapes.

use std::f64::consts::TAU;

use config::InputError;
use nalgebra::{Point3, Vector3};
use scenario::JointRole;
use urdf_rs::JointType;

use super::ImportNotes;
use super::control::ControlTags;
use super::shapes::Shape;
use super::tree::LinkTree;
use crate::figures::{Axle, SteeringLimits, rounded};

/// The wheels and all that moves them. Links are given by their indices, and wheels by those in the vehicle.
pub(super) struct RunningGear {
    /// Where `base_link` is in the vehicle's frame, with rigid tyres.
    pub base_link_offset: Vector3<f64>,
    pub axles: Vec<Axle>,
    pub wheel_radius: f64,
    pub wheel_width: f64,
    pub wheel_inertia: f64,
    pub linkage: Option<SteeringLimits>,
    pub rocker_travel: Option<f64>,
    /// The child of each joint that moves in the simulation.
    pub roles: Vec<(usize, JointRole)>,
    /// The indices of the shapes that are simulated as casters or wheels though they do not spin, and so are no part of the body.
    pub wheel_shapes: Vec<usize>,
}

/// A link that can spin about a level axis. All is in `base_link`.
#[derive(Clone, Copy)]
struct WheelLink {
    link: usize,
    axis: Vector3<f64>,
    centre: Point3<f64>,
    radius: f64,
    width: f64,
    /// The link above it that turns about an upright axis.
    swivel: Option<usize>,
}

impl RunningGear {
    pub fn find(
        tree: &LinkTree,
        shapes: &[Shape],
        control: &ControlTags,
        centre_of_mass: Point3<f64>,
        notes: &mut ImportNotes,
    ) -> Result<Self, InputError> {
        let (casters, wheels): (Vec<_>, Vec<_>) =
            wheel_links(tree, shapes).into_iter().partition(|it| it.is_caster(tree, control));
        let wheels = on_ground(wheels, tree, shapes)?;
        let mean = |of: fn(&WheelLink) -> f64| wheels.iter().map(of).sum::<f64>() / wheels.len() as f64;
        // The driven wheels turn the spin of the motors into a speed.
        let driven = || wheels.iter().filter(|it| control.is_driven(tree, it.link)).map(|it| it.radius);
        let radius = match driven().count() {
            0 => mean(|it| it.radius),
            count => driven().sum::<f64>() / count as f64,
        };
        let width = mean(|it| it.width);
        if wheels
            .iter()
            .any(|it| (it.radius / radius - 1.0).abs() > 0.02 || (it.width / width - 1.0).abs() > 0.2)
        {
            notes.assumed.push(format!(
                "All wheels have a radius of {} m, and a width of {} m.",
                rounded(radius),
                rounded(width)
            ));
        }
        let inertias =
            wheels.iter().map(|it| it.axis.dot(&(tree.links[it.link].mass_properties().inertia * it.axis)));
        let mut gear = Self {
            base_link_offset: Vector3::new(0.0, -mean(|it| it.centre.y), -mean(|it| it.centre.z - it.radius)),
            axles: Vec::new(),
            wheel_radius: radius,
            wheel_width: width.max(0.1 * radius),
            wheel_inertia: inertias.sum::<f64>() / wheels.len() as f64,
            linkage: None,
            rocker_travel: None,
            roles: Vec::new(),
            wheel_shapes: Vec::new(),
        };
        let rows = gear.rows_of(wheels, tree)?;
        let [front, back] = match rows.len() {
            1 => gear.find_casters(&rows[0], &casters, tree, shapes, centre_of_mass, notes),
            _ => [None; 2],
        };
        gear.axles.extend(front);
        let has_commands = rows.iter().flatten().any(|it| control.is_driven(tree, it.link));
        let is_steered = |row: &[WheelLink]| row.iter().all(|it| it.swivel.is_some());
        let all_steer = rows.iter().all(|row| is_steered(row));
        for row in &rows {
            let is_driven = match has_commands {
                true => row.iter().any(|it| control.is_driven(tree, it.link)),
                false => all_steer || !is_steered(row),
            };
            gear.add_axle(row, is_steered(row), is_driven, tree);
        }
        gear.axles.extend(back);
        if !has_commands && rows.len() > 1 {
            let which = if all_steer || !rows.iter().any(|row| is_steered(row)) {
                "All wheels"
            } else {
                "The wheels that do not steer"
            };
            notes.assumed.push(format!("{which} are driven, because nothing says which are."));
        }
        gear.find_linkage(&rows, tree, notes)?;
        gear.find_rockers(&rows, tree, notes);
        gear.follow_mimics(tree);
        let is_of_wheel = |shape: &Shape| rows.iter().flatten().any(|it| tree.is_within(shape.link, it.link));
        gear.wheel_shapes.extend((0..shapes.len()).filter(|index| is_of_wheel(&shapes[*index])));
        let is_in_caster = |link: usize| {
            rows.len() == 1 && casters.iter().any(|it| tree.is_within(link, it.swivel.unwrap_or(it.link)))
        };
        let held = tree
            .moving_joints()
            .filter(|(link, _)| gear.role_of(*link) == JointRole::Held && !is_in_caster(*link));
        let held: Vec<_> = held.map(|(_, joint)| format!("`{}`", joint.name)).collect();
        notes.assumed.extend(
            (!held.is_empty()).then(|| format!("These joints are held at zero: {}.", held.join(", "))),
        );
        Ok(gear)
    }

    /// A controller may command a joint of its own, which those of the wheels mimic.
    fn follow_mimics(&mut self, tree: &LinkTree) {
        for (link, role) in self.roles.clone() {
            let Some(mimic) = tree.links[link].joint.as_ref().and_then(|it| it.mimic.as_ref()) else {
                continue;
            };
            let source =
                tree.moving_joints().find(|(_, joint)| joint.name == mimic.joint).map(|(link, _)| link);
            let multiplier = mimic.multiplier.filter(|it| it.is_normal()).unwrap_or(1.0);
            let role = match role {
                JointRole::Wheel(index, factor) => JointRole::Wheel(index, factor / multiplier),
                JointRole::Steering(index, factor) => JointRole::Steering(index, factor / multiplier),
                _ => continue,
            };
            let source = source.filter(|link| self.role_of(*link) == JointRole::Held);
            self.roles.extend(source.map(|link| (link, role)));
        }
    }

    pub fn role_of(&self, link: usize) -> JointRole {
        self.roles.iter().find(|(own, _)| *own == link).map_or(JointRole::Held, |(_, role)| *role)
    }

    /// The links of the wheels, each with the index of its wheel in the vehicle.
    pub fn wheel_links(&self) -> impl Iterator<Item = (usize, usize)> {
        self.roles.iter().filter_map(|(link, role)| {
            if let JointRole::Wheel(index, _) = role { Some((*link, *index)) } else { None }
        })
    }

    /// The wheels of each axle, from front to back.
    fn rows_of(
        &self,
        mut wheels: Vec<WheelLink>,
        tree: &LinkTree,
    ) -> Result<Vec<Vec<WheelLink>>, InputError> {
        wheels.sort_by(|a, b| b.centre.x.total_cmp(&a.centre.x));
        let rows: Vec<Vec<_>> = wheels
            .chunk_by(|a, b| a.centre.x - b.centre.x < self.wheel_radius / 2.0)
            .map(Vec::from)
            .collect();
        let off_centre = |row: &[WheelLink]| {
            row.iter().map(|it| it.centre.y + self.base_link_offset.y).sum::<f64>().abs() / row.len() as f64
        };
        let is_alone = |row: &[WheelLink]| rows.len() == 1 && row.len() == 1;
        match rows.iter().find(|row| off_centre(row) > self.wheel_radius / 2.0 || is_alone(row)) {
            Some(row) => {
                let link = &tree.links[row[0].link];
                let error =
                    link.place.error(format!("the wheel `{}` has no partner on the other side", link.name()));
                Err(error.help("check the <origin> of each wheel's joint; wheels are simulated in pairs, or on the centre line"))
            }
            None => Ok(rows),
        }
    }

    fn add_axle(&mut self, row: &[WheelLink], is_steered: bool, is_driven: bool, tree: &LinkTree) {
        let (first, count) = (2 * self.axles.len(), row.len() as f64);
        let left_of = |wheel: &WheelLink| wheel.centre.y + self.base_link_offset.y;
        let x = row.iter().map(|it| it.centre.x).sum::<f64>() / count;
        // A third wheel on the centre line is only there for a controller.
        let outer = || {
            row.iter().map(|it| left_of(it).abs()).filter(|y| row.len() < 3 || *y > self.wheel_radius / 4.0)
        };
        let track = 2.0 * outer().sum::<f64>() / outer().count().max(1) as f64;
        for wheel in row {
            let index = first + usize::from(left_of(wheel) < 0.0);
            let spins = wheel.swivel != Some(wheel.link);
            self.roles.extend(spins.then_some((wheel.link, JointRole::Wheel(index, wheel.axis.y.signum()))));
            let swivel = wheel.swivel.filter(|link| is_steered && self.role_of(*link) == JointRole::Held);
            let upwards = |link: usize| tree.links[link].turning_axis().map_or(1.0, |axis| axis.z.signum());
            self.roles.extend(swivel.map(|link| (link, JointRole::Steering(index, upwards(link)))));
        }
        self.axles.push(Axle { x, track, is_steered, is_driven, caster_radius: None });
    }

    /// What holds up a robot that has one axle: ahead of that, and behind it.
    fn find_casters(
        &mut self,
        row: &[WheelLink],
        casters: &[WheelLink],
        tree: &LinkTree,
        shapes: &[Shape],
        centre_of_mass: Point3<f64>,
        notes: &mut ImportNotes,
    ) -> [Option<Axle>; 2] {
        let (radius, offset, axle_x) = (self.wheel_radius, self.base_link_offset, row[0].centre.x);
        let mut found: Vec<(Point3<f64>, f64)> = Vec::new();
        let is_in = |shape: &Shape, link: usize| tree.is_within(shape.link, link);
        for (index, shape) in shapes
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_collision && !row.iter().any(|wheel| is_in(it, wheel.link)))
        {
            let ([min, max], caster) = (
                shape.bounds.map(|corner| corner + offset),
                casters.iter().find(|it| is_in(shape, it.swivel.unwrap_or(it.link))),
            );
            let (centre, size) = (nalgebra::center(&min, &max), max - min);
            let is_foot = min.z < 0.3 * radius
                && size.xy().max() < 3.0 * radius
                && (centre.x - axle_x).abs() > radius / 2.0;
            if is_foot || caster.is_some() {
                self.wheel_shapes.push(index);
                found.extend(is_foot.then_some((centre, size.z / 2.0)));
            }
        }
        found.extend(
            casters
                .iter()
                .map(|it| (it.centre + offset, it.radius))
                .filter(|it| (it.0.x - axle_x).abs() > radius / 2.0),
        );
        let [mut front, mut back] = [1.0, -1.0].map(|side: f64| {
            let own: Vec<_> = found.iter().filter(|(centre, _)| (centre.x - axle_x) * side > 0.0).collect();
            let x = own.iter().map(|(centre, _)| centre.x * side).reduce(f64::max)? * side;
            let track = 2.0 * own.iter().map(|(centre, _)| centre.y.abs()).fold(0.0, f64::max);
            let own_radius = own.iter().map(|(_, radius)| *radius).fold(0.0, f64::max);
            Some(Axle {
                x,
                track,
                is_steered: false,
                is_driven: false,
                caster_radius: Some(own_radius.clamp(radius / 3.0, radius)),
            })
        });
        let (needed, side, end) =
            if centre_of_mass.x > axle_x { (&mut front, 1.0, "front") } else { (&mut back, -1.0, "back") };
        if needed.is_none() {
            let reach = shapes
                .iter()
                .flat_map(|shape| shape.bounds)
                .map(|corner| (corner.x - axle_x) * side)
                .fold(radius, f64::max);
            let x = axle_x + side * (0.8 * reach).max(1.5 * (centre_of_mass.x - axle_x).abs());
            *needed = Some(Axle {
                x,
                track: 0.0,
                is_steered: false,
                is_driven: false,
                caster_radius: Some(radius / 2.0),
            });
            notes.assumed.push(format!(
                "Nothing holds up its {end}, where its weight is, so it has a caster at x = {} m.",
                rounded(x)
            ));
        }
        notes
            .assumed
            .push("Its casters swivel freely, and have at least a third of the radius of the wheels.".into());
        [front, back]
    }

    fn find_linkage(
        &mut self,
        rows: &[Vec<WheelLink>],
        tree: &LinkTree,
        notes: &mut ImportNotes,
    ) -> Result<(), InputError> {
        let Some(steered) = rows.iter().position(|row| row.iter().all(|it| it.swivel.is_some())) else {
            return Ok(());
        };
        let (row, link) = (&rows[steered], &tree.links[rows[steered][0].swivel.unwrap_or_default()]);
        if steered > 0 || rows.len() == 1 {
            let error = link.place.error(format!("the link `{}` steers wheels that are not the front wheels of a vehicle with two axles or more", link.name()));
            return Err(error.help("that is not simulated; make its joint fixed, or write a data sheet"));
        }
        let (axle, fixed) =
            (self.axles[0], self.axles.iter().filter(|axle| !axle.is_steered).map(|axle| axle.x));
        let wheelbase = axle.x - fixed.clone().sum::<f64>() / (fixed.count() as f64).max(1.0);
        let joint = link.joint.as_ref();
        let limit = joint
            .filter(|it| it.joint_type == JointType::Revolute)
            .map(|it| it.limit.upper.min(-it.limit.lower))
            .filter(|limit| *limit > 0.0);
        if let Some(limit) = limit.filter(|limit| *limit > TAU / 4.0 + 0.01) {
            notes.assumed.push(format!(
                "Its steering limit of {limit} rad is not used, because no linkage turns so far."
            ));
        }
        let limit = limit.filter(|limit| *limit <= TAU / 4.0 + 0.01);
        // The inner wheel is the first to reach its limit.
        let lock = limit
            .map(|limit| libm::atan(1.0 / (1.0 / libm::tan(limit.min(1.5)) + axle.track / 2.0 / wheelbase)));
        self.linkage =
            Some(SteeringLimits { lock, rate: joint.map(|it| it.limit.velocity).filter(|rate| *rate > 0.0) });
        if self.axles.iter().all(|axle| axle.is_steered) {
            notes.assumed.push("All wheels steer round a point beside `base_link`. It cannot move sideways, or turn on the spot.".into());
        } else if row.len() > 1 && row[0].swivel == row[1].swivel {
            notes
                .assumed
                .push("Its front axle turns as a whole, and is simulated as Ackermann steering.".into());
        }
        Ok(())
    }

    /// Two links that turn about a lateral axis, and each carry the two wheels of a side.
    fn find_rockers(&mut self, rows: &[Vec<WheelLink>], tree: &LinkTree, notes: &mut ImportNotes) {
        let [front, back] = rows else { return };
        let rocker_of = |wheel: &WheelLink| {
            let is_lateral =
                |link: &usize| tree.links[*link].turning_axis().is_some_and(|axis| axis.y.abs() > 0.9);
            let link = tree.lineage(wheel.link).skip(1).filter(is_lateral).last()?;
            let carried = |row: &[WheelLink]| row.iter().filter(|it| tree.is_within(it.link, link)).count();
            let arm = wheel.centre.x - tree.links[link].origin().x;
            let JointRole::Wheel(index, _) = self.role_of(wheel.link) else { return None };
            let factor = -tree.links[link].turning_axis()?.y.signum() / arm;
            (carried(front) == 1 && carried(back) == 1 && arm > 0.0).then_some((
                link,
                JointRole::Rocker(index, factor),
                arm,
            ))
        };
        let Some(rockers @ [(link, _, arm), _]) = front
            .iter()
            .map(rocker_of)
            .collect::<Option<Vec<_>>>()
            .and_then(|it| <[_; 2]>::try_from(it).ok())
        else {
            return;
        };
        let limit = tree.links[link]
            .joint
            .as_ref()
            .map(|it| it.limit.upper.min(-it.limit.lower))
            .filter(|limit| *limit > 0.0);
        self.rocker_travel = Some((arm * limit.unwrap_or(0.3).min(0.6)).max(0.001));
        self.roles.extend(rockers.map(|(link, role, _)| (link, role)));
        notes.assumed.push("A differential links its two rockers, and they turn without friction.".into());
    }
}

impl WheelLink {
    fn is_caster(&self, tree: &LinkTree, control: &ControlTags) -> bool {
        let is_named = |link: usize| {
            ["caster", "castor"].iter().any(|word| tree.links[link].name().to_lowercase().contains(word))
        };
        let trails = |link: usize| {
            let (swivel, ahead) = (&tree.links[link], self.axis.cross(&Vector3::z()));
            let is_free = swivel.joint.as_ref().is_some_and(|it| {
                it.joint_type == JointType::Continuous && !control.takes(&it.name, "position")
            });
            is_free && (self.centre - swivel.origin()).dot(&ahead).abs() > 0.1 * self.radius
        };
        is_named(self.link) || self.swivel.is_some_and(|link| is_named(link) || trails(link))
    }
}

/// Those links that have a round shape, and spin without end about a level axis. A steered wheel need not spin.
fn wheel_links(tree: &LinkTree, shapes: &[Shape]) -> Vec<WheelLink> {
    let mut wheels: Vec<WheelLink> = Vec::new();
    for (link, joint) in tree.moving_joints() {
        let is_endless =
            joint.joint_type == JointType::Continuous || joint.limit.upper - joint.limit.lower > 2.0 * TAU;
        let is_last = || tree.moving_joints().all(|(other, _)| other == link || !tree.is_within(other, link));
        let (axis, spins) = match tree.links[link].turning_axis() {
            Some(axis) if is_endless && axis.z.abs() < 0.3 => (axis, true),
            Some(axis) if !is_endless && axis.z.abs() > 0.8 && is_last() => (Vector3::y(), false),
            _ => continue,
        };
        let origin = tree.links[link].origin();
        // The shapes of the links that are fixed to it, and not those of other wheels below it.
        let is_own = |shape: &&Shape| {
            tree.lineage(shape.link).find(|it| tree.links[*it].turning_axis().is_some()) == Some(link)
        };
        let measure = |shape: &Shape| {
            let along = || shape.points().map(|point| (point - origin).dot(&axis));
            let (inner, outer) = (along().fold(f64::MAX, f64::min), along().fold(f64::MIN, f64::max));
            let radius = shape.points().map(|point| (point - origin).cross(&axis).norm()).fold(0.0, f64::max);
            let is_upright =
                |above: &usize| tree.links[*above].turning_axis().is_some_and(|axis| axis.z.abs() > 0.8);
            let (centre, swivel) =
                (origin + axis * f64::midpoint(inner, outer), tree.lineage(link).find(is_upright));
            // A shape that lies beside its axis is an arm, and no wheel.
            let is_round =
                (nalgebra::center(&shape.bounds[0], &shape.bounds[1]) - origin).cross(&axis).norm()
                    < 0.2 * radius;
            let size = shape.bounds[1] - shape.bounds[0];
            let is_disc = (size.xz() / radius).add_scalar(-2.0).amax() < 0.1 && size.y < 0.8 * size.x;
            (is_round && (spins || is_disc)).then_some(WheelLink {
                link,
                axis,
                centre,
                radius,
                width: outer - inner,
                swivel,
            })
        };
        let largest = |is_collision: bool| {
            let own = shapes.iter().filter(is_own).filter(|shape| shape.is_collision == is_collision);
            own.filter_map(measure).max_by(|a, b| a.radius.total_cmp(&b.radius))
        };
        let is_roller = wheels.iter().any(|wheel| tree.is_within(link, wheel.link));
        wheels.extend(largest(true).or_else(|| largest(false)).filter(|_| !is_roller));
    }
    wheels
}

/// Those that reach the ground, which must roll along x.
fn on_ground(
    mut wheels: Vec<WheelLink>,
    tree: &LinkTree,
    shapes: &[Shape],
) -> Result<Vec<WheelLink>, InputError> {
    let bottom = |wheel: &WheelLink| wheel.centre.z - wheel.radius;
    let Some(lowest) = wheels.iter().copied().min_by(|a, b| bottom(a).total_cmp(&bottom(b))) else {
        return Err(no_wheels(tree, shapes));
    };
    wheels.retain(|wheel| bottom(wheel) - bottom(&lowest) < 0.3 * lowest.radius);
    let error = |wheel: &WheelLink, cause: String| {
        let link = &tree.links[wheel.link];
        link.place.error(format!("the wheel `{}` {cause}", link.name()))
    };
    if let Some(wheel) = wheels.iter().find(|wheel| wheel.axis.y.abs() < 0.9) {
        return Err(error(wheel, format!("does not roll along x of `{}`", tree.links[tree.base].name()))
            .help("in ROS, x points forward and z up; check the <axis> of its joint. Omni wheels are not simulated"));
    }
    match wheels.iter().find(|wheel| !(0.005..=3.0).contains(&wheel.radius)) {
        Some(wheel) => Err(error(wheel, format!("has a radius of {} m", rounded(wheel.radius)))
            .help("a URDF is in metres; check the size of its shape, and the scale of its mesh")),
        None => Ok(wheels),
    }
}

/// Names the link that comes nearest to being a wheel.
fn no_wheels(tree: &LinkTree, shapes: &[Shape]) -> InputError {
    let has_shape = |link: usize| shapes.iter().any(|shape| tree.is_within(shape.link, link));
    let is_named = |link: &usize| tree.links[*link].name().to_lowercase().contains("wheel");
    let spinning = tree
        .moving_joints()
        .filter(|(_, joint)| joint.joint_type == JointType::Continuous)
        .map(|(link, _)| link);
    let is_caster = |link: &usize| tree.links[*link].name().to_lowercase().contains("cast");
    let (link, cause) =
        match spinning.chain((0..tree.links.len()).filter(is_named)).find(|link| !is_caster(link)) {
            Some(link)
                if tree.links[link]
                    .joint
                    .as_ref()
                    .is_none_or(|joint| joint.joint_type != JointType::Continuous) =>
            {
                (link, "is not on a `continuous` joint")
            }
            Some(link) if !has_shape(link) => (link, "has no shape, or its mesh is missing"),
            Some(link) => (link, "is not round about a level <axis> of its joint"),
            None => (tree.base, "has no link below it on a `continuous` joint"),
        };
    let error = tree.links[link]
        .place
        .error(format!("this robot has no wheels: the link `{}` {cause}", tree.links[link].name()));
    error.help("a wheel needs a `continuous` joint along y, and a <collision> shape. For tracks or legs, write a vehicle file")
}
