"""Altair's chart, quick to encode with plain dictionaries."""

from typing import Any

import altair as alt


class Marks(alt.Chart):
    def encode(self, **channels: Any) -> Any:  # type: ignore[override]
        """Altair would try a dictionary against the schema of every class, which takes longer than drawing it."""
        classes = {name: getattr(alt, name[0].upper() + name[1:]) for name in channels}
        return super().encode(
            **{name: classes[name](**own) if isinstance(own, dict) else own for name, own in channels.items()}
        )
