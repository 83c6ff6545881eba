"""Changing a study's records and their whole history alike, as if they had always been so.

It is for erasing, and for data that have moved under the records. Undoing then stays right.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from heatdash.study import edits, history
from heatdash.study.disk import write_atomically
from heatdash.study.documents import encoded
from heatdash.study.history import Change
from heatdash.study.records import Records, Transform

Rewording = Callable[[Change, Change], str]  # from a change as it was, and as it is now


def rewrite(
    records: Records,
    transforms: Mapping[str, Transform],
    reword: Rewording = lambda old, _: old.what,
) -> None:
    """A record's transform is also given parts of it: a record that holds one thing alone."""
    if not records.folder.is_dir():
        return
    with records.locked():
        present = {name: records.read(name) for name in records.names() if name in transforms}

        def rewritten(change: Change) -> Change:
            made = [
                edits.transformed(edit, transforms[edit.record], type(present[edit.record])())
                if edit.record in present
                else edit
                for edit in change.edits
            ]
            new = replace(change, edits=tuple(one for one in made if one.before != one.after))
            return replace(new, what=reword(change, new))

        contents = {name: transforms[name](its) for name, its in present.items() if its}
        if changes := [rewritten(change) for change in records.changes()]:
            history.write(records.folder / history.FILE, reversed(changes))
        for name, content in contents.items():
            if content != present[name]:
                write_atomically(records.folder / f"{name}.json", encoded(content))
