"""Making a lab's drawing safe to show and to publish."""

import re
from collections.abc import Iterator
from typing import Any

import tinycss2
from lxml import etree

SVG = "{http://www.w3.org/2000/svg}"
KEPT_NAMESPACES = ("{http://www.w3.org/1999/xlink}href", "{http://www.w3.org/XML/1998/namespace}")
UNDRAWN = {f"{SVG}{tag}" for tag in ("title", "desc", "metadata", "script", "foreignObject")}
ANIMATIONS = {f"{SVG}{tag}" for tag in ("set", "animate")}
IMAGES = {f"{SVG}{tag}" for tag in ("image", "feImage")}
MAX_SHAPES = 200_000
MAX_NESTING = 100
_EMBEDDED = re.compile(r"\s*(#|data:(image/(png|jpe?g|gif|webp)|font/|application/(x-)?font))")
_MAY_FETCH = re.compile(r"url|@|\\|image|src")
_OWN_PART = re.compile(r"url\(#[\w-]+\)")


def anonymous_svg(source: bytes, *, drop_links: bool = False) -> bytes:
    """Without scripts or anything fetched from elsewhere, and without the titles, layer names and
    file names that drawing programs keep, which would teach the answer. Raises ValueError."""
    parser = etree.XMLParser(remove_comments=True, remove_pis=True)
    root = etree.fromstring(source, parser)
    if root.tag != f"{SVG}svg":
        raise ValueError('it does not start with <svg xmlns="http://www.w3.org/2000/svg">')
    for node in root.iter(*ANIMATIONS):
        if re.match(r"\s*(on|.*href)", node.get("attributeName", "")):
            node.tag = f"{SVG}script"
    unwanted = {node.tag for node in root.iter() if not node.tag.startswith(SVG)} | UNDRAWN
    etree.strip_elements(root, *unwanted, with_tail=False)
    for node in root.iter():
        _strip_attributes(node, drop_links)
        if node.tag == f"{SVG}style":
            text = "".join(map(str, node.itertext()))
            del node[:]
            node.text = _without_fetching(text) or None
    box = root.get("viewBox", "").replace(",", " ").split()
    # Browsers disagree about the size on a canvas of a drawing that states none of its own.
    if len(box) == 4 and any(root.get(side, "%").endswith("%") for side in ("width", "height")):
        root.attrib.update({"width": box[2], "height": box[3]})
    _rename_ids_and_classes(root)
    _refuse_endless(root)
    etree.cleanup_namespaces(root)
    return etree.tostring(root)


def _strip_attributes(node: etree._Element, drop_links: bool) -> None:
    for key, raw in node.items():
        name, value = str(key), str(raw)
        foreign = name[0] == "{" and (not name.startswith(KEPT_NAMESPACES) or name.endswith("base"))
        if foreign or name.startswith(("on", "data-", "aria-")) or name in ("name", "ping"):
            del node.attrib[name]
        elif not name.endswith("href"):
            if (local := _without_fetching(value)) != value:
                node.set(name, local)
        elif not (drop_links or value.startswith(("#", "data:"))):
            raise ValueError(f"it links to {value[:60]}; embed that, or save it as a PNG")
        # Followed as a link, embedded data can be a page with a script.
        elif not value.startswith(("#", "data:") if node.tag in IMAGES else "#"):
            del node.attrib[name]


def _without_fetching(css: str) -> str:
    """No participant ever saw what a drawing would fetch: the page's policy forbids it."""
    if _OWN_PART.fullmatch(css) or not _MAY_FETCH.search(css.lower()):
        return css
    try:
        tokens = tinycss2.parse_component_value_list(css)
        before, after = tinycss2.serialize(tokens), tinycss2.serialize(list(_local(tokens)))
    except RecursionError as error:
        raise ValueError("its styles are nested too deeply") from error
    return css if before == after else str(after)


def _local(tokens: list[Any]) -> Iterator[Any]:
    importing = False
    for token in tokens:
        importing |= token.type == "at-keyword" and token.lower_value == "import"
        if importing:
            importing = token != ";"
        elif _fetches(token):
            yield from tinycss2.parse_component_value_list("none")
        else:
            for inner in ("content", "arguments"):
                if hasattr(token, inner):
                    setattr(token, inner, list(_local(getattr(token, inner))))
            yield token


def _fetches(token: Any) -> bool:
    if token.type == "function" and re.search("url|image|src", token.lower_name):
        return any(t.type == "string" and not _EMBEDDED.match(t.value) for t in token.arguments)
    return token.type == "url" and not _EMBEDDED.match(token.value)


def _refuse_endless(root: etree._Element) -> None:
    """A few nested <use> can stand for more shapes than any machine can draw."""
    by_id = {f"#{node.get('id')}": node for node in reversed(list(root.iter()))}
    sizes: dict[etree._Element, tuple[int, int]] = {}

    def size(node: etree._Element, depth: int) -> tuple[int, int]:
        if node not in sizes and depth < MAX_NESTING:
            links = (str(value) for key, value in node.items() if str(key).endswith("href"))
            used = [by_id[link] for link in links if link in by_id and node.tag == f"{SVG}use"]
            parts = [*node, *used]
            inner = [size(part, depth + 1) for part in parts]
            sizes[node] = 1 + sum(n for n, _ in inner), 1 + max((h for _, h in inner), default=0)
        shapes, height = sizes.get(node, (0, MAX_NESTING))
        if shapes > MAX_SHAPES or height >= MAX_NESTING:
            raise ValueError("its parts repeat or nest too much to be drawn; save it as a PNG")
        return shapes, height

    size(root, 0)


def _rename_ids_and_classes(root: etree._Element) -> None:
    names: dict[str, str] = {}

    def renamed(name: str) -> str:
        return names.setdefault(name, f"n{len(names)}")

    def in_urls(text: str) -> str:
        return re.sub(r"""(url\(\s*['"]?#)([^'")\s]+)""", lambda m: m[1] + renamed(m[2]), text)

    def in_selector(rule: re.Match[str]) -> str:
        return re.sub(r"([.#])([^\W\d][\w-]*)", lambda m: m[1] + renamed(m[2]), rule[0])

    for node in root.iter():
        for key, raw in node.items():
            attribute, value = str(key), str(raw)
            if attribute in ("id", "class"):
                node.set(attribute, " ".join(map(renamed, value.split())))
            elif attribute.endswith("href") and value.startswith("#"):
                node.set(attribute, "#" + renamed(value[1:]))
            elif "url(" in value:
                node.set(attribute, in_urls(value))
        if node.tag == f"{SVG}style" and node.text:
            css = re.sub(r"(?s)/\*.*?(\*/|$)", "", node.text)
            node.text = in_urls(re.sub(r"(?:^|(?<=[{}]))[^{}]*\{", in_selector, css))
