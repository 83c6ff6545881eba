"""The `heatdash` command, run in the test's own process."""

import pytest

from heatdash.cli import main


def run(*words):
    """What it ends with: 0, or the message of a refusal."""
    with pytest.raises(SystemExit) as ended:
        main([str(word) for word in words])
    return ended.value.code


def printed(capsys, *words):
    """The output of a command that must succeed."""
    assert run(*words) == 0
    return capsys.readouterr().out
