"""The built-in codes."""

import speechecoc as se


@se.hookimpl
def register_codes(register: se.Register) -> None:
    register("all_pairs", f"{__name__}.classic:AllPairs")
    register("one_vs_all", f"{__name__}.classic:OneVsAll")
    register("dense_random", f"{__name__}.drawn:DenseRandom")
    register("sparse_random", f"{__name__}.drawn:SparseRandom")
    register("exhaustive", f"{__name__}.classic:Exhaustive")
    register("complete_ternary", f"{__name__}.classic:CompleteTernary")
    register("hadamard", f"{__name__}.classic:Hadamard")
    register("ordinal", f"{__name__}.classic:Ordinal")
    register("decoc", f"{__name__}.tree:DiscriminantTree")
    register("phonetic", f"{__name__}.grouped:Phonetic")
    register("grouped", f"{__name__}.grouped:Grouped")
