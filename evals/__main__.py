"""Print the scoreboard: the shipped Service beside SQLite FTS5."""

import argparse
import sys
from functools import partial
from pathlib import Path

from evals import baseline, keywords, offers, originals, pairs, retrieval, sessions, sets, staleness, techniques, vault
from evals.tables import share, table

MEASURES = ["hit@1", "hit@3", "hit@10", "flagged", "false alarm"]
OFFERS = ["recalled", "silent", "found", "noise", "newer"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m evals", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="sets to score (default: every standard one at hand)")
    parser.add_argument("--locomo", nargs="+", type=Path, default=[], help="original LoCoMo files")
    parser.add_argument("--faquad", nargs="+", type=Path, default=[], help="original FaQuAD files")
    parser.add_argument("--tuning-half", action="store_true", help="of those files, use only the part tuned on")
    parser.add_argument("--by-type", action="store_true", help="add a row for each type of question")
    parser.add_argument("--misses", action="store_true", help="list the questions missed in the top 3")
    parser.add_argument("--techniques", action="store_true", help="show hit@3 with each technique turned off")
    arguments = parser.parse_args()
    sys.stdout.reconfigure(encoding="utf-8")
    try:
        chosen = [{"name": path.stem} | sets.read(path) for path in arguments.files]
        if arguments.locomo:
            chosen += originals.locomo(arguments.locomo, tuning_half=arguments.tuning_half)
        if arguments.faquad:
            chosen.append(originals.faquad(arguments.faquad, tuning_half=arguments.tuning_half))
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"Cannot read a set ({error!r}). docs/scoreboard.md gives the formats.")
    datasets = chosen or standard_sets()

    answers = {dataset["name"]: retrieval.answers(dataset) for dataset in datasets}
    print(scoreboard(datasets, answers))
    if with_keywords := list(filter(keywords.any_in, datasets)):
        print(by_keywords(with_keywords))
    if with_offers := list(filter(has_offers, datasets)):
        print(offers_by_keywords(with_offers))
    if not chosen:
        measured = offers.contradictions() | offers.prompts() | offers.rule_lines()
        print(
            table(
                ["Offered unasked", "Count", "%"],
                [[name, f"{n} of {of}", share(n, of)] for name, (n, of) in measured.items()],
            )
        )
        print(in_sessions())
        print(pairs.report())
        print(staleness.report())
    if not chosen and vault.VAULT.exists():
        rows = [[name, *(share(*hits) for hits in measured)] for name, measured in vault.scores().items()]
        print(table(["Vault ranking", "hit@1", "hit@3", "hit@6"], rows))
        print(table(["Vault doubt", "flagged", "false alarm"], [["mini-tars", *(share(*n) for n in vault.doubts())]]))
    elif not chosen:
        print("Skipped, since it is not in ../shared/vaults: tasks-docs\n")
    if arguments.by_type:
        print(by_type(answers))
    if arguments.techniques:
        print(worth(datasets, answers))
    if arguments.misses:
        print_misses(answers)


def standard_sets() -> list[sets.Json]:
    paths = sets.standard_paths()
    if missing := [name for name, path in paths.items() if not path.exists()]:
        print(f"Skipped, since they are not in ../shared/evals: {', '.join(missing)}\n")
    return [keywords.attached(sets.read(path)) for path in paths.values() if path.exists()]


def cells(answers: list[retrieval.Answer]) -> list[str]:
    measures = retrieval.measure(answers)
    return [share(*measures[name]) for name in MEASURES]


def scoreboard(datasets, answers) -> str:
    rows = []
    for dataset in datasets:
        rows.append([dataset["name"], "mini-tars", *cells(answers[dataset["name"]])])
        rows.append(["", "FTS5", *cells(retrieval.answers(dataset, baseline.ask_fts5))[:3], "–", "–"])
    return table(["Set", "Engine", *MEASURES], rows)


def by_keywords(datasets) -> str:
    rows = []
    for dataset in datasets:
        for mode in keywords.MODES:
            given = retrieval.answers(dataset, mode=mode)
            rows.append([dataset["name"], mode, *cells(given), f"{retrieval.separation(retrieval.measure(given)):.1f}"])
    return table(["Set", "Keywords given", *MEASURES, "flagged minus false alarm"], rows)


def has_offers(dataset) -> bool:
    return all("prompts" in collection and "changes" in collection for collection in dataset["collections"])


def offers_by_keywords(datasets) -> str:
    rows = []
    for dataset in datasets:
        for mode in ("none", "saving", "half"):
            measured = offers.recall(dataset, mode=mode) | offers.changes(dataset, mode=mode)
            rows.append([dataset["name"], mode, *(share(*measured[name]) for name in OFFERS)])
    return table(["Set", "Keywords given", *OFFERS], rows)


def in_sessions() -> str:
    measured, last_rows = sessions.fieldteams(), []
    if sessions.REAL_PROMPTS.exists():
        real, longest = sessions.real_prompts()
        measured |= real | sessions.real_prompts(in_sessions=False)[0]
        last_rows.append(["The longest offer", f"{longest:,} characters", "–"])
    else:
        print("Skipped, since it is not in ../shared/evals: real-prompts\n")
    measured |= sessions.commands()
    rows = [[name, f"{n} of {of}", f"{100 * n / max(of, 1):.1f}"] for name, (n, of) in measured.items()]
    return table(["In a session", "Count", "%"], rows + last_rows) + "\n" + lessons()


def lessons() -> str:
    if not sessions.LESSONS.exists():
        return "Skipped, since it is not in ../shared/evals: lessons\n"
    headings = ["`lessons`", "By the end", "Before the first edit", "Characters a task", "At worst"]
    return table(headings, [replay.row() for replay in sessions.lessons()])


def by_type(answers) -> str:
    rows = [
        [name, kind, *cells([answer for answer in given if answer.question.get("type", "") == kind])]
        for name, given in answers.items()
        for kind in sorted({answer.question.get("type", "") for answer in given})
    ]
    return table(["Set", "Type", *MEASURES], rows)


def worth(datasets, answers) -> str:
    rows = []
    for technique, weights in techniques.WITHOUT.items():
        row, ask = [technique], partial(retrieval.ask_service, weights=weights)
        for dataset in datasets:
            lesser, total = retrieval.measure(retrieval.answers(dataset, ask))["hit@3"]
            row.append(f"{100 * (retrieval.measure(answers[dataset['name']])['hit@3'][0] - lesser) / total:+.1f}")
        rows.append(row)
    return table(["Technique", *answers], rows)


def print_misses(answers) -> None:
    for name, given in answers.items():
        for answer in given:
            if (answer.rank or 11) > 3 if answer.gold else not answer.unsure:
                print(f"{name}, {answer.question.get('type')}, rank {answer.rank or '–'}: {answer.question['q']}")
                print("".join(f"  wanted: {text}\n" for text in answer.gold), end="")
                print("".join(f"  got:    {text}\n" for text in answer.returned[:3]))


main()
