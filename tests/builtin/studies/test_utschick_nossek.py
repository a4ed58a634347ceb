import json

import numpy as np
import pytest

import speechecoc as se
from speechecoc_builtin.studies.utschick_experiments import (
    BINARY,
    OPTIMAL,
    Experiments,
    half_way_size,
    principal_components,
)
from speechecoc_builtin.studies.utschick_nossek import verdict


def test_capacity_is_where_the_curve_last_falls_through_a_half():
    assert half_way_size({100: 0.4, 200: 0.75, 300: 0.25}) == 250
    assert half_way_size({100: 1.0, 200: 0.6}) is None
    assert half_way_size({100: 0.2}) is None


def test_a_claim_holds_only_near_its_published_size():
    found = [verdict(ratio, 10).split(": ")[-1] for ratio in (9, 3, 0.9, None)]
    assert found == ["holds", "in direction only", "does not hold", "not measurable"]


def test_the_test_rows_do_not_shape_the_components():
    x = np.random.default_rng(0).normal(size=(60, 5))
    table = se.Table(x, list("abcde"), ["a", "b"] * 30, splits=["train"] * 40 + ["test"] * 20)
    before = principal_components(table)[0].x
    x[40:] *= [100, 1, 1, 1, 1]
    np.testing.assert_array_equal(principal_components(table)[0].x, before)
    assert (np.diff(before.var(axis=0)) < 0).all()


def test_the_searches_find_the_size_at_which_fitting_fails():
    class Limited(Experiments):
        def steps(self, method, system, rows, seeds):
            limit = {BINARY: 450, OPTIMAL: 700}[method]
            return [rows if rows <= limit - 60 * seed else None for seed in seeds]

    rows = se.Examples(np.zeros((1600, 1)), np.arange(1600) % 2)
    experiments = Limited(rows, rows, 32, 1, 1)
    assert experiments.success_curve(BINARY, 2) == {317: 1.0, 400: 0.5, 504: 0.0}
    assert experiments.largest_common_fit((OPTIMAL, BINARY), 2) == (317, [317, 317])


def test_the_study_reports_every_table_and_figure(tmp_path):
    rng = np.random.default_rng(0)
    y = np.arange(300) % 3
    x = rng.normal(size=(300, 194)) + 0.6 * rng.normal(size=(3, 194))[y]
    lines = ["label,split," + ",".join(f"p{i}" for i in range(194))]
    for i, row in enumerate(x.round(2)):
        lines.append(f"{y[i]},{'train' if i < 200 else 'test'}," + ",".join(map(str, row)))
    (tmp_path / "digits.csv").write_text("\n".join(lines), encoding="utf-8")
    options = {"seeds": 2, "max_steps": 500, "capacity_runs": 2, "capacity_steps": 50}
    result = se.make("study", "utschick_nossek", file="digits.csv", **options).run(tmp_path, 2)
    assert result.metrics["tested"] == 100
    assert result.metrics["error"] < 0.3
    json.dumps(result.metrics, allow_nan=False)
    assert (len(result.tables), len(result.figures)) == (4, 2)
    assert all(len({len(row) for row in rows}) == 1 for rows in result.tables.values())


def test_without_data_it_says_what_it_needs():
    with pytest.raises(se.InputError, match="--data with mnist"):
        se.make("study", "utschick_nossek").run(None, 1)
