"""The built-in decoders."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "hamming": "margin:Hamming",
    "hinge": "margin:Hinge",
    "linear": "margin:Linear",
    "exponential": "margin:Exponential",
    "logistic": "margin:Logistic",
    "specific": "specific:Specific",
    "quadratic": "margin:Quadratic",
    "euclidean": "distance:Euclidean",
    "attenuated_euclidean": "distance:AttenuatedEuclidean",
    "laplacian": "distance:Laplacian",
    "max_wins": "contests:MaxWins",
    "dag": "contests:DecisionDag",
    "coupling": "coupling:Coupling",
    "loss_weighted": "weighted:LossWeighted",
    "stacked": "stacked:Stacked",
}


@se.hookimpl
def register_decoders(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")
