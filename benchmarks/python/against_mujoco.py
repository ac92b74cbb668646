"""Steps a second of a Jackal with a 720-ray scan in a BARN world, in fieldtrial and in MuJoCo, from Python.

Usage: python against_mujoco.py world_0.world. It needs the packages fieldtrial and mujoco.

The robot circles near the start, and the caller gets a scan as an array after each step. MuJoCo is tried with
each of its settings below, and the fastest counts. Both run on one thread, turn by turn.
"""

import itertools
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import mujoco
import numpy as np

import fieldtrial

MISSION = Path(__file__).parents[2] / "examples/barn/mission.yaml"
ANGLES = np.radians(np.linspace(-135, 135, 720))
RAYS = np.c_[np.cos(ANGLES), np.sin(ANGLES), np.zeros(720)]
Step = Callable[[], Any]


def ours(world: Path, period: float) -> Step:
    settings = {"parameters.world": world.absolute(), "time_limit": "24 h"}
    settings |= {"vehicles.jackal.sensors.0.scan.rate": 1 / period, "vehicles.jackal.sensors.0.scan.noise": 0}
    env = fieldtrial.MissionEnv(MISSION, settings=settings, period=period, action_scale=[0.5, 1.0])
    env.reset(seed=1)
    action = np.ones(2, np.float32)

    def step() -> Any:
        observation, _, terminated, _, info = env.step(action)
        assert not terminated and (info["time"] < 2 or info["true_state"][6] > 0.3)
        return observation["scan"]

    return step


def cylinders(world: Path) -> list[list[float]]:
    models = ElementTree.parse(world).findall("world/model")
    return [
        [*map(float, it.findtext("pose", "").split()[:2])]
        for it in models
        if it.find(".//cylinder") is not None
    ]


def one_mesh(centres: list[list[float]]) -> str:
    """Prisms of 16 sides, for rays only. MuJoCo keeps a tree of a mesh's triangles."""
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    prism = np.array([[0.075 * np.cos(it), 0.075 * np.sin(it), z] for it in angles for z in (0, 0.5)])
    sides = np.array([[[0, 2, 1], [1, 2, 3]]]) + 2 * np.arange(16)[:, None, None]
    vertices = np.concatenate([prism + np.r_[centre, 0] for centre in centres]).ravel()
    faces = np.concatenate([sides % 32 + 32 * index for index in range(len(centres))]).ravel()
    vertex, face = (" ".join(map(str, numbers)) for numbers in (vertices, faces))
    return f'<mesh name="all" inertia="shell" vertex="{vertex}" face="{face}"/>'


def theirs(world: Path, period: float, timestep: float, has_mesh: bool) -> Step:
    centres = cylinders(world)
    posts = "".join(
        f'<geom type="cylinder" size=".075 .5" pos="{x} {y} 0" group="{int(has_mesh)}"/>' for x, y in centres
    )
    wheels = "".join(
        f'<body pos="{x} {y} 0"><joint name="w{index}" axis="0 1 0" armature=".02"/>'
        '<geom size=".098" mass=".5" group="1"/></body>'
        for index, (x, y) in enumerate(itertools.product([0.131, -0.131], [0.188, -0.188]))
    )
    motors = "".join(f'<velocity joint="w{index}" kv="3" forcerange="-10 10"/>' for index in range(4))
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
        <option timestep="{timestep}" integrator="implicitfast"/><asset>{one_mesh(centres) * has_mesh}</asset>
        <worldbody><geom type="plane" size="0 0 1" group="1"/>{posts}
          {'<geom type="mesh" mesh="all" contype="0" conaffinity="0"/>' * has_mesh}
          <body pos="-2.25 3 .098" euler="0 0 90"><freejoint/>
            <geom type="box" size=".21 .155 .09" pos="0 0 .06" mass="15" group="1"/>{wheels}</body>
        </worldbody><actuator>{motors}</actuator></mujoco>""")
    data, substeps = mujoco.MjData(model), round(period / timestep)
    hit, groups = np.zeros(720, np.int32), np.array([1, 0, 0, 0, 0, 0], np.uint8)

    def step() -> Any:
        data.ctrl[:] = [2.0, 8.2, 2.0, 8.2]
        mujoco.mj_step(model, data, substeps)
        turn, ranges = data.xmat[1].reshape(3, 3), np.empty(720)
        origin = data.xpos[1] + turn @ [0.055, 0, 0.207]
        mujoco.mj_multiRay(
            model, data, origin, (RAYS @ turn.T).ravel(), groups, True, -1, hit, ranges, None, 720, 30
        )
        assert data.time < 2 or np.hypot(*data.qvel[:2]) > 0.3
        return ranges

    return step


def rate(step: Step, seconds: float) -> float:
    started, count = time.perf_counter(), 0
    while time.perf_counter() - started < seconds:
        scans = [step() for _ in range(20)]
        count += len(scans)
    assert ((scans[-1] > 0) & (scans[-1] < 30)).mean() > 0.7, "the rays miss the cylinders"
    return count / (time.perf_counter() - started)


def main() -> None:
    world = Path(sys.argv[1])
    for period in (0.1, 0.02):
        tried = {
            it: theirs(world, period, *it) for it in itertools.product([0.005, 0.01, 0.02], [False, True])
        }
        rates = {settings: rate(step, 0.5) for settings, step in tried.items()}
        own = ours(world, period)
        for label, choice in (("its fastest settings", rates), ("5 ms", [(0.005, False), (0.005, True)])):
            timestep, has_mesh = best = max(choice, key=rates.__getitem__)
            pairs = [(rate(own, 0.5), rate(tried[best], 0.5)) for _ in range(7)]
            medians = [statistics.median(it) for it in zip(*[(a, b, a / b) for a, b in pairs], strict=True)]
            print(f"Steps of {period} s; MuJoCo at {label} (time step {timestep} s, mesh {has_mesh}):")
            print("  fieldtrial {:.0f}/s, MuJoCo {:.0f}/s, ratio {:.1f}".format(*medians))


if __name__ == "__main__":
    main()
