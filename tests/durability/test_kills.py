"""Kills at random moments. GRAPHPHENO_KILLS=50 makes this the full campaign."""

import os
import random
import signal
import time
import warnings
from collections import Counter
from functools import cache
from itertools import cycle, islice, pairwise

import pytest

import graphpheno as gp
from tests.durability.watching import Watched, results
from tests.examples import contents

KILLS = int(os.environ.get("GRAPHPHENO_KILLS", 2))
CASES = [("run", 1), ("load", 0), ("load", 2), ("run", 0), ("load", 1), ("run", 2)]  # with the files' edition
WRITES = ("Writing the tables", "Storing the run", "Writing the report")

pytestmark = [pytest.mark.long, pytest.mark.filterwarnings("ignore:.*has not finished")]


def state(ward):
    with warnings.catch_warnings(record=True, action="always") as said, gp.open(ward.location) as graph:
        return contents(graph), results(ward.out), any("has not finished" in str(each.message) for each in said)


def test_a_kill_leaves_a_graph_that_opens_and_a_rerun_gives_the_clean_result(ward, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    environment, chance, outcomes = os.environ | {"TMPDIR": str(scratch)}, random.Random(KILLS), Counter()

    def prepare(edition):
        """Every edition but the first finds the first one's results."""
        ward.reset()
        if edition:
            ward.edit(0)
            ward.do("run")
        ward.edit(edition)

    @cache
    def clean(verb, edition):
        prepare(edition)
        ward.do("load")
        loaded = state(ward)[0]
        prepare(edition)
        before, command = state(ward), Watched(*ward.arguments(verb))
        assert command.finish() == 0, command.output
        return before, loaded, state(ward), command.steps

    for verb, edition in islice(cycle(CASES), 10 * KILLS):
        before, loaded, after, steps = clean(verb, edition)
        prepare(edition)
        # A moment at random, but ten times likelier during a write to the graph or to the folder.
        spans = [(text.startswith(WRITES), later - time) for (text, time), (_, later) in pairwise(steps)]
        [at] = chance.choices(range(len(spans)), [seconds * (10 if is_write else 1) for is_write, seconds in spans])
        command = Watched(*ward.arguments(verb), env=environment).until(lambda seen, at=at: len(seen) > at)
        time.sleep(chance.uniform(0, spans[at][1]))
        command.signal(signal.SIGKILL)
        if command.finish() != -signal.SIGKILL:
            continue

        graph, files, is_reported = state(ward)
        whole = {"as before": before[0], "finished": after[0]} | (
            {"loaded": loaded} if ward.server or not edition else {}
        )
        found = "reported" if is_reported else next((name for name, each in whole.items() if each == graph), "damaged")
        assert found != "damaged" and (ward.server or not is_reported), (verb, edition, steps[at])
        assert files == before[1] or (files == after[1] and found == "finished")
        assert not [file for file in scratch.rglob("*") if file.is_file()]
        ward.do(verb)
        assert state(ward) == after, (verb, edition, steps[at])
        outcomes[found] += 1
        if outcomes.total() == KILLS:
            break
    print(f"\nAfter {outcomes.total()} kills the graph was: {dict(outcomes)}")
    assert outcomes.total() == KILLS
