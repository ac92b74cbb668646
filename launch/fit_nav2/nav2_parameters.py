"""Those parameters of Nav2 that depend on the vehicle or the mission. The others are in config/nav2."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Parameters = dict[str, Any]

CONFIG = Path(__file__).resolve().parent.parent / "config/nav2"
CORNERING = 1.8  # m/s^2, which is gentle enough for loose ground
BRAKING = 1.0  # m/s^2, for the end of a route
STEERING_RESERVE = 1.3  # plans turn this much wider than full lock, so that the controller can correct
USUAL_RESOLUTION = 0.25  # m, of the map
MPPI_HORIZON = 3.0  # s, as in mppi.yaml


@dataclass
class Mission:
    """What the simulator publishes. See docs/reference/ros.md."""

    limits: dict[str, Any]
    reach: float
    places: list[dict[str, Any]]
    origin: tuple[float, float]
    map_topic: str
    map_resolution: float
    is_localised: bool

    @property
    def speed(self) -> float:
        return float(self.limits["mission_speed"])

    @property
    def is_steered(self) -> bool:
        return bool(self.limits["turning_radius"] > 0)

    @property
    def half_width(self) -> float:
        return float(max(abs(y) for _, y in self.limits["footprint"]))

    @property
    def radius(self) -> float:
        """Of the circle round the footprint."""
        return max(math.hypot(*corner) for corner in self.limits["footprint"])

    @property
    def turning_radius(self) -> float:
        """Of plans. A vehicle that can turn on the spot is still faster on gentle curves."""
        return (
            float(STEERING_RESERVE * self.limits["turning_radius"]) if self.is_steered else 1.5 * self.radius
        )

    @property
    def crawl(self) -> float:
        return min(0.25, self.speed)

    @property
    def stopping_distance(self) -> float:
        return self.speed**2 / (2 * BRAKING)

    @property
    def shortest_lookahead(self) -> float:
        if self.is_steered:
            return max(0.6 * self.turning_radius, 1.5 * self.radius, 0.8)
        return max(min(max(1.5 * self.radius, 0.8), 2 * self.reach), 0.3)

    @property
    def longest_lookahead(self) -> float:
        """Pure pursuit cuts a corner by about a third of this. A steered vehicle needs it to stay stable."""
        for_speed = 1.2 * self.speed
        return max(self.shortest_lookahead, for_speed if self.is_steered else min(for_speed, 3 * self.reach))

    @property
    def goal_tolerance(self) -> float:
        """Pure pursuit never starts if its lookahead point is this near, since it takes that for the goal."""
        of_places = [place["within"] / 3 for place in self.places]
        return float(min(self.reach / 3, self.shortest_lookahead / 2, *of_places))

    @property
    def local_range(self) -> float:
        """How far the local costmap reaches from the vehicle."""
        return (
            self.radius
            + max(MPPI_HORIZON * self.speed, self.stopping_distance, 2 * self.shortest_lookahead)
            + 1
        )

    @property
    def downsampling(self) -> int:
        """Of the map, for the planner: a large vehicle needs fine cells only if the mission asks for them."""
        if self.map_resolution < USUAL_RESOLUTION:
            return 1
        return max(1, int(self.half_width / 3 / self.map_resolution))


def parameters(mission: Mission, controller: str) -> Parameters:
    def own(values: Parameters) -> Parameters:
        return {"ros__parameters": values}

    return {
        "/**": own(costmaps(mission) | {"robot_base_frame": mission.limits["base_frame"]}),
        "global_costmap": {"global_costmap": own(global_costmap(mission))},
        "local_costmap": {"local_costmap": own(local_costmap(mission))},
        "planner_server": own({"GridBased": planner(mission)}),
        "controller_server": own(
            {
                "goal_checker": goal_checker(mission, controller),
                "progress_checker": {"required_movement_radius": min(0.5, 2 * mission.crawl)},
                "FollowPath": mppi(mission) if controller == "mppi" else pure_pursuit(mission),
            }
        ),
        "bt_navigator": own({"default_nav_through_poses_bt_xml": str(CONFIG / "through_poses.xml")}),
        "ekf_odom": own({"base_link_frame": mission.limits["root_frame"]}),
        "ekf_map": own({"base_link_frame": mission.limits["root_frame"]}),
        "navsat_transform": own({"datum": [*mission.origin, 0.0]}),
    }


def costmaps(mission: Mission) -> Parameters:
    fade = 2 * mission.half_width + 0.5
    return {
        "footprint": json.dumps(mission.limits["footprint"]),
        "static_layer": {"map_topic": mission.map_topic},
        "inflation_layer": {"inflation_radius": mission.radius + fade, "cost_scaling_factor": 2.5 / fade},
    }


def global_costmap(mission: Mission) -> Parameters:
    # The padding is the least room that a plan leaves. With more, a vehicle could not start beside a wall.
    return {"resolution": mission.map_resolution, "footprint_padding": 0.1 * mission.half_width}


def local_costmap(mission: Mission) -> Parameters:
    size = math.ceil(2 * mission.local_range)
    return {"width": size, "height": size, "resolution": max(mission.half_width / 5, size / 300, 0.05)}


def planner(mission: Mission) -> Parameters:
    return {
        "minimum_turning_radius": mission.turning_radius,
        "tolerance": 0.6 * mission.reach,
        "analytic_expansion_max_length": max(5 * mission.turning_radius, 10 * mission.map_resolution),
        "lookup_table_size": max(5 * mission.turning_radius, 20 * mission.map_resolution),
        "downsample_costmap": mission.downsampling > 1,
        "downsampling_factor": mission.downsampling,
    }


def goal_checker(mission: Mission, controller: str) -> Parameters:
    # A waypoint may be reached at any heading, and a vehicle is parked within 15 degrees.
    has_heading = any(place["yaw"] is not None for place in mission.places)
    fitted = {"xy_goal_tolerance": mission.goal_tolerance, "yaw_goal_tolerance": 0.2 if has_heading else 3.15}
    # A vehicle that is still turning when its goal ends would swing on past the heading.
    stopped = {
        "plugin": "nav2_controller::StoppedGoalChecker",
        "trans_stopped_velocity": 0.3,
        "rot_stopped_velocity": 0.1,
    }
    return fitted | stopped if has_heading and controller == "pure_pursuit" else fitted


def pure_pursuit(mission: Mission) -> Parameters:
    # It slows in proportion to the distance left, so a fast vehicle crawls for long if it begins too early.
    latest = max(3 * mission.speed, mission.speed**2 / mission.limits["braking"])
    approach = min(mission.stopping_distance, latest)
    return {
        "desired_linear_vel": mission.speed,
        "min_lookahead_dist": mission.shortest_lookahead,
        "max_lookahead_dist": mission.longest_lookahead,
        "approach_velocity_scaling_dist": max(approach, mission.speed, mission.radius),
        "min_approach_linear_velocity": mission.crawl,
        "regulated_linear_scaling_min_radius": max(mission.speed**2 / CORNERING, mission.turning_radius),
        "regulated_linear_scaling_min_speed": min(mission.speed, math.sqrt(mission.turning_radius) / 2),
        "use_rotate_to_heading": not mission.is_steered,
        "rotate_to_heading_angular_vel": min(1.0, mission.limits["yaw_rate"] / 2),
        "allow_reversing": mission.is_steered,
    }


def mppi(mission: Mission) -> Parameters:
    # Unequal limits would bias the samples, which are clipped to them.
    acceleration = float(min(mission.limits["acceleration"], mission.limits["braking"]))
    fitted = {
        "motion_model": "DiffDrive",
        "vx_max": mission.speed,
        "vx_min": -min(mission.speed / 2, 1.5),
        "wz_max": min(mission.limits["yaw_rate"], 1.5),
        "ax_max": acceleration,
        "ax_min": -acceleration,
        "wz_std": min(0.4, 0.7 / mission.speed),  # so that the ends of the samples spread alike at any speed
        "prune_distance": mission.local_range - mission.radius,
    }
    steered = {
        "motion_model": "Ackermann",
        "AckermannConstraints": {"min_turning_r": float(mission.limits["turning_radius"])},
        "az_max": 1.0,
        # Slow samples nearly all turn too tightly, so this critic would keep the vehicle from stopping.
        "ConstraintCritic": {"enabled": False},
        "PathAlignCritic": {"use_path_orientations": True},
        "GoalAngleCritic": {"threshold_to_consider": 0.7 * mission.turning_radius},
        "PathAngleCritic": {"mode": 2},
        "PreferForwardCritic": {"enabled": False},
    }
    return fitted | steered if mission.is_steered else fitted
