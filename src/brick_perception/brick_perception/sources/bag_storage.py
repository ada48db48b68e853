"""The messages of a rosbag2, in any of the shapes in which users have one."""

import os
import shutil
import struct
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from lz4.frame import LZ4FrameDecompressor
from rosbags.rosbag2 import Reader
from rosbags.rosbag2.storage_mcap import DECOMPRESSORS, McapReader

from brick_core.errors import InputError
from brick_perception.images import natural_order

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_MESSAGE_BYTES = 512 * 2**20
"""Of a message or a chunk, once unpacked: an image of 120 megapixels in four channels."""

_MCAP_MAGIC = b"\x89MCAP0\r\n"
_RECORD_HEAD = struct.Struct("<BQ")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_STORAGE_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")


class BagStorage:
    """Reads the storage files directly, since a recording that was killed has no metadata.yaml."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.topics: dict[str, str] = {}
        """Each topic's message type."""
        self.counts: dict[str, int] = {}
        self.cut_short = False
        """The recording was killed, and is read up to its last whole record."""
        self._readers: list[Reader | McapReader] = []
        self._stack = ExitStack()
        names = sorted(path.glob("[!.]*"), key=natural_order) if path.is_dir() else [path]
        files = [file for file in names if file.name.endswith(_STORAGE_SUFFIXES)]
        if not files:
            raise InputError(
                f"{path} is no ROS 2 bag. If it is from ROS 1, convert it with `rosbags-convert`."
            )
        with self._refusing_damage():
            for file in files:
                # A recorder that is killed while compressing leaves the whole file beside half a copy.
                if file.with_suffix("") not in files:
                    self._open(self._unpack(file) if file.suffix == ".zstd" else file)
        for reader in self._readers:
            for connection in reader.connections:
                self.topics[connection.topic] = connection.msgtype
                self.counts[connection.topic] = self.counts.get(connection.topic, 0) + connection.msgcount

    def messages(self, *topics: str) -> Iterator[tuple[str, int, bytes]]:
        """Topic, time of recording in nanoseconds and CDR bytes of each message on these topics."""
        with self._refusing_damage():
            for reader in self._readers:
                if connections := [each for each in reader.connections if each.topic in topics]:
                    for connection, recorded_ns, data in reader.messages(connections):
                        # CDR starts with a zero byte, so this marks compression by message.
                        packed = data[:4] == _ZSTD_MAGIC
                        yield connection.topic, recorded_ns, _unpacked(data) if packed else data

    def close(self) -> None:
        self._stack.close()

    def _open(self, file: Path) -> None:
        killed = file.suffix == ".mcap" and not _has_footer(file)
        self.cut_short |= killed
        reader = _KilledMcap(file) if killed else Reader(file)
        reader.open()
        self._stack.callback(reader.close)
        self._readers.append(reader)

    def _unpack(self, file: Path) -> Path:
        unpacked = Path(self._stack.enter_context(tempfile.TemporaryDirectory()), file.stem)
        with zstd.open(file) as packed, unpacked.open("wb") as target:
            shutil.copyfileobj(packed, target)
        return unpacked

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        # On damaged bytes rosbags lets through whatever its parsers, SQLite or a decompressor raise.
        try:
            yield
        except Exception as error:
            self.close()
            raise InputError(
                f"{self.path} cannot be read as a bag: {error or type(error).__name__}"
            ) from None


def _unpacked(data: bytes, codec: Any = zstd.ZstdDecompressor, most: int = MAX_MESSAGE_BYTES) -> bytes:
    whole = b""
    while data:
        frame = codec()
        whole += frame.decompress(data, min(most, MAX_MESSAGE_BYTES) + 1 - len(whole))
        if not frame.eof:
            raise InputError(f"its data is cut short, or unpacks to over {MAX_MESSAGE_BYTES >> 20} MiB.")
        data = frame.unused_data
    return whole


# rosbags' own unpack a chunk whole, however large, before they look at its size.
DECOMPRESSORS["zstd"] = lambda data, size: _unpacked(data, most=size)
DECOMPRESSORS["lz4"] = lambda data, size: _unpacked(data, LZ4FrameDecompressor, size)


def _has_footer(file: Path) -> bool:
    with file.open("rb") as stream:
        stream.seek(max(file.stat().st_size - len(_MCAP_MAGIC), 1))
        return stream.read() == _MCAP_MAGIC


class _KilledMcap(McapReader):
    """An MCAP file with no index: rosbags can scan one, once it is told where the whole records end."""

    def _open(self) -> None:
        assert self.bio
        size = self.bio.seek(0, os.SEEK_END)
        self.bio.seek(0)
        if not _MCAP_MAGIC.startswith(self.bio.read(len(_MCAP_MAGIC))):
            raise InputError("it is not an MCAP file.")
        self.data_start = self.data_end = self.bio.tell()
        while self.data_end + _RECORD_HEAD.size <= size:
            opcode, length = _RECORD_HEAD.unpack(self.bio.read(_RECORD_HEAD.size))
            # After a power cut a file may end in zeros, which is no opcode.
            if not opcode or self.bio.tell() + length > size:
                break
            self.data_end = self.bio.seek(length, os.SEEK_CUR)
        self.meta_scan()
        assert self.statistics
        counts = self.statistics.channel_message_counts
        self.connections = [each._replace(msgcount=counts.get(each.id, 0)) for each in self.connections]
