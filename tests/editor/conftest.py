import pytest

from tests.dashboard.conftest import desk as desk
from tests.editor.drafting import Draft


@pytest.fixture
def admin(desk):
    return desk("classic")


@pytest.fixture
def draft(admin):
    return Draft.begun(admin, "ours", "online")
