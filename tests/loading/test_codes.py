from string import ascii_uppercase

import pytest

from graphpheno import InputError
from graphpheno.loading.codes import code_system


@pytest.mark.parametrize(
    ("system", "spellings", "code"),
    [
        ("icd10", ["K92.2", "k922", " K922 "], "K92.2"),
        ("icd10", ["I10X", "I10.X", "I10"], "I10"),
        ("icd10", ["A170D", "A17.0†"], "A17.0"),
        ("icd10", ["G01*", "G01XA"], "G01"),
        ("ICD-10-CM", ["T14.90XA", "t1490xa"], "T14.90XA"),
        ("icd10cm", ["H4011X0"], "H40.11X0"),
        ("icd9cm", ["0389", "038.9", "38.9"], "038.9"),
        ("icd9cm", ["V3000", "v30.00"], "V30.00"),
        ("icd9cm", ["E8490"], "E849.0"),
        ("icd9cm", ["496-", "496"], "496"),
        ("atc", ["n02be01"], "N02BE01"),
        ("snomed", ["0044054006"], "0044054006"),
        ("icd10", ["0389", "pneumonia"], None),
        ("atc", ["N2", "aspirin"], None),
    ],
)
def test_spellings_of_one_code(system, spellings, code):
    assert {code_system(system).normalise(each) for each in spellings} == {code}


@pytest.mark.parametrize(
    ("system", "lineage"),
    [
        ("icd10", "C34.1 C34 C30-C39 C00-C75 C00-C97 II"),
        ("icd10", "I84.1 I84 I80-I89 IX"),
        ("icd10", "M79.66 M79.6 M79 M70-M79 M60-M79 XIII"),
        ("icd10cm", "B20 B20-B20 1"),
        ("icd10cm", "A00.1 A00 A00-A09 1"),
        ("icd10cm", "E11.65 E11.6 E11 E08-E13 4"),
        ("icd9cm", "250.00 250.0 250 240-279"),
        ("icd9cm", "E849.0 E849 E000-E999"),
        ("icd9cm", "V30 V01-V91"),
        ("atc", "N02BE01 N02BE N02B N02 N"),
        ("atc", "A10A A10 A"),
    ],
)
def test_ancestors(system, lineage):
    assert [concept.code for concept in code_system(system).lineage(lineage.split()[0])] == lineage.split()


@pytest.mark.parametrize("system", ["icd10", "icd10cm"])
def test_every_category_has_a_title_a_block_and_a_chapter(system):
    system = code_system(system)
    listed = [
        code for code in (f"{letter}{n:02}" for letter in ascii_uppercase for n in range(100)) if system.lists(code)
    ]
    assert len(listed) > 1800
    for lineage in map(system.lineage, listed):
        assert all(concept.title for concept in lineage) and [each.level for each in lineage[-2:]] == [
            "block",
            "chapter",
        ]


def test_titles_come_from_the_codes_own_edition():
    assert "cholera" in code_system("icd10").lineage("A00")[0].title.lower()
    assert "septicemia" in code_system("icd9cm").lineage("038.9")[0].title
    assert code_system("icd10").lineage("M79.66")[0].title is None


def test_lost_zeros_and_a_misspelt_system_are_refused():
    with pytest.raises(InputError, match="leading zeros"):
        code_system("icd9cm").normalise("42")
    with pytest.raises(InputError, match="Did you mean 'icd9cm'"):
        code_system("ICD-9")
