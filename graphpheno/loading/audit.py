"""What became of every row that was read."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd


@dataclass
class Audit:
    _counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    _aside: list[pd.DataFrame] = field(default_factory=list)
    _rates: list[pd.DataFrame] = field(default_factory=list)

    @property
    def linkage(self) -> pd.DataFrame:
        """The share of each linked table's rows that found a patient, and of the patients who found a row."""
        columns = ["link", "of", "by", "value", "n", "linked", "rate"]
        return pd.concat(self._rates, ignore_index=True)[columns] if self._rates else pd.DataFrame(columns=columns)

    @property
    def counts(self) -> pd.DataFrame:
        """Columns: table, what, count."""
        return pd.DataFrame(
            [(*about, count) for about, count in self._counts.items()], columns=["table", "what", "count"]
        )

    @property
    def set_aside(self) -> pd.DataFrame:
        """The cells that were not loaded. Columns: table, line, value, reason."""
        return pd.concat([pd.DataFrame(columns=["table", "line", "value", "reason"]), *self._aside], ignore_index=True)

    def __repr__(self) -> str:
        phrases: dict[str, list[str]] = {}
        for (table, what), count in self._counts.items():
            phrases.setdefault(table, []).append(f"{count:,} {what}")
        for link, of, rate in self.linkage.loc[lambda rates: rates["by"].isna(), ["link", "of", "rate"]].to_numpy():
            phrases.setdefault(link, []).append(f"{rate:.2%} of the {of} linked")
        return "\n".join(f"{table}: {', '.join(parts)}" for table, parts in phrases.items())

    def count(self, table: str, what: str, count: int) -> None:
        if count:
            self._counts[table, what] += int(count)

    def rate(self, link: str, of: str, is_linked: np.ndarray, by: pd.Series | None = None) -> None:
        groups = pd.Series(is_linked).groupby(np.zeros(len(is_linked)) if by is None else by.array, dropna=False)
        rates = groups.agg(n="size", linked="sum", rate="mean").round(4)
        named = {} if by is None else {"by": by.name, "value": rates.index.astype("str")}
        self._rates.append(rates.assign(link=link, of=of, **{"by": None, "value": None} | named))

    def trace(self, table: str, origins: pd.Series | None) -> None:
        """Give a mapping's rows that were set aside their places in its files, in place of their numbers."""
        for rows in self._aside if origins is not None else ():
            if rows["table"].iloc[0] == table and rows["line"].dtype.kind == "i":
                rows["line"] = rows["line"].map(origins)

    def put_aside(self, table: str, cells: pd.Series, reason: str) -> None:
        self.count(table, f"set aside ({reason})", len(cells))
        if len(cells):
            self._aside.append(
                pd.DataFrame({"table": table, "line": cells.index, "value": cells.array, "reason": reason})
            )
