import pytest

from graphpheno.drafts import drafting
from tests.durability.watching import results


def test_drafts_replace_files_together_or_not_at_all(tmp_path):
    kept, gone = tmp_path / "kept", tmp_path / "gone"
    for file in (kept, gone):
        file.write_text("old")

    def change(drafts):
        drafts.write(kept, "new")
        drafts.remove(gone)

    with pytest.raises(KeyboardInterrupt), drafting() as failing:
        change(failing)
        raise KeyboardInterrupt
    assert results(tmp_path) == {"kept": b"old", "gone": b"old"}
    with drafting() as ending_well:
        change(ending_well)
    assert results(tmp_path) == {"kept": b"new"}
