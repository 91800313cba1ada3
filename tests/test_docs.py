"""The manual against the code."""

import re
from pathlib import Path

import click
import pytest

from blick.cli import main
from blick.participation.flags import FLAGS
from blick.participation.refusals import REASONS
from blick.schedule.steps import KINDS

ROOT = Path(__file__).parents[1]
PAGES = {p: p.read_text(encoding="utf-8") for p in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}


def page(name):
    return PAGES[ROOT / "docs" / name]


def test_flags_steps_and_errors_are_documented():
    assert all(f"| `{flag}` | {meaning} |" in page("data.md") for flag, meaning in FLAGS.items())
    assert all(f"| `{step.__struct_config__.tag}` |" in page("protocol.md") for step in KINDS)
    for code, (status, _) in REASONS.items():
        assert re.search(rf"\| {status} \|.*`{code}`", page("protocol.md")), code


def commands(group, path=("blick",)):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


@pytest.mark.parametrize(("name", "command"), list(commands(main)), ids=lambda each: str(each))
def test_each_command_and_option_is_in_the_manual(name, command):
    about = "\n".join(text for text in PAGES.values() if name in text)
    assert about
    options = [each for each in command.params if isinstance(each, click.Option)]
    spellings = [option.opts + option.secondary_opts for option in options]
    assert [names for names in spellings if not any(name in about for name in names)] == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for path, text in PAGES.items():
        prose = re.sub("`[^`\n]*`", "", text)
        for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            linked = (path.parent / target).resolve() if target else path
            assert linked.exists(), f"{path.name} links to {target}"
            if heading:
                titles = re.findall(r"(?m)^#+ (.*)", PAGES[linked])
                slugs = [
                    re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles
                ]
                assert heading in slugs, f"{path.name} links to {target}#{heading}"
    listed = PAGES[ROOT / "README.md"]
    assert [p.name for p in ROOT.glob("docs/*.md") if f"(docs/{p.name})" not in listed] == []
