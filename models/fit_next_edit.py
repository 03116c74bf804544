"""Fits the trees that give a place its score for being the next edit.

Usage: python models/fit_next_edit.py PLACES.jsonl > extension/edits/ranking/trees.json
It needs `lightgbm`. scripts/edit-places.ts writes the places.
"""

import json
import sys
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np

TREES = 150
PARAMETERS = {
    "objective": "binary",
    "num_leaves": 31,
    "learning_rate": 0.08,
    "min_data_in_leaf": 200,
    "feature_fraction": 0.5,
    "lambda_l2": 20,
    "use_missing": False,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}
# extension/edits/ranking/score.ts weighs these itself.
JUDGED = {"hasProblem", "isDebugging"}

Tree = float | list[Any]


def tree_of(node: dict[str, Any], features: list[str]) -> Tree:
    if "leaf_value" in node:
        return round(node["leaf_value"], 3)
    branches = [tree_of(node[side], features) for side in ("left_child", "right_child")]
    return [features[node["split_feature"]], round(node["threshold"], 3), *branches]


def fit(places: list[dict[str, Any]]) -> list[Tree]:
    features = sorted({feature for place in places for feature in place["features"]} - JUDGED)
    rows = np.array([[place["features"][feature] for feature in features] for place in places])
    labels = [place["isRight"] for place in places]
    booster = lightgbm.train(PARAMETERS, lightgbm.Dataset(rows, labels), TREES)
    return [tree_of(tree["tree_structure"], features) for tree in booster.dump_model()["tree_info"]]


if __name__ == "__main__":
    lines = Path(sys.argv[1]).read_text(encoding="utf-8-sig").splitlines()
    trees = fit([json.loads(line) for line in lines])
    print("[\n" + ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in trees) + "\n]")
