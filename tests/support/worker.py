"""A scripted provider for tests; `Sandbox.provider` says what its script holds."""

import json
import os
import sys
import time


def by_default(step, given):
    if step == "analysis":
        covered = {"covered": given["cells"]} if "cells" in given else {}
        return {"findings": [], **covered}
    if step == "grouping":
        same = {}
        for item in given["items"]:
            same.setdefault(item["summary"], []).append(item["sourceItem"])
        return {"groups": [{"sourceItems": ids, "summary": text} for text, ids in same.items()]}
    if step == "reverify":
        return votes(given, "agree")
    if step == "report":
        return {"humanSummary": "The writer's summary."}
    if step == "translation":
        texts = [{**item, "text": f"번역 {item['text']}"} for item in given["texts"]]
        return {"translations": texts}
    sys.exit(f"no script for step {step}")


def votes(given, verdict, **more):
    cast = {"verdict": verdict, "explanation": f"I {verdict}.", **more}
    return {"votes": [{"findingId": f["findingId"], **cast} for f in given["findings"]]}


def main(script_path, calls_path):
    prompt = sys.stdin.buffer.read().decode()
    step, worker = os.environ["OKSTRA_STEP"], os.environ["OKSTRA_WORKER_ID"]
    given = json.loads(prompt.split("<okstra-input>\n")[1].split("\n</okstra-input>")[0])
    attempt = 2 if "\n## Second attempt\n" in prompt else 1
    with open(calls_path, "a") as calls:
        call = {"step": step, "worker": worker, "attempt": attempt, "pid": os.getpid()}
        calls.write(json.dumps(call | {"input": given}) + "\n")
    with open(script_path) as file:
        answer = json.load(file).get(step)
    if isinstance(answer, list):
        answer = answer[min(attempt, len(answer)) - 1]
    if isinstance(answer, dict) and "$code" in answer:
        scope = {"given": given, "prompt": prompt, "votes": votes, "answer": None}
        scope |= {"os": os, "sys": sys, "time": time, "json": json}
        exec(answer["$code"], scope)
        answer = scope["answer"]
    if answer is None:
        answer = by_default(step, given)
    sys.stdout.buffer.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
