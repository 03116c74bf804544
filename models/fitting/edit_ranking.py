"""Fits the trees that score a place for being the next edit, and picks the places that the model would be asked about.

Usage: edit_ranking.py PLACES_FOLDER TREES.json > ASKED.jsonl
"""

import json
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from boosting import PARAMETERS, rows_in, write_trees

TREES = 400
SHAPE = {"num_leaves": 40, "learning_rate": 0.05, "min_data_in_leaf": 80}
# The label of a right place that is not the very next hunk, since a later step can still offer it.
LATER = 0.7
FOLDS = 3
# extension/edits/ranking/score.ts weighs these itself.
JUDGED = {"hasProblem", "isDebugging"}
# As in extension/edits/ranking/search.ts: places within this margin of the best are taken in their order.
MARGIN = 3
LEAST_SCORE = -1.1
# A place with a lower score is never shown.
LEAST_ASKED_SCORE = -2
# Enough for four weights and a threshold.
MOST_ASKED = 3000


def key_of(place: dict[str, Any]) -> tuple[Any, ...]:
    """Equal for one place at several steps."""
    return place["repository"], place["key"]


def weights_of(places: list[dict[str, Any]]) -> np.ndarray:
    """A place that comes again at many steps counts for less at each. Out of fold, that gave 2% more right edits."""
    counts = Counter(map(key_of, places))
    weights = np.array([counts[key_of(place)] ** -0.5 for place in places])
    return weights / weights.mean()


def train(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> lightgbm.Booster:
    return lightgbm.train(PARAMETERS | SHAPE, lightgbm.Dataset(rows, labels, weight=weights), TREES)


def unseen_scores(
    places: list[dict[str, Any]], rows: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Each place's score by trees that were fitted without its repository."""
    _, repositories = np.unique([place["repository"] for place in places], return_inverse=True)
    scores = np.zeros(len(places))
    for fold in range(FOLDS):
        held = repositories % FOLDS == fold
        scores[held] = train(rows[~held], labels[~held], weights[~held]).predict(rows[held], raw_score=True)
    return scores


def asked_places(places: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The first place of each step. One that comes again at a later step counts once."""
    steps = defaultdict(list)
    for place in places:
        steps[place["repository"], place["step"]].append(place)
    asked = {}
    for rivals in steps.values():
        best = max(place["score"] for place in rivals)
        least = min(best, max(LEAST_SCORE, best - MARGIN))
        likely = [place for place in rivals if place["score"] >= max(least, LEAST_ASKED_SCORE)]
        if likely:
            first = min(likely, key=lambda place: (place["order"], -place["score"]))
            asked.setdefault(key_of(first), first)
    return list(asked.values())


def main(folder: Path, trees: Path) -> None:
    places, vectors, names = [], [], []
    for row in rows_in(list(folder.glob("*.jsonl"))):
        if isinstance(row, list):
            names = row
            continue
        vectors.append(np.array(row.pop("features"), dtype=np.float32))
        places.append(row)
    features = [name for name in names if name not in JUDGED]
    rows = np.stack(vectors)[:, [names.index(name) for name in features]]
    labels = np.array([1 if place["isNext"] else LATER * place["isRight"] for place in places])
    weights = weights_of(places)
    write_trees(train(rows, labels, weights), features, trees)
    for place, score in zip(places, unseen_scores(places, rows, labels, weights), strict=True):
        place["score"] = score
    asked = asked_places(places)
    for place in random.Random(0).sample(asked, min(len(asked), MOST_ASKED)):
        print(json.dumps(place))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
