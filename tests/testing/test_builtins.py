import pytest

import speechecoc as se
from speechecoc.host.hookspecs import KINDS
from speechecoc.host.registry import PROJECT, registry
from speechecoc.testing.catalogue import survey

BUILTINS = [entry for entry in registry().entries() if entry.owner.name == PROJECT]


def test_every_builtin_package_loads():
    assert not [who for who in registry().broken if who.startswith(f"{PROJECT} ")]
    assert {entry.kind for entry in BUILTINS} == set(KINDS)


@pytest.mark.parametrize("entry", BUILTINS, ids=lambda entry: f"{entry.kind}-{entry.name}")
def test_builtin_conforms_and_has_a_summary(entry):
    se.testing.assert_conforms(entry.load())
    assert survey(entry, check=False)["summary"]
