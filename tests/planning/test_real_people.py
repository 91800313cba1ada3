"""Planned power is real power. benchmarks/planning.py has further cases."""

from tests.support.real_power import cases, gaps

WITHIN_FIVE_POINTS = (
    "online --effect 1.27: one-first",
    "online --effect 0.53: everyone",
    "online --effect 1.43: experiment 7",
    "sampling: those kept",
)


def test_planned_power_is_that_of_resampled_real_people(shared):
    by_name = {case.name: case for case in cases(shared)}
    for name in WITHIN_FIVE_POINTS:
        assert max(map(abs, gaps(by_name[name])[1])) < 0.05, name
    # Here one more person adds several points of power.
    planned, real = gaps(by_name["contrast, 4 trials each: none and named"])[0]
    assert real <= planned <= real + 1
