"""From a tracker's coordinates to an image's pixels."""

from collections.abc import Collection
from typing import NamedTuple, TypeVar

from heatdash.gaze.angles import pixels_per_degree
from heatdash.importing.settings import ImportSettings, Placement
from heatdash.importing.trials import Trial
from heatdash.readers.recording import Floats, Frame, Origin, Rectangle, Unit

Size = tuple[int, int]
Value = TypeVar("Value")

BLANK_CANVAS = (1000, 750)  # for fractions of a missing image, whose shape nothing tells
COMMON_SCREENS = (
    *((800, 600), (1024, 768), (1280, 720), (1280, 800), (1280, 1024), (1366, 768), (1440, 900)),
    *((1600, 900), (1600, 1200), (1680, 1050), (1920, 1080), (1920, 1200), (2560, 1440)),
    (3840, 2160),
)


class Transform(NamedTuple):
    """New position = scale × old position + shift."""

    scale_x: float = 1.0
    shift_x: float = 0.0
    scale_y: float = 1.0
    shift_y: float = 0.0

    def apply(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return self.scale_x * x + self.shift_x, self.scale_y * y + self.shift_y

    def then(self, other: "Transform") -> "Transform":
        return Transform(
            other.scale_x * self.scale_x,
            other.scale_x * self.shift_x + other.shift_x,
            other.scale_y * self.scale_y,
            other.scale_y * self.shift_y + other.shift_y,
        )

    def inverse(self) -> "Transform":
        x, y = self.scale_x, self.scale_y
        return Transform(1 / x, -self.shift_x / x, 1 / y, -self.shift_y / y)


class Setup(NamedTuple):
    """How a trial was shown and recorded, from the file and the answers together."""

    unit: Unit
    origin: Origin
    frame: Frame
    screen_px: Size | None
    rectangle: Rectangle | None
    placement: Placement | None
    flip_x: bool
    flip_y: bool
    screen_width_mm: float | None
    distance_mm: float | None

    @property
    def needs_screen(self) -> bool:
        in_plain_pixels = self.unit == "px" and self.origin == "top-left"
        wants_degrees = bool(self.distance_mm and self.screen_width_mm)
        return self.frame == "screen" and (
            wants_degrees or not (self.rectangle and in_plain_pixels)
        )

    def placed_by(self, settings: ImportSettings) -> "Setup":
        given = settings.rectangle if settings.placement == "rectangle" else None
        rectangle = Rectangle(*given) if given else None
        return self._replace(placement=settings.placement, rectangle=rectangle)

    def canvas(self, image_px: Size | None) -> Size:
        """The size that stands in for a missing image: all that is known to hold it."""
        if self.frame == "image":
            return image_px or BLANK_CANVAS
        if self.rectangle and not self.rectangle.is_unscaled:
            return max(1, round(self.rectangle.width)), max(1, round(self.rectangle.height))
        return self.screen_px or BLANK_CANVAS

    def place(self, image: Size) -> Rectangle:
        """Where the image sat on the screen."""
        if self.rectangle:
            return self.rectangle.of_image(*image)
        (width, height), (screen_width, screen_height) = image, self.screen_px or image
        if self.placement == "stretch":
            return Rectangle(0, 0, screen_width, screen_height)
        scale = min(screen_width / width, screen_height / height)
        if self.placement == "actual":
            scale = 1
        width_shown, height_shown = scale * width, scale * height
        left, top = (screen_width - width_shown) / 2, (screen_height - height_shown) / 2
        return Rectangle(left, top, width_shown, height_shown)

    def is_in_doubt(self, image: Size) -> bool:
        """Whether the usual ways to show this image would put it in different places."""
        if self.frame == "image" or self.rectangle or not self.screen_px:
            return False
        fitted = self._replace(placement="fit").place(image)
        fills_the_screen = max(fitted.x, fitted.y) < 0.002 * max(self.screen_px)
        return not fills_the_screen or image[0] < 0.996 * self.screen_px[0]

    def to_screen(self, image: Size) -> Transform:
        """To pixels from the top left of the screen, or of the image if that is the frame."""
        area = Rectangle(0, 0, *image)
        if self.frame == "screen":
            area = Rectangle(0, 0, *self.screen_px) if self.screen_px else self.place(image)
        transform = Transform()
        if self.unit == "normalised":
            transform = Transform(area.width, 0, area.height, 0)
        if self.origin == "centre":
            transform = transform.then(Transform(1, area.width / 2, 1, area.height / 2))
        if self.flip_x:
            transform = transform.then(Transform(-1, 2 * area.x + area.width))
        if self.flip_y != (self.origin != "top-left"):
            transform = transform.then(Transform(1, 0, -1, 2 * area.y + area.height))
        return transform

    def to_image(self, image: Size) -> Transform:
        if self.frame == "image":
            return self.to_screen(image)
        left, top, width, height = self.place(image)
        x, y = image[0] / width, image[1] / height
        return self.to_screen(image).then(Transform(x, -left * x, y, -top * y))

    def pixels_per_degree(self, image: Size) -> float | None:
        """In the image's pixels, at the middle of the screen."""
        if not (self.screen_px and self.screen_width_mm and self.distance_mm):
            return None
        on_screen = pixels_per_degree(self.screen_px[0], self.screen_width_mm, self.distance_mm)
        return on_screen * image[0] / self.place(image).width


def setup_of(trial: Trial, settings: ImportSettings, overruled: Collection[str]) -> Setup:
    """Answers fill in what the file leaves open. Those in `overruled` replace what it says."""
    metadata = trial.file.metadata

    def settled(answer: str, given: Value | None, stated: Value | None) -> Value | None:
        return (given or stated) if answer in overruled else (stated or given)

    setup = Setup(
        metadata.unit,
        metadata.origin,
        metadata.frame,
        settled("screen_px", settings.screen_px, metadata.screen_px),
        trial.rectangle,
        None,
        settings.flip_x,
        settings.flip_y,
        settled(
            "screen_width_cm",
            settings.screen_width_cm and 10 * settings.screen_width_cm,
            metadata.screen_mm[0] if metadata.screen_mm else None,
        ),
        settled(
            "distance_cm", settings.distance_cm and 10 * settings.distance_cm, metadata.distance_mm
        ),
    )
    is_assumed = trial.rectangle and trial.rectangle.is_unscaled
    is_corrected = settings.placement and ("placement" in overruled or is_assumed)
    return setup.placed_by(settings) if is_corrected or not trial.rectangle else setup
