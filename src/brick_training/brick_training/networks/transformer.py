"""What timm's vision transformer computes, less the work that its class token does not need."""

from collections.abc import Callable
from typing import Any

from torch import Tensor, cat, unflatten
from torch.nn.functional import scaled_dot_product_attention

Attend = Callable[[Tensor, Tensor, Tensor, int], Tensor]
"""From queries, keys and values, each [N, tokens, width], and the number of heads."""


def attention(query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
    query, key, value = (unflatten(each, 2, (heads, -1)).transpose(1, 2) for each in (query, key, value))
    if query.is_cuda:
        mixed = scaled_dot_product_attention(query, key, value)
    else:  # For so few tokens, plain products are several times as fast as the CPU's fused kernel.
        mixed = (query * query.shape[-1] ** -0.5 @ key.transpose(2, 3)).softmax(dim=-1) @ value
    return mixed.transpose(1, 2).flatten(2)


def class_token(
    network: Any, pixels: Tensor, patches: Tensor | None = None, attend: Attend = attention
) -> Tensor:
    """`patches` [N, count] numbers the only patches to look at, row by row."""
    tokens = network._pos_embed(network.patch_embed(pixels))
    if patches is not None:
        tokens = cat([tokens[:, :1], tokens.take_along_dim(patches[..., None] + 1, dim=1)], dim=1)
    for block in network.blocks:
        query, key, value = block.attn.qkv(block.norm1(tokens)).split(network.embed_dim, dim=2)
        if block is network.blocks[-1]:
            tokens, query = tokens[:, :1], query[:, :1]
        tokens = tokens + block.ls1(block.attn.proj(attend(query, key, value, block.attn.num_heads)))
        tokens = tokens + block.ls2(block.mlp(block.norm2(tokens)))
    features: Tensor = network.norm(tokens[:, 0])
    return features
