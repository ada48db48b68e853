"""Calls `start` once and exits. It is apart from the conveyor, so that a respawned conveyor stays still."""

from rclpy.task import Future
from std_srvs.srv import Trigger

from brick_core.nodes.process import run_node
from brick_core.nodes.stage_node import NodeSettings, StageNode


class StarterNode(StageNode[NodeSettings]):
    def __init__(self) -> None:
        super().__init__("starter", NodeSettings)

    def connect(self) -> None:
        self._client = self.create_client(Trigger, "start")
        self.while_active.callback(self.destroy_client, self._client)
        self._ready = False
        self.every(0.3, self._ask, real_time=True)

    def _ask(self) -> None:
        # Ready twice running, since the conveyor learns of this client later, and stalls if it cannot answer.
        was_ready, self._ready = self._ready, self._client.service_is_ready()
        if was_ready and self._ready:
            self._client.call_async(Trigger.Request()).add_done_callback(self._on_response)

    def _on_response(self, response: Future) -> None:
        if not response.result().success:
            self.warn(response.result().message)
        self.exit_status = 0


def main() -> None:
    run_node(StarterNode)
