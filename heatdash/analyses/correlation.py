"""Two numbers of each person, set against each other."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heatdash.analyses.effects import HIGH, LOW, PEOPLE, Effect, bracketed, effects_table
from heatdash.analyses.wording import heading
from heatdash.core.arrays import Floats
from heatdash.errors import HeatdashError
from heatdash.figures.bands import banded_curve
from heatdash.figures.figure import Figure, escape
from heatdash.figures.parts import dots
from heatdash.figures.table import Table
from heatdash.figures.theme import NEUTRAL, level_colour
from heatdash.inference.grouping import orthonormal


def complete_rows(*columns: pd.Series, least: int) -> pd.DataFrame:
    """The people who have a value in every column."""
    table = pd.concat(columns, axis=1, join="inner").replace([np.inf, -np.inf], np.nan).dropna()
    if table.columns.has_duplicates:
        raise HeatdashError("The same column was chosen twice. Choose different ones.")
    if len(table) < least:
        names = " and ".join(map(str, table.columns))
        raise HeatdashError(f"This needs {least} people with {names}, and there are {len(table)}.")
    for name, column in table.items():
        if column.nunique() < 2:
            raise HeatdashError(f"{heading(str(name))} is the same for all of these people.")
    return table


@dataclass(frozen=True, eq=False)
class Correlation:
    """Pearson's r with its 95% interval, and the least-squares line of the second column.

    `line` has x, the fitted y and the 95% band of the mean, `low` to `high`.
    """

    values: pd.DataFrame
    r: float
    low: float
    high: float
    p: float
    spearman: float
    line: pd.DataFrame


def basis_of(covariates: pd.DataFrame | None, people: pd.Index) -> Floats:
    """Orthonormal columns for these people's covariates, about their means."""
    values = np.empty((len(people), 0)) if covariates is None else covariates.loc[people].to_numpy()
    return orthonormal(values - values.mean(axis=0)) if values.size else values


def nothing_left(*names: object) -> HeatdashError:
    return HeatdashError(
        f"What is kept the same leaves too little to test {' against '.join(map(str, names))}. "
        "Keep less the same."
    )


def correlation(x: pd.Series, y: pd.Series, covariates: pd.DataFrame | None = None) -> Correlation:
    """With `covariates` it is partial, and `values` are adjusted for them."""
    from scipy import stats

    table = complete_rows(x, y, least=4)
    basis = basis_of(covariates, table.index)
    adjusted = table - basis @ (basis.T @ table.to_numpy(float))
    if (df := len(table) - 2 - basis.shape[1]) < 2 or (adjusted.std() < 1e-9 * table.std()).any():
        raise nothing_left(x.name, y.name)
    table = adjusted
    across, up = table.to_numpy(float).T
    fit = stats.linregress(across, up)
    grid = np.linspace(across.min(), across.max(), 40)
    fitted = fit.intercept + fit.slope * grid
    reach = stats.t.ppf(0.975, df) * fit.stderr * np.sqrt((len(table) - 2) / df)
    reach *= np.sqrt(across.var() + (grid - across.mean()) ** 2)
    line = pd.DataFrame({"x": grid, "y": fitted, "low": fitted - reach, "high": fitted + reach})
    r, rank = fit.rvalue, stats.spearmanr(across, up).statistic
    with np.errstate(divide="ignore"):  # of a perfect correlation
        low, high = np.tanh(np.arctanh(r) + np.array(stats.norm.interval(0.95)) / np.sqrt(df - 1))
    p = 2 * stats.beta.cdf((1 - abs(r)) / 2, df / 2, df / 2)
    return Correlation(table, r, low, high, p, rank, line)


def correlation_table(title: str, rows: Mapping[str, Correlation]) -> Table:
    """A lone row needs no name."""
    names = ["Correlation", "r", LOW, HIGH, "Spearman", "p", PEOPLE]
    cells = [
        [name, one.r, one.low, one.high, one.spearman, one.p, len(one.values)]
        for name, one in rows.items()
    ]
    frame = pd.DataFrame(cells, columns=names).iloc[:, int(len(rows) == 1) :]
    return effects_table(title, frame, dict.fromkeys(names[1:5], "{:.2f}"))


def goes_with(subject: str, other: str, table: Table, row: int = 0) -> str:
    effect = Effect(table, row)
    verb = "rises" if effect.value("r") > 0 else "falls"
    facts = bracketed(f"r = {effect['r']}, {effect.interval}", effect.test, effect.size)
    return (
        f"{subject} {verb if effect.is_clear else 'does not clearly change'} with {other}{facts}."
    )


def correlation_figure(
    title: str, found: Correlation, across: str, up: str, groups: pd.Series | None = None
) -> Figure:
    (_, x), (_, y) = found.values.items()
    line = found.line
    data = banded_curve("Fit", NEUTRAL, line["x"], line[["y", "low", "high"]].T, hover=".3g")
    data[-1] |= {"showlegend": False, "hoverinfo": "skip", "hovertemplate": None}
    if groups is None:
        data.append(dots(y, 0, level_colour(0)) | {"x": x.tolist()})
    else:
        for code, name in enumerate(groups.cat.categories):
            members = x.index[groups[x.index] == name]
            place = {"x": x[members].tolist(), "name": escape(name), "showlegend": True}
            data.append(dots(y[members], 0, level_colour(code)) | place)
    layout = {
        "xaxis": {"title": {"text": escape(across)}},
        "yaxis": {"title": {"text": escape(up)}},
        "legend": {"traceorder": "normal"},
    }
    return Figure(title, data, layout, "the least-squares line and its 95% band", (640, 290))
