"""`elocute irt`: fit a table of responses, and use the scale that results."""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from elocute.cli.options import Commands, add_force_option
from elocute.files import write_atomically
from elocute.outputs import PLOT, SCALE, check_outputs
from elocute.reports.plain import print_table, printable

MODELS = ("beta3", "counts", "rasch", "1pl", "2pl", "3pl", "graded")
# A longer list shows only its two ends; --json has every row.
MOST_ROWS = 40

type Record = dict[str, Any]


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("irt", help="item response theory for binary, rated, continuous and count responses")
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    fit = actions.add_parser("fit", help="estimate abilities and item parameters, with 95%% intervals")
    _add_table(fit)
    fit.add_argument("--model", type=str.lower, choices=MODELS, help="default: counts, 2pl, beta3 or graded, to suit")
    fit.add_argument(
        "--discrimination",
        action=argparse.BooleanOptionalAction,
        help="whether beta3 and counts estimate one for each item, or set all to 1",
    )
    fit.add_argument("--compare", nargs=2, action="append", metavar="ID", help="report this difference in ability")
    fit.add_argument("--save-scale", type=Path, metavar="FILE.json", help="for 'irt score' and 'irt select'")
    fit.add_argument("--plot", type=Path, metavar="FILE.svg", help="characteristic and information curves")
    add_force_option(fit)
    fit.set_defaults(run=run_fit)

    two_level = actions.add_parser("two-level", help="split speech difficulty into sentences and voices")
    two_level.add_argument("table", type=Path, help="recognizer, sentence, voice, and errors and words or response")
    two_level.add_argument("--model", type=str.lower, choices=MODELS[:2], help="default: counts, if there are errors")
    two_level.add_argument("--two-stage", action="store_true", help="fit the levels in turn, as the paper does")
    two_level.set_defaults(run=run_two_level)

    score = actions.add_parser("score", help="place new respondents on a saved scale")
    score.add_argument("scale", type=Path)
    _add_table(score)
    score.set_defaults(run=run_score)

    select = actions.add_parser("select", help="choose the most informative items of a saved scale")
    select.add_argument("scale", type=Path)
    select.add_argument("--count", type=int, default=1, help="default: 1")
    select.add_argument("--ability", type=float, help="aim at this ability, not the whole population")
    select.add_argument("--exclude", action="append", default=[], metavar="ITEM")
    select.add_argument(
        "--balanced",
        action=argparse.BooleanOptionalAction,
        help="take one item from each band of length and difficulty; default: if few respondents made the scale",
    )
    select.set_defaults(run=run_select)

    for action in fit, two_level, score, select:
        action.add_argument("--json", action="store_true", help="print the whole result as JSON")


def _add_table(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table",
        type=Path,
        help="CSV or TSV: wide, or long with respondent, item, and response or errors and words; "
        "or R's write.table, or py-irt's JSON lines",
    )
    wide = parser.add_argument_group("wide tables")
    wide.add_argument("--items-in-rows", action="store_true", help="a row is an item, and a column a respondent")
    wide.add_argument("--id-column", metavar="NAME", help="default: the first column, if it is not numeric")
    wide.add_argument("--words-column", metavar="NAME", help="each row's words; the other cells are then errors")
    wide.add_argument("--ignore-column", action="append", default=[], metavar="NAME", help="it holds no responses")


def _layout(args: argparse.Namespace) -> Record:
    return {
        "items_in_rows": args.items_in_rows,
        "id_column": args.id_column,
        "words": args.words_column,
        "ignore": args.ignore_column,
    }


def run_fit(args: argparse.Namespace) -> None:
    from elocute import irt

    check_outputs({"the table": args.table}, {SCALE: args.save_scale, PLOT: args.plot}, force=args.force)
    fit = irt.fit(args.table, args.model, discrimination=args.discrimination, **_layout(args))
    result = fit.to_dict()
    if args.compare:
        result["differences"] = [asdict(fit.compare(*pair)) for pair in args.compare]
    if args.save_scale:
        irt.save_scale(fit.scale, args.save_scale)
    if args.plot:
        write_atomically(args.plot, irt.plot_curves(fit.scale.curves()).encode())
    _report(result, args.json, all_differences=bool(args.compare))


def run_two_level(args: argparse.Namespace) -> None:
    from elocute import irt

    _report(irt.fit_two_level(args.table, args.model, joint=not args.two_stage).to_dict(), args.json)


def run_score(args: argparse.Namespace) -> None:
    from elocute import irt
    from elocute.irt.records import records

    scale = irt.load_scale(args.scale)
    _report(
        {"model": scale.model, "respondents": records({"ability": scale.score(args.table, **_layout(args))})}, args.json
    )


def run_select(args: argparse.Namespace) -> None:
    from elocute import irt

    items = irt.load_scale(args.scale).select(args.count, args.ability, args.exclude, args.balanced)
    print(json.dumps({"items": items}) if args.json else "\n".join(map(printable, items)))


def _report(result: Record, as_json: bool, all_differences: bool = False) -> None:
    if not result.get("converged", True):
        print(f"elocute: the fit did not converge: {result['convergence']['reason']}", file=sys.stderr)
    if as_json:
        print(json.dumps(result, allow_nan=False))
        return
    summary = f"Model {result['model']}"
    if "converged" in result:
        status = "converged" if result["converged"] else "NOT converged"
        summary += f", log-likelihood {result['log_likelihood']:.3f}, {status}"
        summary += f", AIC {result['aic']:.1f}, BIC {result['bic']:.1f}" if "aic" in result else ""
    print(f"{summary}. Brackets hold 95% intervals.")
    for name in "respondents", "recognizers", "voices", "sentences", "items":
        if name in result:
            _print_table(name, result[name])
    if shown := [pair for pair in result.get("differences", ()) if pair["tie"] or all_differences]:
        print("\nDifferences" if all_differences else "\nTies")
    for pair in shown:
        names = f"{printable(pair['first'])} - {printable(pair['second'])}"
        verdict = "  tie" if pair["tie"] and all_differences else ""
        print(f"  {names}  {_interval(pair['difference'], (pair['low'], pair['high']))}{verdict}")


def _print_table(name: str, rows: list[Record]) -> None:
    keys = [key for key in rows[0] if f"{key}_interval" in rows[0] and key not in ("precision", "thresholds")]
    title = f"{name.capitalize()} ({len(rows):,})"
    if flagged := sum(bool(row.get("flags")) for row in rows):
        title += f", {flagged:,} flagged"
    if len(rows) > MOST_ROWS:
        ranked = sorted(rows, key=lambda row: row[keys[0]], reverse=True)
        rows = ranked[: MOST_ROWS // 4] + ranked[-MOST_ROWS // 4 :]
        title += f": the {MOST_ROWS // 4} highest and lowest in {keys[0]}; --json has all"
    graded = "thresholds" in rows[0]
    lines = [["id", *keys, *["thresholds"] * graded, ""]]
    for row in rows:
        estimates = (_interval(row[key], row[f"{key}_interval"]) for key in keys)
        steps = " ".join("     -" if step is None else f"{step:6.2f}" for step in row.get("thresholds", ()))
        lines.append([row["id"], *estimates, *[steps] * graded, ", ".join(row.get("flags", ()))])
    print_table(title, lines)


def _interval(value: float, bounds: Sequence[float]) -> str:
    return f"{value:6.3f}" + (f" [{bounds[0]:.3f}, {bounds[1]:.3f}]" if bounds[0] < bounds[1] else "")
