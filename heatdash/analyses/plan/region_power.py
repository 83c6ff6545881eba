"""How many people and images would find a difference in a region's measure?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash.analyses.analysis import analysis
from heatdash.analyses.effects import Effect
from heatdash.analyses.finding import Finding
from heatdash.analyses.models.fitted import Fitted
from heatdash.analyses.models.rows import model_rows, two_levels
from heatdash.analyses.models.structure import Structure
from heatdash.analyses.plan.curves import (
    ROUND_NUMBERS,
    chance,
    needed_mark,
    power_layout,
    require_goal,
)
from heatdash.analyses.regions.figures import gap
from heatdash.analyses.selection import Selection
from heatdash.analyses.wording import spoken
from heatdash.errors import HeatdashError
from heatdash.figures.figure import Figure, Json, escape
from heatdash.figures.table import Table
from heatdash.figures.theme import ACCENT, NEUTRAL
from heatdash.inference.mixed.power import Variances
from heatdash.inference.significance import ALPHA, UntestableError

_NEEDED = "People needed"


@dataclass(frozen=True, eq=False)
class RegionPower:
    """`needed` is the people, with the pilot's images, or None where no number would do.

    `difference` is the one planned for, in the long table's unit, and `observed` the pilot's.
    """

    variances: Variances
    difference: float
    observed: float
    needed: int | None
    alpha: float

    def power(self, people: int, images: int | None = None) -> float:
        """Of a study of this size. `images` counts only where they are a sample."""
        images = images or self.variances.images
        return float(self.variances.power(self.difference, people, images, self.alpha))


@analysis("Planning")
def region_power(
    selection: Selection,
    by: str,
    region: str | None = None,
    measure: str = "dwell_ms",
    *,
    levels: Sequence[str] | None = None,
    difference: float | None = None,
    target: float = 0.8,
    alpha: float = ALPHA,
    overlap: str = "every",
) -> Finding[RegionPower]:
    """The people and images that would find a difference between two `levels` of a factor.

    The selection is the pilot. `difference` is in the unit of `region_table`, so 0.1 for ten
    points of a share; by default it is the pilot's own, less what chance adds.
    """
    require_goal(target, alpha)
    if difference is not None and not 0 < abs(difference) < np.inf:
        raise HeatdashError("The difference to find must be a number other than zero.")
    first, second = two_levels(selection, by, levels)
    rows = model_rows(selection, region, measure, overlap, [by], [], (first, second))
    factor = rows.variable(by)
    fitted = Fitted(
        rows, Structure(rows.table, measure, "gaussian", ((factor,),), rows.held, rows.units)
    )
    if refusal := fitted.refusal((factor,)):
        raise UntestableError(refusal)
    seen, variances = fitted.slope(factor), variances_of(fitted, factor)
    is_unknown = difference is None and seen["p_value"] > ALPHA
    if is_unknown:
        planned = variances.smallest_difference(target, alpha)
    else:
        planned = abs(difference or np.sqrt(seen["estimate"] ** 2 - seen["se"] ** 2))
    sizes = [variances.images * times // 2 for times in (2, 1, 4, 8)] if variances.images else [0]
    sizes = [size for place, size in enumerate(sizes) if size >= 6 or not place]
    needs = {size: variances.people_needed(planned, size, target, alpha) for size in sizes}
    plan = RegionPower(variances, planned, seen["estimate"], needs[variances.images], alpha)

    named = rows.columns[rows.units[1]] if variances.images else "stimulus"
    unit = "images" if named == "stimulus" else f"levels of {spoken(named)}"
    goal = f"{target:.0%} power at the {100 * alpha:g}% level"
    pilot = f"{variances.people:,} people" + f" and {variances.images:,} {unit}" * bool(
        variances.images
    )
    aim = f"a difference of {gap(rows.measure, planned)}"
    table = _table(
        plan, needs, f"Power for the {rows.looking}", f"{goal} · {aim} · pilot of {pilot}", unit
    )
    contrast = f"{aim} in {rows.looking} between {first} and {second}"
    sentence = _sentence(plan, table, unit, f"{goal} to find {contrast}{fitted.scope}", pilot)
    source = "was stated" if difference else "was the pilot’s, corrected for sampling noise"
    if is_unknown:
        source = "was the smallest that a study of the pilot’s size would find"
        sentence = (
            f"This pilot of {pilot} cannot tell whether {first} and {second} differ in "
            f"{rows.looking}. At its size, {goal} takes {aim}. State the smallest difference that "
            "would matter, to plan for that."
        )
    return Finding(
        plan,
        rows.sample,
        sentence,
        lambda: _figure(table.title, plan, needs, target, unit),
        table,
        notes=[
            "The difference is the pilot’s, less what chance adds to it. A pilot that was noticed "
            "for its effect overstates it, so a stated difference is safer."
            * (not difference and not is_unknown),
            f"People{f' and {unit}' * bool(variances.images)} are counted in all, for these two "
            "levels, in the pilot’s proportions and with its trials.",
            *fitted.notes,
        ],
        methods=[
            f"Power to find {contrast} at α = {alpha:g} came from the noncentral t distribution "
            "(Westfall et al., 2014), with the variances of a linear mixed model of a pilot of "
            f"{pilot}: {fitted.formula}. The difference {source}."
        ],
        design=rows.designs[factor],
    )


def variances_of(fitted: Fitted, factor: str) -> Variances:
    model, structure = fitted.model, fitted.structure
    function = model.coding.hypothesis((factor,))[0]
    parts = model.variance_parts(function)
    people = sum(part for term, part in parts.items() if term.group[0] == "participant")
    images = sum(part for term, part in parts.items() if term.group[0] in structure.units[1:])
    counts = [*(structure.table[unit].nunique() for unit in structure.units), 0]
    groups = [*(1 if structure.within((factor,), unit) else 2 for unit in structure.units), 1]
    rest = function @ model.covariance @ function - people - images
    return Variances(counts[0], counts[1], people, images, rest, (groups[0], groups[1]))


def _people_shown(plan: RegionPower, needs: dict[int, int | None]) -> int:
    reach = plan.needed or min(filter(None, needs.values()), default=3 * plan.variances.people)
    return int(
        ROUND_NUMBERS[np.searchsorted(ROUND_NUMBERS, np.clip(2 * reach, 20, ROUND_NUMBERS[-1]))]
    )


def _table(
    plan: RegionPower, needs: dict[int, int | None], title: str, subtitle: str, unit: str
) -> Table:
    sizes, most = sorted(needs), _people_shown(plan, needs)
    people = [n for n in ROUND_NUMBERS.astype(int) if plan.variances.fewest_people <= n <= most][
        ::-2
    ][:4]
    powers = {f"Power with {n:,}": [plan.power(n, size) for size in sizes] for n in people[::-1]}
    frame = pd.DataFrame(
        {unit.capitalize(): sizes, _NEEDED: pd.array([needs[n] for n in sizes], "Int64"), **powers}
    )
    return Table(
        title,
        frame if plan.variances.images else frame.iloc[:, 1:],
        subtitle,
        dict.fromkeys(powers, chance),
        current=[sizes.index(plan.variances.images)] * (len(sizes) > 1),
    )


def _sentence(plan: RegionPower, table: Table, unit: str, goal: str, pilot: str) -> str:
    rows = [Effect(table, row) for row in range(len(table.frame))]
    own, *larger = rows[next(iter(table.current), 0) :]
    images = table.frame.columns[0]
    with_own = f", with {own[images]} {unit}," * bool(plan.variances.images)
    more = next((one for one in larger if one.has(_NEEDED)), None)
    other = f" With {more[images]} {unit}, {more[_NEEDED]} people would." if more else ""
    if plan.needed is None:
        return f"No feasible number of people{with_own} gives {goal}.{other}"
    is_floor = plan.needed == plan.variances.fewest_people
    return (
        f"{own[_NEEDED]} people{', the fewest worth testing,' if is_floor else with_own} give "
        f"{goal} (from a pilot of {pilot}).{other * (not is_floor)}"
    )


def _figure(
    title: str, plan: RegionPower, needs: dict[int, int | None], target: float, unit: str
) -> Figure:
    variances = plan.variances
    people = np.unique(
        np.linspace(variances.fewest_people, _people_shown(plan, needs), 121).round()
    )
    dashes = iter(["dot", "dash", "longdash"][-len(needs) + 1 :])
    data: list[Json] = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": escape(f"{size:,} {unit}") if size else "Power",
            "x": people.tolist(),
            "y": variances.power(plan.difference, people, size, plan.alpha).round(4).tolist(),
            "line": {"color": ACCENT, "width": 2.2}
            if size == variances.images
            else {"color": NEUTRAL, "width": 1.8, "dash": next(dashes)},
            "showlegend": bool(size),
            "hovertemplate": "%{y:.0%}",
        }
        for size in sorted(needs)
    ]
    data += [needed_mark(plan.needed, plan.power(plan.needed), "people")] if plan.needed else []
    return Figure(title, data, power_layout("People", people[-1], target), size=(760, 360))
