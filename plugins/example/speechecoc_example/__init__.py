"""The hooks. Classes are named as text, so that a module is imported only when it is used."""

import speechecoc as se


@se.hookimpl
def register_extractors(register: se.Register) -> None:
    register("plp", "speechecoc_example.plp:Plp")


@se.hookimpl
def register_learners(register: se.Register) -> None:
    register("boosted_stumps", "speechecoc_example.stumps:BoostedStumps")


@se.hookimpl
def register_codes(register: se.Register) -> None:
    register("neighbours", "speechecoc_example.neighbours:Neighbours")


@se.hookimpl
def register_decoders(register: se.Register) -> None:
    register("decision_templates", "speechecoc_example.templates:DecisionTemplates")
