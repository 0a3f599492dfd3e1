"""Measure adaptation on First Impressions, with simulated shifts and without labels."""

import time

import numpy as np
from benchmarks.adaptation import labelled, unlabelled
from benchmarks.adaptation.common import Data, load, parser
from benchmarks.adaptation.episodes import CASES, OFFSET, Protocol
from benchmarks.tables import DOCS, cpu, publish, table

from thinslice.adaptation import adapt

PARTS = ("labelled", "ablations", "unlabelled", "time")
SIMULATED_SEEDS = 5  # each runs every topic


def time_table(data: Data) -> str:
    """The whole of `adapt`, from features to head and report: the median of three runs."""
    rows = []
    order = np.random.default_rng(0).permutation(len(data.train))
    for count in (10, 100, 1000):
        drawn = data.train.take(order[:count])
        labels = np.clip(CASES[OFFSET](drawn.labels), 0, 1)
        cells = []
        for given, method in ((labels, "auto"), (labels, "paper"), (None, "auto")):
            clips, seconds = data.clips(drawn, given), []
            for _ in range(3):
                start = time.process_time()
                adapt(data.bundle, clips, method=method)
                seconds.append(time.process_time() - start)
            cells.append(f"{np.median(seconds):.3f}")
        rows.append([f"{count:,} clips", *cells])
    found = table(["CPU seconds", "The default", "Algorithm 1", "No labels"], rows)
    return f"{found}\n\nMeasured on {cpu()}."


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", choices=PARTS, action="append")
    arguments = options.parse_args()
    parts = arguments.only or PARTS
    data = load(arguments.corpus, arguments.model, arguments.split)
    page = DOCS / "papers.md" if arguments.write else None

    publish(data.caption(), page)
    if "labelled" in parts or "ablations" in parts:
        protocol = Protocol(data)
        runs: dict[str, labelled.Runs] = {
            case: [list(protocol.episodes(case, seed)) for seed in range(SIMULATED_SEEDS)]
            for case in CASES
        }
    if "labelled" in parts:
        tables = labelled.main_tables(protocol, runs)
        publish({"labelled": tables.pop("labelled")}, page)
        publish(tables | {"shots": labelled.shots_table(protocol)}, None)
        if page:
            labelled.draw_heat_map(protocol, runs, DOCS / "adaptation-similarity.png")
    if "ablations" in parts:
        publish({"ablations": labelled.ablation_table(runs)}, page)
    if "unlabelled" in parts:
        publish({"unlabelled": unlabelled.reweighting_table(data)}, page)
        publish({"false-alarms": unlabelled.false_alarm_table(data)}, None)
    if "time" in parts:
        publish({"time": time_table(data)}, None)


if __name__ == "__main__":
    main()
