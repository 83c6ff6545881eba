"""Progress bars and tables in the terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from heatdash import progress

if TYPE_CHECKING:
    import pandas as pd


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show what the block reports, on standard error and only in a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", visible=False)

        def advance(share_done: float, activity: str) -> None:
            bar.update(task, completed=100 * share_done, description=activity, visible=True)

        with progress.listening(advance):
            yield


def print_table(table: "pd.DataFrame") -> None:
    print(table.to_string(index=False, float_format="{:.3f}".format))


def printable(line: str) -> str:
    """Names come from files, and must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)
