"""Every kind of table is read as text, so that no library's guess at a type can spoil an id or a code."""

from graphpheno.loading.reading.any_format import DELIMITED, PARQUET, TABLES, read_table, suffix_of

__all__ = ["DELIMITED", "PARQUET", "TABLES", "read_table", "suffix_of"]
