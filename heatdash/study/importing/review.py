"""What a delivery and a plan add up to: the trials, the images, and what is still to be asked."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

import pandas as pd

from heatdash.errors import HeatdashError
from heatdash.readers import media
from heatdash.readers.recording import Kind
from heatdash.study.importing import factors, names
from heatdash.study.importing.delivery import Delivery, GazeFile, Image
from heatdash.study.importing.geometry import Setup, Size, setup_of
from heatdash.study.importing.history import AwaitingImage, Earlier, History
from heatdash.study.importing.plan import MESSAGE, ONE_IMAGE, Plan, TableRole
from heatdash.study.importing.questions import QUESTIONS, Notice, Question
from heatdash.study.importing.trials import Cut, Trial, cut
from heatdash.study.model import TRIAL_KEYS, Stimulus
from heatdash.words import counted

MOST_STIMULI = 20_000
MOST_TRIALS = 500_000
UNNAMED_IMAGE = "image"
_ONSET_MS = 100


@dataclass(frozen=True)
class Shown:
    """A trial with its stimulus under the study's name, and how it was shown."""

    trial: Trial
    stimulus: str
    setup: Setup


@dataclass(frozen=True)
class Tables:
    design: pd.DataFrame
    participants: pd.DataFrame
    roles: dict[str, TableRole]
    attributes: dict[str, bool]  # every column of the participant tables, and whether it is kept
    notices: list[Notice]


