"""Which of several definitions of one name a call means, going by the number and the labels of its arguments."""

from __future__ import annotations

from collections.abc import Iterable

from memlib.code.languages.rules import ANY_LABEL, REPEATED, REQUIRED, TYPES, Parameter
from memlib.code.resolve.values import HOLDERS, Value


def chosen(candidates: Iterable[Value], arguments: list[str] | None, path: str) -> Value | None:
    """The first that fits. None if another file has its twin, as only the arguments' types would then tell."""
    fitting = (each for each in candidates if _may_take(each, arguments))
    first = next(fitting, None)
    if first is None or first.kind in HOLDERS:
        return next((each for each in fitting if each.overloads), first)
    if first.path == path or first.kind != "function":
        return first
    second = next((each for each in fitting if each != first), None)
    return None if second and second.name == first.name else first


def _may_take(value: Value, arguments: list[str] | None) -> bool:
    """A type may have initialisers besides its own parameters."""
    return arguments is None or not value.overloads or value.kind in TYPES or fits(value, arguments)


def fits(value: Value, arguments: list[str]) -> bool:
    return any(_takes(parameters, arguments) for parameters in value.overloads)


def _takes(parameters: tuple[Parameter, ...], arguments: list[str]) -> bool:
    """Labelled arguments come first, and in the order of the parameters."""
    labelled = [label for label in arguments if label != ANY_LABEL]
    left = list(parameters)
    while labelled:
        if not left:
            return False
        label, number = left.pop(0)
        if label == labelled[0]:
            del labelled[0]
            while number == REPEATED and labelled[:1] == ["_"]:
                del labelled[0]
        elif number == REQUIRED:
            return False
    numbers = [number for _, number in left]
    unlabelled = arguments.count(ANY_LABEL)
    return numbers.count(REQUIRED) <= unlabelled and (REPEATED in numbers or unlabelled <= len(numbers))
