import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from brick_core.errors import InputError
from brick_perception.images import decode_image, list_images, read_image


def photo():
    """White, with its top left quarter red."""
    image = Image.new("RGB", (64, 32), "white")
    image.paste((220, 0, 0), (0, 0, 32, 16))
    return image


def rotated(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo().transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)


def transparent(path):
    image = Image.new("RGBA", (64, 32), (0, 0, 0, 0))
    image.paste((220, 0, 0, 255), (0, 0, 32, 16))
    image.save(path)


FILES = {
    "turned.jpg": rotated,
    "cmyk.jpg": lambda path: photo().convert("CMYK").save(path),
    "clear.png": transparent,
    "palette.png": lambda path: photo().quantize().save(path),
    "pièce rouge.JPG": lambda path: photo().save(path),
    "misnamed.jpg": lambda path: photo().save(path, "PNG"),
    "photo.webp": lambda path: photo().save(path),
}


@pytest.mark.parametrize("name", FILES)
def test_same_as_a_plain_copy(tmp_path, name):
    FILES[name](tmp_path / name)
    image = read_image(tmp_path / name)
    assert image.shape == (32, 64, 3)
    assert np.abs(image - np.asarray(photo(), int)[..., ::-1]).mean() < 4


def test_sixteen_bits_are_scaled(tmp_path):
    Image.fromarray(np.full((8, 8), 100 * 257, np.uint16)).save(tmp_path / "deep.png")
    assert (read_image(tmp_path / "deep.png") == 100).all()


def test_48_megapixels(tmp_path):
    Image.new("L", (8000, 6000), 90).save(tmp_path / "large.jpg")
    assert read_image(tmp_path / "large.jpg").shape == (6000, 8000, 3)


def encoded(kind):
    file = io.BytesIO()
    photo().save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_a_picture_past_the_limit_is_refused_from_its_header(side):
    png = encoded("PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(InputError, match="120 megapixels"):
        decode_image(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


@pytest.mark.parametrize(
    ("data", "cause"), [(None, "No such file"), (b"", "not a JPEG"), (encoded("JPEG")[:-40], "truncated")]
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "bad.jpg").write_bytes(data)
    with pytest.raises(InputError, match=rf"bad\.jpg.*{cause}"):
        read_image(tmp_path / "bad.jpg")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["JPEG", "PNG"]), st.integers(0, 10_000), st.binary(max_size=4))
def test_damage_gives_a_picture_or_a_refusal(kind, place, junk):
    data = encoded(kind)
    place %= len(data)
    try:
        image = decode_image(data[:place] + junk + data[place + 2 :])
    except InputError:
        return
    assert (image.dtype, image.shape[2]) == (np.uint8, 3)


def test_folders_are_in_natural_order_without_strays(tmp_path):
    for name in ["frame10.png", "Frame2.JPG", "frame1.jpg", ".DS_Store", "Thumbs.db", "._frame1.jpg"]:
        (tmp_path / name).touch()
    (tmp_path / "more.png").mkdir()
    assert [path.name for path in list_images(tmp_path)] == ["frame1.jpg", "Frame2.JPG", "frame10.png"]


def test_a_picture_of_many_bands_keeps_every_pixel_and_its_clear_colour(tmp_path):
    indices = np.random.default_rng(0).integers(3, size=(701, 501), dtype=np.uint8)
    image = Image.fromarray(indices)
    image.putpalette([0, 0, 0, 200, 0, 0, 0, 100, 0])
    image.save(tmp_path / "large.png", transparency=0)
    bgr = np.array([(255, 255, 255), (0, 0, 200), (0, 100, 0)])
    assert (read_image(tmp_path / "large.png") == bgr[indices]).all()
