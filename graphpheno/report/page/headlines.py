"""The first screen: what was found and what must not be concluded, in sentences that are computed from the tables."""

from collections.abc import Iterator

import pandas as pd

from graphpheno.clustering.checks.stability import STABLE
from graphpheno.clustering.checks.structure import CHANCE, CONTINUUM, GROUPS, TOGETHER, UNTESTED
from graphpheno.report.page.reading import Reading
from graphpheno.report.page.wording import fixed, listed, percent, plural, points

VERDICTS = {
    GROUPS: "In {}, patients fall into separate groups, though the phenotypes may divide those further.",
    CONTINUUM: "In {}, patients lie on a continuum: the phenotypes are slices of it, not separate kinds.",
    TOGETHER: "In {}, codes go together more than chance would give, which does not prove separate kinds.",
    CHANCE: "In {}, codes go together no more than chance would give.",
    UNTESTED: "Whether there are separate groups was not tested in {}.",
}
LEVEL = 0.05


def headlines(read: Reading) -> dict[str, list[str]]:
    """By question. One that the study cannot answer is left out."""
    baseline = listed(next(iter(read.about["baselines"].values()), [])) or "age and sex"
    answers = {
        "Who was included?": _who(read),
        "What phenotypes were found?": _found(read),
        "Are they real, and stable?": _real(read),
        f"Do they add anything to {baseline}?": _added(read),
        "Are patterns associated with outcomes?": _associated(read),
        "Whom would the budget reach?": _reached(read),
        "Is any group left out?": _left_out(read),
        "What must not be concluded?": _cautions(read),
    }
    return {question: said for question, sentences in answers.items() if (said := list(sentences))}


def _who(read: Reading) -> Iterator[str]:
    flow, unit = read.table("flow"), "stays" if read.about["has_stays"] else "patients"
    first, last = (read.count(flow["patients"].iloc[end]) for end in (0, -1))
    steps = [step for step in flow["step"][1:] if "needs" not in step]
    if not steps:
        yield f"All {last} {unit} in the data."
    else:
        yield f"{last} of the {first} {unit} in the data: those {listed(map(read.step, steps))}."
    at_risk = read.table("outcomes")
    for count, own in at_risk[at_risk["n"].ne(flow["patients"].iloc[-1]).fillna(False)].groupby("n"):
        yield f"For {listed(own['outcome'], 3)}, only {read.count(count)} were at risk and had it recorded."
    for row in read.table("linkage", of="rows").query("by.isna() and rate < 0.95").itertuples():
        yield f"Only {percent(row.rate)} of the {row.link} records could be linked to a patient."


def _found(read: Reading) -> Iterator[str]:
    if not (fits := read.leads):
        return
    counts = [f"{len(read.found(fit))} in {fit['view']}" for fit in fits]
    counts[0] = f"{plural(len(read.found(fits[0])), 'phenotype')} in {fits[0]['view']}"
    yield f"The method {listed(dict.fromkeys(fit['method'] for fit in fits))} found {listed(counts, 8)}."
    if failed := [fit["view"] for fit in fits if read.table("methods", **fit)["note"].notna().any()]:
        yield f"It failed on {listed(failed)}."
    for fit in [fit for fit in fits if read.found(fit)["size"].count()][:1]:
        unit, largest = (
            read.about["views"][fit["view"]]["unit"],
            read.found(fit).dropna(subset="size").head(3 if len(fits) == 1 else 2),
        )
        names = [f"“{row.name}” ({read.count(row.size)} {unit})" for row in largest.itertuples()]
        yield f"The largest in {fit['view']}: {listed(names)}."


def _real(read: Reading) -> Iterator[str]:
    if not read.has_phenotypes:
        return
    if len(stability := read.stability):
        stable = int((stability >= STABLE).sum())
        yield (
            f"{stable} of the {len(stability)} {'is' if stable == 1 else 'are'} stable: found again when the data "
            "is resampled."
        )
    else:
        yield "Their stability was not measured, or they are too small to show it."
    verdicts = (
        read.table("verdicts")
        .set_index("view")["verdict"]
        .reindex([fit["view"] for fit in read.leads])
        .fillna(UNTESTED)
    )
    for verdict, sentence in VERDICTS.items():
        if len(views := verdicts.index[verdicts == verdict]):
            yield sentence.format(listed(views))


