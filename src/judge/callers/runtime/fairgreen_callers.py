"""Notes which test files run a changed function, as protocol.ts describes. Without its variable it does nothing."""

import ast
import builtins
import importlib.machinery
import json
import os
import sys

FOLDER = os.environ.get("FAIRGREEN_CALLERS") if hasattr(sys, "addaudithook") else None
STARTS_A_PROGRAM = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork"}
HEARD = STARTS_A_PROGRAM | {"open", "exec"}
MARK = "__fairgreen_called__"
MAX_EARLY_CALLS = 1000

# Tests may patch these.
write, dumps, frame_at, normpath = os.write, json.dumps, sys._getframe, os.path.normpath


class State:
    test = None
    has_called = False
    early_calls = 0
    # The code that was compiled here, and whether that is going on.
    marked = []
    is_marking = False
    logged = set()


def log(type, **fields):
    line = dumps({"type": type, "test": State.test, "isTold": State.test is not None, **fields}) + "\n"
    if line not in State.logged:
        State.logged.add(line)
        write(LOG, line.encode())


def own_file(path):
    if not isinstance(path, str) or "site-packages" in path:
        return None
    path = normpath(path if path.startswith("/") else f"{START}/{path}")
    return path[len(ROOT) :] if path.startswith(ROOT) else None


def turn_to(path):
    """Tells whose turn it is, and returns whose it was. None is nobody's."""
    if not FOLDER:
        return None
    last = State.test and ROOT + State.test
    State.test, State.has_called = own_file(path), False
    log("turn")
    return last


def project_stack():
    stack, frame = [], frame_at(1)
    while frame:
        code = frame.f_code
        file = not code.co_filename.startswith("<") and own_file(code.co_filename)
        # A script such as manage.py is the runner.
        if file and frame.f_back:
            stack.append([file, frame.f_lineno or 0, code.co_name == "<module>"])
        frame = frame.f_back
    return stack


def called():
    if State.has_called:
        return
    # In a test's turn one call tells enough. Outside one, each may be another file's.
    State.early_calls += State.test is None
    State.has_called = State.test is not None or State.early_calls > MAX_EARLY_CALLS
    # A call that is nobody's counts for all tests.
    log("call", stack=[] if State.has_called and State.test is None else project_stack())


def may_have_called():
    """Another program may run the change, and so may whoever reads its file."""
    stack = project_stack()
    if stack or State.test:
        log("start", stack=stack)


def mark(tree, functions):
    """Starts each function on these lines with a call, on a line that it has already. False if one is not there."""
    missing = {tuple(lines) for lines in functions}
    for node in ast.walk(tree):
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            continue
        own = {(first, last) for first, last in functions if first <= node.lineno <= last}
        if not own:
            continue
        missing -= own
        call = ast.Call(ast.Name(MARK, ast.Load()), [], [])
        if isinstance(node, ast.Lambda):
            node.body = ast.copy_location(ast.BoolOp(ast.Or(), [call, node.body]), node.body)
            continue
        at = 0 if ast.get_docstring(node) is None else 1
        beside = node.body[min(at, len(node.body) - 1)]
        # A statement that only declares has no line of its own to be covered.
        if at == len(node.body) or isinstance(beside, (ast.Global, ast.Nonlocal)):
            beside = node
        statement = ast.Expr(call)
        statement.lineno = statement.end_lineno = min(part.lineno for part in [beside, *getattr(beside, "decorator_list", [])])
        statement.col_offset = statement.end_col_offset = 0
        node.body.insert(at, statement)
    ast.fix_missing_locations(tree)
    return not missing


def watch_imports():
    loader = importlib.machinery.SourceFileLoader
    usual = loader.get_code

    def get_code(self, name):
        file = own_file(self.path)
        if file not in FUNCTIONS or type(self) is not loader:
            return usual(self, name)
        State.is_marking = True
        try:
            tree = ast.parse(self.get_data(self.path), self.path)
            log("loaded" if mark(tree, FUNCTIONS[file]) else "blind", file=file)
            State.marked.append(compile(tree, self.path, "exec", dont_inherit=True))
            return State.marked[-1]
        except SyntaxError:
            return usual(self, name)
        finally:
            State.is_marking = False

    loader.get_code = get_code
    for module in list(sys.modules.values()):
        # Lazy modules run code on attribute access.
        path = isinstance(module, type(sys)) and object.__getattribute__(module, "__dict__").get("__file__")
        if own_file(path) in FUNCTIONS:
            log("blind", file=own_file(path))


def audit(event, args):
    if event not in HEARD or State.is_marking:
        return
    if event in STARTS_A_PROGRAM:
        return may_have_called()
    path = getattr(args[0], "co_filename", "") if event == "exec" else str(args[0])
    # What a module works out as it loads is kept for other tests.
    if event == "exec" and path.endswith(".py") and own_file(path):
        State.has_called = False
    if not path.endswith(NAMES) or own_file(path) not in FUNCTIONS:
        return
    if event == "open":
        may_have_called()
    elif not any(args[0] is code for code in State.marked):
        log("blind", file=own_file(path))


def watch_workers():
    """multiprocessing starts its interpreters past the audit hook."""
    import _posixsubprocess

    usual = _posixsubprocess.fork_exec
    _posixsubprocess.fork_exec = lambda *args: may_have_called() or usual(*args)


if FOLDER:
    with open(os.path.join(FOLDER, "plan.json"), encoding="utf-8") as source:
        PLAN = json.load(source)
    START, ROOT, FUNCTIONS = os.getcwd(), os.path.join(PLAN["root"], ""), PLAN["functions"]
    NAMES = tuple(os.path.basename(file) for file in FUNCTIONS)
    LOG = os.open(os.path.join(FOLDER, "log.jsonl"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    setattr(builtins, MARK, called)
    watch_imports()
    watch_workers()
    sys.addaudithook(audit)
