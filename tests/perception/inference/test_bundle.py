from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from brick_core.errors import InputError
from brick_perception.bundle import read_bundle, write_bundle
from brick_perception.inference.network import Network

DAMAGE = {
    "newer format": ("bundle.json", b'{"version": 2, "kind": "fast", "colours": [0]}', "version"),
    "misspelt key": ("bundle.json", b'{"kind": "fast", "colors": [0]}', "Did you mean 'colours'"),
    "cut-off catalogue": ("catalogue.json", b'{"parts": [', "catalogue.json"),
    "cut-off gallery": ("gallery.safetensors", b"\x10\0\0\0", "gallery is damaged"),
    "no finder": ("finder.onnx", None, "no finder.onnx"),
}


@pytest.fixture
def folder(bundle, tmp_path):
    write_bundle(bundle, tmp_path / "model")
    return tmp_path / "model"


def test_round_trip(bundle, folder):
    read = read_bundle(folder)
    assert (read.manifest, read.catalogue.parts, read.labels) == (
        bundle.manifest,
        bundle.catalogue.parts,
        bundle.labels,
    )
    assert (read.finder, read.recogniser) == (bundle.finder, bundle.recogniser)
    np.testing.assert_array_equal(read.gallery.embeddings, bundle.gallery.embeddings)


def test_a_bundle_is_never_overwritten(bundle, folder):
    with pytest.raises(InputError, match="already exists"):
        write_bundle(replace(bundle, finder=b"other"), folder)
    assert read_bundle(folder).finder == bundle.finder


@pytest.mark.parametrize("case", DAMAGE)
def test_damage_is_refused(folder, case):
    name, data, message = DAMAGE[case]
    (folder / name).unlink()
    if data:
        (folder / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_bundle(folder)


def test_a_link_out_of_the_bundle_is_refused_but_a_link_to_it_is_fine(folder, tmp_path):
    (tmp_path / "current").symlink_to(folder)
    assert read_bundle(tmp_path / "current").finder == b"finder"
    (folder / "finder.onnx").rename(tmp_path / "elsewhere")
    (folder / "finder.onnx").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="link to a file elsewhere"):
        read_bundle(folder)


def test_weights_in_another_file_are_refused(folder):
    weight = numpy_helper.from_array(np.zeros(4, np.float32), "weight")
    output = helper.make_tensor_value_info("out", TensorProto.FLOAT, [4])
    graph = helper.make_graph(
        [helper.make_node("Identity", ["weight"], ["out"])], "g", [], [output], [weight]
    )
    onnx.save(helper.make_model(graph), folder / "finder.onnx", save_as_external_data=True, size_threshold=0)
    with pytest.raises(InputError, match="weights in other files"):
        read_bundle(folder)


def test_a_file_that_is_no_graph_is_refused():
    with pytest.raises(InputError, match="finder cannot be loaded"):
        Network(b"not a graph", "finder", (), 1)
