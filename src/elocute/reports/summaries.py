"""The first things that a study or a class report says, in a terminal."""

from collections import Counter
from collections.abc import Sequence

from elocute.irt.records import Record
from elocute.plurals import counted
from elocute.reports.figures import headline, interval, number, p_value, percent, places, remarks, shortened, verdict
from elocute.reports.plain import print_table, printable

MOST_ROWS = 24
FEW_ROWS = 5


def show_panel(result: Record) -> None:
    sizes = (len(result["recognizers"]), "recognizer"), (len(result["voices"]), "voice setting")
    parts = [counted(*size) for size in (*sizes, (len(result["sentences"]), "sentence")) if size[0]]
    print(f"{', '.join(parts)}: {counted(result['cells'], 'transcript')}, {counted(result['failed'], 'failed call')}.")
    print(
        f"Model {result['model']}, normaliser {result['normaliser']}. "
        "Intervals are 95%, and a range of places means a tie."
    )
    _league("recognizer", result["recognizers"], "ability")
    if result["voices"]:
        _league("voice", result["voices"], "quality")
    hardest = [
        [
            places(r["rank"]),
            number(r["difficulty"]),
            interval(r["difficulty_interval"]),
            percent(r["wer"]),
            shortened(r["text"], 70),
        ]
        for r in result["sentences"][:FEW_ROWS]
    ]
    print_table("Hardest sentences", [["place", "difficulty", "interval", "WER", ""], *hardest])
    if result["factors"]:
        header = ["factor", "easiest", "hardest", "variance", "ANOVA p", "grouped p", ""]
        print_table("What makes a clip hard", [header, *map(_factor, result["factors"])])
    if result["pronunciation"]:
        header = ["voice", "accuracy", "words wrong", "most often", ""]
        _ends("Pronunciation", header, list(map(_pronunciation, result["pronunciation"])))
    notes = [
        f"{row['id']}: {counted(row['cut_short'], 'transcript')} cut short; WER is {percent(row['wer_uncut'])} without."
        for row in result["recognizers"]
        if row["cut_short"]
    ]
    notes += [
        f"{row['recognizer']} ran away on {row['speech']}: {shortened(row['transcript'])}"
        for row in result["runaway"][:FEW_ROWS]
    ]
    notes += [
        f"{row['recognizer'] or row['voice'] or 'A clip'}: {row['cells']:,} failed: {row['reason']}"
        for row in result["failures"]
    ]
    _notes(notes + result["notes"])


def show_class(summary: Record) -> None:
    print(f"{counted(len(summary['learners']), 'learner')}, {counted(summary['recordings'], 'recording')}.")
    rows = [
        [
            row["id"],
            number(row["ability"], 1),
            interval(row["ability_interval"], 1),
            " ".join(f"/{weak['sound']}/" for weak in row["weakest"]),
        ]
        for row in summary["learners"]
    ]
    _ends("Learners", ["learner", "ability", "95% interval", "weakest sounds"], rows)
    hardest = [f"/{row['sound']}/ {row['score']:.0f}" for row in summary["sounds"][:FEW_ROWS] if row["ranked"]]
    notes = [f"Hardest sounds: {', '.join(hardest)}"] if hardest else []
    if unused := summary["unused"]:
        notes.append(f"Not scored: {counted(len(unused), 'recording')}. {unused[0]['id']}: {unused[0]['reason']}")
    if poor := Counter(row["speaker"] for row in summary["poor_recordings"]):
        names = ", ".join(f"{name} ({count})" for name, count in poor.most_common(MOST_ROWS))
        more = f" and {len(poor) - MOST_ROWS:,} more" if len(poor) > MOST_ROWS else ""
        notes.append(f"Noisy or distorted recordings, whose low scores may be the microphone's doing: {names}{more}")
    if not summary["converged"]:
        notes.append("The fit did not converge, so doubt its estimates.")
    _notes(notes)


def _league(noun: str, rows: Sequence[Record], estimate: str) -> None:
    lines = [
        [
            places(row["rank"]),
            percent(row["wer"]),
            interval(row["wer_interval"], 1, 100),
            number(row[estimate]),
            shortened(row["id"], 70),
            ", ".join(remarks(row)),
        ]
        for row in rows
    ]
    _ends(f"{noun.capitalize()}s", ["place", "WER", "interval", estimate, "", ""], lines)
    if found := headline(rows, noun):
        print(printable("  {}: {} ({}).".format(*found)))


def _factor(row: Record) -> list[str]:
    anova, grouped = row["anova"] or {}, row["grouped"]
    tests = p_value(anova.get("p")), p_value(grouped["p"]), verdict(grouped)
    return [row["id"], row["easiest"], row["hardest"], percent(anova.get("eta_squared")), *tests]


def _pronunciation(row: Record) -> list[str]:
    words = ", ".join(word["word"] for word in row["words"][:3])
    mark = "the scorer was trained on it" if row["trained_on"] else ""
    return [row["id"], number(row["accuracy"], 1), percent(row["words_wrong"]), words, mark]


def _ends(title: str, header: list[str], rows: list[list[str]]) -> None:
    if len(rows) > MOST_ROWS:
        title += f": the first and last {MOST_ROWS // 2} of {len(rows):,}"
        rows = rows[: MOST_ROWS // 2] + rows[-MOST_ROWS // 2 :]
    print_table(title, [header, *rows])


def _notes(notes: Sequence[str]) -> None:
    if notes:
        print("", *map(printable, notes), sep="\n")
