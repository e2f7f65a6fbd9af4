"""A mismatch in words: what differs, and where."""

from typing import Any

from .compare import trait
from .conforming import MismatchError, in_order, sort_key
from .values.types import Labels, Raised
from .wording import describe, show, show_apart

_LABELS = {"keys": "key", "index": "row label", "columns": "column"}


def in_words(wrong: MismatchError, subject: str) -> tuple[str, str, str]:
    """A sentence about `subject`, then theirs and the expected, which never look alike."""
    if wrong.shown:
        return wrong.reason, *wrong.shown
    got, want = wrong.found or (wrong.got, wrong.want)
    where = f" at {_place(wrong)}" if wrong.path else ""
    if wrong.kind == "labels":
        got, want = _labels(got, wrong.aspect), _labels(want, wrong.aspect)
        return f"{subject}{where} {_wrong_labels(got, want, wrong.aspect)}.", *_both(wrong, *_around_gap(got, want))
    if isinstance(want, Raised):
        sentence = f"It should raise {want.name} here, and does not."
    elif isinstance(got, Raised):
        sentence = f"It raises {got.name} where it should not."
    elif wrong.kind != "value":
        sentence = f"{subject}{where} should be {describe(want)}, but is {describe(got)}."
    elif wrong.path:
        sentence = "{} first differs{}: {}, where {} is expected.".format(subject, where, *_apart(got, want))
    elif isinstance(want, set | frozenset):
        got, want = in_order(got), in_order(want)
        return f"{subject} {_wrong_labels(got, want, 'members')}.", *_both(wrong, *_around_gap(got, want))
    else:
        sentence = f"{subject} has the wrong value."
    return wrong.reason or sentence, *_both(wrong, got, want)


def without_contents(wrong: MismatchError) -> str:
    """For an expected value that is secret. Its keys and labels are part of it, so no place is named."""
    got, want = wrong.found or (wrong.got, wrong.want)
    subject = "A part of it" if wrong.path else "It"
    if wrong.kind == "value":
        return "It has the right form and the wrong value."
    if describe(got) != describe(want):
        return f"{subject} should be {describe(want)}, but is {describe(got)}."
    if wrong.aspect in ("index", "columns"):
        return (
            f"{subject} has the right size, but its {_LABELS[wrong.aspect]}s, or their order, are not those asked for."
        )
    return f"{subject} has the right size, but its {wrong.aspect or 'parts'} are not those asked for."


def _place(wrong: MismatchError) -> str:
    if all(step == "index" for step, _ in wrong.path):
        return f"index {[place for _, place in wrong.path]}"
    return ", ".join(f"{step} {show(place)}" for step, place in wrong.path)


def _apart(got: Any, want: Any) -> tuple[str, str]:
    yours, expected = show_apart(got, want)
    if yours != expected:
        return yours, expected
    if describe(got) != describe(want):
        return f"{yours} ({describe(got)})", f"{expected} ({describe(want)})"
    return f"{yours} (as {type(got).__name__})", expected


def _both(wrong: MismatchError, got: Any, want: Any) -> tuple[str, str]:
    """The whole values or, where those are cut short before they part, the parts that differ."""
    yours, expected = show_apart(wrong.got, wrong.want)
    return _apart(got, want) if yours == expected else (yours, expected)


def _labels(value: Any, aspect: str) -> list[Any]:
    if aspect == "keys":
        return in_order(value)
    if aspect not in _LABELS:
        return trait(value, aspect)
    labels: Labels = getattr(value, aspect)
    return labels.items


def _wrong_labels(got: list[Any], want: list[Any], aspect: str) -> str:
    if aspect in ("names", "types"):
        return "should have the {} {}, but has {}".format(aspect, *show_apart(got, want)[::-1])
    noun = _LABELS.get(aspect, "member")
    theirs, wanted = ({repr(_key(label)): label for label in labels} for labels in (got, want))
    lacking, extra = [wanted[k] for k in wanted if k not in theirs], [theirs[k] for k in theirs if k not in wanted]
    faults = [f"lacks the {noun} {show(label)}" for label in lacking[:1]]
    faults += [f"has the {noun} {show(label)}, which is not expected" for label in extra[:1]]
    if faults:
        return " and ".join(faults)
    if len(got) != len(want):
        return f"has {len(got):,} {noun}s where {len(want):,} are expected"
    return f"has the right {noun}s in the wrong order"


def _key(label: Any) -> Any:
    """Equal for labels that are equal, and safe to print."""
    if isinstance(label, tuple | list):
        return [_key(each) for each in label]
    return show(label, 9) if isinstance(label, int | float) else (sort_key(label)[0], show(label, 9))


def _around_gap(got: list[Any], want: list[Any]) -> tuple[list[Any], list[Any]]:
    pairs = enumerate(zip(got, want, strict=False))
    start = next((i for i, (a, b) in pairs if _key(a) != _key(b)), min(len(got), len(want)))
    return got[start : start + 4], want[start : start + 4]
