"""Runs the recipe in docs/service.md on a free port of the loopback address."""

import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from threading import Thread

import pytest
import uvicorn
from conftest import ROOT

from spacy_icd10 import Certificate


@pytest.fixture(scope="module")
def post():
    (recipe,) = re.findall(r"```py\n(.*?)```", (ROOT / "docs/service.md").read_text("utf-8"), re.S)
    names = {"__name__": "service"}
    exec(recipe, names)
    server = uvicorn.Server(uvicorn.Config(names["app"], log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def post(draft):
            connection = HTTPConnection(*listener.getsockname(), timeout=60)
            connection.request("POST", "/code", json.dumps(draft), {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = response.status, json.load(response)
            connection.close()
            return answer

        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        yield post
        server.should_exit = True
        thread.join()


def test_a_certificate_is_coded(post):
    status, answer = post({"part1": ["Pneumonia", "Lung cancer"], "age": 71})
    assert (status, answer["codes"], answer["underlying_cause"]) == (200, ["J18.9", "C34.9"], "C34.9")
    assert answer["queries"] == []


def test_requests_at_once_get_their_own_answers_while_the_doctor_types(post, coder):
    text = "Cardiac arrest due to metastatic cancer"
    drafts = [{"part1": [text[:length]]} for length in range(len(text) + 1)]
    with ThreadPoolExecutor(4) as pool:
        answers = [answer for _, answer in pool.map(post, drafts)]
    for answer, coding in zip(answers, coder.code([Certificate(**draft) for draft in drafts]), strict=True):
        assert answer["underlying_cause"] == coding.underlying
        assert [(each["key"], each["question"]) for each in answer["queries"]] == list(coding.queries)


@pytest.mark.parametrize(
    "draft", [{"part2": "Zebediah " * 300}, {"part_2": "Zebediah"}, {"part1": "Zebediah"}]
)
def test_a_refusal_does_not_repeat_the_text(post, draft):
    status, answer = post(draft)
    assert status == 422 and answer["faults"][0]["at"] == ["body", *draft]
    assert "Zebediah" not in str(answer)
