"""Moves what a Loop would compute again in every pass to before it.

spox builds a value inside a Loop if only the Loop uses it. A model would then run its whole front
end once for each block of frames.
"""

from collections.abc import Iterator

from onnx import GraphProto, NodeProto


def hoist(graph: GraphProto) -> None:
    """Change ``graph`` in place, from its innermost loops outward."""
    nodes = []
    for node in graph.node:
        for inner in _subgraphs(node):
            hoist(inner)
            if node.op_type == "Loop":
                nodes += _take_invariants(inner)
        nodes.append(node)
    if len(nodes) > len(graph.node):
        _set_nodes(graph, nodes)


def _take_invariants(body: GraphProto) -> list[NodeProto]:
    local = {value.name for value in (*body.input, *body.initializer)}
    results = {value.name for value in body.output}
    moved, kept = [], []
    for node in body.node:
        if local.isdisjoint(_reads(node)) and results.isdisjoint(node.output):
            moved.append(node)
        else:
            kept.append(node)
            local.update(filter(None, node.output))
    _set_nodes(body, kept)
    return moved


def _set_nodes(graph: GraphProto, nodes: list[NodeProto]) -> None:
    graph.ClearField("node")
    graph.node.extend(nodes)


def _subgraphs(node: NodeProto) -> Iterator[GraphProto]:
    return (attribute.g for attribute in node.attribute if attribute.HasField("g"))


def _reads(node: NodeProto) -> Iterator[str]:
    yield from node.input
    for inner in _subgraphs(node):
        for each in inner.node:
            yield from _reads(each)
