"""Finding what a region shows, such as a label or a logo, on other pictures.

Keypoints and a coarse search over sizes each suggest places. Every place is then checked in the
same way: small patches of the example must each be found close to where they should be, which
allows for a label that is bent round a bottle.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from heatdash.errors import HeatdashError
from heatdash.gaze.regions.shapes import Region
from heatdash.gaze.regions.similarity import Positions, Similarity

Pixels = NDArray[Any]  # (y, x, RGB), in bytes
Detail = NDArray[Any]  # in float32

LEAST_LIKENESS = 0.74
_STRICTER_WHEN_BLURRED = 0.06  # a small copy has little detail, and chance can match that
SMALLEST_PIXELS = 24  # the root of a box's area
SCALES = (0.25, 4.0)

_COARSE_PIXELS, _CHECK_PIXELS = 20, 72  # the example's size in each step
_SCALE_STEP = 1.12
_PATCH = 16
_SLACKS = (6, 3, 2)  # how far a patch may be from its place, in each round
_FAINT = 2.0  # grey levels of detail, below which a patch is blank
_FEWEST_PATCHES = 4
_PLACES_CHECKED = 10
_MOST_COPIES = 8
_MOST_KEYPOINT_PIXELS = 2e6  # they take 240 bytes each
_UPRIGHT_DEGREES = 4


@dataclass(frozen=True)
class Match:
    """`likeness` is a mean correlation, which is 1 for an exact copy."""

    region: Region
    likeness: float


class Picture:
    def __init__(self, pixels: Pixels) -> None:
        self._halvings = [pixels]

    def part(self, frame: Similarity, size: tuple[int, int]) -> Pixels:
        """The picture as `frame` takes it to a canvas of this width and height."""
        level = max(0, int(np.log2(1 / frame.scale) + 0.3))
        while len(self._halvings) <= level:
            self._halvings.append(cv2.pyrDown(self._halvings[-1]))
        # OpenCV counts from the middle of the first pixel, and a region from its corner.
        half = 0.5 + 0.5j
        to_canvas = Similarity(2**level, half).then(frame).then(Similarity(1, -half))
        source = self._halvings[level]
        return cv2.warpAffine(source, to_canvas.matrix, size, borderMode=cv2.BORDER_REPLICATE)

    @property
    def size(self) -> complex:
        height, width, _ = self._halvings[0].shape
        return complex(width, height)

    @cached_property
    def keypoints(self) -> tuple[Positions, Detail]:
        return _keypoints(self._halvings[0])


class Example:
    """A region on its own picture."""

    def __init__(self, pixels: Pixels, region: Region) -> None:
        self.region, self._picture = region, Picture(pixels)
        height, width, _ = pixels.shape
        left, top, right, bottom = np.clip(region.box, 0, [width, height] * 2)
        self._corner, self._box = complex(left, top), complex(right - left, bottom - top)
        self._side = np.sqrt(self._box.real * self._box.imag)
        if self._side < SMALLEST_PIXELS or min(self._box.real, self._box.imag) < self._side / 4:
            raise HeatdashError(f"“{region.name}” is too small or too narrow to be recognised.")
        self._frame, self._size = self._canvas(_CHECK_PIXELS)
        if np.count_nonzero(self._patches(1)[2]) < _FEWEST_PATCHES:
            raise HeatdashError(f"“{region.name}” shows too little detail to be recognised.")
        corner = int(left), int(top)
        places, looks = _keypoints(pixels[corner[1] : int(bottom), corner[0] : int(right)])
        self._places, self._looks = places + complex(*corner), looks
        self._coarse = _detail(self._picture.part(*self._canvas(_COARSE_PIXELS)), grey=True)

    def matches(self, picture: Picture) -> Iterator[Match]:
        for guess in [*self._by_keypoints(picture), *self._by_search(picture)]:
            found, likeness = self._checked(picture, guess)
            if likeness >= LEAST_LIKENESS + _STRICTER_WHEN_BLURRED * (self._blur(found.scale) - 1):
                if abs(found.degrees) < _UPRIGHT_DEGREES:
                    found = found.upright(self._corner + self._box / 2)
                yield Match(found.region(self.region), likeness)

    def _canvas(self, side: float) -> tuple[Similarity, tuple[int, int]]:
        scale = side / self._side
        size = round(scale * self._box.real), round(scale * self._box.imag)
        return Similarity(scale, -scale * self._corner), size

    def _by_keypoints(self, picture: Picture) -> Iterator[Similarity]:
        places, looks = picture.keypoints
        if min(len(places), len(self._places)) < 3:
            return
        # From the picture to the example, so that two copies of it do not cancel each other.
        nearest = cv2.BFMatcher().knnMatch(looks, self._looks, 2)
        clear = [best for best, second in nearest if best.distance < 0.75 * second.distance]
        sources = self._places[[pair.trainIdx for pair in clear]]
        targets = places[[pair.queryIdx for pair in clear]]
        for _ in range(_MOST_COPIES):
            if len(sources) < 3:
                return
            there, here = (np.c_[its.real, its.imag] for its in (targets, sources))
            matrix, agree = cv2.estimateAffinePartial2D(
                there, here, ransacReprojThreshold=0.04 * self._side
            )
            if matrix is None or agree.sum() < 3:
                return
            back = Similarity(complex(*matrix[:, 0]), complex(*matrix[:, 2]))
            if SCALES[0] <= back.scale <= SCALES[1]:
                yield back.inverse
            sources, targets = (its[agree.ravel() == 0] for its in (sources, targets))

    def _by_search(self, picture: Picture) -> list[Similarity]:
        """For a plain logo, which has few keypoints."""
        found = []
        smallest = max(SCALES[0], SMALLEST_PIXELS / self._side)
        for scale in np.exp(np.arange(*np.log([smallest, SCALES[1], _SCALE_STEP]))):
            shrink = _COARSE_PIXELS / (self._side * scale)
            size = int(shrink * picture.size.real), int(shrink * picture.size.imag)
            if size[0] < self._coarse.shape[1] or size[1] < self._coarse.shape[0]:
                break
            shrunk = _detail(picture.part(Similarity(shrink), size), grey=True)
            fits = _correlations(shrunk, self._coarse)
            for _ in range(3):
                _, fit, _, (x, y) = cv2.minMaxLoc(fits)
                cv2.circle(fits, (x, y), _COARSE_PIXELS // 2, (0,), -1)
                found.append(
                    (fit, Similarity(scale, complex(x, y) / shrink - scale * self._corner))
                )
        found.sort(key=lambda one: -one[0])
        return [guess for _, guess in found[:_PLACES_CHECKED]]

    def _patches(self, scale: float) -> tuple[Detail, Positions, NDArray[np.float64]]:
        """The example's detail as a copy of this scale could show it, and its patches' corners
        and weights. The middle counts most, since a region is drawn with a margin."""
        detail = _detail(self._picture.part(self._frame, self._size), self._blur(scale))
        across, down = (
            np.linspace(0, side - _PATCH, max(1, round(side / 12))).round() for side in self._size
        )
        corners = (across + 1j * down[:, None]).ravel()
        middles = self._frame.inverse(corners + (1 + 1j) * _PATCH / 2)
        out = middles - self._corner - self._box / 2
        away = np.hypot(out.real / self._box.real, out.imag / self._box.imag)
        strengths = np.array([_patch(detail, corner).std() for corner in corners])
        counts = self.region.contains(middles.real, middles.imag) & (strengths > _FAINT)
        weights = np.exp(-((away / 0.35) ** 2)) * np.minimum(
            strengths / max(strengths.max(), 1), 0.5
        )
        return detail, corners, weights * counts

    def _blur(self, scale: float) -> float:
        return max(1, 0.7 * _CHECK_PIXELS / (self._side * min(scale, 1)))

    def _checked(self, picture: Picture, guess: Similarity) -> tuple[Similarity, float]:
        """The guess made more exact, and its likeness."""
        detail, corners, weights = self._patches(guess.scale)
        corners, weights = corners[weights > 0], weights[weights > 0]
        if len(corners) < _FEWEST_PATCHES:
            return guess, 0
        middles, blur = corners + (1 + 1j) * _PATCH / 2, self._blur(guess.scale)
        for slack in _SLACKS:
            frame = guess.inverse.then(self._frame).then(Similarity(1, (1 + 1j) * slack))
            seen = _detail(picture.part(frame, tuple(np.add(self._size, 2 * slack))), blur)
            fits, shifts = np.zeros(len(corners)), np.zeros(len(corners), complex)
            for index, corner in enumerate(corners):
                near = _patch(seen, corner, _PATCH + 2 * slack)
                _, fits[index], _, at = cv2.minMaxLoc(_correlations(near, _patch(detail, corner)))
                shifts[index] = complex(*at) - (1 + 1j) * slack
            likeness = float(np.average(fits, weights=weights))
            if likeness < 0.7 * LEAST_LIKENESS:
                break
            better = Similarity.fitted(middles, middles + shifts, weights * fits**4 + 1e-9)
            guess = self._frame.then(better).then(self._frame.inverse).then(guess)
        middle = guess(np.array(self._corner + self._box / 2))
        is_on_it = 0 < middle.real < picture.size.real and 0 < middle.imag < picture.size.imag
        return guess, likeness if is_on_it else 0


def find(examples: Sequence[Example], pixels: Pixels) -> list[Match]:
    """Every place on a picture that shows one of the examples, the most alike first."""
    picture, kept = Picture(pixels), list[Match]()
    found = [match for example in examples for match in example.matches(picture)]
    for match in sorted(found, key=lambda match: -match.likeness):
        if not any(_overlap(match.region, other.region) for other in kept):
            kept.append(match)
    return kept[:_MOST_COPIES]


def _overlap(one: Region, other: Region) -> bool:
    boxes = np.array([one.box, other.box])
    shared = (boxes[:, 2:].min(axis=0) - boxes[:, :2].max(axis=0)).clip(0).prod()
    return bool(shared > 0.3 * (boxes[:, 2:] - boxes[:, :2]).prod(axis=1).min())


def _keypoints(pixels: Pixels) -> tuple[Positions, Detail]:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    scale = min(1, (_MOST_KEYPOINT_PIXELS / grey.size) ** 0.5)
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found, looks = cv2.SIFT.create().detectAndCompute(small, None)
    return np.array([complex(*one.pt) for one in found], complex) / scale, looks


def _detail(pixels: Pixels, blur: float = 0.7, *, grey: bool = False) -> Detail:
    """Lines and edges, without the shading that any two pictures may share."""
    values = (cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if grey else pixels).astype(np.float32)
    return cv2.GaussianBlur(values, (0, 0), blur) - cv2.GaussianBlur(values, (0, 0), 3 * blur)


def _patch(detail: Detail, corner: complex, side: int = _PATCH) -> Detail:
    left, top = int(corner.real), int(corner.imag)
    return detail[top : top + side, left : left + side]


def _correlations(detail: Detail, patch: Detail) -> Detail:
    """At each place of the patch. Faint detail, such as the noise of compression, fits nothing."""
    height, width = patch.shape[:2]
    products = cv2.matchTemplate(detail, patch, cv2.TM_CCORR)
    squares = np.square(detail).reshape(*detail.shape[:2], -1).sum(axis=2)
    sums = cv2.boxFilter(squares, -1, (width, height), anchor=(0, 0), normalize=False)
    sums = sums[: products.shape[0], : products.shape[1]]
    own = np.square(patch).sum()
    return products / np.sqrt(own * np.maximum(sums, own / 9) + 1e-6)
