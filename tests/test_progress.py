import logging

from legal_nlp import progress


def test_a_log_gets_the_time_left_at_the_pace_since_resuming(monkeypatch, caplog):
    clock = iter([0, 10, 40])
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    with caplog.at_level(logging.INFO, "legal_nlp"), progress.Progress("Training", total=100, done=50) as bar:
        bar.advance(5)
        bar.advance(5)
    assert caplog.messages == ["Training: 60%, 0:02:40 left"]
