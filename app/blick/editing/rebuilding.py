"""A folder for a version that blick 0.1.0 stored, when it kept no source files."""

from dataclasses import astuple, fields

import sqlalchemy as sa
import tomlkit

from blick.editing.contents import Content, folder_holding, vouched_for
from blick.editing.documents import table_bytes
from blick.editing.sources import REBUILT
from blick.participation.catalogue import Catalogue, read_asset
from blick.study.definition import Study
from blick.study.folders import SETTINGS_FILE
from blick.study.loading import read_study
from blick.study.stand_ins import source_digest, stand_in
from blick.study.stored_pictures import publishable
from blick.study.texts import TEXTS_FILE
from blick_analysis.formats.taxonomy import Item

DIFFERS = "# It could not be rebuilt exactly: served, it would be a new version. Read it through.\n"


def rebuild(connection: sa.Connection, name: str, number: int) -> dict[str, Content]:
    study = Catalogue().version(connection, name, number).study
    files = _texts_and_tables(study)
    for path, asset in _media(study).items():
        stored = read_asset(connection, asset) or b""
        is_source = asset.startswith(source_digest(stored))
        files[path] = stored if is_source else stand_in(asset, publishable(asset, stored))
    settings = files[SETTINGS_FILE]
    loaded = read_study(folder_holding(name, files)).loaded
    exact = loaded and loaded.study.digest() == study.digest()
    files[SETTINGS_FILE] = f"{REBUILT}{'' if exact else DIFFERS}\n".encode() + settings
    return {path: vouched_for(data) for path, data in files.items()}


def _texts_and_tables(study: Study) -> dict[str, bytes]:
    from markdownify import markdownify

    files = {
        SETTINGS_FILE: tomlkit.dumps(study.settings.model_dump(exclude_defaults=True)).encode(),
        TEXTS_FILE: tomlkit.dumps(study.texts).encode(),
    }
    for page, html in study.pages.items():
        markdown = markdownify(html, heading_style="atx", bullets="-", escape_misc=True)
        files[f"texts/{page}.md"] = f"{markdown.strip()}\n".encode()
    if study.objects:
        columns = ["object", *(field.name for field in fields(Item)[1:])]
        files["objects.csv"] = table_bytes([columns, *map(astuple, study.objects.values())])
    if study.passages:
        items = (
            [name, " | ".join(passage.sentences), " | ".join(passage.probes), passage.author]
            for name, passage in study.passages.items()
        )
        files["items.csv"] = table_bytes([["item", "sentences", "probes", "author"], *items])
    return files


def _media(study: Study) -> dict[str, str]:
    """Each file's asset, by its path."""
    named = {item.image: study.pictures[name] for name, item in study.objects.items()}
    if study.puppet:
        named[study.settings.presentation.puppet] = study.puppet
    for prompt, asset in study.recordings.items():
        named[f"recordings/{prompt}.{asset.rpartition('.')[2]}"] = asset
    return {path.replace("\\", "/").removeprefix("./"): asset for path, asset in named.items()}
