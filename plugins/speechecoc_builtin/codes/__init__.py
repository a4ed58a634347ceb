"""The built-in codes."""

import speechecoc as se

PLUGINS: dict[str, str] = {
    "all_pairs": "classic:AllPairs",
    "one_vs_all": "classic:OneVsAll",
    "dense_random": "drawn:DenseRandom",
    "sparse_random": "drawn:SparseRandom",
    "exhaustive": "classic:Exhaustive",
    "complete_ternary": "classic:CompleteTernary",
    "hadamard": "classic:Hadamard",
    "ordinal": "classic:Ordinal",
    "decoc": "tree:DiscriminantTree",
    "phonetic": "grouped:Phonetic",
    "grouped": "grouped:Grouped",
}


@se.hookimpl
def register_codes(register: se.Register) -> None:
    for name, target in PLUGINS.items():
        register(name, f"{__name__}.{target}")
