"""Predictions and their evaluation, as text."""

from typing import Any

from elocute.plurals import counted
from elocute.reports.figures import interval, number, percent
from elocute.reports.plain import print_table, printable

type Record = dict[str, Any]

_TITLES = {"random": "Random clips", "sentence": "Unseen sentences", "voice": "Unseen voices"}


def show_predictions(result: Record) -> None:
    study, unseen, voices = result["study"], result["unseen_sentences"], result["voices"]
    print(
        f"Learnt from {counted(study['clips'], 'clip')} of {counted(study['sentences'], 'sentence')}, whose mean "
        f"difficulty is {number(study['mean_difficulty'])} on a scale from 0 to 1.\n"
        f"On sentences held out from them, R2 is {number(unseen['r2'], 2)} and MAE is {number(unseen['mae'])}."
    )
    rows = [
        [number(row["difficulty"]), interval(row["difficulty_interval"]), ", ".join(row["hard_words"]), row["sentence"]]
        for row in result["predictions"]
    ]
    title = _described(voices[0]) if len(voices) == 1 else f"the mean of {len(voices):,} voice settings"
    noise = "" if voices[0]["noise"] is None else f", in noise at {voices[0]['noise']:g} dB"
    header = ["difficulty", f"{percent(result['coverage'], 0)} interval", "hardest words", "sentence"]
    print_table(printable(f"For {title}{noise}"), [header, *rows])
    if not rows[0][1]:
        print("\nThere are no intervals, since the study has too few clips in this setting to measure the error.")


def show_evaluation(result: Record) -> None:
    print(f"Level-1 difficulty of {counted(result['clips'], 'clip')}; {counted(result['repeats'], 'repeat')}.")
    print("MAE / SD is the normalised MAE: the MAE over the standard deviation of all the clips' difficulty.")
    for scheme, found in result["folds"].items():
        if found is None:
            print(f"\n{_TITLES[scheme]}: not tested, since the study has fewer than two.")
            continue
        rows = [
            [
                row["model"],
                row["features"],
                number(row["r2"]),
                number(row["mae"], 4),
                number(row["normalised_mae"]),
                number(row["mse"], 5),
            ]
            for row in found["recipes"]
        ]
        print_table(
            f"{_TITLES[scheme]} ({found['groups']:,})", [["model", "features", "R2", "MAE", "MAE / SD", "MSE"], *rows]
        )
        best, reduction = found["papers_best"], found["reduction"]
        print(
            f"  Elocute's squared error is {percent(abs(reduction))} {'below' if reduction > 0 else 'above'} that of "
            f"the paper's best: {best['model']}, {best['features']}. "
            f"95% interval of the reduction: {interval(found['reduction_interval'], 1, 100)}%."
        )
    for key, title in (
        ("importances", "Importance in the paper's random forest"),
        ("word_weights", "Change in a word's error rate, for one standard deviation"),
    ):
        print_table(title, [[name, f"{value:z6.3f}"] for name, value in result[key].items()])


def _described(voice: Record) -> str:
    changed = ", ".join(f"{name}={value}" for name, value in voice["attributes"].items())
    return str(voice["id"] or (f"a new setting ({changed})" if changed else "the study's speech"))
