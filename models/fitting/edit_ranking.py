"""Fits the trees that score a place for being the next edit, and picks the places that the model would be asked about.

Usage: edit_ranking.py PLACES_FOLDER TREES.json > ASKED.jsonl
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from boosting import PARAMETERS, rows_in, write_trees

TREES = 200
SHAPE = {"num_leaves": 40, "learning_rate": 0.07, "min_data_in_leaf": 200}
FOLDS = 3
# extension/edits/ranking/score.ts weighs these itself.
JUDGED = {"hasProblem", "isDebugging"}
# As in extension/edits/ranking/search.ts: places within this margin of the best are taken in their order.
MARGIN = 3
LEAST_SCORE = -0.8


def train(rows: np.ndarray, labels: np.ndarray) -> lightgbm.Booster:
    return lightgbm.train(PARAMETERS | SHAPE, lightgbm.Dataset(rows, labels), TREES)


def unseen_scores(places: list[dict[str, Any]], rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each place's score by trees that were fitted without its repository."""
    _, repositories = np.unique([place["repository"] for place in places], return_inverse=True)
    scores = np.zeros(len(places))
    for fold in range(FOLDS):
        held = repositories % FOLDS == fold
        scores[held] = train(rows[~held], labels[~held]).predict(rows[held], raw_score=True)
    return scores


def asked_places(places: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The first place of each step. One that comes again at a later step counts once."""
    steps = defaultdict(list)
    for place in places:
        steps[place["repository"], place["change"], place["step"]].append(place)
    asked = {}
    for (repository, change, _), rivals in steps.items():
        least = max(LEAST_SCORE, max(place["score"] for place in rivals) - MARGIN)
        likely = [place for place in rivals if place["score"] >= least]
        if likely:
            first = min(likely, key=lambda place: (place["isAbove"], -place["fromEnd"], -place["score"]))
            asked.setdefault((repository, change, first["fromEnd"], first["draft"]), first)
    return list(asked.values())


def main(folder: Path, trees: Path) -> None:
    places, vectors, features = [], [], []
    for place in rows_in(list(folder.glob("*.jsonl"))):
        values = place.pop("features")
        features = features or sorted(values.keys() - JUDGED)
        vectors.append(np.array([values[feature] for feature in features], dtype=np.float32))
        places.append(place | {"isAbove": values["isAbove"]})
    rows, labels = np.stack(vectors), np.array([place["isRight"] for place in places])
    write_trees(train(rows, labels), features, trees)
    for place, score in zip(places, unseen_scores(places, rows, labels), strict=True):
        place["score"] = score
    for place in asked_places(places):
        print(json.dumps(place))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
