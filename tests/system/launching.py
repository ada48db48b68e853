"""Starts a launch file's nodes as real processes, and watches how they end."""

import json
import os
import signal
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

TIMEOUT_S = 180
"""Far more than anything takes: a test that passes never waits for it."""


def wait_for(condition, what="", timeout_s=TIMEOUT_S, poll_s=0.05):
    deadline_s = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, f"Timed out. {what() if callable(what) else what}"
        time.sleep(poll_s)
    return result


def read_records(text, ids=False):
    records = [json.loads(line) for line in text.splitlines()]
    return records if ids else [record | {"id": None} for record in records]


def brick(*words):
    """What the `brick` command prints. BRICK_MODEL picks another bundle, here and for the nodes."""
    model = (
        ["--model", os.environ["BRICK_MODEL"]] if "BRICK_MODEL" in os.environ and words[0] == "sort" else []
    )
    command = [Path(sys.executable).with_name("brick"), *map(str, words), *model]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def new_namespace():
    return f"line_{uuid.uuid4().hex[:8]}"


class Running:
    """A command whose nodes are in `namespace`. Use it in `with`, which leaves no process behind."""

    def __init__(self, command, folder, namespace, variables=()):
        self.namespace = namespace
        self._log = Path(folder, f"{uuid.uuid4().hex[:8]}.log")
        with self._log.open("w") as log:
            self.process = psutil.Popen(
                # It ends with this process, even if that is killed.
                ["setpriv", "--pdeathsig", "TERM", *command],
                env=os.environ | dict(variables) | {"ROS_LOG_DIR": str(Path(folder, "ros-log"))},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def log(self):
        return self._log.read_text()

    @property
    def running(self):
        return self.process.poll() is None

    def nodes(self):
        """The live nodes' processes, by name."""
        found = {}
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                words = child.cmdline()
                if "--ros-args" in words:
                    found[Path(words[words.index("--ros-args") - 1]).name] = child
        return found

    def node(self, name):
        """The process that runs it, which camera and motion share unless `compose` is false."""
        names = (name, "camera_motion") if name in ("camera", "motion") else (name,)
        return wait_for(lambda: next(filter(None, map(self.nodes().get, names)), None), lambda: self.log)

    def wait_for_log(self, text):
        wait_for(lambda: text in self.log or not self.running, lambda: self.log)
        assert text in self.log, self.log

    def wait(self, timeout_s=TIMEOUT_S):
        wait_for(lambda: not self.running, lambda: self.log, timeout_s)
        return self.process.returncode

    def interrupt(self):
        """Ctrl-C, which a terminal sends to every process of the group."""
        os.killpg(self.process.pid, signal.SIGINT)
        return self.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Launch(Running):
    """`prefix` is a command that runs the launcher."""

    def __init__(self, plan, folder, *, ros2=False, prefix=(), **arguments):
        defaults = {"namespace": new_namespace(), "network": "loopback"}
        arguments = defaults | {"model": os.environ.get("BRICK_MODEL", "")} | arguments
        launcher = [sys.executable, "-m", "brick_bringup", plan]
        if ros2:
            launcher = ["ros2", "launch", "brick_bringup", f"{plan}.launch.py"]
        words = [f"{name}:={value}" for name, value in arguments.items() if value != ""]
        super().__init__([*prefix, *launcher, *words], folder, arguments["namespace"])
