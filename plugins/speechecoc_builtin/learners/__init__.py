"""The built-in learners."""

import speechecoc as se


@se.hookimpl
def register_learners(register: se.Register) -> None:
    register("linear", f"{__name__}.minibatch.linear:Linear")
    register("network", f"{__name__}.minibatch.network:Network")
    register("nystrom", f"{__name__}.minibatch.nystrom:Nystrom")
    register("per_column", f"{__name__}.per_column:PerColumn")
    register("svm", f"{__name__}.svm.learner:SVM")
    register("parallel_networks", f"{__name__}.parallel_networks:ParallelNetworks")
    register("sklearn", f"{__name__}.estimators:ScikitLearn")
    register("discriminant", f"{__name__}.discriminant:LinearDiscriminant")
    register("committee", f"{__name__}.committee:Committee")
