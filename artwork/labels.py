"""The warning labels as SVG, and the three ways of fixing one to a pipe."""

from base64 import b64encode
from pathlib import Path
from textwrap import wrap

import numpy as np
from PIL import Image
from scipy import ndimage

from artwork.shapes import TILT
from heatdash.simulation.design import Design

MARGIN = 100  # around a label, for its fixings and shadow
BOWL_RADIUS = 215
INK = "#15171a"

DEFINITIONS = """<defs>
  <linearGradient id="flat" x2="1" y2="1">
    <stop stop-color="#fff" stop-opacity=".1"/><stop offset=".45" stop-opacity="0"/>
    <stop offset="1" stop-opacity=".07"/>
  </linearGradient>
  <linearGradient id="round">
    <stop stop-opacity=".16"/><stop offset=".14" stop-opacity="0"/>
    <stop offset=".25" stop-color="#fff" stop-opacity=".13"/><stop offset=".4" stop-opacity="0"/>
    <stop offset=".7" stop-opacity=".04"/><stop offset="1" stop-opacity=".24"/>
  </linearGradient>
  <linearGradient id="steel">
    <stop stop-color="#70767d"/><stop offset=".25" stop-color="#fff"/>
    <stop offset=".55" stop-color="#9aa0a7"/><stop offset=".85" stop-color="#dfe3e7"/>
    <stop offset="1" stop-color="#5d636a"/>
  </linearGradient>
  <linearGradient id="clamp">
    <stop stop-color="#1c1f23"/><stop offset=".25" stop-color="#8b9199"/>
    <stop offset=".5" stop-color="#2b2f34"/><stop offset=".85" stop-color="#565b62"/>
    <stop offset="1" stop-color="#15171a"/>
  </linearGradient>
  <linearGradient id="strap" x2="0" y2="1">
    <stop stop-color="#8b9199"/><stop offset=".14" stop-color="#fff"/>
    <stop offset=".48" stop-color="#8b9199"/><stop offset=".62" stop-color="#d5d9de"/>
    <stop offset="1" stop-color="#b4bac1"/>
  </linearGradient>
  <filter id="lifted" y="-60%" height="200%">
    <feDropShadow dx="2" dy="4" stdDeviation="4" flood-opacity=".25"/>
  </filter>
</defs>"""


def label_svg(design: Design, label: str, placement: str) -> str:
    """A label with its fixings, `MARGIN` in from each side of a clear sheet."""
    width, height = design.content["label_size"]
    sheet = width + 2 * MARGIN, height + 2 * MARGIN
    outline = f'width="{width}" height="{height}" rx="9"'
    stuck_on = placement == "Bowl"
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="{sheet[0]}" height="{sheet[1]}"
        font-family="Inter" fill="{INK}">{DEFINITIONS}
      <g transform="translate({MARGIN} {MARGIN})" filter="{"none" if stuck_on else "url(#lifted)"}">
        <rect {outline}/>{_face(design, label)}
        <rect {outline} fill="url(#{"round" if stuck_on else "flat"})"/>
        <g transform="translate({width / 2})">{_fixings(placement, height)}</g>
      </g></svg>"""


def wrapped_round_bowl(sheet: Image.Image, scale: int) -> Image.Image:
    """Bend a sheet, drawn `scale` times its size, so that its rows follow the glass."""
    rows, columns = np.mgrid[: sheet.height, : sheet.width].astype(float)
    across = (columns - sheet.width / 2) / (BOWL_RADIUS * scale)
    rows += TILT * BOWL_RADIUS * scale * (0.87 - np.sqrt(1 - across.clip(-1, 1) ** 2))
    bands = [ndimage.map_coordinates(band, (rows, columns), order=1) for band in sheet.split()]
    return Image.fromarray(np.dstack(bands))


def _face(design: Design, label: str) -> str:
    width = design.content["label_size"][0]
    left, top, right, bottom = design.content["picture_box"]
    heading, words = design.content["warning"].split(" ", 1)
    face = f"""<rect x="{left}" y="{top}" width="{width - 2 * left}" height="{bottom - top}"
          fill="#fff"/>
      <g transform="translate({width / 2 - 101} 11)">
        <path d="M14 1L27 24H1Z" fill="#fff" stroke="#fff" stroke-width="3"
          stroke-linejoin="round"/>
        <path d="M14 8V15M14 20.5V20.6" stroke="{INK}" stroke-width="3.4" stroke-linecap="round"/>
        <text x="38" y="24" font-size="31" font-weight="800" fill="#fff">{heading}</text>
      </g>"""
    words = "\N{NO-BREAK SPACE}".join(words.rsplit(" ", 1))  # no line of one word
    middle = (top + bottom) / 2
    if label == "Text":
        return face + _lines(wrap(words, 22), width / 2, middle, 23.5, 33)
    picture = b64encode(Path(__file__).with_name(f"{label.lower()}.svg").read_bytes()).decode()
    face += f"""<image x="{left}" y="{top}" width="{right - left}" height="{bottom - top}"
        href="data:image/svg+xml;base64,{picture}"/>"""
    return face + _lines(wrap(words, 16), (right + width - left) / 2, middle, 20.5, 23)


def _lines(lines: list[str], x: float, y: float, size: float, leading: float) -> str:
    first = y - leading * (len(lines) - 1) / 2 + 0.33 * size
    style = f'font-size="{size}" font-weight="700" letter-spacing="-.45" text-anchor="middle"'
    return "".join(
        f'<text x="{x}" y="{first + number * leading}" {style}>{line}</text>'
        for number, line in enumerate(lines)
    )


def _fixings(placement: str, height: float) -> str:
    """Drawn about the middle of the label's top edge."""
    edge = 'stroke="#4c5158" stroke-width=".8"'
    if placement == "Hose":  # a strap round the hose, which runs 64 pixels above the label
        return f"""<path d="M-13 -78Q-13 -84 0 -84T13 -78V-50Q13 -43 10 -38V0Q10 7 0 7T-10 0V-38
              Q-13 -43 -13 -50Z" fill="url(#strap)" {edge}/>
          <circle cy="-28" r="4" fill="url(#steel)" {edge}/>
          <circle cy="-2" r="4" fill="url(#steel)" {edge}/>"""
    if placement == "Stem":  # a clamp above and below
        return "".join(
            f'<rect x="-44" y="{y}" width="88" height="14" rx="4" fill="url(#clamp)"/>'
            for y in (-10, height - 4)
        )
    return ""
