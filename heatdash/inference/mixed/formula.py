"""A model's formula, in lme4's notation."""

import re
from dataclasses import dataclass
from functools import lru_cache

from heatdash.errors import HeatdashError

Columns = tuple[str, ...]  # of one term; the intercept has none
INTERCEPT: Columns = ()
_RANDOM = re.compile(r"\(((?:[^()|]|\([^()|]*\))*)(\|\|?)([^()|]*)\)")


@dataclass(frozen=True)
class RandomTerm:
    """Effects that vary, with a free covariance, over the combinations of the `group` columns."""

    group: Columns
    effects: tuple[Columns, ...] = (INTERCEPT,)

    def __str__(self) -> str:
        return f"({_sum(self.effects)} | {':'.join(self.group)})"


@dataclass(frozen=True)
class Formula:
    response: str
    fixed: tuple[Columns, ...]
    random: tuple[RandomTerm, ...] = ()

    @property
    def columns(self) -> list[str]:
        terms = [*self.fixed, *(one for own in self.random for one in (*own.effects, own.group))]
        return list(dict.fromkeys([self.response, *(name for term in terms for name in term)]))

    def __str__(self) -> str:
        fixed = _sum(self.fixed).removeprefix("1 + ")
        return " + ".join([f"{self.response} ~ {fixed}", *map(str, self.random)])


@lru_cache(64)
def parse(text: str) -> Formula:
    """Such as "y ~ a * b + (1 + a | participant) + (1 | stimulus)". Nothing in it is evaluated."""
    left, tilde, right = text.partition("~")
    response = _terms(f"0 + {left}", text) if tilde and left.strip() else ()
    if len(response) != 1 or len(response[0]) != 1:
        raise HeatdashError(f"A formula has one column, “~” and its terms, unlike “{text}”.")
    random = []
    for written, bar, groups in _RANDOM.findall(right):
        effects = _terms(written, text)
        blocks = [effects] if bar == "|" else [(one,) for one in effects]
        random += [RandomTerm(one, own) for one in _terms(f"0 + {groups}", text) for own in blocks]
    fixed = _terms(re.sub(rf"\+?\s*{_RANDOM.pattern}", "", right).strip() or "1", text)
    return Formula(response[0][0], fixed, tuple(dict.fromkeys(random)))


def _terms(part: str, whole: str) -> tuple[Columns, ...]:
    """The intercept first, then by degree, and within a term by first mention."""
    import formulaic
    from formulaic.errors import FormulaicError

    try:
        parsed = formulaic.SimpleFormula.from_spec(part, ordering="none")
    except (FormulaicError, SyntaxError):
        parsed = None
    if not isinstance(parsed, formulaic.SimpleFormula) or not len(parsed):
        raise HeatdashError(
            f"“{whole}” is no formula that can be read. Write it like "
            "“y ~ a * b + (1 + a | participant) + (1 | stimulus)”."
        )
    terms = [[one.expr for one in term.factors if one.expr != "1"] for term in parsed]
    order = list(dict.fromkeys(name for term in terms for name in term))
    return tuple(tuple(sorted(term, key=order.index)) for term in sorted(terms, key=len))


def _sum(terms: tuple[Columns, ...]) -> str:
    return " + ".join([str(int(INTERCEPT in terms)), *(":".join(term) for term in terms if term)])
