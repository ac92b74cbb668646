"""Trains a policy with Stable-Baselines3, and tries it in worlds that it has not seen."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.wrappers import TransformObservation
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import fieldtrial

Array = NDArray[np.float32]
TEST_SET = range(0, 300, 6)


def features(observation: dict[str, Array]) -> Array:
    """The nearness of obstacles in 60 sectors, the direction of the goal, and the robot's motion."""
    nearness = 0.3 / observation["scan"].reshape(60, -1).min(1).clip(0.2)
    goal = observation["orders/goal_offset"][:2]
    return np.concatenate([nearness, goal / max(np.hypot(*goal), 1), observation["odom"][[6, 11]]])


def make_env(folder: Path, worlds: list[int]) -> gymnasium.Env[Array, Array]:
    """Each reset draws one of the worlds."""
    settings = {
        "parameters.world": {"one_of": [folder.absolute() / f"world_{world}.world" for world in worlds]},
        "vehicles.jackal.sensors.0.scan.rate": "10 Hz",
        "time_limit": "40 s",
    }
    env = fieldtrial.MissionEnv(
        Path(__file__).with_name("mission.yaml"), settings=settings, action_scale=[1, 2]
    )
    return TransformObservation(env, features, gymnasium.spaces.Box(-10, 10, (64,)))


def success_rate(folder: Path, policy: Callable[[Array], Any]) -> float:
    successes = []
    for world in TEST_SET:
        env = make_env(folder, [world])
        observation, info = env.reset(seed=1)
        while not (info["terminated"] or info["truncated"]):
            observation, _, _, _, info = env.step(policy(observation))
        successes.append(info["is_success"])
    return float(np.mean(successes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it has BARN's files world_0.world to world_299.world")
    parser.add_argument("--steps", type=int, default=1_000_000)
    args = parser.parse_args()

    torch.set_num_threads(1)
    worlds = [world for world in range(300) if world not in TEST_SET]
    envs = make_vec_env(lambda: make_env(args.folder, worlds), n_envs=16, seed=1)
    network = {"net_arch": [128, 128], "log_std_init": -0.7}
    model = PPO("MlpPolicy", envs, n_steps=256, batch_size=512, policy_kwargs=network, seed=1, verbose=1)
    model.learn(args.steps, log_interval=20)

    learned = success_rate(args.folder, lambda observation: model.predict(observation, deterministic=True)[0])
    straight = success_rate(args.folder, lambda _: [1, 0])
    print(f"Success in new worlds: the policy {learned:.0%}, driving straight {straight:.0%}.")


if __name__ == "__main__":
    main()