def _added(read: Reading) -> Iterator[str]:
    if not read.has_phenotypes:
        return
    if not (outcomes := list(read.about["baselines"])):
        yield "That is not known: no outcome was predicted."
        return
    if not any(read.about["baselines"].values()):
        yield "That is not known: the data has no such columns, and the study names no others as a baseline."
        return
    method, gains = read.leads[0]["method"], read.table("added").dropna().set_index("outcome")
    kinds = {
        "Yes: with them, the prediction of {} improves.": gains.index[gains["low"] > 0],
        "No clear gain shows for {}.": gains.index[gains["low"] <= 0],
        "For {}, the numbers are too small to tell.": pd.Index(outcomes).difference(gains.index, False),
    }
    yield from (sentence.format(listed(names, 4)) for sentence, names in kinds.items() if len(names))
    if len(outcomes) == 1 and len(gains):
        alone = read.table("auc", features="baseline")["auc"].item()
        both = fixed(alone + gains["difference"].item())
        yield f"The AUC is {fixed(alone)} without them and {both} with, where 0.5 is chance and 1 is perfect."
    if len(beaten := read.gaps(method, "raw").query("high < 0").index):
        yield f"The ungrouped data predicts {listed(beaten, 4)} better than the phenotypes do."


def _associated(read: Reading) -> Iterator[str]:
    if len(table := read.table("associations_estimates", model="adjusted")):
        clear = table[table["p_corrected"] < LEVEL]
        yield f"{table['estimate'].count()} of {plural(len(table), 'comparison')} had enough patients to be shown."
        yield f"After adjustment and correction, {len(clear) or 'none'} showed an association" + (
            f", with {listed(clear['outcome'].unique())}." if len(clear) else "."
        )


def _reached(read: Reading) -> Iterator[str]:
    for row in read.first_capture.itertuples():
        top = f"The {100 * row.budget:g}% at highest risk"
        if pd.isna(row.captured):
            yield f"{top} hold too few events of {row.outcome} to be shown."
            return
        yield (
            f"{top} hold {percent(row.captured)} of the events of {row.outcome} ({percent(row.low)} to "
            f"{percent(row.high)}), among patients that the model never saw."
        )
        yield (
            f"One in {row.needed_to_flag:,.0f} of those flagged has the event."
            if row.ppv
            else "None of those flagged has it."
        )
        if pd.notna(row.difference):
            verdict = (
                "better than"
                if row.difference_low > 0
                else "worse than"
                if row.difference_high < 0
                else "not clearly different from"
            )
            yield (f"That is {verdict} {read.baseline} ({points(row.difference)} points).")


def _left_out(read: Reading) -> Iterator[str]:
    for chosen in read.first_capture.itertuples():
        groups = read.table("fairness", model=chosen.model, budget=chosen.budget)
        if groups.empty:
            yield "That is not known: the study names no groups."
        for row in groups[groups["verdict"].str.startswith("captured", na=False)].itertuples():
            shares = f": {percent(row.captured)} against {percent(row.captured_others)}" * bool(
                pd.notna(row.difference)
            )
            yield f"Events in {row.group} are {row.verdict} than others'{shares}."
        if len(alike := groups.loc[groups["verdict"] == "no clear difference", "group"]):
            yield f"No clear difference shows for {listed(alike)}, which does not prove that there is none."
        if len(untold := groups.loc[groups["verdict"].str.startswith("not tested", na=True), "group"]):
            yield f"There were too few events to tell for {listed(untold)}."


def _cautions(read: Reading) -> Iterator[str]:
    if read.has_phenotypes:
        yield "That a phenotype is a disease" + (
            ", or the cause of any outcome."
            if read.about["outcomes"] or len(read.table("associations_estimates"))
            else "."
        )
    if (read.stability < STABLE).any():
        yield "That an unstable phenotype would be found again."
    for row in read.table("admission_sites", single_site=True).itertuples():
        yield f"That pattern {row.phenotype} is clinical: it comes from one site, and may be an error in the data."
    suspects = [
        *read.table("giveaways")["feature"],
        *read.table("targeting_features").dropna(subset="giveaway")["feature"],
    ]
    if suspects:
        yield (
            f"That the predictions are forecasts, until {listed(dict.fromkeys(suspects), 2)} is known to come "
            "before the outcome: it nearly gives it away."
        )
    has_codes = any("codes" in view["definition"] for view in read.about["views"].values())
    if has_codes and read.about["outcomes"] and not read.about["has_time_zero"] and not suspects:
        yield "That the predictions are forecasts, unless the codes were all recorded before the outcomes."
    if read.about["targeting"]:
        yield "That care would prevent the events of those flagged."
    yield "That these results hold elsewhere, or can guide one patient's care."
