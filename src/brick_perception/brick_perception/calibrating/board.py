"""The ChArUco board: the sheet to print, and its corners in a picture."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from brick_core.atomic import atomic_file
from brick_core.errors import InputError
from brick_core.tracks import Pixels

SQUARES = (12, 8)
SQUARE_MM = 15
PRINT_PX_PER_MM = 12
_MARGIN_MM = 8
_PAGE_MM = (297, 210)


def _board() -> cv2.aruco.CharucoBoard:
    """Its unit is one square."""
    return cv2.aruco.CharucoBoard(SQUARES, 1, 0.7, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50))


def board_picture() -> NDArray[np.uint8]:
    """The squares in their white margin, at `PRINT_PX_PER_MM`. The belt is to run to the right."""
    size = [count * SQUARE_MM * PRINT_PX_PER_MM for count in SQUARES]
    squares = np.asarray(_board().generateImage(size), np.uint8)
    return np.pad(squares, _MARGIN_MM * PRINT_PX_PER_MM, constant_values=255)


def write_board(path: Path) -> None:
    """An A4 page at true scale, whose contents also fit on US Letter."""
    if path.suffix.lower() != ".pdf":
        raise InputError(
            f"The board is a PDF, which keeps its scale. Name it {path.stem}.pdf, not {path.name}."
        )
    mm = PRINT_PX_PER_MM
    page = Image.new("1", (_PAGE_MM[0] * mm, _PAGE_MM[1] * mm), 1)
    board = Image.fromarray(board_picture())
    left, top = (page.width - board.width) // 2, (page.height - board.height) // 2
    page.paste(board.convert("1"), (left, top))
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(4 * mm)
    tip, level = left + board.width, top - 6 * mm
    pen.line((left, level, tip - 8 * mm, level), 0, mm)
    pen.polygon([(tip, level), (tip - 10 * mm, level - 4 * mm), (tip - 10 * mm, level + 4 * mm)], 0)
    pen.text((left, level - 8 * mm), "The belt runs this way", 0, font)
    advice = (
        f"Print at 100% (actual size). A row of squares measures {SQUARES[0] * SQUARE_MM} mm.\n"
        "If it does not, give its true length to brick calibrate as --board-mm."
    )
    pen.multiline_text((left, top + board.height + 2 * mm), advice, 0, font)
    with atomic_file(path) as partial:
        page.save(partial, "PDF", resolution=25.4 * mm, title="Calibration board")


class BoardFinder:
    def __init__(self, board_length_m: float) -> None:
        board = _board()
        self._detector = cv2.aruco.CharucoDetector(board)
        square_m = board_length_m / SQUARES[0]
        self._places_m = np.array(board.getChessboardCorners(), np.float64)[:, :2] * (square_m, -square_m)

    def find(self, image: Pixels) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The corners seen, in pixels and in metres on the board: x along its arrow, y to the left."""
        grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        corners, ids, _, _ = self._detector.detectBoard(grey)
        if ids is None or not len(ids):
            return np.empty((0, 2)), np.empty((0, 2))
        # OpenCV's releases differ by half a pixel in what the detector returns; this function does not.
        stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 20, 0.01)
        refined = cv2.cornerSubPix(grey, corners.reshape(-1, 1, 2), (3, 3), (-1, -1), stop)
        return refined.reshape(-1, 2).astype(np.float64) + 0.5, self._places_m[ids.ravel().astype(int)]
