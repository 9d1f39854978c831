"""Which of a formula's comments still hold after an augmentation.

Comments are free text, so a claim can only be recognised by its wording. It is therefore marked
rather than dropped, and nothing is lost where the wording misleads.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from satlpa.analysis.sources import has_stated_source
from satlpa.formula.formula import AUGMENT_NOTE, Comments

_STALE_PREFIX = "before augment: "
_COSTS_CHANGED = f"{AUGMENT_NOTE}: satisfiability is kept, but costs are not"

_COUNTER_DIRECTIVE = re.compile(
    r"(ind|vp|max(?=.*\s0$)|p\s+(opt|force)?show)\s+\d[\d\s]*|t\s+[pw]{0,2}mc"
    r"|p\s+weight\s+-?\d+\s+[-+.\d].*|(weights|w\s+-?\d+)\s+[-+]?\.?\d[-+./\deE\s]*"
)
_COUNTED = r"(?:variables|vars|clauses|literals|models|solutions|assignments)"
_NAME = re.compile(r"(?:var(?:iable|name)?\s*|x)?-?(\d+)[\s:=]+[^\s\d-]", re.IGNORECASE)
_COUNT_OR_NAME = re.compile(rf"(\d+)\s+((?:hard|soft)\s+)?{_COUNTED}([\s,.;].*)?", re.IGNORECASE)
_NUMBERS = re.compile(r"[-\d\s,]+")
_PROVENANCE = re.compile(
    rf"{_STALE_PREFIX}|satlpa (?!variable )"
    r"|(source|file(name)?|authors?|reference|url|licen[cs]e|command|generator"
    r"|original \w+)\s*:|(generated|created|converted|encoded|translated|submitted|copyright)\b",
    re.IGNORECASE,
)
_CLAIM = re.compile(
    rf"""
    # A solver's output, or a header.
    ^(?:c\s+)?(?: o\s+\d | v\s+-?x?\d | s\s+(?:optimum|[pw]*mc\s) | p\s+w?cnf\s )
    | (?<![\w.:/$-])(?:  # Not a part of a longer name.
        (?: opt(?:imum|imal)? | costs? | objective | best | (?:upper|lower)[\s_-]?bounds? | bounds
          | [lu]b | model | solution | assignment | witness | backbone | max-?sat | \#sat
          | (?:n|nb|num)?_?(?:{_COUNTED}|var|cls|hards?|softs?) (?=[\s"':=]+\d+\b(?!\s*-?\d))
          | (?:number|no\.?)\s+of\s+(?:\w+\s+)?{_COUNTED}
        )
        (?:[\s_-]+(?: known | found | cost | value | weight | solution | count | bound | is | are
                    | was | of | has | at | least | most | so | far | maxsat | max-sat )){{0,5}}
        (?: [\s"':=<>~(\[]+ -?x?\d | \s*:$ )  # A value, here or below.
      | \d+\s+(?:(?:hard|soft|satisfying|unsatisfied|falsified)\s+)?(?:{_COUNTED}|model|solution)\b
      | (?:unique|single|one)\s+(?:model|solution|satisfying)\b
      | (?: (?:sha-?\d+|md5|crc\d*)(?:sum)? | checksum | hash ) [\s"':=]+[0-9a-f]{{8}}
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CLAUSE_INDEX = re.compile(
    r"\b(clauses?|constraints?)\s*(#|no\.)?\s*\d|\b(first|last|next)\s+(\d+\s+)?clauses?\b",
    re.IGNORECASE,
)
_POSSIBLE_REFERENCE = re.compile(r"\d|\b(variable|var|literal|clause)s?\b", re.IGNORECASE)
"""Encoders name variables in too many ways to list, so any number may be a variable."""
_EVALUATION_KEYS = re.compile(r'"(sha1sum|nvars|ncls)"')


@dataclass(frozen=True)
class _DeferredComments:
    """The comments of a changed formula. Most are never read, so they are computed on demand."""

    original: Comments
    costs_changed: bool
    renamed: bool
    copy_note: str | None

    def __call__(self) -> tuple[str, ...]:
        original = self.original() if callable(self.original) else self.original
        is_new = self.costs_changed and _COSTS_CHANGED not in original
        updated = update_comments(original, True, self.renamed, self.copy_note)
        return (*updated, *[_COSTS_CHANGED] * is_new)


def inherit_comments(
    original: Comments, costs_changed: bool, renamed: bool, copy_note: str | None
) -> Comments:
    """The result of `update_comments` for a changed formula, computed when it is first read."""
    if isinstance(original, _DeferredComments) and original.costs_changed == costs_changed:
        # A second change has nothing left to mark, unless it is the first to rename.
        return replace(original, renamed=original.renamed or renamed)
    return _DeferredComments(original, costs_changed, renamed, copy_note)


def update_comments(
    comments: Sequence[str], changed: bool, renamed: bool = False, copy_note: str | None = None
) -> list[str]:
    """The comments of an augmented formula, with a prefix on those that may no longer hold.

    Args:
        comments: The original's comments.
        changed: Whether the formula has changed. If so, directives for model counters are dropped.
        renamed: Whether variables were renamed. If so, any comment that may name one is marked.
        copy_note: A comment to append, unless `comments` already identify the source.

    >>> update_comments(["optimum 2", "7 cost", "ind 1 2 0"], changed=True)
    ['before augment: optimum 2', '7 cost']
    """
    if not changed:
        return list(comments)
    kept = [text for text in comments if not _COUNTER_DIRECTIVE.fullmatch(text)]
    names = (_NAME.match(text) for text in kept if not _COUNT_OR_NAME.fullmatch(text))
    named = {name[1] for name in names if name}
    updated = []
    is_claim = in_block = False
    for text, following in zip(kept, [*kept[1:], ""], strict=False):
        # The MaxSAT Evaluation opens its files with a JSON block of counts and a checksum.
        if text.startswith("{") and _EVALUATION_KEYS.search(text + following):
            in_block = True
        in_block = in_block and text.startswith(("{", '"', "}"))
        continues_claim = (
            is_claim and _NUMBERS.fullmatch(text) is not None
        )  # A model may fill many lines.
        is_claim = in_block or continues_claim or _is_claim(text, named)
        is_stale = is_claim or _has_stale_reference(text, renamed)
        updated.append(_STALE_PREFIX + text if is_stale else text)
    return [*updated, copy_note] if copy_note and not has_stated_source(comments) else updated


def _is_claim(text: str, named: set[str]) -> bool:
    """Whether a comment states a cost, a model, a count or a checksum.

    "7 models" names variable 7 if other variables have names and this one has no other.
    """
    if count := _COUNT_OR_NAME.fullmatch(text):
        return bool(count[2] or count[3] or not named or count[1] in named)
    return not (_NAME.match(text) or _PROVENANCE.match(text)) and _CLAIM.search(text) is not None


def _has_stale_reference(text: str, renamed: bool) -> bool:
    """Whether `text` refers to a clause by index or, if variables were `renamed`, may name one."""
    pattern = _POSSIBLE_REFERENCE if renamed else _CLAUSE_INDEX
    return not _PROVENANCE.match(text) and pattern.search(text) is not None
