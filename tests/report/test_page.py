import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

import graphpheno as gp
from graphpheno.files import shipped
from graphpheno.graph.graph import in_memory
from tests.examples import edit, write_study
from tests.report.checking import check_page, check_release, text_of

HOSTILE = "<script>alert(1)</script>"


def test_users_text_stays_text(page, tmp_path):
    study = write_study(tmp_path / "study", 400)
    edit(study, "[patients]", f'title = "{HOSTILE}"\n[patients]')
    edit(study, "labs = {", f'"{HOSTILE}" = {{')
    edit(study, "died_12m =", '"=SUM(A1) {{ 7 * 7 }} \'\\"" =')
    edit(study, "[outcomes]", f'names.diagnoses.louvain = {{ 1 = "{HOSTILE}", 2 = "=1+1" }}\n[outcomes]')
    run = gp.run_study(study, tmp_path)
    check_page(page, tmp_path)
    check_release(run, tmp_path)
    assert page.title() == HOSTILE and page.locator("svg text", has_text=HOSTILE[:12]).count()
    assert page.locator(".card h4").all_inner_texts()[:2] == [f"1 {HOSTILE}", "2 =1+1"]
    assert pd.read_csv(tmp_path / "shareable/phenotypes.csv")["name"][:2].tolist() == [HOSTILE, "'=1+1"]
    assert set(pd.read_csv(tmp_path / "shareable/auc.csv")["outcome"].str[:5]) == {"'=SUM"}

    cards = page.locator(".card").count()
    assert cards == (run.phenotypes.query("method == 'louvain' and size >= 10")["phenotype"].str.isdigit()).sum()
    page.goto((tmp_path / "private/network.html").as_uri())
    assert page.locator("svg").count() == 2 and not page.locator("script").count()
    assert "Similarity network" not in text_of(tmp_path)


@pytest.mark.parametrize(
    ("gap", "risk", "said"),
    [
        (12, "group", ["fall into separate groups", "3 of the 3 are stable", "the prediction of died improves"]),
        (0, "age", ["lie on a continuum", "No clear gain shows for died"]),
    ],
)
def test_the_first_screen_follows_from_the_results(gap, risk, said):
    rng, group = np.random.default_rng(0), np.arange(900) % 3
    table = pd.DataFrame({"id": range(900), "age": rng.integers(60, 90, 900), "x": gap * group + rng.normal(size=900)})
    chance = {"group": 0.1 + 0.25 * group, "age": (table["age"] - 58) / 40}[risk]
    table = table.assign(y=gap * group + rng.normal(size=900), died=rng.random(900) < chance)
    gp.load(graph := in_memory(), patients=gp.Patients(file=table, id="id"))
    view = gp.read_view(cohort := gp.select(graph, where="age >= 62"), "labs", columns=["x", "y"])
    found = gp.find_phenotypes(view, gp.KMeans(k=3))
    scores = gp.compare(gp.read_outcome(cohort, "died", column="died"), [found], repeats=1)
    first = gp.Report(gp.Run("r", cohort, [found], [scores], {"labs": gp.judge_view(view)})).html.split("<nav>")[0]
    assert f"{(table['age'] >= 62).sum()} of the 900 patients in the data: those meeting age &gt;= 62" in first
    assert [sentence for sentence in said if sentence in first] == said
    assert ("improves" in first, "continuum" in first) == (bool(gap), not gap)


@pytest.mark.long
def test_the_notebook_runs_and_draws_with_no_network(tmp_path):
    notebook = nbformat.read(shipped("examples") / "first_look.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    assert sum("<svg" in each or "&lt;svg" in each for each in shown) >= 4
    assert not any("<script" in each for each in shown) and (tmp_path / "results/shareable/report.html").exists()
