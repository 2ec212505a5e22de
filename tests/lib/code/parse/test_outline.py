import gc

import pytest

from memlib.code.parse.parser import parse_file

SOURCES = {
    "shop.py": b"class Cart:\n    def add(self, item):\n        total = item.price()\n        return total\n",
    "shop.ts": b"export class Cart { add(item) { var total = item.price(); return () => total } }",
    "shop.rs": b"struct Cart; impl Cart { fn add(&self) { let total = price(); total.show() } }",
}


@pytest.mark.parametrize("path", SOURCES)
def test_parsing_leaves_nothing_for_the_collector_which_is_off_while_indexing(path):
    parse_file(path, SOURCES[path])  # loads the grammar
    gc.collect()
    gc.disable()
    try:
        assert parse_file(path, SOURCES[path], exact=False).definitions
        assert gc.collect() == 0
    finally:
        gc.enable()
