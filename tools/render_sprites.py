"""Renders the simulated belt's sprite pack again, with Cycles. Needs `brick-train setup-blender`."""

from brick_core.catalogue import PAPER_PAIRS
from brick_sorter.sim.sprites import PIXEL_M, SHIPPED_PACK, Render, write_pack
from brick_training.blender.sprites import render_sprites

if __name__ == "__main__":
    write_pack(SHIPPED_PACK, (Render(*sprite) for sprite in render_sprites(PAPER_PAIRS, PIXEL_M)))
