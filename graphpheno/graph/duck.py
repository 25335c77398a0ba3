"""What every use of DuckDB needs: settings that keep it offline, and quoting."""

from typing import Any

# Nothing reaches the network unasked, and no patient's data spills into temporary files.
OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
}


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quoted_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
