"""Stimulus images, measured without decoding them."""

import warnings
from pathlib import Path

from heatdash.errors import HeatdashError

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP")
MAX_PIXELS = 80_000_000
MAX_BYTES = 400 << 20
_ORIENTATION_TAG, _QUARTER_TURNS = 0x0112, (5, 6, 7, 8)


def image_size(path: Path) -> tuple[int, int]:
    """Width and height as a viewer shows them, so after any turn that a camera noted."""
    from PIL import Image

    too_large = HeatdashError(
        f"{path.name} is larger than {MAX_PIXELS // 10**6} megapixels or {MAX_BYTES >> 20} MB. "
        "Save a smaller copy."
    )
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, formats=FORMATS) as image,
        ):
            width, height = image.size
            fits = width * height <= MAX_PIXELS and path.stat().st_size <= MAX_BYTES
            # Asking a PNG without a noted turn for one would decode all of it.
            noted = fits and "exif" in image.info
            turned = noted and image.getexif().get(_ORIENTATION_TAG) in _QUARTER_TURNS
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, ValueError, SyntaxError) as error:
        raise HeatdashError(
            f"{path.name} is not an image that can be read. Save it again as PNG or JPEG."
        ) from error
    if not fits:
        raise too_large
    return (height, width) if turned else (width, height)
