"""One class for each kind of answer. To add a kind, write its class here, what `check` does for it in
`student/kinds/`, and the method of `Exercise` that declares it."""

from autograder.judge.kinds.choice import ChoicePart, SelectionPart
from autograder.judge.kinds.derivation import DerivationPart
from autograder.judge.kinds.formula import FormulaPart
from autograder.judge.kinds.function import FunctionPart
from autograder.judge.kinds.script import ScriptPart
from autograder.judge.kinds.value import ValuePart

ALL = (ChoicePart, DerivationPart, FormulaPart, FunctionPart, ScriptPart, SelectionPart, ValuePart)
__all__ = [
    "ALL",
    "ChoicePart",
    "DerivationPart",
    "FormulaPart",
    "FunctionPart",
    "ScriptPart",
    "SelectionPart",
    "ValuePart",
]
