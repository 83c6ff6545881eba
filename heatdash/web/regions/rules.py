"""Setting the margin and the groups of regions."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from heatdash.errors import HeatdashError
from heatdash.study import region_rules as rules
from heatdash.study.regions import region_names, regions_of
from heatdash.web import controls
from heatdash.web.actions import Outcome, action
from heatdash.web.regions import choices
from heatdash.web.view import View

_MEMBER = "member:"


@action("regions.margin", needs="edit")
def set_margin(view: View, values: dict[str, Any]) -> Outcome:
    try:
        width = float(str(values.get("width") or 0).replace(",", "."))
    except ValueError:
        raise HeatdashError("Give the margin as a number, or 0 for none.") from None
    rules.set_margin(view.study, width)
    margin = rules.margin_of(view.study)
    return Outcome(f"Every region has a margin of {margin}." if margin else "There is no margin.")


@action("regions.group", needs="edit")
def group(view: View, values: dict[str, Any]) -> Outcome:
    name = " ".join(str(values.get("name", "")).split())
    drawn = region_names(regions_of(view.study))
    rules.group_regions(view.study, name, [one for one in drawn if values.get(_MEMBER + one)])
    return Outcome(f"“{name}” is now measured too.", view={choices.REGION: name})


@action("regions.ungroup", needs="edit")
def ungroup(view: View, values: dict[str, Any]) -> Outcome:
    rules.ungroup_regions(view.study, str(values.get("group")))
    return Outcome("The group is removed. Its regions stay.")


def fields(view: View) -> list[Any]:
    study = view.study
    if not view.may("edit") or not (drawn := region_names(regions_of(study))):
        return []
    margin, groups, unit = rules.margin_of(study), rules.groups_of(study), rules.margin_unit(study)
    width = dmc.TextInput(name="width", placeholder=f"{margin.width:g}", size="xs", w=64)
    sheet: list[Any] = [
        html.H3("Margin for the tracker’s error"),
        controls.form(
            controls.field("Degrees" if unit == "deg" else "Pixels", width),
            controls.action_button("Set", set_margin),
        ),
        html.P("A fixation this near a region counts for it."),
        html.H3("Groups of regions"),
        *(
            controls.row(
                html.Span([html.B(name), f": {', '.join(members)}"]),
                controls.action_button("Ungroup", ungroup, {"group": name}, "quiet"),
            )
            for name, members in groups.items()
        ),
    ]
    free = [name for name in drawn if not any(name in members for members in groups.values())]
    if len(free) > 1:
        boxes = [
            dmc.Checkbox(
                label=name, size="xs", radius="xs", attributes={"input": {"name": _MEMBER + name}}
            )
            for name in free
        ]
        label = {"aria-label": "Name of the group"}
        sheet.append(
            controls.form(
                html.Div(boxes, className="members", key=repr(free)),
                dmc.TextInput(name="name", placeholder="Name of the group", size="xs", **label),
                controls.action_button("Group", group),
            )
        )
    sheet.append(html.P("A group is measured as one more region."))
    return [html.Div(sheet, className="region-rules")]


def notes(view: View) -> list[str]:
    margin, groups = rules.margin_of(view.study), rules.groups_of(view.study)
    return [f"Each region has a margin of {margin}."] * bool(margin) + [
        f"“{name}” groups {', '.join(members)}." for name, members in groups.items()
    ]
