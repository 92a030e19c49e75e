"""The pages of the manual."""

import re
from pathlib import Path

from faceau_gui.files import shipped


def manual_folder() -> Path:
    return shipped("docs")


def contents() -> dict[str, str]:
    """Each page's title by its file's name, in the order of the manual's first page."""
    index = (manual_folder() / "README.md").read_text("utf-8")
    links = re.findall(r"\[([^\]]+)\]\(([\w-]+\.md)\)", index)
    return {"README.md": "Contents"} | {page: title for title, page in links}


def page_html(page: str) -> str:
    """Qt's own reading of Markdown gets tables wrong, and cannot be styled."""
    from markdown_it import MarkdownIt

    reader = MarkdownIt("commonmark", {"html": False}).enable("table")
    html = reader.render((manual_folder() / page).read_text("utf-8"))
    html = html.replace("<p><img", '<p class="picture"><img')
    html = re.sub(r"(?<=[> ])--[\w-]+", r"<nobr>\g<0></nobr>", html)  # an option stays whole
    # Qt shades a block of code line by line, and a table's cell as a whole.
    html = html.replace("<pre>", '<table width="100%"><tr><td class="code"><pre>')
    return html.replace("\n</code></pre>", "</code></pre></td></tr></table>")


def anchor(heading: str) -> str:
    """What a link calls a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
