import pytest
from made_up import case, not_ok, run, save, timing


def node(name, cpu=1.0, card=0.1, **machine):
    return run(case(cpu=cpu, gpu=card), case("fft/f32/8", cpu=1.0), name=name, **machine)


def report(program, nodes, style):
    files = [save(program, f"{i}.json", each) for i, each in enumerate(nodes)]
    return program("report", *files, "--format", style).stdout


def ranking(program, *nodes):
    """Each node's name and state, in the table's order."""
    table = report(program, nodes, "fleet").split("\n\n")[0].splitlines()[3:]
    rows = [line.split() for line in table]
    return [(row[1] if row[0].isdigit() else row[0], row[-1]) for row in rows]


def test_nodes_are_ranked_and_one_slow_timing_marks_a_node(gpubench):
    nodes = node("a", card=0.13), node("b", 1.08), node("c", 0.9), node("d"), node("e", 1.01)
    order = [("c", "ok"), ("d", "ok"), ("e", "ok"), ("b", "ok"), ("a", "slow")]
    assert ranking(gpubench, *nodes) == order
    assert "matmul/f32/500 gpu +30.0%" in " ".join(report(gpubench, nodes, "fleet").split())


def test_a_noisy_time_is_not_called_slow(gpubench):
    noisy = node("c", timing(1.2, spread=0.15))
    assert ranking(gpubench, node("a"), node("b"), noisy)[-1] == ("c", "noisy")


def test_faults_come_last(gpubench):
    found = ranking(
        gpubench,
        node("wrong", card=not_ok("wrong")),
        node("cardless", 0.5, not_ok("unavailable"), gpu=None),
        run(case(cpu=1.0, gpu=0.1), name="short", complete=False),
        node("a"),
        node("b"),
    )
    assert found[2:] == [("short", "missing"), ("cardless", "lost-gpu"), ("wrong", "wrong")]


def test_each_kind_of_card_has_its_own_median(gpubench):
    old = [node(name, card=seconds, gpu="Old") for name, seconds in (("x", 1), ("y", 1), ("z", 2))]
    found = ranking(gpubench, *(node(name) for name in "abcd"), *old)
    assert [name for name, state in found if state != "ok"] == ["z"]


def test_other_input_data_is_not_ranked(gpubench):
    nodes = [run(case(checksum=n[0], cpu=t), name=n) for n, t in (("a1", 1), ("a2", 1), ("b", 2))]
    assert ranking(gpubench, *nodes) == [("a1", "ok"), ("a2", "ok"), ("b", "alone")]


@pytest.mark.parametrize("style", ["table", "md", "html", "latex"])
def test_reports_show_the_ranking_for_a_fleet_alone(gpubench, style):
    assert "Fleet ranking" in report(gpubench, [node("a"), node("b"), node("c")], style)
    unlike = [run(case(cpu=1.0), name=name, cpu=name) for name in "abc"]
    for nodes in ([node("a")], [node("a"), node("a")], unlike):
        assert "Fleet ranking" not in report(gpubench, nodes, style)
