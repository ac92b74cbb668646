"""Works a run through its services, and asserts what they do. Its argument is what it is granted."""

import sys

from client import LATCHED, call, seconds, subscribe, until
from geometry_msgs.msg import Point, Pose
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock
from simulation_interfaces import msg, srv
from std_msgs.msg import String
from std_srvs.srv import Trigger

has_truth = sys.argv[1] == "truth"
clock, verdict = subscribe(Clock, "/clock"), subscribe(String, "/mission/verdict", LATCHED)


def state():
    return call(srv.GetSimulationState, "get_simulation_state").state.state


def set_state(number):
    return call(
        srv.SetSimulationState, "set_simulation_state", state=msg.SimulationState(state=number)
    ).result.result


def set_rate(rate):
    return call(
        SetParameters, "set_parameters", parameters=[Parameter("rate", value=rate).to_parameter_msg()]
    ).results[0]


until(lambda: clock)
assert state() == 0 and not call(Trigger, "step").success
assert "ros.grant" in call(Trigger, "reset").message
assert call(srv.ResetSimulation, "reset_simulation").result.result == 0
assert (10 in call(srv.GetSimulatorFeatures, "get_simulator_features").features.features) == has_truth
assert (set_state(3), set_state(2), state()) == (103, 1, 2)

assert call(srv.StepSimulation, "step_simulation", steps=24).result.result == 1
assert call(Trigger, "step").success
there = msg.EntityState(pose=Pose(position=Point(x=5.0, y=6.0)))
assert call(srv.SetEntityState, "set_entity_state", entity="ugv", state=there).result.result == has_truth
assert call(Trigger, "step").success
found = call(srv.GetEntityState, "get_entity_state", entity="ugv")
assert found.result.result == has_truth
if has_truth:
    assert abs(found.state.pose.position.y - 6) < 0.3
    paused_at = seconds(found.state.header.stamp)
    assert call(srv.StepSimulation, "step_simulation", steps=5).result.result == 1
    later = call(srv.GetEntityState, "get_entity_state", entity="ugv").state.header.stamp
    assert abs(seconds(later) - paused_at - 0.1) < 1e-6

assert not set_rate(-1.0).successful and set_rate(4).successful
assert call(Trigger, "start").success
until(lambda: verdict)
print(verdict[0].data, flush=True)
until(lambda: False)
