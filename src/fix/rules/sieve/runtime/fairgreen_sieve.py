"""Imported by the rewritten source and tests of a sieve's run. It speaks the JSON of protocol.ts."""

import functools
import inspect
import json
import os
import resource
import signal
import threading
import uuid

FOLDER = os.environ["FAIRGREEN_SIEVE"]
with open(os.path.join(FOLDER, "plan.json"), encoding="utf-8") as plan_file:
    PLAN = json.load(plan_file)
# Opened now, since a test may mock `open`.
LOG = os.open(os.path.join(FOLDER, "trials.jsonl"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
FAILED = 1

site = version = None
hits = {}
# The positions that an earlier test has failed.
failed = set()


def is_switched(reached):
    hits[reached] = hits.get(reached, 0) + 1
    return reached == site


def log(entry):
    os.write(LOG, (json.dumps(entry) + "\n").encode())


def run_in_child(entry, chosen, test, strays):
    """Never returns. What the trial does to the program's state goes with the child."""
    global site, version

    def end(failure):
        log({**entry, "ending": {"failure": failure, "hits": hits, "strays": strays}})
        os._exit(0 if failure is None else FAILED)

    if chosen:
        site, version = chosen["site"], chosen["version"]
    seconds = PLAN["limitMs"] / 1000
    signal.signal(signal.SIGPROF, lambda *_: end("looped"))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    # Compiled code does not stop for a handler.
    resource.setrlimit(resource.RLIMIT_CPU, (int(seconds) + 1,) * 2)
    try:
        test()
    except BaseException as error:
        in_test = error.__traceback__.tb_next
        end(f"{type(error).__name__} at {in_test and in_test.tb_lineno}")
    end(None)


def repeat(test):
    """Runs a test once for each trial, with the fixtures that it was given."""
    if inspect.iscoroutinefunction(test) or inspect.isgeneratorfunction(test):
        return test

    @functools.wraps(test)
    def repeated(*args, **kwargs):
        # A child has no threads, and would fail for want of them.
        if threading.active_count() > 1:
            return
        series = uuid.uuid4().hex
        # The fixtures ran these once, and with no correction.
        strays = list(hits)
        hits.clear()
        for position, chosen in enumerate(PLAN["order"]):
            if position in failed:
                continue
            entry = {"series": series, "position": position}
            log(entry)
            child = os.fork()
            if child == 0:
                try:
                    run_in_child(entry, chosen, functools.partial(test, *args, **kwargs), strays)
                finally:
                    os._exit(2)
            status = os.waitpid(child, 0)[1]
            if chosen and os.WIFEXITED(status) and os.WEXITSTATUS(status) == FAILED:
                failed.add(position)

    return repeated
