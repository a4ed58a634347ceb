"""The built-in learners."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "linear": "minibatch.linear:Linear",
    "network": "minibatch.network:Network",
    "nystrom": "minibatch.nystrom:Nystrom",
    "per_column": "per_column:PerColumn",
    "svm": "svm.learner:SVM",
    "parallel_networks": "parallel_networks:ParallelNetworks",
    "sklearn": "estimators:ScikitLearn",
}


@se.hookimpl
def register_learners(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")
