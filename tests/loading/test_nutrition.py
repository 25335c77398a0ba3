import pandas as pd
import pytest

import graphpheno as gp
from graphpheno.graph import schema
from tests.examples import rows, table

PATIENTS = gp.Patients(file=pd.DataFrame({"id": ["a", "b"]}), id="id")
WIDE = table("""
id | day | date             | milk | lipid
a  | 0   | 2020-02-28 23:00 | 10   | 0
a  | 2   | 2020-03-01 01:00 | 5    | 1
a  | 2   | 2020-03-01 09:00 | 2.5  | 1
a  | 3   | 2020-03-02 09:00 | 7    |
b  | 0   | 2021-01-01 09:00 | 0    | 0
""")
LONG = WIDE.melt(["id", "day", "date"], var_name="what", value_name="ml").sample(frac=1, random_state=0)


@pytest.mark.parametrize("when", [{"day": "day"}, {"date": "date"}])
@pytest.mark.parametrize(
    "form", [{"file": WIDE, "nutrients": ["milk", "lipid"]}, {"file": LONG, "nutrient": "what", "amount": "ml"}]
)
def test_every_form_gives_the_same_graph(embedded, when, form):
    audit = gp.load(embedded, patients=PATIENTS, nutrition=gp.Nutrition(patient="id", **when, **form))
    lipid = 2 if "amount" in form else 1  # a column of only 0 and 1 is a flag
    assert rows(embedded, schema.RECEIVED) == [("a", "lipid", 2, lipid), ("a", "milk", 0, 10), ("a", "milk", 2, 7.5)]
    assert rows(embedded, schema.PATIENT, "id", "nutrition_days") == [("a", [0, 2]), ("b", [0])]
    assert len(audit.set_aside) == 1 + ("nutrient" in form)


def test_with_no_amount_a_row_is_a_flag(embedded):
    given = table("id | day | what \n a | 1 | Milk \n a | 1 | milk \n a | 2 | milk \n b | 1 | NA")
    gp.load(embedded, patients=PATIENTS, nutrition=gp.Nutrition(file=given, patient="id", day="day", nutrient="what"))
    assert rows(embedded, schema.RECEIVED) == [("a", "milk", 1, 1), ("a", "milk", 2, 1), ("b", "NA", 1, 1)]


def test_a_date_is_not_taken_for_a_day(embedded):
    with pytest.raises(gp.InputError, match="name this column as `date`"):
        gp.load(
            embedded, patients=PATIENTS, nutrition=gp.Nutrition(file=WIDE, patient="id", day="date", nutrients=["milk"])
        )


def test_episodes_give_their_last_known_values(embedded):
    episodes = table("id | n | unit | weight \n a | 10 | z | \n a | 2 | y | 900 \n a | 1 | x | 800 \n b | | x | 700")
    gp.load(embedded, patients=gp.Patients(file=episodes, id="id", episodes="n"))
    assert embedded.patients(["unit", "weight"]).to_numpy().tolist() == [["z", 900], ["x", 700]]
    with pytest.raises(gp.InputError, match=r"row 3.*which of this patient's episodes"):
        gp.load(embedded, patients=gp.Patients(file=episodes.replace("1", "2"), id="id", episodes="n"))


def test_a_new_patient_need_not_have_had_every_nutrient(embedded):
    def long(text):
        return gp.Nutrition(file=table(f"id | day | what \n {text}"), patient="id", day="day", nutrient="what")

    gp.load(embedded, patients=PATIENTS, nutrition=long("a | 1 | milk \n b | 1 | lipid"))
    view = gp.read_view(gp.select(embedded), "v", nutrition="share")
    found = gp.find_phenotypes(view, gp.KMeans(k=2, min_size=1), resamples=0)
    gp.save_run(embedded, gp.Run("r", view.cohort, [found]))
    assigned = gp.assign(embedded, "r", patients=PATIENTS, nutrition=long("b | 4 | milk"))
    assert assigned.memberships["phenotype"].tolist() == ["not recorded", found.members["phenotype"]["a"]]
    with pytest.raises(gp.InputError, match="Did you mean 'milk'"):
        gp.assign(embedded, "r", patients=PATIENTS, nutrition=long("b | 4 | milks"))
