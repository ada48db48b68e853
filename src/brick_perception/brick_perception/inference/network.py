"""One ONNX graph, run on the best provider that is installed."""

from typing import Any

import onnxruntime

from brick_core.errors import InputError
from brick_core.tracks import Pixels

PROVIDERS = ("CUDA", "MIGraphX", "ROCM", "Dml", "OpenVINO", "CPU")
"""Best first. TensorRT is left out: it compiles the graph again for every size of picture."""


class Network:
    def __init__(self, graph: bytes, title: str, outputs: tuple[str, ...], threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        # Pictures vary in size, and a memory plan would be kept for each size.
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.load_model_format", "ONNX")
        wanted = (f"{name}ExecutionProvider" for name in PROVIDERS)
        providers = [name for name in wanted if name in onnxruntime.get_available_providers()]
        self._title, self._outputs = title, list(outputs)
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)
            self._input = self._session.get_inputs()[0].name
        except Exception as error:  # ONNX Runtime's errors have no base class of their own.
            raise InputError(f"The model's {title} cannot be loaded: {error}") from None
        self.provider: str = self._session.get_providers()[0].removesuffix("ExecutionProvider")

    def __call__(self, pixels: Pixels) -> list[Any]:
        try:
            return list(self._session.run(self._outputs, {self._input: pixels}))
        except Exception as error:
            raise InputError(f"The model's {self._title} cannot run: {error}") from None
