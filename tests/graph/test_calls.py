from tests.graph.memory import build

PYTHON = {
    "shop/__init__.py": "from .pay import *\n",
    "shop/pay.py": """
def charge(): pass
class Base:
    def save(self): pass
    def get(self): pass
class Till(Base):
    def take(self): self.save()
    def save_all(self): super().save()
    def rare_name(self): pass
""",
    "shop/cart.py": """
import requests, shop.pay
from shop import charge as bill, Till
def aliased(): bill()
def dotted(): shop.pay.charge()
def typed(till: Till): till.take()
def made():
    till = Till()
    till.save()
def unknown(thing): thing.rare_name(); thing.get()
def outside(): requests.rare_name(); charge()
def shadowed(bill): bill()
def nested():
    def bill(): pass
    bill()
""",
    "web.js": "function other() { charge(); thing.rare_name() }",
}


def callees(graph, path):
    return sorted(f"{e.caller} {e.kind} {e.to}::{e.callee.name}" for e in graph.callees(path).edges)


def callers(graph, path, name):
    return [f"{edge.path}::{edge.caller}" for edge in graph.callers(path, name).edges]


def test_python(tmp_path):
    graph = build(tmp_path, PYTHON)
    assert callees(graph, "shop/cart.py") == [
        "aliased resolved shop/pay.py::charge",
        "dotted resolved shop/pay.py::charge",
        "made resolved shop/pay.py::Base.save",
        "made resolved shop/pay.py::Till",
        "nested resolved shop/cart.py::nested.bill",
        "typed resolved shop/pay.py::Till.take",
        "unknown guessed shop/pay.py::Till.rare_name",
    ]
    assert callees(graph, "web.js") == []
    assert callers(graph, "shop/pay.py", "charge") == ["shop/cart.py::aliased", "shop/cart.py::dotted"]
    assert callers(graph, "shop/pay.py", "Base.save") == [
        "shop/cart.py::made",
        "shop/pay.py::Till.take",
        "shop/pay.py::Till.save_all",
    ]
    assert [edge.line for edge in graph.callees("shop/pay.py", "Till").edges] == [7, 8]


def test_javascript(tmp_path):
    files = {
        "lib/index.ts": 'export * from "./till"; export { default as Box } from "./box"',
        "lib/till.ts": "export class Till { take() {} }",
        "lib/box.tsx": "export default function Box() {}",
        "old.js": "module.exports = function legacy() {}",
        "app.tsx": """
import * as lib from "./lib";
import { Till, Box } from "./lib";
import Renamed from "./lib/box";
const old = require("./old");
class App {
  constructor(private till: Till) { new lib.Till() }
  pay() { this.till.take(); old() }
  draw() { return <Box><div/></Box> }
  again() { return <Renamed/> }
}
""",
    }
    graph = build(tmp_path, files)
    assert callees(graph, "app.tsx") == [
        "App.again resolved lib/box.tsx::Box",
        "App.constructor resolved lib/till.ts::Till",
        "App.draw resolved lib/box.tsx::Box",
        "App.pay resolved lib/till.ts::Till.take",
        "App.pay resolved old.js::legacy",
    ]
    assert callers(graph, "lib/box.tsx", "Box") == ["app.tsx::App.draw", "app.tsx::App.again"]
    assert callers(graph, "old.js", "legacy") == ["app.tsx::App.pay"]


def test_making_an_object_calls_its_constructor(tmp_path):
    source = (
        "class A:\n def __init__(self): pass\nclass B(A):\n def __init__(self): super().__init__()\ndef make(): A()"
    )
    assert callers(build(tmp_path, {"a.py": source}), "a.py", "A.__init__") == ["a.py::B.__init__", "a.py::make"]


def test_go(tmp_path):
    files = {
        "go.mod": "module shop\n",
        "pay/till.go": "package pay\ntype Till struct{}\nfunc New() {}\n",
        "pay/take.go": "package pay\nfunc (t *Till) Take() { New(); t.Give() }\n",
        "pay/give.go": "package pay\nfunc (t *Till) Give() {}\n",
        "main.go": 'package main\nimport "shop/pay"\nfunc run(till *pay.Till) { pay.New(); till.Take() }\n',
    }
    graph = build(tmp_path, files)
    assert callees(graph, "main.go") == ["run resolved pay/take.go::Till.Take", "run resolved pay/till.go::New"]
    assert callees(graph, "pay/take.go") == [
        "Till.Take resolved pay/give.go::Till.Give",
        "Till.Take resolved pay/till.go::New",
    ]


def test_limited_effort_looks_at_importers_first_and_says_so(tmp_path):
    files = {f"a{number}.py": "thing.run()" for number in range(5)}
    graph = build(tmp_path, files | {"lib.py": "def run(): pass", "z.py": "from lib import run\nrun()"})
    edges, complete, _ = graph.callers("lib.py", "run", effort=2)
    assert ([edge.path for edge in edges], complete) == (["z.py"], False)
    assert graph.callers("lib.py", "run", effort=6).complete


def test_circles_and_long_chains_end(tmp_path):
    chain = "".join(f"class C{number}(C{number + 1}): pass\n" for number in range(2000))
    files = {"a.py": "from b import *\nf()\nclass A(A):\n def g(self): self.h()", "b.py": "from a import *"}
    graph = build(tmp_path, files | {"c.py": chain + "C0.missing()\ndef f(): pass"})
    assert callees(graph, "a.py") == callees(graph, "c.py") == []
