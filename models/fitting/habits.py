"""Fits the trees that correct a model's log odds for a token by the habits of the user's code.

Usage: habits.py TREES.json TOKENS.jsonl...
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from boosting import PARAMETERS, rows_in, write_trees

TREES = 100
SHAPE = {"num_leaves": 15, "learning_rate": 0.06, "min_data_in_leaf": 100}


def train(tokens: Iterable[dict[str, Any]]) -> tuple[lightgbm.Booster, list[str]]:
    """The model's own log odds are the starting score, so the trees learn only what the n-grams add."""
    candidates = [candidate for token in tokens for candidate in token["candidates"]]
    features = sorted(candidates[0]["features"])
    rows = np.array([[candidate["features"][feature] for feature in features] for candidate in candidates])
    labels = [candidate["isRight"] for candidate in candidates]
    data = lightgbm.Dataset(rows, labels, init_score=rows[:, features.index("logOdds")])
    return lightgbm.train(PARAMETERS | SHAPE, data, TREES), features


if __name__ == "__main__":
    write_trees(*train(rows_in([Path(name) for name in sys.argv[2:]])), Path(sys.argv[1]))
