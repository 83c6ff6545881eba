"""A report's first page: the findings' own sentences, without their statistics."""

import re
from collections.abc import Sequence

from heatdash.analyses.finding import Finding
from heatdash.analyses.wording import describe_selection
from heatdash.export.entries import Entry, labels_of

HOW_TO_READ = (
    "A difference is called clear where p ≤ 0.05, and one that is not clear may still exist. No "
    "allowance is made for the number of findings. The results give each one’s test and limits."
)
_TOPICS = {
    **dict.fromkeys(["Regions", "Models"], "Attention to areas of interest (AOIs)"),
    **dict.fromkeys(["Exploration", "Means", "Modes"], "Heat maps"),
    "Sequences": "The order of looking",
    "Tests": "Differences between heat maps",
}
_FEWEST = 4  # a shorter report needs no summary
_DESCRIBING = ("Participants", "Regions", "Models")
_BRACKETS = re.compile(r"“[^”]*”| \(((?:[^()]|\([^()]*\))*)\)")
_STATISTIC = re.compile(
    r"95% interval|\b(?:p|r|t|z|F|SD|df)(?:\([^()]*\))? [=<>≤]|^[\d,]+ (?:people|trials)"
)


def topic_heading(topic: str) -> str:
    return _TOPICS.get(topic, topic)


def main_findings(entries: Sequence[Entry]) -> list[tuple[str, list[str]]]:
    """Sentences under their topics. Each ends with any filter, and with where the evidence is."""
    labelled = [
        (entry.finding, table or figure)
        for entry, (figure, table) in zip(entries, labels_of(entries), strict=True)
        if entry.finding.sentence
    ]
    if len(labelled) < _FEWEST:
        return []
    topics: dict[str, dict[str, str]] = {}
    for found, label in [one for one in labelled if _answers(one[0])] or labelled:
        own = topics.setdefault(topic_heading(found.call.topic), {})
        part = describe_selection(found.sample.selection, "").replace(" · ", ", ")
        own.setdefault(plain(found.sentence), f"only {part}; " * bool(part) + label)
    return [
        (topic, [pointing(sentence, label) for sentence, label in own.items()])
        for topic, own in topics.items()
    ]


def pointing(sentence: str, labels: str) -> str:
    """With "(Table 2)" before its full stop, or inside the brackets that end it."""
    said = sentence.removesuffix(".")
    return f"{said[:-1]}; {labels})." if said.endswith(")") else f"{said} ({labels})."


def plain(sentence: str) -> str:
    """Of what is in brackets, words such as "Stem above Hose" stay, and tests and intervals go."""

    def kept(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        parts = [re.sub(r"^M = |, SD = .*", "", part) for part in found[1].split("; ")]
        words = [part for part in parts if not _STATISTIC.search(part)]
        return f" ({'; '.join(words)})" * bool(words)

    return _BRACKETS.sub(kept, sentence)


def _answers(found: Finding) -> bool:
    """A picture of one map or of a mode explores, and a finding's own details add no answer."""
    asks = found.design is not None or found.call.topic in _DESCRIBING
    return asks and not isinstance(found.call.subject, Finding)
