"""What must be found out about a scikit-learn estimator to fit it to a column."""

import inspect
from typing import Any

from ...base.arrays import Floats, Ints
from ...base.errors import InputError


def weight_keyword(estimator: Any) -> str:
    """The argument of ``fit`` that takes sample weights to the classifier."""
    from sklearn.pipeline import Pipeline

    if isinstance(estimator, Pipeline) and not _routing():
        name, last = estimator.steps[-1]
        return f"{name}__{weight_keyword(last)}"
    arguments = inspect.getfullargspec(inspect.unwrap(estimator.fit))
    if "sample_weight" not in (*arguments.args, *arguments.kwonlyargs) and not arguments.varkw:
        raise InputError(f"{type(estimator).__name__} does not take sample weights")
    return "sample_weight"


def give_groups(estimator: Any, x: Floats, y: Ints, groups: Ints | None) -> dict[str, Ints]:
    """Prepare a clone whose folds go by group. Returns what to add to the arguments of ``fit``."""
    from sklearn.pipeline import Pipeline

    if _routing():
        if groups is not None and _asks_for_groups(estimator, "fit"):
            return {"groups": groups}
        return {}
    # Without routing, each estimator takes groups in its own way or not at all. All take splits.
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            give_groups(step, x, y, groups)
    elif hasattr(estimator, "cv") and _asks_for_groups(estimator.cv, "split"):
        if groups is None:
            raise InputError(f"{type(estimator.cv).__name__} needs groups: pass them to fit")
        estimator.set_params(cv=list(estimator.cv.split(x, y, groups)))
    return {}


def takes_nan(estimator: Any) -> bool:
    """Whether it has an imputer, or ends in a classifier that allows NaN.

    The tags of a pipeline or a search say nothing of this.
    """
    from sklearn.base import BaseEstimator, is_classifier
    from sklearn.utils import get_tags

    if not isinstance(estimator, BaseEstimator):
        return False
    inside = [each for each in estimator.get_params().values() if isinstance(each, BaseEstimator)]
    return any(
        hasattr(part, "missing_values")
        or (is_classifier(part) and get_tags(part).input_tags.allow_nan)
        for part in (estimator, *inside)
    )


def _routing() -> bool:
    from sklearn import get_config

    return bool(get_config()["enable_metadata_routing"])


def _asks_for_groups(consumer: object, method: str) -> bool:
    from sklearn.utils.metadata_routing import get_routing_for_object

    return bool(get_routing_for_object(consumer).consumes(method, ["groups"]))
