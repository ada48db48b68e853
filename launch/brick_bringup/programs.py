"""One process of a launch, and what becomes of the launch when it exits."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from ament_index_python import get_package_share_directory

from brick_core.terminal import REFUSED
from brick_core.threads import ONE_THREAD

RESPAWN_DELAY_S = 1.0
MAX_RESPAWNS = 20
_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


class Role(Enum):
    LEADS = auto()
    """The launch ends with it, and with its status."""
    NEEDED = auto()
    """The launch fails without it."""
    RESPAWNS = auto()
    OPTIONAL = auto()


@dataclass(frozen=True)
class Program:
    package: str
    executable: str
    role: Role
    parameters: Mapping[str, str | bool] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()

    @property
    def in_lock_step(self) -> bool:
        return self.parameters.get("lock_step") == "true"

    def launch_status(self, status: int, respawns: int) -> int | None:
        """The status with which this program's exit ends the launch; None if the launch goes on."""
        if self.role is Role.LEADS:
            return status if status >= 0 else 1
        if self.role is Role.OPTIONAL:
            return None
        if status == REFUSED:
            return REFUSED
        return None if self.role is Role.RESPAWNS and respawns < MAX_RESPAWNS else 1


def config_file(name: str) -> Path:
    return Path(get_package_share_directory("brick_bringup"), "config", name)


def environment(network: str, lock_step: bool = False) -> dict[str, str]:
    """What each process gets beyond the launcher's own. A Fast DDS profile that the user has set is kept."""
    variables = ONE_THREAD | {"PYTHONUNBUFFERED": "1"}
    # Left alone, glibc hands each frame's memory back to the kernel, and faults it in again for the next.
    variables |= {"MALLOC_MMAP_THRESHOLD_": str(32 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20)}
    if not any(map(os.environ.get, _PROFILE_VARIABLES)):
        variables |= dict.fromkeys(_PROFILE_VARIABLES, str(config_file(f"fastdds-{network}.xml")))
        if lock_step:
            # Its topics keep their last messages, in buffers that would each grow to the largest crop yet.
            variables["RMW_FASTRTPS_USE_QOS_FROM_XML"] = "1"
    return variables
