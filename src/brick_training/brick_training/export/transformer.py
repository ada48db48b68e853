"""The recogniser's transformer, arranged for ONNX Runtime. It computes what timm's own forward does."""

from copy import deepcopy
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from brick_training.networks.recogniser import BACKBONE, Recogniser


class _Attention(torch.autograd.Function):
    """One fused operator, in place of some twenty that mostly copy. Tensors are [N, tokens, width]."""

    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        query, key, value = (
            torch.unflatten(each, 2, (heads, -1)).transpose(1, 2) for each in (query, key, value)
        )
        return functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        fused = graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads)
        return fused.setType(query.type())


def arranged(network: Recogniser) -> Recogniser:
    """A copy for tracing, with the same weights under the same names. Other backbones stay as they are."""
    if network.backbone_name != BACKBONE:
        return network
    copy = deepcopy(network)
    copy.backbone.forward = partial(_class_token, copy.backbone)
    return copy


def _class_token(network: Any, pixels: Tensor) -> Tensor:
    """Only the class token leaves the last block, so no other token is computed there."""
    tokens = network._pos_embed(network.patch_embed(pixels))
    for block in network.blocks:
        query, key, value = block.attn.qkv(block.norm1(tokens)).split(network.embed_dim, dim=2)
        if block is network.blocks[-1]:
            tokens, query = tokens[:, :1], query[:, :1]
        attended = _Attention.apply(query, key, value, block.attn.num_heads)
        tokens = tokens + block.ls1(block.attn.proj(attended))
        tokens = tokens + block.ls2(block.mlp(block.norm2(tokens)))
    features: Tensor = network.norm(tokens[:, 0])
    return features
