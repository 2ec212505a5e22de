"""Go in the code graph."""

from support.code_project import MemoryProject

STORE = """
    package store

    // Store keeps rows.
    type Store struct { Row *Row; rows []*Row }
    type Row struct{}
    type Saver interface { Save() error }

    func Open() (*Store, error) { return &Store{}, nil }
    func (s *Store) Save() error { return nil }
    func (s *Store) Rows() []*Row { return s.rows }
    func (r Row) Save() error { return nil }
"""
OPEN, SAVE, ROW_SAVE = (f"store/store.go::{name}" for name in ("Open", "Store.Save", "Row.Save"))


def shop(files):
    return MemoryProject({"go.mod": "module example.com/shop\r\n", "store/store.go": STORE, **files})


def called_by(body, parameters="", imports='"example.com/shop/store"'):
    source = f"package main\nimport {imports}\nfunc run({parameters}) {{\n{body}\n}}\n"
    return shop({"main.go": source}).targets("main.go::run")


def test_symbols_have_kinds_signatures_and_comments():
    more = "package store\nconst (\nA = iota\nB\n)\nvar c, d = 1, 2\nvar _ = 3\nfunc f() { var local = 1 }\n"
    symbols = shop({"store/more.go": more}).symbols()
    assert {name.partition("::")[2]: symbol.kind for name, symbol in symbols.items()} == {
        **dict.fromkeys("ABcd", "variable"),
        **dict.fromkeys(["Saver.Save", "Store.Save", "Store.Rows", "Row.Save"], "method"),
        "f": "function",
        "Open": "function",
        "Store": "struct",
        "Row": "struct",
        "Saver": "interface",
    }
    assert symbols[OPEN].signature == "func Open() (*Store, error)"
    assert symbols["store/store.go::Store"].doc == "Store keeps rows."


def test_imports_lead_through_go_mod_under_any_name():
    assert called_by("store.Open()") == {OPEN}
    assert called_by("db.Open()", imports='db "example.com/shop/store"') == {OPEN}
    assert called_by("Open()", imports='. "example.com/shop/store"') == {OPEN}
    assert called_by("store.Open()", imports='"example.com/other/store"') == set()


def test_receivers_are_typed_by_declaration_construction_and_result():
    assert called_by("s.Save()", "a, s *store.Store") == {SAVE}
    assert called_by("s := &store.Store{}; s.Save()") == {SAVE}
    assert called_by("s := new(store.Store); s.Save()") == {SAVE}
    assert called_by("var s store.Store; s.Row.Save()") == {ROW_SAVE}
    assert called_by("var s = store.Store{}; s.Save()") == {SAVE}
    assert called_by("s, err := store.Open(); s.Save()") == {OPEN, SAVE}
    assert called_by("s, err := store.Open(); err.Save()") == {OPEN}
    assert called_by("x.(*store.Row).Save()", "x any") == {ROW_SAVE}
    assert called_by("s.Save()", "s store.Saver") == {"store/store.go::Saver.Save"}


def test_items_of_slices_and_maps_are_typed_but_keys_are_not():
    assert called_by("for _, r := range rows { r.Save() }", "rows []*store.Row") == {ROW_SAVE}
    assert called_by('rows["a"].Save()', "rows map[string]store.Row") == {ROW_SAVE}
    assert called_by("for k := range rows { k.Save() }", "rows map[Key]store.Row") == set()


def test_a_local_hides_a_name_only_after_its_declaration():
    assert called_by("store, _ := store.Open(); store.Save()") == {OPEN, SAVE}
    assert called_by("if s := outside(); s.Save() != nil {}", "s *store.Store") == set()
    assert called_by("if s := outside(); ok {}; s.Save()", "s *store.Store") == {SAVE}
    assert called_by("switch s := s.(type) { case File: s.Save() }", "s store.Saver") == set()


def test_a_package_spans_its_files_and_embedding_promotes_methods():
    project = shop({
        "store/cache.go": "package store\ntype Cache struct { *Store }\ntype Copy Store\n",
        "store/flush.go": "package store\nfunc (c *Cache) Flush() { c.Save(); c.Store.Rows() }\n",
        "store/use.go": "package store\nfunc use(c Cache, d Copy) { c.Flush(); d.Save(); Open() }\n",
    })  # fmt: skip
    assert project.targets("store/flush.go::Cache.Flush") == {SAVE, "store/store.go::Store.Rows"}
    assert project.targets("store/use.go::use") == {"store/flush.go::Cache.Flush", OPEN}
    assert project.edges("extends") == {("store/cache.go::Cache", "store/store.go::Store")}


def test_test_packages_and_platforms_keep_their_own_names():
    project = shop({
        "store/a_test.go": "package store_test\nfunc Open() {}\n",
        "store/b_test.go": "package store_test\nfunc outer() { Open() }\n",
        "store/c_test.go": "package store\nfunc inner() { Open() }\n",
        "store/lock_linux.go": "package store\nfunc lock() {}\n",
        "store/lock_windows.go": "package store\nfunc lock() {}\n",
        "store/use_windows.go": "package store\nfunc use() { lock() }\n",
    })  # fmt: skip
    assert project.edges() == {
        ("store/b_test.go::outer", "store/a_test.go::Open"),
        ("store/c_test.go::inner", OPEN),
        ("store/use_windows.go::use", "store/lock_windows.go::lock"),
    }


def test_of_tagged_variants_the_one_built_without_tags_is_called():
    project = shop({
        "codec/fast.go": "//go:build fast && (linux || darwin)\n\npackage codec\nfunc Read() {}\n",
        "codec/plain.go": "//go:build !(fast && linux)\n\npackage codec\nfunc Read() {}\n",
        "codec/use.go": "package codec\nfunc use() { Read() }\n",
        "main.go": 'package main\nimport "example.com/shop/codec"\nfunc main() { codec.Read() }\n',
    })  # fmt: skip
    assert project.edges() == {
        (origin, "codec/plain.go::Read") for origin in ("codec/use.go::use", "main.go::main")
    }


def test_type_parameters_and_outside_types_are_not_the_package_s():
    source = """
        package store
        import "database/sql"
        func each[Row Saver](r Row) { r.Save() }
        func scan(r *sql.Row) { r.Save(); each[int](1) }
    """
    project = shop({"store/each.go": source})
    assert project.targets("store/each.go::each") == {"store/store.go::Saver.Save"}
    assert project.targets("store/each.go::scan") == {"store/each.go::each"}
    assert project.targets("store/each.go::scan", "references") == set()


def test_formatting_keeps_a_fingerprint_and_an_edit_changes_it():
    def fingerprint(body):
        return MemoryProject({"a.go": f"package a\nfunc f() {{{body}}}\n"}).symbols()["a.go::f"].fingerprint

    assert fingerprint("g(1, 2); h()") == fingerprint("\n\tg(\n\t\t1, // one\n\t\t2,\n\t)\n\n\th()\n")
    assert fingerprint('g("a b")') != fingerprint('g("a  b")')
