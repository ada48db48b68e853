"""A PDF's pages as pictures."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium

from brick_core.errors import InputError
from brick_core.tracks import Pixels

MAX_PDF_BYTES = 500 << 20
MAX_PAGES = 1000
MAX_PAGE_PX = 5000
DRAWN_DPI = 200
"""For a page that holds no bitmap."""
LEAST_BITMAP_PX = 100
"""A smaller bitmap is an ornament, and says nothing of the drawings' resolution."""


def pages(path: Path) -> Iterator[Pixels]:
    """In BGR, each at the resolution of its own bitmaps, so that thin lines stay sharp."""
    if path.stat().st_size > MAX_PDF_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_PDF_BYTES >> 20} MB.")
    try:
        with path.open("rb") as file, closing(pdfium.PdfDocument(file)) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"{path} has more than {MAX_PAGES:,} pages.")
            for index in range(len(document)):
                with closing(document[index]) as page:
                    yield np.array(page.render(scale=_scale(page)).to_numpy()[..., :3])
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{path} is encrypted. Save a copy without a password, and read that.") from None
        raise InputError(f"{path} is damaged, or is not a PDF.") from None


def _scale(page: pdfium.PdfPage) -> float:
    """Pixels to a point."""
    scales = []
    for bitmap in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
        (left, bottom, right, top), size_px = bitmap.get_bounds(), bitmap.get_px_size()
        if min(size_px) >= LEAST_BITMAP_PX and right > left:
            scales.append(max(size_px) / max(right - left, top - bottom))
    # The page's size is rounded up, and one pixel too many would blur a page that is one bitmap.
    return float(min(max(scales, default=DRAWN_DPI / 72), MAX_PAGE_PX / max(page.get_size())) * (1 - 1e-5))
