"""Whatever a participant's calls hold: no 5xx, no traceback, and no nonsense stored."""

import json
import re
import secrets

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from blick.participation.refusals import REASONS
from tests.support.crowd import rows_of
from tests.support.servers import FITTING, Server, Visitor, response_to

STUDIES = ("classic", "online", "children", "sentences")
LONE_SURROGATE = "\ud83d"

text = st.text() | st.sampled_from(["\0", "=1+1", "{{%PROLIFIC_PID%}}", "x" * 3000, 'a\r\n,"é'])
numbers = st.integers(-2, 12) | st.integers() | st.floats() | st.sampled_from([2**63, 10**400])
anything = st.recursive(
    st.none() | st.booleans() | numbers | text | st.just(LONE_SURROGATE),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(text, inner, max_size=4),
    max_leaves=6,
)


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def server(request, tmp_path_factory):
    on_postgresql = request.param == "postgresql"
    url = request.getfixturevalue("postgres").new_database() if on_postgresql else None
    server = Server(tmp_path_factory.mktemp("fuzzing") / "data", STUDIES, url).start()
    yield server
    server.kill()
    assert not re.search("Traceback|failed", server.output())


def assert_answered_in_the_protocol(status, reply):
    assert status == 200 or (status < 500 and REASONS[reply["error"]][0] == status), reply


@settings(max_examples=100)
@given(
    path=st.sampled_from(["/api/responses", "/api/studies/children/participants"]),
    body=st.binary() | anything.map(json.dumps) | anything.map(lambda x: f'{{"responses": {x}}}'),
)
@example(path="/api/responses", body=b'{"responses": ["\xff"]}')
def test_any_body(server, path, body):
    visitor = Visitor(server, "children", token="ab" * 16)
    visitor.enrol()
    headers = {"Authorization": f"Bearer {visitor.token}"}
    body = body if isinstance(body, bytes) else body.encode("utf-8", "surrogatepass")
    reply = server.http.request("POST", server.url + path, body=body, headers=headers)
    assert_answered_in_the_protocol(reply.status, reply.json())
    assert visitor.enrol()[1]["saved"] == []


@given(token=st.text(st.characters(min_codepoint=32, max_codepoint=255, exclude_characters="\x7f")))
def test_any_token(server, token):
    assert server.post("/api/responses", {"responses": []}, token)[0] in (401, 404)
    assert server.post("/api/studies/classic/participants", {}, token)[0] in (400, 401)


@settings(max_examples=100)
@given(
    study=st.sampled_from([*STUDIES, "unknown"]),
    body=st.fixed_dictionaries(
        {"consent": st.just(True) | anything},
        optional={
            "params": st.dictionaries(st.sampled_from(["PROLIFIC_PID", "SESSION_ID", "id"]), text)
            | anything,
            "version": numbers,
            "unsent_tokens": st.lists(text | st.just("ab" * 16), max_size=2),
            "left_tokens": st.lists(text | st.just("ab" * 16), max_size=2),
            "device": st.dictionaries(st.sampled_from(["width", "touch", "automated"]), anything),
        },
    ),
)
def test_any_enrolment(server, study, body):
    token, path = secrets.token_hex(16), f"/api/studies/{study}/participants"
    status, reply = server.post(path, body, token)
    assert_answered_in_the_protocol(status, reply)
    assert status != 200 or body["consent"] is True
    is_stored = server.post("/api/responses", {"responses": []}, token)[0] == 200
    assert is_stored == (status == 200)


@st.composite
def nearly_right(draw, steps):
    """A response to a real step, with some of its parts replaced."""
    kind = draw(st.sampled_from(sorted({step["kind"] for step in steps})))
    step = [step for step in steps if step["kind"] == kind][draw(st.sampled_from([0, -1]))]
    objects = st.sampled_from([*step.get("objects", []), *step.get("examples", []), "other"])
    names = st.sampled_from([question["name"] for question in step.get("questions", [])] + ["x"])
    values = anything | objects | st.lists(objects, max_size=4) | st.dictionaries(names, anything)
    parts = {"value": values} | dict.fromkeys(["step", "rt_ms", "away_ms", "gap_ms"], anything)
    changed = draw(st.sampled_from(["value", "value", "value", *parts]))
    return response_to(step) | {changed: draw(parts[changed])}


@pytest.mark.parametrize("study", STUDIES)
def test_any_responses(server, study, tmp_path):
    visitor = Visitor(server, study, {"PROLIFIC_PID": secrets.token_hex(12)})
    steps = visitor.enrol()[1]["steps"]

    @settings(max_examples=25)
    @given(st.lists(nearly_right(steps), min_size=4, max_size=8))
    def send(responses):
        visitor = Visitor(server, study, {"PROLIFIC_PID": secrets.token_hex(12)})
        assert visitor.enrol()[0] == 200
        status, reply = visitor.send(*responses, response_to(visitor.steps[2]))
        assert_answered_in_the_protocol(status, reply)
        if status == 200:
            assert 2 in reply["saved"]
            assert visitor.enrol()[1]["saved"] == sorted(reply["saved"])
        else:
            # Only what is not JSON spoils a whole call.
            assert re.search("NaN|Infinity", json.dumps(responses))
        assert visitor.finish()["completion"]

    send()
    assert_sensible(server.export(tmp_path / "export", "--study", study))


def assert_sensible(export):
    allowed = {
        "rating": r"[1-9]",
        "selected": r"[01]",
        "step": r"\d{1,3}",
        "rt_ms|away_ms|gap_ms": r"\d{0,13}",
    }
    for file in export.glob("*.csv"):
        rows = list(rows_of(file))
        for columns, pattern in allowed.items():
            for column in columns.split("|"):
                cells = {row[column] for row in rows if column in row}
                assert [cell for cell in cells if not re.fullmatch(pattern, cell)] == [], file.name


def test_half_an_emoji_costs_no_answer(server):
    visitor = Visitor(server, "online", {"PROLIFIC_PID": f"id{LONE_SURROGATE}"})
    visitor.enrol()

    def replies(step):
        typed = {
            q["name"]: f"fun {LONE_SURROGATE}" for q in step["questions"] if q["type"] == "text"
        }
        return FITTING["questionnaire"](step) | typed

    assert visitor.finish(questionnaire=replies)["completion"]
