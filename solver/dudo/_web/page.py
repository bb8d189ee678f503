"""Put the page, its style, its scripts and its data into one file. The served and the offline form share them."""

import base64
import json
import re
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

_IMPORT = re.compile(r'from "\./(\w+\.js)"')


def build_page(data: dict[str, Any], served: bool, title: str = "Liar's Dice", summary: str = "") -> bytes:
    """The served page has all four screens, and may ask its own server. The other is the explorer, and asks nobody."""
    script, styles = ("app.js", ["page.css", "app.css"]) if served else ("offline.js", ["page.css"])
    page = Template(static_file("page.html")).substitute(
        connect="'self'" if served else "'none'",
        title=escape(title),
        summary=escape(summary),
        style="\n".join(map(static_file, styles)),
        modules=to_json({"imports": _modules(script)}),
        script=script,
        data=to_json(data).replace("<", r"\u003c"),  # or text could close the script element
    )
    return page.encode("utf-8", errors="replace")


def to_json(value: Any) -> str:
    """Compact JSON in ASCII, with arrays as lists."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False, default=lambda array: array.tolist())


def static_file(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def _modules(script: str) -> dict[str, str]:
    """An import map that holds a module and all that it imports, each as a data: address.

    Nothing is relative to such an address, so "./round.js" becomes the map's name "round.js".
    """
    modules: dict[str, str] = {}
    wanted = [script]
    while wanted:
        if (name := wanted.pop()) not in modules:
            wanted += _IMPORT.findall(source := static_file(name))
            text = _IMPORT.sub(r'from "\1"', source) + f"//# sourceURL={name}"
            modules[name] = f"data:text/javascript;base64,{base64.b64encode(text.encode()).decode()}"
    return modules
