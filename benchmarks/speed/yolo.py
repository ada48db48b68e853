"""An untrained YOLO11n-seg as an ONNX graph. Its AGPL package stays in an environment of its own."""

import os
import subprocess
import sys
import sysconfig

from brick_training.blender.environment import clean_variables
from brick_training.cache import cache_folder

PACKAGE = "ultralytics==8.4.190"
SIZE_PX = 640
EXPORT = f"""
from ultralytics import YOLO
YOLO("yolo11n-seg.yaml").export(format="onnx", imgsz={SIZE_PX}, simplify=False)
"""


def yolo_graph():
    folder = cache_folder() / "yolo"
    graph, python = folder / "yolo11n-seg.onnx", folder / "bin" / "python"
    if not graph.is_file():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        # It borrows this environment's torch, which is gigabytes.
        (packages,) = folder.glob("lib/*/site-packages")
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib") + os.linesep)
        quiet = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(folder)}
        for words in (["-m", "pip", "install", "--quiet", "--no-compile", PACKAGE], ["-c", EXPORT]):
            subprocess.run([python, *words], check=True, cwd=folder, env=clean_variables() | quiet)
    return graph
