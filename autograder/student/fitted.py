"""Probes for fitted models. They read statsmodels and scikit-learn alike, so that either may be the answer."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .calls import UnreadableError
from .values import Array, plain
from .wording import show

_INTERCEPTS = ("intercept", "const")


def _model(answer: Any, arguments: Any, keywords: Any) -> Any:
    """The answer is a function that fits one, or a variable that holds one."""
    model = answer(*arguments, **keywords) if callable(answer) else answer
    if not hasattr(model, "predict") or (hasattr(model, "exog_names") and not hasattr(model, "params")):
        what = "a model that has not been fitted: call `.fit()`" if hasattr(model, "fit") else "not a fitted model"
        raise UnreadableError(f"Your result, of type {type(model).__name__}, is {what}.")
    return model


@dataclass(frozen=True)
class Predictions:
    """What the model predicts for these rows: a DataFrame of the predictors, or an array."""

    rows: Any
    probabilities: bool = False  # of the second class, as a statsmodels classifier gives
    subject = "What your model predicts"

    @property
    def advice(self) -> str:
        return f"Print your model's coefficients, and check its terms. The rows were {show(plain(self.rows))}."

    def __call__(self, answer: Any, *arguments: Any, **keywords: Any) -> Any:
        model = _model(answer, arguments, keywords)
        rows = self._as_fitted(model)
        if self.probabilities and hasattr(model, "predict_proba"):
            return np.asarray(model.predict_proba(rows))[:, 1]
        predicted = np.asarray(model.predict(rows))
        return predicted[:, 0] if predicted.shape[1:] == (1,) else predicted

    def _as_fitted(self, model: Any) -> Any:
        """The rows in the form that the model was fitted on."""
        rows = self.rows.copy()
        inner: Any = getattr(model, "model", None)  # statsmodels keeps what was fitted here
        named = hasattr(rows, "columns")
        if hasattr(inner, "formula") or not hasattr(inner, "exog_names"):
            names = getattr(model, "feature_names_in_", None)
            return rows[list(names)] if named and names is not None and set(names) <= set(rows.columns) else rows
        constant = inner.data.const_idx
        names = [name for position, name in enumerate(inner.exog_names) if position != constant]
        table = np.asarray(rows[names] if named and set(names) <= set(rows.columns) else rows, float)
        table = table.reshape(len(table), -1)
        return np.insert(table, constant, 1, axis=1) if constant is not None and table.shape[1] == len(names) else table


@dataclass(frozen=True)
class Estimates:
    """The coefficients with these names; "intercept" is the constant. A model without names has them in this order."""

    names: list[str]
    subject = "What your model estimates"
    advice = "Print your model's coefficients, and check its terms and the data that it was fitted on."

    def __call__(self, answer: Any, *arguments: Any, **keywords: Any) -> dict[str, float]:
        intercept, slopes, own_names = _coefficients(_model(answer, arguments, keywords))
        wanted = [name for name in self.names if name.lower() not in _INTERCEPTS]
        if not set(wanted) & set(own_names) and len(slopes) == len(wanted):
            own_names = wanted
        found = dict(zip(own_names, slopes.tolist(), strict=False))
        if lacking := [name for name in wanted if name not in found]:
            raise UnreadableError(f"Your model has no coefficient for `{lacking[0]}`.")
        return {name: found.get(name, intercept) for name in self.names}


def _coefficients(model: Any) -> tuple[float, Array, list[str]]:
    if hasattr(model, "params"):
        values, constant = np.ravel(model.params), model.model.data.const_idx
        kept = [position for position in range(len(values)) if position != constant]
        names = list(getattr(model.params, "index", model.model.exog_names))
        return 0.0 if constant is None else float(values[constant]), values[kept], [names[i] for i in kept]
    last = model.steps[-1][1] if hasattr(model, "steps") else model
    return float(np.ravel(last.intercept_)[0]), np.ravel(last.coef_), list(getattr(model, "feature_names_in_", ()))
