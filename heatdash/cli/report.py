from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from heatdash.errors import HeatdashError

if TYPE_CHECKING:
    from heatdash.cli._drawing import Drawing
    from heatdash.web.report.assembly import Draft

_WRITTEN = ".heatdash-report"  # lists the files of the last report, which the next one replaces


def command(
    study: Annotated[str, typer.Argument(help="A study folder, or a study's name.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    pinned: Annotated[
        bool, typer.Option("--pinned", help="The views pinned in the dashboard.")
    ] = False,
) -> None:
    """Write a study's report: report.html, slides.pptx, methods.txt, figures/ and tables/."""
    from heatdash import progress
    from heatdash.catalog import locate
    from heatdash.cli._drawing import draw, find_browser
    from heatdash.cli._terminal import progress_bar
    from heatdash.web.pages import all_pages
    from heatdash.web.report import pins
    from heatdash.web.report.assembly import draft
    from heatdash.web.report.standard import standard_pins
    from heatdash.web.view import WaitingView

    source, browser = locate(study), find_browser()
    all_pages()  # which declare the panels
    view = WaitingView("", {source.name: source})
    listed = pins.pinned(view.study) if pinned else standard_pins(view)
    if not listed:
        raise HeatdashError("Nothing is pinned. Pin views in the dashboard, or leave out --pinned.")
    out.mkdir(parents=True, exist_ok=True)
    with progress_bar():
        with progress.part(0, 0.5):
            drafted = draft(view, listed)
        with progress.part(0.5, 1):
            drawings = draw(browser, view.study, drafted.shown)
        _write(out, _files(drafted, drawings))
    for reason in drafted.left_out:
        typer.echo(f"Left out. {reason}", err=True)
    tables = sum(one.content.table is not None for one in drafted.shown)
    mark = " of simulated data" * view.study.simulated
    print(f"Wrote the report{mark} to {out}: {len(drawings)} figures and {tables} tables.")


def _files(drafted: "Draft", drawings: dict[str, "Drawing"]) -> dict[str, bytes]:
    from heatdash.export import pictures, tables
    from heatdash.export.deck import to_pptx
    from heatdash.export.webpage import to_html
    from heatdash.web.export.requests import file_name

    report = drafted.report({pin: drawing.html for pin, drawing in drawings.items()})
    slides = drafted.report({pin: drawing.pptx for pin, drawing in drawings.items()})
    files = {
        "report.html": to_html(report),
        "slides.pptx": to_pptx(slides),
        "methods.txt": str(report.methods).encode(),
    }
    # They are numbered as in report.html.
    figures = [(one.title, drawings[one.pin.id]) for one in drafted.shown if one.content.figure]
    for number, (title, drawing) in enumerate(figures, 1):
        png, pdf = pictures.to_png(drawing.png, drawing.dpi), pictures.to_pdf(drawing.svg)
        for kind, content in {"png": png, "pdf": pdf, "svg": drawing.svg}.items():
            files[f"figures/{file_name(f'{number:02}', title, extension=kind)}"] = content
    for number, table in enumerate(filter(None, (one.table for one in report.sections)), 1):
        for kind, write in tables.WRITERS.items():
            name = file_name(f"{number:02}", table.title, extension=kind)
            files[f"tables/{name}"] = write(table.frame, report.study)
    return files


def _write(folder: Path, files: dict[str, bytes]) -> None:
    """An earlier report's figures go, or two would share a number. Other files stay."""
    listing = folder / _WRITTEN
    earlier = set(listing.read_text("utf-8").splitlines()) if listing.exists() else set()
    for part in ("figures", "tables"):
        (folder / part).mkdir(exist_ok=True)
        for path in (folder / part).iterdir():
            if f"{part}/{path.name}" in earlier:
                path.unlink()
    for name, content in files.items():
        (folder / name).write_bytes(content)
    listing.write_text("\n".join(files), "utf-8")
