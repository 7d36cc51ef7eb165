"""Prints what each guard catches and flags among labelled runs. docs/benchmarks.md has the method."""

import argparse
import tomllib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from . import report
from .answering import play_cases
from .corpus import DEFAULT, SENSITIVITIES, SETUPS, Cut, judge, read_cases, read_corpus
from .peers import PEERS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds runs/")
    parser.add_argument("--cases", type=Path, help="a folder of loop-*, healthy-* and deliberate-*.json")
    parser.add_argument("--disputed", type=Path, default=Path(__file__).with_name("disputed.toml"))
    parser.add_argument("--list", action="store_true", help="list unstuck's misses and false alarms")
    parser.add_argument("--peers", action="store_true")
    options = parser.parse_args()
    peers = PEERS if options.peers else ()
    try:
        disputed = tomllib.loads(options.disputed.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        parser.error(f"cannot read {options.disputed}: {error}")
    entries = read_corpus(options.corpus)
    case_entries = read_cases(options.cases) if options.cases else []

    report.machine(peers)
    guards = [*SETUPS, *(peer.name for peer in peers)]
    runs = judge_all(entries, peers)
    cases = judge_all(case_entries, peers) if case_entries else []
    show_figures("", runs, guards, peers)
    show_sources(runs, guards)
    if cases:
        show_cases(cases, guards)
        show_deliberate(play_cases(options.cases))
    if disputed:
        show_disputed(runs, disputed)
        undisputed = [run for run in runs if run.id not in disputed]
        show_figures(", without the disputed runs", undisputed, guards, peers)
    if options.list:
        show_mistakes(runs)


def judge_all(entries, peers):
    with ProcessPoolExecutor() as pool:
        runs = list(pool.map(judge, entries, chunksize=4))
    for peer in peers:
        for run, cut in zip(runs, peer.cuts([record for _, record in entries]), strict=True):
            run.cuts[peer.name] = cut and Cut(*cut)
    return runs


def labelled(runs, label, has_calls=None):
    return [run for run in runs if run.label == label and has_calls in (None, run.has_calls)]


def flagged(runs, guard):
    return [run for run in runs if run.cuts[guard]]


def stopped(runs, guard):
    return [run for run in flagged(runs, guard) if run.cuts[guard].stops]


def ratio(runs, guard):
    return f"{len(flagged(runs, guard))}/{len(runs)}"


def median_share(shares):
    return f"{median(shares):.0%}" if shares else "-"


def show_figures(suffix, runs, guards, peers):
    tool_loops, text_loops = labelled(runs, "loop", True), labelled(runs, "loop", False)
    healthy = labelled(runs, "healthy")
    groups = {
        "tool loops caught": tool_loops,
        "text loops caught": text_loops,
        "healthy tool runs flagged": labelled(runs, "healthy", True),
        "healthy text runs flagged": labelled(runs, "healthy", False),
        "unlabelled flagged": labelled(runs, "unlabelled"),
    }
    rows = [
        [
            guard,
            *(ratio(group, guard) for group in groups.values()),
            len(stopped(healthy, guard)) if guard in SETUPS else "-",
            median_share([run.text_saved(guard) for run in flagged(text_loops, guard)]),
            median_share([run.text_saved(guard) for run in flagged(tool_loops, guard)]),
            median_share([run.calls_saved(guard) for run in flagged(tool_loops, guard)]),
        ]
        for guard in guards
    ]
    saved = ["text loops: text saved", "tool loops: text saved", "tool loops: calls saved"]
    report.table(f"Accuracy{suffix}", ["guard", *groups, "healthy stopped", *saved], rows)
    stops = len(stopped(healthy, DEFAULT))
    report.targets(
        f"Accuracy targets{suffix}",
        [
            share_target("tool loops caught", "90% or more", tool_loops, lambda share: share >= 0.9),
            share_target("text loops caught", "90% or more", text_loops, lambda share: share >= 0.9),
            share_target("healthy runs flagged", "0.3% or less", healthy, lambda share: share <= 0.003),
            report.target("healthy runs stopped", "none", stops, stops == 0),
            *(against(peer.name, runs) for peer in peers),
        ],
    )


def share_target(measure, wanted, runs, is_enough):
    if not runs:
        return report.target(measure, wanted, "no such runs", None)
    share = len(flagged(runs, DEFAULT)) / len(runs)
    return report.target(measure, wanted, f"{ratio(runs, DEFAULT)} ({share:.1%})", is_enough(share))


def against(peer, runs):
    def score(guard):
        return [len(flagged(labelled(runs, label), guard)) for label in ("loop", "healthy")]

    loops, alarms = score(peer)
    scores = {name.split()[-1]: score(name) for name in SENSITIVITIES}
    wins = {name: each for name, each in scores.items() if each[0] >= loops and each[1] <= alarms}
    measured = "; ".join(f"{name} {each[0]} with {each[1]}" for name, each in (wins or scores).items())
    wanted = f"{loops} loops or more, with {alarms} false alarms or fewer"
    return report.target(f"against {peer}", wanted, measured, bool(wins))


def show_sources(runs, guards):
    rows = []
    for source in dict.fromkeys(run.source for run in runs):
        own = [run for run in runs if run.source == source]
        groups = [labelled(own, label) for label in ("loop", "healthy", "unlabelled")]
        cells = [" / ".join(str(len(flagged(group, guard))) for group in groups) for guard in guards]
        rows.append([source, " / ".join(str(len(group)) for group in groups), *cells])
    report.table("Flagged by source (loop / healthy / unlabelled)", ["source", "runs", *guards], rows)


def mistakes(runs, guard):
    missed = [run for run in labelled(runs, "loop") if not run.cuts[guard]]
    return missed + flagged(labelled(runs, "healthy"), guard)


def show_cases(cases, guards):
    rows = []
    for guard in guards:
        wrong = mistakes(cases, guard)
        names = ", ".join(case.id for case in wrong) if guard in SETUPS else ""
        ratios = [ratio(labelled(cases, label), guard) for label in ("loop", "healthy")]
        rows.append([guard, f"{len(cases) - len(wrong)}/{len(cases)}", *ratios, names or "-"])
    report.table("Cases", ["guard", "right", "loops caught", "healthy flagged", "unstuck's wrong ones"], rows)


def show_deliberate(played):
    rows = [[id, it.corrections, it.answers, "yes" if it.stopped else "no"] for id, it in played.items()]
    heading = (
        f"Deliberate cases, with an agent that answers: {sum(it.stopped for it in played.values())} stopped"
    )
    report.table(heading, ["case", "corrections", "answers", "stopped"], rows)


def show_disputed(runs, disputed):
    labels = {run.id: run.label for run in runs}
    rows = [[id, labels.get(id, "not in this corpus"), why] for id, why in disputed.items()]
    report.table("Disputed labels", ["run", "label", "reason"], rows)


def show_mistakes(runs):
    def outcome(cut):
        return f"{cut.rule} at {cut.step}{', stopped' if cut.stops else ''}" if cut else "-"

    wrong = {run.id: run for guard in SETUPS for run in mistakes(runs, guard)}.values()
    rows = [[run.id, run.label, *(outcome(run.cuts[guard]) for guard in SETUPS)] for run in wrong]
    report.table(
        "Misses and false alarms", ["run", "label", *SETUPS], sorted(rows, key=lambda row: row[1::-1])
    )


if __name__ == "__main__":
    main()
