"""Photos of a table with many parts on it, made from the simulator's sprites."""

import math

import cv2
import numpy as np

from brick_sorter.sim.sprites import read_pictures, read_sprites

TABLE_BGR = (168, 180, 190)
CELL_PX = 200
"""In sprite pixels: 50 mm. Longer parts reach over their neighbours."""


def table_photo(parts, width, seed=0):
    """A 4:3 photo with the parts scattered over a grid that fills it."""
    rng, sprites, pictures = np.random.default_rng(seed), read_sprites(), read_pictures()
    columns = round(math.sqrt(parts * 4 / 3))
    rows, height = math.ceil(parts / columns), width * 3 // 4
    cell = np.array([width / (columns + 0.5), height / (rows + 0.5)])
    shade = cv2.resize(rng.normal(0, 4, (12, 16, 1)).astype(np.float32) + TABLE_BGR, (160, 120))
    photo = cv2.resize(shade.astype(np.uint8), (width, height))
    for index in range(parts):
        sprite = sprites[rng.integers(len(sprites))]
        picture = cv2.imdecode(np.frombuffer(pictures[sprite.picture], np.uint8), cv2.IMREAD_UNCHANGED)
        place = (np.array(divmod(index, columns)[::-1]) + 0.75 + rng.uniform(-0.15, 0.15, 2)) * cell
        turn = cv2.getRotationMatrix2D(sprite.centre_px, rng.uniform(0, 360), cell.min() / CELL_PX)
        reach = max(picture.shape) * cell.min() / CELL_PX
        left, top = np.maximum(place - reach, 0).astype(int)
        under = photo[top : int(place[1] + reach), left : int(place[0] + reach)]
        turn[:, 2] += place - (left, top) - sprite.centre_px
        layer = cv2.warpAffine(cv2.cvtColor(picture, cv2.COLOR_RGBA2mRGBA), turn, under.shape[1::-1])
        under[:] = under * (1 - layer[..., 3:] / np.float32(255)) + layer[..., :3]
    return photo
