"""`heatdash download`"""

from typing import Annotated

import typer


def command(
    study: Annotated[
        str | None, typer.Argument(help="The public study. Without one, lists them.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Store it under this name.")] = None,
) -> None:
    """Fetch a public study, so that it opens like your own."""
    from heatdash.cli._terminal import progress_bar
    from heatdash.importing.public import download, public_studies

    if study is None:
        for key, public in public_studies().items():
            print(f"{key}: {public.title}\n  {public.summary}\n  {public.credit}\n")
        return
    with progress_bar():
        stored = download(study, name)
    print(f"Stored as “{stored}”. Run `heatdash` and choose it in the header.")
    print(f"Please cite: {public_studies()[study].credit}")
