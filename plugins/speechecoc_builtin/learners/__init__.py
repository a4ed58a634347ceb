"""The built-in learners."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "per_column": "per_column:PerColumn",
    "svm": "svm.learner:SVM",
}


@se.hookimpl
def register_learners(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")
