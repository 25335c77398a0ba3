"""The examples in docs/ run."""

import re
import shlex
import shutil
from pathlib import Path
from textwrap import indent

import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.simulate import births
from graphpheno.study.demo import write_demo
from tests.examples import command, edit

DOCS = Path(__file__).parents[1] / "docs"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)


@pytest.mark.long
def test_the_tutorial(jars, tmp_path):
    shutil.copytree(DOCS.with_name("examples"), tmp_path / "examples")
    init, *others = (shlex.split(line)[1:] for block in examples("tutorial.md", "sh") for line in block.splitlines())
    command(*init, cwd=tmp_path, check=True)
    [outcome] = examples("tutorial.md", "toml")
    edit(tmp_path / "ward.toml", indent(outcome, "# "), outcome)
    printed = "".join(command(*each, cwd=tmp_path, check=True).stdout for each in others)
    gp.LocalServer(tmp_path / "results/private/graph.duckdb.neo4j").stop()
    aged = (pd.read_excel(tmp_path / "examples/ward/ward.xlsx", header=2)["age"] >= 90).sum()
    assert f"count(p)\n{aged}\n" in printed and "400 patients assigned" in printed
    assert printed.count("4 phenotypes, 4 stable") == 2 and re.search(r"louvain +0\.6[678]", printed)


def test_every_public_name_is_on_the_python_page():
    assert set(re.findall(r"\bgp\.(\w+)", (DOCS / "python.md").read_text(encoding="utf-8"))) == set(gp.__all__)


def test_every_link_leads_somewhere():
    for page in [*DOCS.glob("*.md"), DOCS.with_name("README.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / (file or page.name)
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert target.exists() and (not anchor or anchor in anchors), (page.name, file, anchor)


def test_the_python_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples("python.md", "python")), {})
    assert "died_12m,louvain" in Path("results/shareable/auc.csv").read_text()


def test_the_page_of_analyses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples("analyses.md", "python")), names := {})
    assert names["links"].estimates["estimate"].count()


@pytest.mark.long
def test_the_study_file_and_the_queries_on_its_graph(uri, tmp_path):
    study = write_demo("inpatients", tmp_path)
    study.write_text(examples("study-file.md", "toml")[0])
    with gp.open(uri) as graph:
        gp.run_study(study, tmp_path, graph=graph)
        answers = [graph.query(cypher) for cypher in examples("graph-model.md", "cypher")]
        exec("\n".join(examples("queries.md", "python")), {"gp": gp, "graph": graph})
    assert len(answers) >= 3 and all(len(rows) and rows.iloc[0].all() for rows in answers)


@pytest.mark.long
def test_the_page_of_targeting(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(examples("targeting.md", "python")[0], names := {})
    for name, rows in births(40_000).items():
        rows.to_csv(f"{name}.csv", index=False)
    Path("study.toml").write_text(examples("targeting.md", "toml")[0])
    for found in (names["found"], gp.run_study("study.toml", "out").targeting):
        assert found.capture.query("chosen")["captured"].min() > 0.6


def test_the_page_of_sources(embedded, tmp_path):
    study = write_demo("inpatients", tmp_path)
    (tmp_path / "own.sql").write_text(examples("sources.md", "sql")[0])
    study.write_text('[source]\nformat = "own.sql"\nfolder = "."')
    assert set(gp.load_study(study, embedded).set_aside["reason"]) == {"a symptom"}


def test_every_named_query_is_listed():
    page = (DOCS / "queries.md").read_text(encoding="utf-8")
    assert not [name for name in gp.queries() if f"`{name}`" not in page]
