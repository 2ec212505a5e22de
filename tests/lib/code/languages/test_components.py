import pytest

from memlib.code.parse.parser import parse_file
from support.code_project import MemoryProject

MONEY = "export function cents(n) { return n }\nexport const RATE = 19\n"
SCRIPT = """<script lang="ts">
import { cents, RATE } from "./money"
import LineItem from "./LineItem%s"
%s
</script>
"""


def project(ending, markup, script=""):
    files = {
        "money.ts": MONEY,
        f"LineItem{ending}": "",
        f"Pay{ending}": markup + "\n" + SCRIPT % (ending, script),
    }
    return MemoryProject(files)


@pytest.mark.parametrize("ending", [".vue", ".svelte"])
def test_a_script_has_symbols_calls_and_imports_on_its_own_lines(ending):
    found = project(ending, "<p>It's due</p>", "function pay(): number { return cents(1) }")
    assert found.symbols()[f"Pay{ending}::pay"].line == 5
    assert found.edges() == {(f"Pay{ending}::pay", "money.ts::cents")}
    assert {"money.ts", f"LineItem{ending}"} <= found.targets(f"Pay{ending}", "imports")


@pytest.mark.parametrize(
    ("ending", "markup"),
    [
        (".vue", "<template>{{ cents(RATE) }}</template>"),
        (".vue", "<a :class=\"{ due: cents(1) > 2 }\" v-if='RATE' />"),
        (".vue", '<line-item v-for="(a, i) in cents(1)" @click="b = RATE" />'),
        (".svelte", "<p>It's {cents(RATE)}</p>"),
        (".svelte", '{#each cents(1) as a}<a on:click={() => { b = "}" + RATE }} />{/each}'),
        (".svelte", "{#if a}{:else if RATE}{@html cents(1)}{/if}"),
    ],
)
def test_markup_counts_as_uses(ending, markup):
    found = project(ending, markup)
    assert found.targets(f"Pay{ending}") == {"money.ts::cents"}
    assert found.targets(f"Pay{ending}", "references") == {"money.ts::RATE"}


@pytest.mark.parametrize("ending", [".vue", ".svelte"])
def test_text_comments_and_styles_are_no_uses(ending):
    markup = '<!-- {{ cents(1) }} --><p title="cents(1)">cents(1)</p><style>a { b: cents(1) }</style>'
    assert project(ending, markup).edges() == set()


@pytest.mark.parametrize("wrapper", ["%s", "defineComponent(%s)"])
def test_the_methods_of_options_are_symbols_that_the_markup_sees(wrapper):
    options = wrapper % "{ methods: { save() { this.cents() }, cents() { cents(1) } } }"
    edges = project(".vue", '<a @click="save()" />', f"export default {options}").edges()
    assert {
        tuple(end.replace("default.", "").removeprefix("Pay.vue::") for end in edge) for edge in edges
    } == {
        ("Pay.vue", "methods.save"),
        ("methods.save", "methods.cents"),
        ("methods.cents", "money.ts::cents"),
    }


def test_a_components_fingerprint_covers_its_markup_but_not_comments_or_layout():
    def fingerprint(markup):
        return parse_file("A.vue", markup.encode()).fingerprint

    plain = fingerprint('<p class="a">Due</p><script>f()</script>')
    assert fingerprint("<!-- b --><p class='a'>\n  Due\n</p><script>\n// c\nf();</script>") == plain
    assert fingerprint('<p class="b">Due</p><script>f()</script>') != plain


def test_a_frameworks_alias_needs_no_generated_tsconfig():
    source = '<script>import { cents } from "$lib/money"; cents(1)</script>'
    files = {"web/svelte.config.js": "", "web/src/lib/money.ts": MONEY, "web/src/A.svelte": source}
    assert MemoryProject(files).edges() == {("web/src/A.svelte", "web/src/lib/money.ts::cents")}
