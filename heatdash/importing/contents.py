"""What a delivery and a plan add up to: the trials, the images and the people."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from heatdash.errors import HeatdashError
from heatdash.importing import names
from heatdash.importing.delivery import Delivery, GazeFile, Image
from heatdash.importing.geometry import Setup, Size, setup_of
from heatdash.importing.history import AwaitingImage, Earlier, History
from heatdash.importing.plan import ONE_IMAGE, Plan
from heatdash.importing.trials import Cut, Trial, cut
from heatdash.readers import media
from heatdash.readers.recording import Kind
from heatdash.study.model import Stimulus

MOST_STIMULI = 20_000
MOST_TRIALS = 500_000
UNNAMED_IMAGE = "image"


@dataclass(frozen=True)
class Shown:
    """A trial with its stimulus under the study's name, and how it was shown."""

    trial: Trial
    stimulus: str
    setup: Setup


@dataclass(frozen=True, eq=False)
class Contents:
    """Each part is worked out when first asked for. No gaze is moved until the study is saved."""

    delivery: Delivery
    plan: Plan
    earlier: Earlier | None = None

    @property
    def history(self) -> History:
        return self.earlier.history if self.earlier else History()

    @cached_property
    def stored_stimuli(self) -> dict[str, Stimulus]:
        return dict(self.earlier.study.stimuli) if self.earlier else {}

    @cached_property
    def kind(self) -> Kind:
        if self.earlier:
            return "samples" if self.earlier.study.samples else "fixations"
        has_samples = any("samples" in file.kinds for file in self.delivery.gaze)
        return (self.plan.kind or "samples") if has_samples else "fixations"

    @cached_property
    def cuts(self) -> dict[GazeFile, Cut]:
        usable = (file for file in self.delivery.gaze if self.kind in file.kinds)
        return {file: cut(file, self.kind, self.plan) for file in usable}

    @cached_property
    def overruled(self) -> list[str]:
        """A new answer to what every file states can only be meant as a correction."""
        facts = [file.facts for file in self.cuts]
        is_stated = {
            "screen_px": all(fact.screen_px for fact in facts),
            "placement": all(fact.rectangles for fact in facts),
            "screen_width_cm": all(fact.screen_mm for fact in facts),
            "distance_cm": all(fact.distance_mm for fact in facts),
        }
        return [
            answer
            for answer, stated in is_stated.items()
            if answer in self.history.overruled
            or (
                facts
                and stated
                and getattr(self.plan, answer) != getattr(self.history.plan, answer)
            )
        ]

    @cached_property
    def _fresh(self) -> tuple[list[Trial], list[Trial]]:
        """Trials seen for the first time, and those that another export had already brought."""
        seen, fresh, repeated = set(self.history.signatures), [], []
        for found in self.cuts.values():
            fresh += [trial for trial in found.trials if trial.signature not in seen]
            repeated += [trial for trial in found.trials if trial.signature in seen]
            seen.update(trial.signature for trial in found.trials)
        if len(fresh) > MOST_TRIALS:
            raise HeatdashError(
                f"These settings give more than {MOST_TRIALS:,} trials. "
                "Check what names the participant and the image."
            )
        return fresh, repeated

    @property
    def repeated(self) -> list[Trial]:
        return self._fresh[1]

    @cached_property
    def found(self) -> list[Shown]:
        """Every new trial, whether or not its stimulus is to be imported."""
        trials = self._fresh[0]
        only = [*self.stored_stimuli] or [PurePosixPath(i.name).name for i in self.delivery.images]
        unnamed = only[0] if len(only) == 1 else UNNAMED_IMAGE
        is_one = self.plan.stimulus_from == ONE_IMAGE
        labels = [unnamed if is_one else trial.stimulus or unnamed for trial in trials]
        spelling = names.stimulus_names(dict.fromkeys(labels), self.stored_stimuli)
        if len(spelling) > MOST_STIMULI:
            raise HeatdashError(
                f"These settings give more than {MOST_STIMULI:,} images. "
                "Check what names the image."
            )
        setups: dict[object, Setup] = {}
        for trial in trials:
            if (key := (trial.file, trial.rectangle)) not in setups:
                setups[key] = setup_of(trial, self.plan, self.overruled)
        return [
            Shown(trial, spelling[label], setups[trial.file, trial.rectangle])
            for trial, label in zip(trials, labels, strict=True)
        ]

    @cached_property
    def included(self) -> dict[str, bool]:
        """Whether each stimulus found is imported. A heat map needs a still image."""
        found = dict.fromkeys(shown.stimulus for shown in self.found)
        has_stills = not all(map(media.is_video, [*found, *self.stored_stimuli]))
        return {
            name: self.plan.included.get(name, not (has_stills and media.is_video(name)))
            for name in found
        }

    @cached_property
    def trials(self) -> list[Shown]:
        return [shown for shown in self.found if self.included[shown.stimulus]]

    @cached_property
    def by_stimulus(self) -> dict[str, list[Shown]]:
        grouped = defaultdict(list)
        for shown in self.trials:
            grouped[shown.stimulus].append(shown)
        return dict(grouped)

    @cached_property
    def images(self) -> dict[str, Image]:
        """The image just brought for each stimulus that has none in the store."""
        blank = [name for name, stored in self.stored_stimuli.items() if not stored.path]
        new = [name for name in self.included if name not in self.stored_stimuli]
        chosen = self.plan.images
        if len(self.delivery.images) == 1:
            chosen = {UNNAMED_IMAGE: self.delivery.images[0].name} | chosen
        return names.match_images([*blank, *new], self.delivery.images, chosen)

    @cached_property
    def stimuli(self) -> dict[str, Stimulus]:
        """All that the study will have. Degrees are left to the assembly.

        Where nothing tells a missing image's place, it is taken to be like most others. Its maps
        can then be averaged with theirs.
        """
        stimuli = dict(self.stored_stimuli)
        for name, trials in self.by_stimulus.items():
            if name not in stimuli:
                canvases = Counter(shown.setup.canvas(self.plan.image_px) for shown in trials)
                stimuli[name] = Stimulus(name, *canvases.most_common(1)[0][0])
        for name, image in self.images.items():
            if name in stimuli:
                stimuli[name] = Stimulus(name, image.width, image.height, image.path)
        sizes = Counter((s.width, s.height) for s in stimuli.values() if s.path)
        setups = {name: trials[0].setup for name, trials in self.by_stimulus.items()}
        setups |= {group.stimulus: group.setup for group in self.history.awaiting}
        for name, setup in setups.items() if sizes else ():
            blank, usual = stimuli[name], sizes.most_common(1)[0][0]
            is_unplaced = setup.frame == "screen" and not setup.rectangle
            if not blank.path and is_unplaced and (blank.width, blank.height) != usual:
                stimuli[name] = Stimulus(name, *usual)
        return stimuli

    @cached_property
    def reshaped(self) -> list[str]:
        """Stored blank canvases that get their image, or the size of the images that have come."""
        return [
            name for name, stored in self.stored_stimuli.items() if self.stimuli[name] != stored
        ]

    def size_of(self, stimulus: str) -> Size:
        return self.stimuli[stimulus].width, self.stimuli[stimulus].height

    @cached_property
    def arriving(self) -> list[tuple[AwaitingImage, Setup]]:
        """Stored trials on those canvases, and their setup with the latest answers."""
        plan = self.plan
        return [
            (group, group.setup if group.setup.rectangle else group.setup.placed_by(plan))
            for group in self.history.awaiting
            if group.stimulus in self.reshaped
        ]

    @cached_property
    def people(self) -> list[str]:
        stored = self.earlier.study.participants.index if self.earlier else ()
        return list(dict.fromkeys([*stored, *(shown.trial.participant for shown in self.trials)]))

    @cached_property
    def spare_images(self) -> list[Image]:
        used = names.NameIndex([*self.stored_stimuli, *(i.name for i in self.images.values())])
        return [image for image in self.delivery.images if not used.candidates(image.name)]
