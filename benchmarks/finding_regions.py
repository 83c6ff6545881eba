"""How often a region is found where it is, and proposed where it is not.

python -m benchmarks.finding_regions FOLDER_OF_PHOTOGRAPHS
"""

import sys
import time
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from heatdash.gaze.regions.matching import Example, find
from heatdash.gaze.regions.shapes import Region
from heatdash.simulation.design import load_design


def box_region(box, margin=0.0):
    corners = np.reshape(box, (2, 2)).astype(float)
    corners += margin * np.array([[-1], [1]]) * (corners[1] - corners[0])
    return Region("label", "rectangle", tuple(map(tuple, corners.tolist())))


def overlap(one, other):
    """Intersection over union of two regions' boxes."""
    boxes = np.array([one.box, other.box])
    shared = (boxes[:, 2:].min(axis=0) - boxes[:, :2].max(axis=0)).clip(0).prod()
    return shared / ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1).sum() - shared)


def logo(kind):
    """A made-up brand with lettering, or a plain mark whose background shows through."""
    sheet = Image.new("RGBA", (480, 320 if kind == "lettered" else 480))
    draw = ImageDraw.Draw(sheet)
    if kind == "lettered":
        draw.rounded_rectangle((0, 0, 479, 319), 40, "#c2182b")
        draw.polygon([(60, 150), (150, 30), (210, 110), (260, 60), (340, 150)], "#ffd54a")
        draw.text((240, 230), "Alpino", "white", ImageFont.load_default(130), anchor="mm")
    else:
        draw.ellipse((0, 0, 479, 479), "#0b5ed7")
        draw.line([(110, 250), (210, 350), (380, 130)], "white", 60)
    return sheet


def pasted(photograph, sheet, width, random, quality):
    """The photograph with the logo somewhere on it, saved as a JPEG, and the logo's box."""
    small = sheet.resize((width, round(width * sheet.height / sheet.width)), Image.LANCZOS)
    left, top = (
        int(random.integers(20, a - b - 20))
        for a, b in zip(photograph.size, small.size, strict=True)
    )
    picture, file = photograph.copy(), BytesIO()
    picture.paste(small, (left, top), small)
    picture.save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file)), (left, top, left + small.width, top + small.height)


def report(title, examples, cases):
    """Each case is a picture and the region on it, or None."""
    start, right, false, likenesses = time.process_time(), 0, [], []
    for pixels, truth in cases:
        matches = find(examples, pixels)
        good = [one for one in matches if truth and overlap(one.region, truth) > 0.7]
        right += bool(good)
        likenesses += [one.likeness for one in good]
        false += [round(one.likeness, 2) for one in matches if one not in good]
    print(
        f"{title}: found on {right} of {sum(bool(truth) for _, truth in cases)} "
        f"(least likeness {min(likenesses, default=np.nan):.2f}), false proposals {false} on "
        f"{len(cases)} images, {(time.process_time() - start) / len(cases):.2f} CPU s an image",
        flush=True,
    )


def main(folder):
    photographs = [Image.open(path).convert("RGB") for path in sorted(Path(folder).iterdir())]
    bare = [(np.asarray(one), None) for one in photographs]
    design, random = load_design(), np.random.default_rng(0)
    boxes = dict(zip(design.factors.index, design.label_boxes(), strict=True))
    pictures = {
        name: np.asarray(Image.open(design.image_path(name)).convert("RGB")) for name in boxes
    }
    for margin in (0, 0.15):
        drawn = [f"brass-{label}-stem" for label in ("text", "mouth", "lung")]
        examples = [Example(pictures[name], box_region(boxes[name], margin)) for name in drawn]
        cases = [(pictures[name], box_region(box, margin)) for name, box in boxes.items()]
        report(f"Labels, margin {margin:.0%}", examples, cases + bare)
    for kind in ("lettered", "plain"):
        pixels, box = pasted(photographs[0], logo(kind), 120, random, 90)
        examples = [Example(pixels, box_region(box, 0.1))]
        for width, quality in [(48, 75), (80, 30), (240, 50)]:
            made = [pasted(one, logo(kind), width, random, quality) for one in photographs[1:21]]
            cases = [(pixels, box_region(box, 0.1)) for pixels, box in made]
            report(f"A {kind} logo of 120 px at {width} px, JPEG {quality}", examples, cases)
        report(f"A {kind} logo, absent", examples, bare)
    parts = [Example(pixels, box_region((300, 220, 460, 360))) for pixels, _ in bare[30:]]
    report("The middles of ten other photographs", parts, bare[:30])


if __name__ == "__main__":
    main(sys.argv[1])
