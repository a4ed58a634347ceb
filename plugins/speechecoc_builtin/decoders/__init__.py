"""The built-in decoders."""

import speechecoc as se


@se.hookimpl
def register_decoders(register: se.Register) -> None:
    register("hamming", f"{__name__}.margin:Hamming")
    register("hinge", f"{__name__}.margin:Hinge")
    register("linear", f"{__name__}.margin:Linear")
    register("exponential", f"{__name__}.margin:Exponential")
    register("logistic", f"{__name__}.margin:Logistic")
    register("specific", f"{__name__}.specific:Specific")
    register("quadratic", f"{__name__}.margin:Quadratic")
    register("euclidean", f"{__name__}.distance:Euclidean")
    register("attenuated_euclidean", f"{__name__}.distance:AttenuatedEuclidean")
    register("laplacian", f"{__name__}.distance:Laplacian")
    register("max_wins", f"{__name__}.contests:MaxWins")
    register("dag", f"{__name__}.contests:DecisionDag")
    register("coupling", f"{__name__}.coupling:Coupling")
    register("loss_weighted", f"{__name__}.weighted:LossWeighted")
    register("stacked", f"{__name__}.stacked:Stacked")
