"""Areas of interest, as EyeLink's, SMI's and Tobii's software write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import orjson

from heatdash.errors import HeatdashError
from heatdash.readers import text
from heatdash.readers.input_file import InputFile
from heatdash.readers.recording import Area, Frame

_MAX_BYTES = 20 << 20
_NUMBER = r"-?\d+(?:\.\d+)?"
_BOX = re.compile(rf"(RECTANGLE|ELLIPSE)\s+(\d+)((?:\s+{_NUMBER}){{4}})(?:\s+(.*))?", re.IGNORECASE)
_FREEHAND = re.compile(
    rf"(FREEHAND)\s+(\d+)((?:\s+{_NUMBER}\s*,\s*{_NUMBER}){{3,}})(?:\s+(.*))?", re.IGNORECASE
)

_Corners = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class AreaFile:
    """The areas on one image, in pixels of the `frame`. `left_out` names those that move."""

    name: str
    frame: Frame
    areas: tuple[Area, ...]
    left_out: tuple[str, ...] = ()


def read_areas(file: InputFile) -> AreaFile | None:
    """None unless it is such a file."""
    try:
        if b"<ArrayOfDynamicAOI" in file.head[:1000]:
            return _still(file.name, _of_begaze(text.read_text(file.path, _MAX_BYTES)))
        if file.head.lstrip().startswith(b"{") and b'"Aois"' in file.head:
            return _still(file.name, _of_pro_lab(text.read_text(file.path, _MAX_BYTES)))
    except HeatdashError:
        raise
    except (SyntaxError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise HeatdashError(
            f"{file.path.name} lists areas of interest, but is damaged. Export it again."
        ) from error
    if not file.path.name.lower().endswith(".ias"):
        return None
    lines = [line.strip() for line in text.lines(file.path) if line.strip()[:1] not in ("", "#")]
    found = [eyelink_area(line) for line in lines]
    timed = (line.split()[-1] for line, area in zip(lines, found, strict=True) if not area)
    return AreaFile(file.name, "screen", tuple(filter(None, found)), tuple(dict.fromkeys(timed)))


def eyelink_area(line: str) -> Area | None:
    """A line of an .ias file, or what follows `!V IAREA` in a message."""
    if not (match := _BOX.fullmatch(line) or _FREEHAND.fullmatch(line)):
        return None
    shape, number, corners, label = match.groups()
    numbers = [float(found) for found in re.findall(_NUMBER, corners)]
    points = tuple(zip(numbers[::2], numbers[1::2], strict=True))
    return Area(label or f"Area {number}", shape.lower().replace("freehand", "polygon"), points)


def _still(name: str, keyframes: Iterable[tuple[str, str, list[_Corners]]]) -> AreaFile:
    found = [
        (Area(label, shape, frames[0]), frames) for label, shape, frames in keyframes if frames
    ]
    still = tuple(area for area, frames in found if len(set(frames)) == 1)
    return AreaFile(name, "image", still, tuple(a.name for a, _ in found if a not in still))


def _of_begaze(content: str) -> Iterable[tuple[str, str, list[_Corners]]]:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, encoding="utf-8")
    for area in etree.fromstring(content.encode(), parser).iterfind("DynamicAOI"):
        outlines = area.findall("KeyFrames/KeyFrame/Points") or area.findall("Points")
        frames = [
            tuple(
                (float(p.findtext("X")), float(p.findtext("Y"))) for p in outline.iterfind("Point")
            )
            for outline in outlines
        ]
        yield area.findtext("Name").strip(), area.findtext("Type").strip().lower(), frames


def _of_pro_lab(content: str) -> Iterable[tuple[str, str, list[_Corners]]]:
    for area in orjson.loads(content)["Aois"]:
        frames = [
            tuple((float(corner["X"]), float(corner["Y"])) for corner in frame["Vertices"])
            for frame in area["KeyFrames"]
        ]
        yield area["Name"].strip(), "polygon", frames
