"""Rust in the code graph."""

from support.code_project import MemoryProject

STORE = """
    /// Keeps rows.
    #[derive(Debug)]
    pub struct Store { row: Row }
    pub struct Row;
    pub struct Pair(pub Store, pub Row);
    pub trait Save { fn save(&self); fn twice(&self) { self.save() } }

    impl Store {
        pub fn new() -> Self { Store { row: Row } }
        pub fn open() -> io::Result<Store> { Ok(Self::new()) }
        pub fn row(&self) -> &Row { &self.row }
        pub fn map(&self) {}
    }
    impl Row { pub fn map(&self) {} }
    impl Save for Row { fn save(&self) {} }
"""
NEW, OPEN, ROW, MAP, ROW_MAP = (
    f"src/store.rs::{name}" for name in ("Store.new", "Store.open", "Store.row", "Store.map", "Row.map")
)


def shop(files):
    return MemoryProject(
        {
            "Cargo.toml": '[package]\nname = "my-shop"\n[dependencies]\nlog = "1"\n',
            "src/lib.rs": "mod store; mod app; pub use store::Store;",
            "src/store.rs": STORE,
            **files,
        }
    )


def called_by(body, parameters="", uses="use crate::store::*;"):
    return shop({"src/app.rs": f"{uses}\nfn run({parameters}) {{ {body} }}"}).targets("src/app.rs::run")


def test_symbols_have_kinds_signatures_and_comments():
    symbols = shop({}).symbols()
    assert {name.partition("::")[2]: symbol.kind for name, symbol in symbols.items()} == {
        **dict.fromkeys(["Store", "Row", "Pair"], "struct"),
        **dict.fromkeys("Store.new Store.open Store.row Store.map Row.map Row.save".split(), "method"),
        "Save": "trait",
        "Save.save": "method",
        "Save.twice": "method",
    }
    assert symbols[OPEN].signature == "pub fn open() -> io::Result<Store>"
    assert symbols["src/store.rs::Store"].doc == "Keeps rows."


def test_paths_lead_through_uses_aliases_and_re_exports():
    assert called_by("Store::new()") == {NEW}
    assert called_by("crate::Store::new()", uses="") == {NEW}
    assert called_by("S::new()", uses="use super::{store::{Row, Store as S}};") == {NEW}
    assert called_by("store::Store::new()", uses="use crate::store::{self};") == {NEW}
    assert called_by("Store::new()", uses="use outside::Store;") == set()


def test_receivers_are_typed_by_declaration_construction_and_result():
    assert called_by("s.map()", "s: &'a mut Store") == {MAP}
    assert called_by("s.map()", "s: Arc<Box<Store>>") == {MAP}
    assert called_by("let mut s = Store { row }; s.map()") == {MAP}
    assert called_by("Store::new().row().map()") == {NEW, ROW, ROW_MAP}
    assert called_by("p.1.map()", "p: Pair") == {ROW_MAP}


def test_a_field_is_not_the_method_of_its_name():
    assert called_by("s.row.map()", "s: Store") == {ROW_MAP}


def test_a_result_or_an_option_is_not_what_it_holds():
    assert called_by("Store::open().map(f)") == {OPEN}
    assert called_by("Store::open()?.map()") == {OPEN, MAP}
    assert called_by("s.as_ref().unwrap().map()", "s: Option<Store>") == {MAP}
    assert called_by("if let Some(s) = s { s.map() }", "s: Option<Store>") == {MAP}
    assert called_by("match s { Ok(s) => s.map(), Err(s) => s.row() }", "s: Result<Store, E>") == {MAP}
    assert called_by("for r in rows.iter() { r.map() }", "rows: &[Row]") == {ROW_MAP}


def test_a_name_means_its_latest_binding():
    assert called_by("let s: Store = x; let s = s.row(); s.map()") == {ROW, ROW_MAP}
    assert called_by("let (a, s) = x; s.map()", "s: Store") == set()
    assert called_by("x.each(|s| s.map())", "s: Store") == set()
    assert called_by("match x { A { s, .. } => s.map(), _ => s.row() }", "s: Store") == {ROW}


