"""Streams pytest's results as the events of common/events.ts. Works with pytest 7 to 9, and under xdist."""

import json
import os
import re

import pytest
from fairgreen_reporting import (
    MAX_TEXT,
    MOVED,
    WHOLE_FILE,
    compared_values,
    described,
    event_writer,
    shown,
    stray_message,
    stray_module,
)

# Taken out of the environment, so that a pytest which the tests start does not report into this run.
EVENTS = os.environ.pop("FAIRGREEN_EVENTS", None)
SELECTION = os.environ.get("FAIRGREEN_SELECTION")


def name_of(nodeid):
    address, bracket, parameters = nodeid.partition("::")[2].partition("[")
    return address.replace("::", " > ") + bracket + parameters


def error_of(excinfo, kind):
    value = excinfo.value
    # pytest wraps a failed import in its own error.
    value = value.__cause__ if isinstance(value, pytest.Collector.CollectError) and value.__cause__ else value
    return described(value, kind, (AssertionError, pytest.fail.Exception))


class Observer:
    """Runs beside the tests, in each xdist worker too. What it adds to a report travels with the report."""

    def __init__(self):
        self.compared = {}
        self.is_last = False

    def pytest_assertrepr_compare(self, op, left, right):
        if op in ("==", "is"):
            self.compared = {"actual": shown(left), "expected": shown(right)}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, nextitem):
        self.is_last = nextitem is None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call):
        report = (yield).get_result()
        if report.failed and call.excinfo and not call.excinfo.errisinstance(pytest.FixtureLookupError):
            error = error_of(call.excinfo, "error")
            values = (self.compared or compared_values(call.excinfo.value)) if error["kind"] == "assertion" else {}
            report.fairgreen_error = {**error, **values}
        if MOVED and call.when == "teardown" and self.is_last:
            report.fairgreen_stray = stray_module()
        self.compared = {}

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items):
        collected = list(items)
        yield
        if SELECTION:
            with open(SELECTION, encoding="utf-8") as source:
                wanted = {(test["file"], test["name"]) for test in json.load(source)}
            # A test that is asked for by name runs, whatever `-k` or `-m` say.
            candidates = dict.fromkeys([*items, *collected])
            items[:] = [item for item in candidates if (str(item.path), name_of(item.nodeid)) in wanted]
        if os.environ.get("FAIRGREEN_REVERSE"):
            items.reverse()


class Reporter:
    def __init__(self, config):
        self.emit = event_writer(EVENTS)
        self.root = str(config.rootpath)
        self.files = {}
        self.cases = {}
        self.load_errors = {}

    def file_of(self, nodeid):
        return self.files.get(nodeid) or os.path.join(self.root, nodeid.partition("::")[0])

    def pytest_itemcollected(self, item):
        self.files[item.nodeid] = str(item.path)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        self.files[collector.nodeid] = str(collector.path)
        if is_file:
            self.emit("file-start", file=str(collector.path))
        outcome = yield
        if is_file and outcome.excinfo is None:
            self.emit("file-end", file=str(collector.path))

    def pytest_exception_interact(self, node, call):
        if isinstance(node, pytest.Collector):
            self.load_errors[node.nodeid] = error_of(call.excinfo, "load")

    def pytest_collectreport(self, report):
        case = {"file": self.file_of(report.nodeid), "name": name_of(report.nodeid) or WHOLE_FILE}
        if report.failed:
            error = self.load_errors.get(report.nodeid) or printed_error(report, "load")
            self.emit("case", case={**case, "status": "failed", "standIn": True, "error": error})
        elif report.skipped:
            self.emit("case", case={**case, "status": "skipped", "skipReason": skip_reason(report)})

    def pytest_runtest_logstart(self, nodeid):
        self.emit("test-start", file=self.file_of(nodeid), name=name_of(nodeid))

    def pytest_runtest_logreport(self, report):
        fresh = {"file": self.file_of(report.nodeid), "name": name_of(report.nodeid), "durationMs": 0}
        case = self.cases.setdefault(report.nodeid, fresh)
        case["durationMs"] += report.duration * 1000
        is_subtest = hasattr(report, "context")
        if report.outcome == "rerun":
            case["flaky"] = True
            case.pop("status", None)
        elif report.failed:
            case["status"] = "failed"
            case.setdefault("error", getattr(report, "fairgreen_error", None) or printed_error(report, "error"))
        elif (report.skipped or report.when == "call") and not is_subtest:
            case.setdefault("status", "skipped" if report.skipped or hasattr(report, "wasxfail") else "passed")
            if case["status"] == "skipped":
                case.setdefault("skipReason", skip_reason(report))
        if getattr(report, "fairgreen_stray", None):
            self.emit("doubt", message=stray_message(report.fairgreen_stray))
        # xdist reports a worker's crash with no phase.
        if report.when not in ("setup", "call") and "status" in case:
            self.emit("case", case=self.cases.pop(report.nodeid))
            self.emit("file-end", file=case["file"])

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session, exitstatus):
        # A plugin such as --stepwise, or pytest.exit(), ended the run before its last test.
        if not (session.shouldstop or session.shouldfail or exitstatus == 2):
            self.emit("end")


def skip_reason(report):
    if hasattr(report, "wasxfail"):
        return f"xfail: {report.wasxfail}"[:MAX_TEXT] if report.wasxfail else "xfail"
    # A skip is told as its file, its line and its words.
    words = report.longrepr[2] if isinstance(report.longrepr, (tuple, list)) else ""
    return re.sub(r"^Skipped(: |$)", "", words)[:MAX_TEXT]


def printed_error(report, kind):
    text = str(report.longrepr)[-MAX_TEXT:]
    marked = [line[1:].strip() for line in text.splitlines() if line.startswith("E ")]
    return {"kind": kind, "message": "\n".join(marked) or text, "stack": text}


def pytest_configure(config):
    config.pluginmanager.register(Observer())
    if EVENTS:
        config.pluginmanager.register(Reporter(config))
