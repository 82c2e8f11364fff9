"""The table of fields agrees with the schema and the types, and twins stay twins."""

import pytest

from sidegraph.model import identity
from sidegraph.model.fields import FIELDS, fields_of
from sidegraph.model.records import Draft, Record, StoredRecord
from sidegraph.model.terms import KINDS
from sidegraph.store.schema import schema, validation_error

EXAMPLES = {"ids": ["0" * 16], "globs": ["a/**"], "words": ["a"], "targets": [{"kind": "file", "path": "a.py"}]}
EXAMPLES["triggers"] = [{"runs": "make clean"}]
STAMP = {"format": 1, "author": {"kind": "person", "name": ""}, "date": "2025-01-01", "created": "2025-01-01T00:00:00Z"}


def test_the_table_the_types_and_the_schema_name_the_same_fields():
    names = {field.name for field in FIELDS}
    assert set(Draft.__annotations__) == names | {"kind", "scope", "facts"}
    assert set(StoredRecord.__annotations__) == set(schema("record")["properties"])
    assert names <= StoredRecord.__annotations__.keys() & Record.__annotations__.keys()


@pytest.mark.parametrize("kind", KINDS)
def test_the_schema_takes_each_shape_and_requires_what_the_table_requires(kind):
    fields = [field for field in fields_of(kind) if field.shape != "rule"]
    whole = STAMP | {"kind": kind} | {field.name: EXAMPLES.get(field.shape, "word") for field in fields}
    assert validation_error("record", whole) == ""
    for field in fields:
        without = {name: value for name, value in whole.items() if name != field.name}
        assert bool(validation_error("record", without)) == field.required, field.name


@pytest.mark.parametrize("field", FIELDS, ids=lambda field: field.name)
def test_only_a_field_of_identity_tells_twins_apart(field):
    record = {"kind": field.kinds[0]}
    assert (identity.exact_key(record | {field.name: "x"}) != identity.exact_key(record)) == field.identity


def test_the_key_of_a_stored_record_never_changes():
    names = "kind title statement slug summary context choice rejected consequences source document rule parent paths"
    assert identity.exact_key({name: name for name in [*names.split(), "supports", "session"]}) == "16b4e439dcfe71e0"
