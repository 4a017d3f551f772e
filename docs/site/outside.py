"""A MkDocs hook: each file that a page links to outside docs/ becomes a page of the site.

One relative link therefore works both in the repository and in the built manual.
"""

import os
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

DOCS_DIRECTORY = Path(__file__).resolve().parents[1]
LINK_PATTERN = re.compile(r"\[([^\[\]]*)\]\(([\w./-]+)(#[\w-]+)?\)")


def on_files(files, config):
    pending_pages = [(DOCS_DIRECTORY / file.src_uri, file) for file in files.documentation_pages()]
    visited_paths = {source for source, _ in pending_pages}
    while pending_pages:
        source, file = pending_pages.pop()
        for link in LINK_PATTERN.finditer(file.content_string):
            target = (source.parent / link[2]).resolve()
            if (
                target.is_file()
                and DOCS_DIRECTORY not in target.parents
                and target not in visited_paths
            ):
                visited_paths.add(target)
                page = File.generated(config, _get_site_path(target), content=_render_page(target))
                page.inclusion = InclusionLevel.NOT_IN_NAV
                files.append(page)
                pending_pages.append((target, page))
        file.content_string = _rewrite_links(file.content_string, source)
    return files


def _get_site_path(path):
    if DOCS_DIRECTORY in path.parents:
        return path.relative_to(DOCS_DIRECTORY).as_posix()
    return (
        path.relative_to(DOCS_DIRECTORY.parent).as_posix().removesuffix(".md").lstrip(".") + ".md"
    )


def _render_page(path):
    text = path.read_text("utf-8")
    if path.suffix == ".md":
        return text
    return f"# `{path.relative_to(DOCS_DIRECTORY.parent)}`\n\n````{path.suffix[1:]}\n{text}````\n"


def _rewrite_links(text, source):
    """Leave broken links unchanged, for MkDocs to report."""

    def rewrite_link(link):
        target = (source.parent / link[2]).resolve()
        if not target.is_file():
            return link[1] if target.is_dir() else link[0]
        site_path = os.path.relpath(_get_site_path(target), Path(_get_site_path(source)).parent)
        return f"[{link[1]}]({Path(site_path).as_posix()}{link[3] or ''})"

    return LINK_PATTERN.sub(rewrite_link, text)
