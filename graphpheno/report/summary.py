"""A run in a screen or two of plain text."""

from textwrap import indent

import pandas as pd

from graphpheno.analyses import Comparison, Run
from graphpheno.phenotypes import Phenotyping
from graphpheno.phenotypes.phenotyping import OUTSIDE
from graphpheno.views import View

SHOWN = 3  # phenotypes of each view


def summary(run: Run) -> str:
    sections = {
        "Input": repr(run.audit),
        "Cohort": "\n".join(f"{count:>9,} {step}" for step, count in run.cohort.flow.items()),
        "Phenotypes": "\n".join(
            _view(view, [each for each in run.phenotypings if each.view is view]) for view in run.views
        )
        or "None: the study has no [views].",
        "AUC, out of fold, with 95% intervals": "\n".join(map(_comparison, run.comparisons)),
    }
    return "\n\n".join(
        [run.title or run.name, *(f"{head}\n{indent(body, '  ')}" for head, body in sections.items() if body)]
    )


def _view(view: View, phenotypings: list[Phenotyping]) -> str:
    recorded, lines = len(view.ids), []
    for position, each in enumerate(phenotypings):
        facts = [f"{len(each.found)} phenotypes"]
        facts += [f"the largest {each.found['size'].max() / recorded:.0%}"] if len(each.found) else []
        facts += [f"{size:,} {OUTSIDE[0]}" for size in each.phenotypes["size"].filter([OUTSIDE[0]])]
        facts += [] if each.modularity is None else [f"modularity {each.modularity:.2f}"]
        lines.append(f"{each.method}: {', '.join(facts)}")
        if position == 0:
            lines += [f"{size:>9,}  {name}" for name, size in each.found[["name", "size"]].head(SHOWN).to_numpy()]
    absent = len(view.is_recorded) - recorded
    head = f"{view.name}: {recorded:,} patients" + (f", and {absent:,} {OUTSIDE[1]}" if absent else "")
    return "\n".join([head, indent("\n".join(lines), "  ")])


def _comparison(comparison: Comparison) -> str:
    outcome, table = comparison.outcome, comparison.auc
    events, count = table[["events", "n"]].iloc[0]
    cut = "" if outcome.settings.above is None else f" (above {outcome.settings.above:g})"
    lines = [f"{outcome.name}{cut}: {events:,} events in {count:,} patients ({events / max(count, 1):.1%})"]
    if left_out := len(outcome.cohort.ids) - count:
        lines[0] += f"; {left_out:,} more censored, unknown or not at risk"
    width = max(map(len, table.index))
    for name, row in table.iterrows():
        score = row["note"] if pd.isna(row["auc"]) else f"{row['auc']:.3f} ({row['low']:.3f} to {row['high']:.3f})"
        lines.append(f"  {name:<{width}}  {score}")
    return "\n".join(lines)
