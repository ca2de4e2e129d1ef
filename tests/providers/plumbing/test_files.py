"""Transcripts and notes cost bounded memory and disk."""

import os
import tracemalloc

from axiowl.providers.plumbing import hook_notes, jsonl


def test_a_damaged_stretch_with_no_line_end_is_skipped_without_being_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonl, "LONGEST_LINE", 1 << 16)
    file, mark = tmp_path / "transcript.jsonl", {}
    file.write_bytes(b'{"n": 1}\n' + bytes(8 << 20) + b'\n{"n": 2}\n')
    tracemalloc.start()
    try:
        rows = list(jsonl.new_rows(file, mark))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (rows, mark["offset"]) == ([{"n": 1}, {"n": 2}], file.stat().st_size)
    assert peak < 4 << 20


def test_a_new_note_clears_away_those_of_sessions_long_gone():
    for name in ("gone", "recent"):
        hook_notes.leave("prompts", name)
    os.utime(hook_notes.folder("prompts") / "gone", (1, 1))
    hook_notes.leave("prompts", "new")
    assert {note.name for note in hook_notes.folder("prompts").iterdir()} == {"recent", "new"}
