import json
from typing import Annotated

import typer

from heatdash.errors import HeatdashError


def command(
    study: Annotated[str, typer.Argument(help="A study folder, or a study's name.")],
    by: Annotated[
        list[str] | None, typer.Option(metavar="FACTOR", help="Stratify; may be repeated.")
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="FACTOR=LEVEL", help="Keep a level; may be repeated."),
    ] = None,
    bandwidth: Annotated[
        str, typer.Option(help="auto, predictive, silverman, isj or fixed.")
    ] = "auto",
    width: Annotated[float | None, typer.Option(help="Of a fixed kernel, in pixels.")] = None,
    grid: Annotated[int, typer.Option(help="Cells along each side of a map.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Print the Karcher variance of each stratum of a study."""
    from heatdash.analyses.maps.means import means
    from heatdash.analyses.selection import Selection
    from heatdash.analyses.settings import Settings
    from heatdash.catalog import locate
    from heatdash.cli._terminal import print_table, progress_bar

    settings = Settings(grid=grid, bandwidth=bandwidth, width=width)
    with progress_bar():
        selection = Selection(locate(study).open(), _filters(where or []), settings)
        found = means(selection, by or [])
    opened = selection.study
    if not as_json:
        print(f"{opened.name}{' (simulated data)' * opened.simulated}: {found.sample.text}\n")
        print_table(found.table)
        return
    strata = [
        {
            "level": " × ".join(levels) or "all",
            "maps": maps,
            "people": people,
            "karcher_variance": variance,
        }
        for levels, maps, people, variance in zip(
            found.levels, found.maps, found.people, found.variances, strict=True
        )
    ]
    about = {"study": opened.name, "simulated": opened.simulated, "by": found.by}
    counts = {"maps": len(selection), "trials_left_out": selection.trials_left_out}
    print(json.dumps(about | counts | {"strata": strata}, indent=2))


def _filters(pairs: list[str]) -> dict[str, tuple[str, ...]]:
    filters: dict[str, tuple[str, ...]] = {}
    for pair in pairs:
        factor, equals, level = pair.partition("=")
        if not equals:
            raise HeatdashError(f"--where takes FACTOR=LEVEL, such as pipe=Brass, not “{pair}”.")
        filters[factor] = (*filters.get(factor, ()), level)
    return filters
