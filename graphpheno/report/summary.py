"""A run in a screen or two of plain text."""

from textwrap import fill, indent

import pandas as pd

from graphpheno.analyses import Comparison, Run, Targeting
from graphpheno.analyses.run import auc_by_method
from graphpheno.clustering.checks.stability import STABLE
from graphpheno.outcomes.auc import LEAST_TO_RANK
from graphpheno.outcomes.target import COMPARATORS
from graphpheno.phenotypes import Phenotyping
from graphpheno.phenotypes.phenotyping import OUTSIDE
from graphpheno.views import View

SHOWN = 3  # phenotypes of each view, and giveaways of each outcome
WIDTH = 116


def summary(run: Run) -> str:
    is_wide = run.auc["features"].nunique() > len(COMPARATORS) + 2
    sections = {
        "Input": repr(run.audit),
        "Cohort": _flow(run),
        "Phenotypes": "\n".join(_view(run, view) for view in run.views)
        or "None: the study has no [views]." * (not run.targeting),
        "Events among the test patients at highest risk, with 95% intervals": run.targeting
        and _targeting(run.targeting),
        "AUC on held-out patients, with 95% intervals": "\n".join(
            _comparison(each, is_wide) for each in run.comparisons
        ),
        f"AUC by method; the median is of outcomes with {LEAST_TO_RANK} events or more": is_wide
        and auc_by_method(run.auc)
        .rename_axis(index=None, columns=None)
        .to_string(float_format="{:.3f}".format, na_rep="-"),
    }
    return "\n\n".join(
        [run.title or run.name, *(f"{head}\n{indent(body, '  ')}" for head, body in sections.items() if body)]
    )


def _flow(run: Run) -> str:
    cohort, population = run.cohort, run.cohort.population
    where = f"`{' '.join((population.settings.where or '').split())}`"
    lines = [f"{count:>9,} {step.replace('`where`', where)}" for step, count in cohort.flow.items()]
    if (persons := cohort.persons.max() + 1) < len(cohort.ids):
        lines.append(f"They are the stays of {persons:,} persons.")
    return "\n".join(
        lines
        + [
            f"{count:,} {table} are left out: after time zero, or before the look-back."
            for table, count in population.cut.items()
        ]
    )


def _view(run: Run, view: View) -> str:
    absent = len(view.is_recorded) - len(view.ids)
    head = f"{view.name}: {len(view.ids):,} {view.unit}" + (f", and {absent:,} {OUTSIDE[1]}" if absent else "")
    lines = [fill("Verdict: {}. {}".format(*run.verdicts[view.name]), WIDTH)] if view.name in run.verdicts else []
    for position, each in enumerate(each for each in run.phenotypings if each.view is view):
        lines.append(f"{each.method}: {each.failure or _facts(each)}")
        if position == 0:
            lines += [f"{size:>9,}  {name}" for name, size in each.found[["name", "size"]].head(SHOWN).to_numpy()]
        said = [*finding.sentences() for finding in run.findings if finding.phenotyping.estimator is each.estimator]
        lines += [fill(sentence, WIDTH, initial_indent="  ", subsequent_indent="    ") for sentence in said]
    return "\n".join([head, indent("\n".join(lines), "  ")])


def _facts(phenotyping: Phenotyping) -> str:
    facts, stability = phenotyping.facts, phenotyping.found["stability"]
    words = [f"{facts['phenotypes']} phenotype{'s' * (facts['phenotypes'] != 1)}"]
    words += [f"{(stability >= STABLE).sum()} stable"] if stability.notna().any() else []
    words += [f"{size:,} {OUTSIDE[0]}" for size in phenotyping.phenotypes["size"].filter([OUTSIDE[0]])]
    forms = {
        "largest": "the largest {:.0%}",
        "modularity": "modularity {:.2f}",
        "seed_agreement": "seeds agree at ARI {:.2f}",
    }
    return ", ".join(words + [form.format(facts[name]) for name, form in forms.items() if pd.notna(facts[name])])


def _targeting(targeting: Targeting) -> str:
    capture, models, chosen = targeting.capture, targeting.models, targeting.chosen
    events, count = models[["events", "n"]].iloc[0]
    lines = [f"{targeting.outcome.name}: {events:,} events in {count:,} test patients. Chosen on others: {chosen}."]
    width, baseline = capture["model"].str.len().max(), targeting.settings.baseline or "chance"
    for budget, rows in capture.groupby("budget"):
        lines.append(f"In the top {budget * 100:g}%, and in points over the baseline ({baseline}):")
        for row in rows.itertuples():
            gap = "  {:+.1f} ({:+.1f} to {:+.1f})".format(*100 * rows.loc[row.Index].filter(like="difference"))
            share = f"{row.captured:.1%} ({row.low:.1%} to {row.high:.1%})"
            lines.append(f"  {row.model:<{width}}  {share}{gap * (row.model != 'baseline')}")
        for row in targeting.fairness.query("model == @chosen and budget == @budget").itertuples():
            shares = f" ({row.captured:.1%} against {row.captured_others:.1%})" if pd.notna(row.p) else ""
            lines.append(f"  Group {row.group}: {row.verdict}{shares}")
    lines += [f"{model} was not fitted. {why}" for model, why in models["note"].iloc[:-1].dropna().items()]
    suspects = targeting.features[["view", "feature", "giveaway"]].dropna()
    return "\n".join(lines + _suspects(suspects, "targeting_features"))


def _suspects(suspects: pd.DataFrame, file: str) -> list[str]:
    lines = [
        f"Could {feature} in {view} give it away? {why[0].upper()}{why[1:]}."
        for view, feature, why in suspects.head(SHOWN).to_numpy()
    ]
    return lines + [f"{len(suspects) - SHOWN} more are in {file}.csv."] * (len(suspects) > SHOWN)


def _comparison(comparison: Comparison, is_brief: bool) -> str:
    outcome, table = comparison.outcome, comparison.auc
    events, count = table[["events", "n"]].iloc[0]
    cut = "" if outcome.settings.above is None else f" (above {outcome.settings.above:g})"
    lines = [f"{outcome.name}{cut}: {events:,} events in {count:,} patients ({events / max(count, 1):.1%})"]
    if left_out := len(outcome.cohort.ids) - count:
        why = "used for training, " * bool(comparison.settings.split) + "censored, unknown or not at risk"
        lines[0] += f"; {left_out:,} more {why}"
    if table["auc"].isna().all():
        return f"{lines[0]}\n  {table['note'].iloc[0]}"
    if is_brief:
        table = table[table.index.isin([table.index[0], *COMPARATORS])]
    width = max(map(len, table.index))
    for name, row in table.iterrows():
        words = [f"{row['auc']:.3f} ({row['low']:.3f} to {row['high']:.3f})"] if pd.notna(row["auc"]) else []
        words += (
            [f"seed noise {row['seed_low']:.3f} to {row['seed_high']:.3f}"] if pd.notna(row.get("seed_low")) else []
        )
        lines.append(f"  {name:<{width}}  {'; '.join(words + ([row['note']] if pd.notna(row['note']) else []))}")
    return "\n".join(lines + [f"  {line}" for line in _suspects(comparison.giveaways, "giveaways")])
