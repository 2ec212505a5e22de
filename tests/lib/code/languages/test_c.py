from support.code_project import MemoryProject

HEADER = """
    #ifndef LIST_H
    #define LIST_H
    #ifdef __cplusplus
    extern "C" {
    #endif
    #define LIST_EMPTY(list) ((list)->size == 0)
    typedef struct list { int size; void (*drop)(void *item); } list_t;
    typedef struct { int at; } cursor;
    LIST_API list_t *list_new(void);
    void drop(void *item);
    #ifdef __cplusplus
    }
    #endif
    #endif
"""
SOURCE = """
    #include "list.h"
    static int count = 0;
    static void grow(void);
    /* An empty list. */
    LIST_API list_t *list_new(void) { grow(); count++; return 0; }
    static void grow(void) {}
    void drop(void *item) {}
"""
LIBRARY = {"include/list.h": HEADER, "src/list.c": SOURCE}


def calls(source, **others):
    files = {f"app/{name.replace('_', '.')}": text for name, text in others.items()}
    return MemoryProject({**LIBRARY, **files, "app/main.c": source}).targets("app/main.c::main")


def test_definitions_are_symbols_and_prototypes_and_guards_are_not():
    symbols = MemoryProject(LIBRARY).symbols()
    assert {name: found.kind for name, found in symbols.items()} == {
        "include/list.h::LIST_EMPTY": "macro",
        "include/list.h::list": "struct",
        "include/list.h::list_t": "type",
        "include/list.h::cursor": "struct",
        "src/list.c::count": "variable",
        "src/list.c::list_new": "function",
        "src/list.c::grow": "function",
        "src/list.c::drop": "function",
    }
    assert symbols["src/list.c::list_new"].doc == "An empty list."


def test_a_call_goes_through_the_header_to_the_definition():
    expected = {"src/list.c::list_new", "include/list.h::LIST_EMPTY"}
    for include in ('"list.h"', "<list.h>", '"../include/list.h"', '"all.h"'):
        source = f"#include {include}\nint main() {{ LIST_EMPTY(list_new()); }}"
        assert calls(source, all_h='#include "all.h"\n#include <list.h>\n') == expected


def test_a_static_function_stays_in_its_file():
    assert calls('#include "list.h"\nint main() { grow(); }') == set()
    assert calls("static void grow(void) {}\nint main() { grow(); }") == {"app/main.c::grow"}


def test_a_prototype_never_leads_to_a_static_function():
    assert calls("void grow(void);\nint main() { grow(); }") == set()
    source = '#include "list.h"\nint main() { drop(0); }'
    assert calls(source, other_c="static void drop(void *item) {}") == {"src/list.c::drop"}


def test_a_function_pointer_is_not_the_function_of_that_name():
    assert calls('#include "list.h"\nint main(list_t *list) { list->drop(0); }') == set()
    assert calls('#include "list.h"\nint main(void (*drop)(void *)) { drop(0); }') == set()


def test_a_system_header_is_not_a_namesake_in_the_project():
    assert (
        calls("#include <time.h>\nint main() { time(0); }", time_h="int time(int a) { return a; }") == set()
    )


def test_a_table_of_callbacks_refers_to_them():
    project = MemoryProject({**LIBRARY, "main.c": '#include "list.h"\nstruct list all = { .drop = drop };'})
    assert project.targets("main.c::all", "references") == {"src/list.c::drop", "include/list.h::list"}
    assert project.targets("main.c", "imports") == {"include/list.h"}


def test_spacing_and_comments_leave_a_macro_as_it_was():
    def fingerprint(text):
        return MemoryProject({"a.c": text}).symbols()["a.c::TWICE"].fingerprint

    before = fingerprint("#define TWICE(a) ((a)*2)\n")
    assert fingerprint("#define TWICE(a) \\\n  ((a) * 2)  // doubled\n") == before
    assert fingerprint("#define TWICE(a) ((a)*3)\n") != before


def test_deep_nesting_and_syntax_errors_spare_the_rest():
    deep = "(*" * 3000 + "a" + ")" * 3000
    assert calls(f'#include "list.h"\nint main() {{ drop(0); {deep}(); int = ; }}') == {"src/list.c::drop"}


def test_a_prototype_never_leads_to_another_language():
    assert calls("int sum(int);\nint main() { sum(1); }", sums_py="def sum(a): pass") == set()


def test_a_conditional_that_splits_a_block_does_not_swallow_what_follows():
    source = """
        #include "list.h"
        void first(int a) {
        #ifdef FAST
            if (a) {
        #else
            if (!a) {
        #endif
            }
        }
        int main() {
        #ifdef FAST
            drop(0);
        #else
            list_new();
        #endif
        }
    """
    assert calls(source) == {"src/list.c::drop", "src/list.c::list_new"}
