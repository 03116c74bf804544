"""Fits the logistic regression that joins a place's score with the model's probability, and its threshold.

Usage: edit_judging.py SCORED.jsonl WEIGHTS.json
"""

import json
import sys
from pathlib import Path

import numpy as np
from boosting import rows_in

# The share of the shown repeats and siblings that is to be right. All edits together are to reach 75%, and a rename
# counts as wrong wherever the author changed more of the line.
PRECISION = 0.78
# The sample must clear it by so many standard errors, since precision falls slowly and chance moves the crossing far.
STANDARD_ERRORS = 2
# As in extension/edits/writing/judge.ts.
LEAST_PROBABILITY = 5e-4
NEWTON_STEPS = 20


def main(scored: Path, target: Path) -> None:
    places = list(rows_in([scored]))
    probabilities = np.array([place.get("probability", 0.5) for place in places])
    log_odds = np.log(np.maximum(LEAST_PROBABILITY, probabilities) / np.maximum(LEAST_PROBABILITY, 1 - probabilities))
    is_removal = ["probability" not in place for place in places]
    rows = np.stack([np.ones(len(places)), [place["score"] for place in places], log_odds, is_removal], axis=1)
    labels = np.array([place["isRight"] for place in places])

    weights = np.zeros(rows.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = (rows.T * chances * (1 - chances)) @ rows
        weights += np.linalg.solve(curvature, rows.T @ (labels - chances))
    chances = 1 / (1 + np.exp(-rows @ weights))

    surest_first = np.argsort(-chances)
    counts = np.arange(1, len(places) + 1)
    precisions = np.cumsum(labels[surest_first]) / counts
    margins = STANDARD_ERRORS * np.sqrt(PRECISION * (1 - PRECISION) / counts)
    last = np.flatnonzero(precisions - margins >= PRECISION)[-1]
    print(f"{last + 1} of {len(places)} places are shown, and {precisions[last]:.0%} of them are right.")
    values = np.round([*weights, chances[surest_first[last]]], 2).tolist()
    fitted = dict(zip(["constant", "score", "model", "removal", "leastConfidence"], values, strict=True))
    target.write_text(json.dumps(fitted, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
