"""Groups and scores kept with the study, and models kept in files."""

from collections.abc import Sequence

import pandas as pd

from heatdash.analyses.selection import Selection
from heatdash.analyses.strategies import scores
from heatdash.analyses.strategies.groups import MOST_GROUPS, Groups
from heatdash.analyses.strategies.models import Models
from heatdash.analyses.strategies.scanpaths import scanpaths_of
from heatdash.errors import HeatdashError
from heatdash.hmm.storage import SavedModels
from heatdash.study.model import Study
from heatdash.study.scores import RECORD, participant_table, remove_scores, save_scores

SOURCE = "strategies"


def keep_scores(study: Study, table: pd.DataFrame, attribute: str = scores.GROUP) -> None:
    """Make the groups an attribute of the participants, and the other columns their scores."""
    name = " ".join(attribute.split())
    if not 0 < len(name) <= 40 or name in table.columns.drop(scores.GROUP):
        raise HeatdashError("Give the attribute a name of its own, of 1 to 40 characters.")
    save_scores(study, SOURCE, table.rename(columns={scores.GROUP: name}))


def forget_scores(study: Study) -> None:
    remove_scores(study, SOURCE)


def kept_columns(study: Study) -> list[str]:
    """The attribute, then the scores, that were last kept."""
    return list(study.records.read(RECORD, {}).get(SOURCE, {}).get("columns", ()))


def kept_names(study: Study, groups: Groups) -> Sequence[str] | None:
    """The names under which these same groups were kept, if they were."""
    if not (columns := kept_columns(study)):
        return None
    kept = participant_table(study)[columns[0]].dropna().astype("category")
    names = kept.cat.categories.tolist()
    alike = kept.cat.codes.to_dict() == groups.labels.to_dict()
    return names if alike and len(names) == len(groups.names) else None


def with_kept_names(study: Study, groups: Groups) -> Groups:
    return groups.named(kept_names(study, groups) or groups.names)


def saved_models(study: Study, found: Models | Groups) -> SavedModels:
    models = found.models if isinstance(found, Groups) else found
    people = {layout: models.on(layout) for layout in models.scanpaths.layouts}
    groups = {}
    if isinstance(found, Groups):
        for layout, hmms in found.representatives.items():
            groups[layout] = dict(zip(found.names, hmms, strict=True))
    sizes = {
        name: (first.width, first.height) for name, (first, *_) in models.scanpaths.layouts.items()
    }
    return SavedModels(people, groups, study.simulated, sizes)


def scores_under(selection: Selection, saved: SavedModels) -> pd.DataFrame:
    """Score people against saved groups, and put each in the group that fits them best.

    Layouts are paired by name, unless each side has only one.
    """
    names = {tuple(hmms) for hmms in saved.groups.values()}
    if len(names) != 1 or not (order := names.pop()):
        raise HeatdashError("This file holds no set of groups. Save the models of groups.")
    if len(order) > MOST_GROUPS:
        raise HeatdashError(f"This file holds {len(order)} groups; the limit is {MOST_GROUPS}.")
    duration = any(hmm.dimensions > 2 for hmms in saved.groups.values() for hmm in hmms.values())
    scanpaths = scanpaths_of(selection, duration)
    partners = {name: name for name in scanpaths.layouts if name in saved.groups}
    if len(saved.groups) == len(scanpaths.layouts) == 1:
        partners = dict(zip(scanpaths.layouts, saved.groups, strict=True))
    if not partners:
        raise HeatdashError(
            f"The saved groups describe other images, such as “{next(iter(saved.groups))}”. "
            "Select those images, or pool images that share the layout."
        )
    for layout, partner in partners.items():
        image = scanpaths.layouts[layout][0]
        width, height = saved.sizes.get(partner, (image.width, image.height))
        if (width, height) != (image.width, image.height):
            raise HeatdashError(
                f"The saved groups describe an image of {width}×{height} pixels, and "
                f"“{image.name}” has {image.width}×{image.height}. They must be the same size."
            )
    representatives = {name: list(saved.groups[other].values()) for name, other in partners.items()}
    people = scores.by_person(scores.likelihoods_under(scanpaths, representatives))
    return scores.group_scores(people, people.idxmax(axis=1), order)
