"""Torch networks as ONNX graphs, and back.

Weights keep their torch names in the graph, so a bundle is all that fine-tuning or further training needs.
"""

import io
import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.image_list import ImageList

from brick_core.errors import InputError
from brick_training.export.transformer import arranged
from brick_training.networks.recogniser import Recogniser

OPSET = 20


class FinderGraph(nn.Module):
    """A Mask R-CNN without its resizing and mask pasting, which perception does."""

    def __init__(self, network: MaskRCNN) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        network = self.network
        pixels = network.transform.normalize(image.permute(2, 0, 1)[[2, 1, 0]].float() / 255)[None]
        images = ImageList(pixels, [(pixels.shape[2], pixels.shape[3])])
        features = network.backbone(pixels)
        (proposed,), _ = network.rpn(images, features)
        # ONNX Runtime cannot reshape the scores of no proposals. This one, with no area, is dropped later.
        proposals = [torch.cat([proposed, proposed.new_zeros((1, 4))])]
        (found,), _ = network.roi_heads(features, proposals, images.image_sizes)
        return found["boxes"], found["scores"], found["labels"], found["masks"][:, 0]


class RecogniserGraph(nn.Module):
    def __init__(self, network: Recogniser) -> None:
        super().__init__()
        self.network = network

    def forward(self, views: Tensor) -> tuple[Tensor, Tensor]:
        embeddings, colours = self.network(views.permute(0, 3, 1, 2)[:, [2, 1, 0]].float() / 255)
        return embeddings, colours


@contextmanager
def _quiet() -> Iterator[None]:
    """Tracing and quantising warn at length; the check against torch is what vouches for the result."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(logging.NOTSET)


def _traced(graph: nn.Module, example: Tensor, axes: dict[str, dict[int, str]]) -> onnx.ModelProto:
    file, (first, *outputs) = io.BytesIO(), axes
    with _quiet():
        torch.onnx.export(
            graph.eval(),
            (example,),
            file,  # type: ignore[arg-type]
            input_names=[first],
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=OPSET,
            do_constant_folding=False,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def finder_graph(network: MaskRCNN, image: Tensor) -> bytes:
    """`image` is uint8 BGR."""
    found = {name: {0: "found"} for name in ("boxes", "scores", "labels", "masks")}
    return bytes(
        _traced(FinderGraph(network), image, {"image": {0: "height", 1: "width"}} | found).SerializeToString()
    )


def recogniser_graph(network: Recogniser) -> bytes:
    """Matrix products run in int8, which makes a transformer three times faster and four times smaller."""
    from onnxruntime.quantization import quantize_dynamic

    example = torch.zeros((2, network.view_px, network.view_px, 3), dtype=torch.uint8)
    model = _traced(
        RecogniserGraph(arranged(network)),
        example,
        {name: {0: "count"} for name in ("views", "embedding", "colour")},
    )
    _transpose_weights(model.graph)
    with tempfile.TemporaryDirectory() as folder, _quiet():
        path = Path(folder) / "quantised.onnx"
        # Seven-bit weights cannot saturate on x86 processors that lack VNNI.
        quantize_dynamic(model, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
        model = onnx.load(path)
    onnx.helper.set_model_props(model, {"backbone": network.backbone_name})
    return bytes(model.SerializeToString())


def _transpose_weights(graph: onnx.GraphProto) -> None:
    """Only a weight that feeds its product directly is quantised."""
    weights = {weight.name: weight for weight in graph.initializer}
    renamed = {}
    for node in list(graph.node):
        if node.op_type == "Transpose" and node.input[0] in weights:
            name = renamed[node.output[0]] = node.input[0]
            graph.node.remove(node)
        elif node.op_type == "Gemm":
            name = node.input[1]
            next(setting for setting in node.attribute if setting.name == "transB").i = 0
        else:
            continue
        weights[name].CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights[name]).T, name))
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]


def backbone_of(graph: bytes) -> str:
    return str({entry.key: entry.value for entry in onnx.load_from_string(graph).metadata_props}["backbone"])


def load_weights(network: nn.Module, graph: bytes) -> None:
    """Fill `network` from a graph that this module wrote."""
    model = onnx.load_from_string(graph).graph
    arrays = {weight.name: numpy_helper.to_array(weight) for weight in model.initializer}
    # The exporter stores equal weights once.
    arrays |= {
        n.output[0]: arrays[n.input[0]]
        for n in model.node
        if n.op_type == "Identity" and n.input[0] in arrays
    }
    state = network.state_dict()
    for name, value in state.items():
        stored = f"network.{name}"
        if name.endswith("num_batches_tracked"):
            continue
        array = arrays.get(stored)
        if f"{stored}_quantized" in arrays:
            array = (arrays[f"{stored}_quantized"] * arrays[f"{stored}_scale"]).T
        if array is None or array.shape != value.shape:
            raise InputError(
                f"The bundle's network cannot be trained further: it has no fitting weight {name}."
            )
        value.copy_(torch.from_numpy(np.array(array)))
