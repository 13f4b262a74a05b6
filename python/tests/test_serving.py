"""`predict MODEL -` as a server. A missing answer would block, so a timer ends the command."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest


@pytest.fixture(scope="module")
def model(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("serving")
    (folder / "t.csv").write_text("id,age,share,ranking\na,20,10%,x>y\nb,60,80%,y>x\n")
    command(
        "fit", folder / "t.csv", "--id=id", "--method=lwd", "--neighbors=1", "-o", folder / "m.lrk"
    )
    return folder / "m.lrk"


@contextmanager
def serving(model, *flags, code=0):
    line = [sys.executable, "-m", "labelrank", "predict", model, "-", *flags]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        (timer := threading.Timer(60, server.kill)).start()

        def ask(text, n_lines=1):
            server.stdin.write(text if isinstance(text, bytes) else text.encode())
            server.stdin.flush()
            return [server.stdout.readline().decode().strip() for _ in range(n_lines)][-1]

        try:
            yield ask
            server.stdin.close()
            assert (server.stdout.read(), server.wait()) == (b"", code)
        finally:
            timer.cancel()
            server.kill()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\n\n"])
def test_each_csv_row_is_answered_before_the_next_is_sent(model, end):
    with serving(model) as ask:
        assert ask(f"id,age,share{end}p,25,15%{end}", 2) == "p,x>y"
        assert ask(f"q,65,70%{end}r,2") == "q,y>x"
        assert ask(f"1,5%{end}") == "r,x>y"


def test_each_json_line_is_answered_before_the_next_is_sent(model):
    with serving(model, "--json-lines") as ask:
        for age, first in (25, "x"), (65, "y"), (21, "x"):
            answer = ask(json.dumps({"id": age, "age": age, "share": None}) + "\n")
            assert json.loads(answer)["order"][0] == first


def test_a_bad_csv_row_gets_an_error_of_its_own(model):
    with serving(model, "--keep-going", code=1) as ask:
        assert 'line 2, column ""age""' in ask("id,age,share\np,old,15%\n", 2)
        assert "line 3" in ask("p,1\n")
        assert "line 4" in ask(b"p,\xff,1\n")
        assert ask("q,65,70%\n") == "q,y>x,"
        assert "line 6" in ask("r,1,2,3\n")


def test_a_bad_json_line_gets_an_error_of_its_own(model):
    with serving(model, "--keep-going", "--json-lines", code=1) as ask:
        for number, line in enumerate(
            ['{"age": 3', "hello", '{"age": "old"}', '{"Age2": 1}', "}"], 1
        ):
            assert f"line {number}" in json.loads(ask(line + "\n"))["error"]
        assert json.loads(ask('{"age": 65, "share": "70%"}\n'))["order"] == ["y", "x"]


def test_every_csv_line_gets_one_answer(model):
    with serving(model, "--keep-going", code=1) as ask:
        assert ask("id,age,share\nTotal,25,15%\n", 2) == "Total,x>y,"
        assert "header again" in ask("id,age,share\n")
        assert "never closes" in ask('p,"25,1%\n')
        assert ask("q,65,70%,\n") == "q,y>x,"
        assert ask(",,\n")


def test_ids_and_keys_in_another_case_are_read_after_a_bad_first_record(model):
    with serving(model, "--keep-going", "--json-lines", code=1) as ask:
        assert "error" in json.loads(ask('{"age": 3\n'))
        answer = json.loads(ask('{"id": "q", "Age": 65, "share": "70%"}\n'))
        assert (answer["id"], answer["order"]) == ("q", ["y", "x"])


def test_a_named_file_may_have_a_title_when_it_keeps_going(model, tmp_path):
    (path := tmp_path / "new.csv").write_bytes(
        b"Cases\nid,age,share\np,25,5%\n\xff,1,1\nq,65,70%\n"
    )
    line = [sys.executable, "-m", "labelrank", "predict", model, path, "--keep-going"]
    _, first, second, third = subprocess.run(
        line, capture_output=True, text=True
    ).stdout.splitlines()
    assert (first, "line 4" in second, third) == ("p,x>y,", True, "q,y>x,")