@dataclass(frozen=True, eq=False)
class Review:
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
    def tables(self) -> Tables:
        plan, stimuli = self.plan, list(self.stimuli)
        design, people = pd.DataFrame(), pd.DataFrame()
        taken = {*TRIAL_KEYS, *plan.trial_factors}
        if self.earlier:
            design, people = self.earlier.study.design, self.earlier.study.participants
            taken.update(self.earlier.study.trial_factors)
            withdrawn = set(self.history.plan.name_factors) - set(plan.name_factors)
            design = design.drop(columns=[name.strip() for name in withdrawn], errors="ignore")
        design = design.reindex(pd.Index(stimuli, dtype="str", name="stimulus"))
        people = people.reindex(pd.Index(self.people, dtype="str", name="participant"))

        def add_factors(added: pd.DataFrame) -> pd.DataFrame:
            return factors.overlaid(design, factors.apart_from(added, {*taken, *people}, "image"))

        notices, roles = [], {}
        attributes: dict[str, bool] = {}
        if any(plan.name_factors):
            design = add_factors(named := factors.from_names(stimuli, plan))
            short = named.index[named.isna().any(axis="columns")]
            notices += _about(short, "Names with too few parts, so that a factor is left empty")
        for table in self.delivery.tables:
            role, key = factors.recognise(table, plan, stimuli, self.people)
            roles[table.name] = role
            if role in ("gaze", "unused"):
                continue
            try:
                wanted = stimuli if role == "design" else self.people
                matched = factors.read_matched(table, role, key, wanted)
            except HeatdashError as error:
                notices.append(Notice(str(error), blocks=True))
                continue
            noun = "Images" if role == "design" else "Participants"
            notices += _about(matched.without_row, f"{noun} with no row in {table.name}")
            notices += _about(matched.unused_rows, f"Rows of {table.name} that match no gaze")
            if role == "design":
                design = add_factors(matched.frame)
                continue
            kept = {
                name: plan.attributes.get(name, not factors.is_identifying(column))
                for name, column in matched.frame.items()
            }
            attributes |= kept
            added = matched.frame[[name for name in kept if kept[name]]]
            added = factors.apart_from(added, {*taken, *design}, "participant")
            people = factors.overlaid(people, added)
        withheld = [
            name for name in attributes if not (attributes[name] or name in plan.attributes)
        ]
        notices += _about(withheld, "Columns left out because they may identify people")
        unknown = [name for name in roles if roles[name] == "unused" and name not in plan.tables]
        notices += _about(unknown, "Tables left out because they name no image or participant")
        return Tables(design, people, roles, attributes, notices)

    @cached_property
    def questions(self) -> list[Question]:
        """What the files leave open. A question stays in the list once it is answered."""
        plan, files = self.plan, list(self.cuts)
        placed = {(shown.setup, shown.stimulus) for shown in self.trials}
        placed |= {(setup, group.stimulus) for group, setup in self.arriving}
        asked: dict[str, bool] = {}
        if "gaze" in self.tables.roles.values():
            gaze_tables = (table for table in self.delivery.tables if table.holds_gaze(plan))
            asked["mapping"] = not (plan.mapping or all(table.guess for table in gaze_tables))
        if not self.earlier and len({"samples" in f.kinds for f in self.delivery.gaze}) > 1:
            asked["kind"] = plan.kind is None
        if unnamed := [file for file in files if not self.cuts[file].names_stimuli]:
            has_choices = len(self.delivery.images) > 1 or any(
                file.facts.candidates or len(file.facts.messages) for file in unnamed
            )
            asked["stimulus_from"] = has_choices and plan.stimulus_from is None
        if plan.stimulus_from == MESSAGE or any(map(self._leaves_onset_open, files)):
            asked["start_message"] = plan.stimulus_from == MESSAGE and not plan.start_message
        lacks_screen = any(setup.needs_screen and not setup.screen_px for setup, _ in placed)
        is_answered = plan.screen_px and "screen_px" not in self.overruled
        if lacks_screen or is_answered:
            asked["screen_px"] = lacks_screen
        if any(
            (setup.frame, setup.unit) == ("image", "px")
            and name not in self.stored_stimuli
            and name not in self.images
            for setup, name in placed
        ):
            asked["image_px"] = plan.image_px is None
        in_doubt = any(
            self.stimuli[name].path and setup.is_in_doubt(self.size_of(name))
            for setup, name in placed
        )
        if in_doubt or (plan.placement and "placement" not in self.overruled):
            asked["placement"] = plan.placement is None
        if plan.placement == "rectangle" and not plan.rectangle:
            asked["placement"] = True
        if any(file.facts.participant_from_name for file in files):
            asked["participant_from"] = False
        if any("geometry" in file.unsaid and file.facts.frame == "screen" for file in files):
            asked["distance_cm"] = False
        if any("eye" in file.unsaid for file in files):
            asked["eye"] = False
        return [Question(topic, bool(asked[topic])) for topic in QUESTIONS if topic in asked]

    def _leaves_onset_open(self, file: GazeFile) -> bool:
        """Recording often starts before the image shows, and only a message can tell when."""
        said, trials = file.facts.messages, self.cuts[file].trials
        if not len(said) or file.facts.rectangles:
            return False
        if self.plan.start_message or not trials or not trials[0].stimulus:
            return True
        at_start = said["text"][(said["time_ms"] - trials[0].start_ms).abs() < _ONSET_MS]
        return not any(trials[0].stimulus in text for text in at_start)

    @cached_property
    def refusals(self) -> list[Notice]:
        """Files that could not be read. Those with the same reason are listed together."""
        by_reason = defaultdict(list)
        for file in self.delivery.refused:
            by_reason[file.reason.replace(PurePosixPath(file.name).name, "\0")].append(file)
        notices = []
        for reason, (first, *others) in by_reason.items():
            text = first.reason if "\0" in reason else f"{first.name}: {first.reason}"
            likewise = tuple(file.name for file in others)
            notices.append(Notice(f"{text} Likewise" if others else text, likewise))
        return notices

    @cached_property
    def notices(self) -> list[Notice]:
        """Everything that is left out or unmatched."""
        delivery, (_, repeated) = self.delivery, self._fresh
        notices = self.refusals + _about(
            delivery.repeated, "Files passed over because they are imported already"
        )
        notices += _about(
            dict.fromkeys(trial.participant for trial in repeated),
            f"{counted(len(repeated), 'trial')} passed over as copies of trials already read, of",
        )
        notices += _about(
            (file.name for file in delivery.gaze if file not in self.cuts),
            f"Files left out because they hold no {self.kind}",
        )
        notices += _about(
            (file.name for file, found in self.cuts.items() if not found.trials),
            "Files in which these settings find no trial",
        )
        files_of = Counter(
            who for who, _ in {(s.trial.participant, s.trial.file) for s in self.trials}
        )
        notices += _about(
            (who for who in self.people if files_of[who] > 1),
            "Participants named in several files, and taken for one person each",
        )
        if self.earlier:
            stored = self.earlier.study.participants.index
            notices += _about(
                stored[stored.isin({shown.trial.participant for shown in self.trials})],
                "Participants who are in the study already, and get further trials",
            )
        notices += _about(
            (name for name, kept in self.included.items() if not kept), "Stimuli left out"
        )
        notices += _about(
            (name for name, stimulus in self.stimuli.items() if not stimulus.path),
            "No image yet, so a blank canvas until you add one",
        )
        notices += _about((image.name for image in self.spare_images), "Images that no trial names")
        notices += self.tables.notices
        notes = dict.fromkeys(note for file in self.cuts for note in file.facts.notes)
        return notices + [Notice(note) for note in notes]

    @cached_property
    def spare_images(self) -> list[Image]:
        used = names.NameIndex([*self.stored_stimuli, *(i.name for i in self.images.values())])
        return [image for image in self.delivery.images if not used.candidates(image.name)]

    @cached_property
    def obstacle(self) -> str | None:
        """Why the study cannot be saved yet, if it cannot."""
        if asked := [question.text for question in self.questions if question.is_open]:
            return " ".join(asked)
        if blocking := [str(notice) for notice in self.notices if notice.blocks]:
            return blocking[0]
        factor_names = [name.strip() for name in self.plan.name_factors if name.strip()]
        if len(set(factor_names)) < len(factor_names):
            return "Two parts of the file names have the same factor name. Rename one."
        if self.earlier:
            study, tables = self.earlier.study, self.tables
            is_same = _same(study.design, tables.design) and _same(
                study.participants, tables.participants
            )
            return (
                "There is nothing new to add."
                if is_same and not (self.trials or self.images)
                else None
            )
        if not self.delivery.gaze:
            return "There is no gaze yet. Add your tracker’s exports."
        return None if self.trials else "These settings leave no trial."


def _about(concerned: Iterable[str], text: str) -> list[Notice]:
    concerned = tuple(concerned)
    return [Notice(text, concerned)] if concerned else []


def _same(stored: pd.DataFrame, new: pd.DataFrame) -> bool:
    return stored.astype(object).to_dict() == new.astype(object).to_dict() or stored.equals(new)
