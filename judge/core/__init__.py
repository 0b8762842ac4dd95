"""The rules of judging, with no I/O: problems, dialogues, facts and verdicts."""
