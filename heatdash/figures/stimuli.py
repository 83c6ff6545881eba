"""A stimulus in a form that any browser shows."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path

from heatdash.cache import cached
from heatdash.figures.pixels import picture_of
from heatdash.study.aligned import AlignedStimulus
from heatdash.study.model import Stimulus

SCREEN_PIXELS = 1600
_BROWSER_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".webp": "image/webp",
}
_BLANK = b'<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8" viewBox="0 0 8 8" preserveAspectRatio="none"><path fill="#dfe2e8" d="M0 0h8v8H0z"/></svg>'  # noqa: E501


def image_file(stimulus: Stimulus, *, full_size: bool = False) -> tuple[bytes, str]:
    """The content and its media type. Unless `full_size`, a large image is reduced for screens."""
    if stimulus.path is None:
        return _BLANK, "image/svg+xml"
    side = max(stimulus.width, stimulus.height)
    if isinstance(stimulus, AlignedStimulus):
        changed = stimulus.path.stat().st_mtime_ns
        return _aligned_webp(stimulus, changed, side if full_size else SCREEN_PIXELS), "image/webp"
    media_type = _BROWSER_TYPES.get(stimulus.path.suffix.lower())
    if media_type and (full_size or side <= SCREEN_PIXELS):
        return stimulus.path.read_bytes(), media_type
    longest = side if full_size else SCREEN_PIXELS
    return _as_webp(stimulus.path, stimulus.path.stat().st_mtime_ns, longest), "image/webp"


def data_uri(stimulus: Stimulus) -> str:
    content, media_type = image_file(stimulus, full_size=True)
    return f"data:{media_type};base64,{b64encode(content).decode()}"


@cached
def _as_webp(path: Path, modified: int, longest_side: int) -> bytes:
    from PIL import Image, ImageOps

    with Image.open(path) as image:
        image.thumbnail((longest_side, longest_side))
        content = BytesIO()
        ImageOps.exif_transpose(image).save(content, "WEBP", quality=92, method=1)
    return content.getvalue()


@cached
def _aligned_webp(stimulus: AlignedStimulus, modified: int, longest_side: int) -> bytes:
    image, content = picture_of(stimulus), BytesIO()
    image.thumbnail((longest_side, longest_side))
    image.save(content, "WEBP", quality=92, method=1)
    return content.getvalue()
