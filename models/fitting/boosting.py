"""Boosted trees, in the form that extension/edits/ranking/score.ts reads."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lightgbm

PARAMETERS = {
    "objective": "cross_entropy",
    "feature_fraction": 0.25,
    "lambda_l2": 30,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "force_row_wise": True,
    "verbose": -1,
}

Tree = float | list[Any]


def rows_in(paths: list[Path]) -> Iterator[Any]:
    for path in sorted(paths):
        with path.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def tree_of(node: dict[str, Any], features: list[str]) -> Tree:
    if "leaf_value" in node:
        return round(node["leaf_value"], 3)
    branches = [tree_of(node[side], features) for side in ("left_child", "right_child")]
    return [features[node["split_feature"]], round(node["threshold"], 3), *branches]


def write_trees(booster: lightgbm.Booster, features: list[str], path: Path) -> None:
    trees = [tree_of(tree["tree_structure"], features) for tree in booster.dump_model()["tree_info"]]
    lines = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in trees)
    path.write_text(f"[\n{lines}\n]\n", encoding="utf-8")
