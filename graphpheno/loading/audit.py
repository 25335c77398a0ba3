"""What became of every row that was read."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass
class Audit:
    _counts: list[tuple[str, str, int]] = field(default_factory=list)
    _aside: list[pd.DataFrame] = field(default_factory=list)

    @property
    def counts(self) -> pd.DataFrame:
        """Columns: table, what, count."""
        return pd.DataFrame(self._counts, columns=["table", "what", "count"])

    @property
    def set_aside(self) -> pd.DataFrame:
        """The cells that were not loaded. Columns: table, line, value, reason."""
        return pd.concat([pd.DataFrame(columns=["table", "line", "value", "reason"]), *self._aside], ignore_index=True)

    def __repr__(self) -> str:
        phrases: dict[str, list[str]] = {}
        for table, what, count in self._counts:
            phrases.setdefault(table, []).append(f"{count:,} {what}")
        return "\n".join(f"{table}: {', '.join(parts)}" for table, parts in phrases.items())

    def count(self, table: str, what: str, count: int) -> None:
        if count:
            self._counts.append((table, what, int(count)))

    def put_aside(self, table: str, cells: pd.Series, reason: str) -> None:
        self.count(table, f"set aside ({reason})", len(cells))
        if len(cells):
            self._aside.append(
                pd.DataFrame({"table": table, "line": cells.index, "value": cells.array, "reason": reason})
            )
