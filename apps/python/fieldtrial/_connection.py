"""What a stack sees of a run, and how it commands its vehicles."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from . import _native
from ._arguments import to_json
from ._arrays import to_array
from ._state import State, of_odometry


class Connection:
    """The topics that a ROS stack would have. A name with no `/` in front is of the first of `vehicles`."""

    def __init__(self, link: _native.Link) -> None:
        self._link = link

    @property
    def time(self) -> float:
        """The seconds since the start of the mission."""
        return self._link.times()[0]

    @property
    def clock(self) -> float:
        """The time of `/clock`, by which messages are stamped. It is 1 s ahead of `time`."""
        return self._link.times()[1]

    @property
    def period(self) -> float:
        """The seconds from one call of a stack's function to the next."""
        return self._link.times()[2]

    @property
    def vehicles(self) -> list[str]:
        """The names of the vehicles that the stack drives; or with none such, of those under test."""
        return self._link.vehicles()

    @property
    def topics(self) -> dict[str, str]:
        """The topics that can be read, each with its type."""
        return dict(self._link.topics())

    def read(self, topic: str) -> Any:
        """The latest message of a topic, with the fields that it has in ROS; or `None`."""
        _, messages = self._link.read(topic, True)
        return messages[0] if messages else None

    def read_all(self, topic: str) -> list[Any]:
        """The messages that have come on a topic in the last step, the oldest first."""
        return self._link.read(topic, False)[1]

    def array(self, topic: str) -> NDArray[Any]:
        """The numbers of the latest message of a topic. It raises `LookupError` if none has come."""
        return to_array(*self._latest(topic))

    def odometry(self, topic: str = "odom") -> State:
        """Where the latest odometry puts the vehicle."""
        return of_odometry(self._latest(topic)[1])

    def true_state(self, name: str | None = None) -> State:
        """The true motion of a vehicle or an actor. The report lists this under `aids`."""
        state = self._link.true_state(name or self.vehicles[0])
        if state is None:
            raise LookupError(f"`{name}` is not in the world now")
        return State(*state)

    def publish(self, topic: str, message: Mapping[str, Any] | str) -> None:
        """Sends a message, given as its fields. A text stands for a `std_msgs/String`."""
        self._link.publish(topic, to_json({"data": message} if isinstance(message, str) else message))

    def drive(
        self,
        speed: float,
        yaw_rate: float = 0.0,
        *,
        climb: float = 0.0,
        sideways: float = 0.0,
        vehicle: str | None = None,
    ) -> None:
        """Sends a twist on `cmd_vel`, in m/s and rad/s. Only a craft can climb, or move sideways."""
        linear = {"x": float(speed), "y": float(sideways), "z": float(climb)}
        twist = {"linear": linear, "angular": {"z": float(yaw_rate)}}
        self.publish("cmd_vel" if vehicle is None else f"/{vehicle}/cmd_vel", twist)

    def _latest(self, topic: str) -> tuple[str, Any]:
        message_type, messages = self._link.read(topic, True)
        if not messages:
            raise LookupError(f"no message has come on {topic} yet")
        return message_type, messages[0]
