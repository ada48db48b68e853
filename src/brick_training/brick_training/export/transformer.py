"""The recogniser's transformer, with the attention that ONNX Runtime runs fastest."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor

from brick_training.networks.recogniser import Recogniser
from brick_training.networks.transformer import attention


class _Attention(torch.autograd.Function):
    """One fused operator, in place of some twenty that mostly copy."""

    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        return attention(query, key, value, heads)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        fused = graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads)
        return fused.setType(query.type())


def arranged(network: Recogniser) -> Recogniser:
    """A copy for tracing, with the same weights under the same names."""
    copy = deepcopy(network)
    copy.attend = _Attention.apply
    return copy
