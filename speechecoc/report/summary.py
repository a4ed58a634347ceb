"""A test's metrics in words and small tables, for the terminal and the report alike."""

from collections.abc import Mapping
from typing import Any

from .page import Section


def summary_section(metrics: Mapping[str, Any], unit: str) -> Section:
    low, high = metrics["interval"]
    notes = [
        f"Error {metrics['error']:.2%} (95% interval {low:.1%} to {high:.1%}): "
        f"{metrics['errors']:,} of {metrics['tested']:,} {unit}. Test: {metrics['method']}.",
        f"Always guessing the commonest class would give {metrics['majority_error']:.1%}.",
        f"Mean error per class {metrics['balanced_error']:.1%}; "
        f"log loss {metrics['log_loss']:.3f}; "
        f"expected calibration error {metrics['calibration_error']:.1%}.",
    ]
    if "heard_error" in metrics:
        heard = metrics["heard_error"]
        notes.insert(1, f"On sentences that training heard, these speakers' error is {heard:.2%}.")
    if "phone_error" in metrics:
        notes.append(f"Phone error after Viterbi smoothing {metrics['phone_error']:.1%}.")
    if metrics.get("unknown"):
        notes.append(
            f"The model takes {metrics['unknown']:.1%} of the test for none of its classes, and "
            "predict would leave those empty. The error counts its best guess for them."
        )
    notes += metrics["caveats"] + metrics["notes"]
    if metrics.get("rare_classes"):
        notes.append(f"Too rare for the folds, and left out: {' '.join(metrics['rare_classes'])}.")
    section = Section("Result", notes)
    if "conditions" in metrics:
        section.tables["A sample of the test under other conditions"] = [
            ["Condition", "Tested", "Error", "Wrong with a probability over 0.9", "Unknown"]
        ] + [
            [
                name,
                row["tested"],
                *(f"{row[key]:.1%}" for key in ("error", "confidently_wrong", "unknown")),
            ]
            for name, row in metrics["conditions"].items()
        ]
    if "comparison" in metrics:
        caption = "Each against the first; p-values are paired, two-sided and Holm-adjusted"
        section.tables[caption] = [
            ["Code", "Decoder", "Error", "p (McNemar)", "p (by speaker or recording)"]
        ] + [
            [
                row["code"],
                row["decoder"],
                f"{row['error']:.2%}",
                _p(row["p_mcnemar"]),
                _p(row["p_groups"]),
            ]
            for row in metrics["comparison"]
        ]
    if "search" in metrics:
        chosen = metrics["search"]
        section.tables["Chosen within the training data"] = [["Fold", *chosen["model"]]] + [
            [fold, *map(str, settings.values())] for fold, settings in chosen.items()
        ]
    return section


def skipped_table(items: list[dict[str, Any]]) -> list[list[Any]]:
    return [["File", "Start", "End", "Cause"]] + [
        [item["file"], _seconds(item["start"]), _seconds(item["end"]), item["cause"]]
        for item in items
    ]


def _p(value: float | None) -> str:
    return "" if value is None else f"{value:.2g}"


def _seconds(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"
