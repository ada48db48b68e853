"""A second host: its own network namespace, shared memory and clock, at the other end of a virtual cable."""

import os
import shutil
import subprocess
from pathlib import Path

import psutil
from tests.system.launching import wait_for

CLOCK_OFFSET_S = 0.5


def why_not():
    """What keeps a far host from being made here, if anything."""
    if not shutil.which("faketime"):
        return "faketime is not installed"
    if os.geteuid() or [name for name, link in psutil.net_if_stats().items() if link.isup] != ["lo"]:
        return "two hosts need a network of their own; run this under tools/isolated"
    return ""


class FarHost:
    """Use it in `with`, and put `prefix` before a command to run it there."""

    def __enter__(self):
        self._holder = subprocess.Popen(["unshare", "--net", "--mount", "sleep", "infinity"])
        wait_for(lambda: psutil.Process(self._holder.pid).name() == "sleep")
        self._enter = ["nsenter", f"--target={self._holder.pid}", "--net", "--mount", f"--wd={Path.cwd()}"]
        self.prefix = [*self._enter, "faketime", "-m", "--exclude-monotonic", "-f", f"+{CLOCK_OFFSET_S}"]
        self._run([], f"ip link add near type veth peer name far netns {self._holder.pid}")
        self._run([], "ip address add 192.0.2.1/24 dev near", "ip link set near up")
        self._run(
            self._enter, "ip address add 192.0.2.2/24 dev far", "ip link set far up", "ip link set lo up"
        )
        self._run(self._enter, "mount -t tmpfs tmpfs /dev/shm")
        # Fast DDS reads a host's links once, and passes over one whose carrier the kernel has yet to note.
        wait_for(lambda: self._is_up([], "near") and self._is_up(self._enter, "far"))
        return self

    def plug(self, plugged):
        self._run(self._enter, f"ip link set far {'up' if plugged else 'down'}")

    def __exit__(self, *_):
        self._run([], "ip link delete near")
        self._holder.kill()
        self._holder.wait()

    @staticmethod
    def _is_up(prefix, link):
        return "state UP" in subprocess.check_output([*prefix, "ip", "link", "show", link], text=True)

    @staticmethod
    def _run(prefix, *commands):
        for command in commands:
            subprocess.run([*prefix, *command.split()], check=True)
