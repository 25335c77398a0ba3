"""Each demo's study, on a smaller cohort, gives a page and tables that are safe to release."""

import pytest

import graphpheno as gp
from graphpheno import simulate
from graphpheno.files import PACKAGE
from graphpheno.report.disclosure.permitted import PERMITTED
from tests.report.checking import check_page, check_release

pytestmark = pytest.mark.long

DEMOS = {
    "nutrition": (simulate.infants, 3000, {"timelines", "histograms", "weekly_use", "dendrogram", "associations"}),
    "ages": (simulate.children, 15_000, {"age_centroids", "age_given_code", "primary_share", "transitions", "choice"}),
    "profiles": (simulate.preterm, 500, {"phenotype_map", "silhouettes"}),
    "births": (simulate.births, 25_000, {"capture_curve", "over_baseline", "group_gaps", "risk_calibration"}),
}


@pytest.mark.parametrize("name", DEMOS)
def test_a_demos_report(name, page, tmp_path):
    simulated, size, figures = DEMOS[name]
    for table, rows in simulated(size).items():
        rows.to_csv(tmp_path / f"{table}.csv", index=False)
    (study := tmp_path / f"{name}.toml").write_text((PACKAGE / "simulate" / f"{name}.toml").read_text())
    run = gp.run_study(study, tmp_path)
    check_release(run, tmp_path)
    check_page(page, tmp_path)
    assert run.tables.keys() - PERMITTED.keys() <= {"ages_atypical", "reproducibility_differences"}
    results = [*run.phenotypings, *run.findings, *filter(None, [run.targeting])]
    drawn = {figure.kind: figure for each in results for figure in each.charts.values()}
    assert figures <= drawn.keys() and all(figure.svg.count("<path") > 5 for figure in drawn.values())
