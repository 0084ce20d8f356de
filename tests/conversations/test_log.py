"""Notes fold into the context in the same way whenever they are read, and no damage parts a call from its result."""

import json

from hypothesis import given
from hypothesis import strategies as st

from infer.core.log import Log
from infer.core.messages import Call, calls_of, note, user


def step(log, result, **extra):
    call = Call(f"call{len(log.entries)}", "bash", "{}")
    log.append({"role": "assistant", "content": "", "tool_calls": [call.as_json()]})
    log.append({"role": "tool", "tool_call_id": call.id, "content": result, **extra})


def summarise(log, text, *keeps):
    log.append(note("compaction", text, keeps=[log.name_of(index) for index in keeps], loads=["recall"]))


def texts(log):
    return [message["content"] for message in log.context]


def state(log):
    return json.loads(json.dumps([log.context, log.live, log.kits, log.unanswered, sorted(log.outside)]))


def assert_paired(log):
    waiting = []
    for message in log.context:
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
        else:
            assert not waiting
            waiting = [call.id for call in calls_of(message)]
    assert waiting == [call.id for call in log.unanswered]


def test_a_summary_takes_the_place_of_the_steps_it_hides_and_keeps_their_mark():
    log = Log([user("task")])
    context = log.context
    step(log, "a page", outside="the web")
    step(log, "recent")
    summarise(log, "so far", 0, 3)
    assert texts(log) == ["task", "so far", "", "recent"]
    assert log.context is context
    assert (log.outside, log.context[1]["outside"], log.kits) == (("the web",), ["the web"], ["recall"])


def test_a_mask_drops_text_and_images_from_the_context_but_not_from_the_entry():
    log = Log([user("task")])
    step(log, "long", images=["data:,"], outside="mail")
    log.append(note("mask", texts={log.name_of(2): "gone"}))
    assert texts(log)[-1] == "gone"
    assert "images" not in log.context[-1]
    assert (log.entries[2]["content"], log.outside) == ("long", ("mail",))


def test_a_rewind_undoes_compactions_kits_and_marks_and_can_itself_be_undone():
    log = Log([user("one"), {"role": "assistant", "content": "1"}, user("two", outside="mail")])
    summarise(log, "so far", 2)
    later = state(log)
    log.append(log.rewind_note(2))
    assert (texts(log), log.kits, log.outside, log.turn()) == (["one", "1"], [], (), log.entries[:2])
    log.append(log.rewind_note(4))
    assert state(log) == later


def test_notes_still_name_the_right_entries_after_a_line_is_lost():
    log = Log()
    for at, text in enumerate(["one", "two", "three", "four"]):
        log.append(user(text, time=at + 1))
    log.append(log.rewind_note(3))
    summarise(log, "so far", 2)
    assert texts(Log(log.entries[1:])) == ["so far", "three"]


def test_a_rewind_touches_only_the_entries_that_it_hides():
    class Counted(dict):
        reads = 0

        def __getitem__(self, key):
            Counted.reads += 1
            return super().__getitem__(key)

    log = Log()
    while len(log.entries) < 5000:
        log.append(user("kept"))
        step(log, "regretted")
        log.append(log.rewind_note(len(log.entries) - 2))
    assert texts(Log(map(Counted, log.entries))) == ["kept"] * 1250
    assert Counted.reads < 10 * 5000


ACTIONS = st.lists(
    st.tuples(st.sampled_from(["say", "step", "call", "mask", "summarise", "rewind"]), st.integers(0, 99))
)
JUNK = st.sampled_from([None, 3, "x", [], [[1]], {}, {"a": []}, True])


def played(actions):
    log = Log([user("task")])
    states = [state(Log())]
    for action, number in actions:
        index = number % len(log.entries)
        states += [None] * (len(log.entries) - len(states)) + [state(log)]
        if action == "say":
            log.append(user("more", outside=number % 3 and f"source {number}"))
        elif action == "step":
            step(log, "output")
        elif action == "call":
            log.append({"role": "assistant", "tool_calls": [Call("open", "bash", "").as_json()]})
        elif action == "mask":
            log.append(note("mask", texts={log.name_of(index): "gone"}))
        elif action == "summarise":
            summarise(log, "so far", *range(index, len(log.entries), 2))
        else:
            log.append(log.rewind_note(index))
            assert states[index] in (None, state(log))
    return log


@given(ACTIONS)
def test_a_log_loads_as_it_was_written(actions):
    log = played(actions)
    assert_paired(log)
    assert state(Log(json.loads(json.dumps(log.entries)))) == state(log)


@given(
    ACTIONS,
    st.sets(st.integers(0, 20)),
    st.sampled_from(["keeps", "texts", "before", "loads", "outside", "time", "note"]),
    JUNK,
)
def test_lost_lines_and_edited_notes_never_part_a_call_from_its_result(actions, lost, key, junk):
    entries = [entry | {key: junk} if at % 3 == 0 else entry for at, entry in enumerate(played(actions).entries)]
    assert_paired(Log(entry for at, entry in enumerate(entries) if at not in lost))
