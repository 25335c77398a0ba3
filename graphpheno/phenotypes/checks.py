"""Is there structure in a view?"""

import numpy as np

from graphpheno.clustering.checks.structure import UNTESTED, Verdict, judge
from graphpheno.progress import step
from graphpheno.views import View


def judge_view(view: View, *, seed: int = 0) -> Verdict:
    """The view against data that is like it but has no groups."""
    if view.fused or np.size(view.definition.get("level", ())) > 1:
        return Verdict(UNTESTED, "It is made of several views or levels. Test each by itself.")
    if view.onsets:
        return Verdict(UNTESTED, "Its rows are diagnoses, and the null data is made for patients.")
    # A person's stays are alike, and would pass for a tiny group. Content picks the stay, so that ids do not.
    order = np.argsort(
        np.random.default_rng(seed).permutation(len(view.profiles.counts))[view.profiles.of_row], kind="stable"
    )
    one_each = order[np.unique(view.persons[order], return_index=True)[1]]
    with step(f"Testing {view.name} against null data"):
        return judge(view.profiles.of_rows(one_each), view.features["name"].tolist(), seed)
