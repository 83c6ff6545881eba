from pathlib import Path
from typing import Annotated

import typer

from heatdash.words import counted


def command(
    file: Annotated[
        Path | None,
        typer.Argument(help="By default named after the time. - is the standard output."),
    ] = None,
) -> None:
    """Save every study, the people and the log in one zip. It works while the server runs."""
    import sys
    from datetime import datetime

    from heatdash.cli._terminal import progress_bar
    from heatdash.errors import HeatdashError
    from heatdash.lab import backup

    if str(file) == "-":
        if sys.stdout.isatty():
            raise HeatdashError("Send it to a file: heatdash backup - > backup.zip")
        backup.write(sys.stdout.buffer)
        return
    file = file or Path()
    if file.is_dir():
        file /= f"heatdash-{datetime.now():%Y-%m-%d-%H%M%S}.zip"
    with progress_bar():
        names = backup.save(file)
    print(f"Saved {counted(len(names), 'stored study', 'stored studies')} in {file}.")