def test_traits_give_their_methods_to_types_objects_and_type_parameters():
    assert called_by("r.twice()", "r: Row") == {"src/store.rs::Save.twice"}
    assert called_by("r.save()", "r: &dyn Save") == {"src/store.rs::Save.save"}
    project = shop(
        {"src/app.rs": "use crate::store::*; impl<Row: Save> A<Row> { fn f(r: Row) { r.save() } }"}
    )
    assert project.targets("src/app.rs::A.f") == {"src/store.rs::Save.save"}
    assert project.edges("extends") == {("src/store.rs::Row", "src/store.rs::Save")}


def test_methods_may_be_in_another_file_and_never_pass_for_functions():
    source = """
        use crate::Store;
        impl Store { fn more(&self) { self.map() } }
        impl Tidy for (A, B) { fn tidy() {} }
        fn run(s: Store) { s.more(); tidy() }
    """
    project = shop({"src/app.rs": source})
    assert project.targets("src/app.rs::Store.more") == {MAP}
    assert project.targets("src/app.rs::run") == {"src/app.rs::Store.more"}


def test_super_in_an_inline_module_is_its_own_file():
    project = shop({
        "src/lib.rs": "mod app; fn f() {}",
        "src/app.rs": "fn f() {} mod tests { fn near() { super::f() } fn far() { super::super::f() } }",
    })  # fmt: skip
    assert project.targets("src/app.rs::tests.near") == {"src/app.rs::f"}
    assert project.targets("src/app.rs::tests.far") == {"src/lib.rs::f"}


def test_modules_are_found_wherever_cargo_puts_them():
    project = shop({
        "src/lib.rs": 'mod parse; pub use parse::parse; #[path = "x/y.rs"] mod z; fn f() { z::y(); log::on() }',
        "src/parse/mod.rs": "pub fn parse() {}",
        "src/x/y.rs": "pub fn y() {}",
        "src/main.rs": "mod log; fn f() { my_shop::parse() }",
        "src/log.rs": "pub fn on() { crate::f() }",
        "tests/a.rs": "mod common; fn a() { common::start() }",
        "tests/common/mod.rs": "pub fn start() {}",
        "cli/Cargo.toml": '[package]\nname = "cli"\n[dependencies]\nshop = { path = "..", package = "my-shop" }',
        "cli/src/main.rs": "fn main() { shop::parse() }",
        "src/store.rs": "",
    })  # fmt: skip
    assert project.edges() == {
        ("src/lib.rs::f", "src/x/y.rs::y"),
        ("src/main.rs::f", "src/parse/mod.rs::parse"),
        ("src/log.rs::on", "src/main.rs::f"),
        ("tests/a.rs::a", "tests/common/mod.rs::start"),
        ("cli/src/main.rs::main", "src/parse/mod.rs::parse"),
    }


def test_calls_are_read_in_macros_that_take_expressions():
    assert called_by("assert_eq!(Store::open()?.row.map(), vec![s.row()])", "s: Store") == {
        OPEN,
        ROW_MAP,
        ROW,
    }
    assert called_by("assert!(x.all(|s| s.map()))", "s: Store") == set()
    assert called_by("quote!(Store::new())") == set()


def test_a_macro_is_not_the_function_of_its_name():
    project = shop({
        "src/macros.rs": "macro_rules! twice { () => {} }",
        "src/app.rs": "fn write() {} fn twice() {} fn run() { write!(out); twice!() }",
    })  # fmt: skip
    assert project.targets("src/app.rs::run") == {"src/macros.rs::twice!"}


def test_formatting_keeps_a_fingerprint_and_an_edit_changes_it():
    def fingerprint(body):
        return MemoryProject({"a.rs": f"fn f() {{{body}}}"}).symbols()["a.rs::f"].fingerprint

    assert fingerprint("g(1, 2)") == fingerprint("\n    g(\n        1, // one\n        2,\n    )\n")
    assert fingerprint("g()") != fingerprint("g();")
