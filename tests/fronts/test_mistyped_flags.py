import pytest


@pytest.mark.parametrize("flag", ["-skills", "-user", "-quiet", "-memory"])
def test_a_long_flag_with_one_dash_is_not_taken_for_a_short_one(infer, model, flag):
    assert f"Did you mean -{flag}?" in infer(flag, "review", "hi", status=2).stderr
    assert not model.requests


def test_only_a_near_flag_is_suggested(infer):
    assert "Did you mean --language?" in infer("--langauge", "hi", status=2).stderr
    assert "Did you mean" not in infer("--interactive", status=2).stderr
