import json

import pytest

from support.code_project import MemoryProject

TAX = "export function rate() {}\nexport default function total() {}\n"


def calls(files, origin="main.js::run"):
    return MemoryProject(files).targets(origin)


def fingerprint(path, source):
    return MemoryProject({path: source}).symbols()[f"{path}::f"].fingerprint


@pytest.mark.parametrize(
    ("imports", "call", "target"),
    [
        ("import {rate} from './tax'", "rate()", "rate"),
        ("import {rate as r} from './tax.js'", "r()", "rate"),
        ("import * as t from './tax'", "t.rate()", "rate"),
        ("import sum from './tax'", "sum()", "total"),
        ("const t = require('./tax')", "t.rate()", "rate"),
        ("const {rate: r} = require('./tax')", "r()", "rate"),
        ("", "const {rate} = await import('./tax'); rate()", "rate"),
        ("import {rate} from './shop'", "rate()", "rate"),
        ("import {sum} from './shop'", "sum()", "total"),
        ("import {tax} from './shop'", "tax.rate()", "rate"),
        ("import {again} from './shop'", "again()", "rate"),
    ],
)
def test_a_call_is_followed_through_imports_and_reexports(imports, call, target):
    shop = """
        export * from '../tax'
        export * as tax from '../tax'
        export {default as sum} from '../tax'
        import {rate} from '../tax'
        export {rate as again}
    """
    main = f"{imports}\nasync function run() {{ {call} }}"
    assert calls({"tax.js": TAX, "shop/index.js": shop, "main.js": main}) == {f"tax.js::{target}"}


@pytest.mark.parametrize(
    ("library", "call", "target"),
    [
        ("exports.rate = function () {}", "tax.rate()", "rate"),
        ("function r() {}\nmodule.exports.rate = r", "tax.rate()", "r"),
        ("function rate() {}\nmodule.exports = {rate}", "tax.rate()", "rate"),
        ("module.exports = {rate() {}}", "tax.rate()", "exports.rate"),
        ("module.exports = function () {}", "tax()", "exports"),
        (
            "function T() {}\nT.prototype.rate = function () {}\nmodule.exports = T",
            "new tax().rate()",
            "T.rate",
        ),
    ],
)
def test_commonjs(library, call, target):
    main = f"const tax = require('./tax')\nfunction run() {{ {call} }}"
    assert f"tax.js::{target}" in calls({"tax.js": library, "main.js": main})


def test_a_default_object_passes_its_functions_on():
    utils = "const each = () => {}\nexport default {each, alias: each, own: () => 1, deep: {hidden() {}}}"
    main = "import utils from './utils'\nconst run = () => { utils.alias(); utils.own(); utils.hidden() }"
    assert calls({"utils.js": utils, "main.js": main}) == {"utils.js::each", "utils.js::default.own"}


def test_this_super_and_constructors():
    project = MemoryProject(
        {
            "a.js": """
                class Base { constructor() {} save() {} load() {} }
                class Cart extends Base {
                  constructor() { super(); this.log = new Log() }
                  save() { super.save(); [1].map(() => this.load()); this.log.write() }
                  later = () => this.save()
                  other() { return [function () { this.save() }, {go() { this.load() }}] }
                }
                class Log { write() {} }
                function run() { const cart = new Cart(); cart.later() }
            """
        }
    )
    assert project.targets("a.js::Cart.constructor") == {"a.js::Base.constructor", "a.js::Log"}
    assert project.targets("a.js::Cart.save") == {"a.js::Base.save", "a.js::Base.load", "a.js::Log.write"}
    assert project.targets("a.js::Cart.later") == {"a.js::Cart.save"}
    assert project.targets("a.js::Cart.other") == set()
    assert project.targets("a.js::run") == {"a.js::Cart.constructor", "a.js::Cart.later"}
    assert project.edges("extends") == {("a.js::Cart", "a.js::Base")}


@pytest.mark.parametrize(
    "body",
    [
        "function run(get) { get() }",
        "function run({get}) { get() }",
        "function run(x) { x.get() }",
        "function run(all) { for (const get of all) get() }",
        "function run(all) { all.map(get => get()) }",
        "function run() { try {} catch (get) { get() } }",
        "function run() { const local = {put() {}}; put() }",
        "import {put} from 'elsewhere'\nfunction run() { put() }",
    ],
)
@pytest.mark.parametrize("path", ["main.js", "main.ts"])
def test_a_shared_name_invents_no_call(body, path):
    source = f"function get() {{}}\nclass Store {{ get() {{}} put() {{}} held = put() }}\n{body}"
    assert MemoryProject({path: source}).edges() == set()


def test_declared_types_lead_to_methods():
    project = MemoryProject(
        {
            "db.ts": """
                export interface Reader { read(): string }
                export class Db implements Reader { read() { return "" } close(): void {} }
                export async function open(): Promise<Db | null> { return null }
            """,
            "a.ts": """
                import {Db, open, type Reader} from "./db.js"
                export class Shop {
                  spare?: Db
                  constructor(private readonly reader: Reader) {}
                  list() { this.reader.read(); this.spare?.close() }
                }
                export const awaited = async () => (await open())!.close()
                export function cast(x: unknown) { (x as Db).read() }
                export function unsure<Db>(one: Db, many: Reader[], f: (open: number) => void) {
                  one.close(); many.read(); open()
                }
            """,
        }
    )
    assert project.targets("a.ts::Shop.list") == {"db.ts::Reader.read", "db.ts::Db.close"}
    assert project.targets("a.ts::awaited") == {"db.ts::open", "db.ts::Db.close"}
    assert project.targets("a.ts::cast") == {"db.ts::Db.read"}
    assert project.targets("a.ts::unsure") == {"db.ts::open"}
    assert project.edges("extends") == {("db.ts::Db", "db.ts::Reader")}
    assert ("a.ts::Shop", "db.ts::Db") in project.edges("references")


@pytest.mark.parametrize("ending", ["jsx", "tsx"])
def test_rendering_a_component_calls_it(ending):
    page = """
        import Button from './button'
        function div() {}
        export const Page = () => <div><Button on={div} /></div>
    """
    files = {f"button.{ending}": "export default () => <b/>", f"page.{ending}": page}
    assert calls(files, f"page.{ending}::Page") == {f"button.{ending}::default"}


def test_aliases_and_packages_of_the_repository():
    files = {
        "base.json": '{"compilerOptions": {"paths": {"@/*": ["./app/src/*"],}} /* aliases */}',
        "app/tsconfig.json": '{"extends": "../base"}',
        "app/src/tax.ts": TAX,
        "libs/ui/package.json": json.dumps({"name": "@shop/ui", "main": "dist/index.js"}),
        "libs/ui/src/index.ts": "export function draw() {}",
        "libs/broken/package.json": "{",
        "app/main.ts": """
            import {rate} from '@/tax'
            import {draw} from '@shop/ui'
            function run() { rate(); draw() }
        """,
    }
    assert calls(files, "app/main.ts::run") == {"app/src/tax.ts::rate", "libs/ui/src/index.ts::draw"}


def test_symbols_have_kinds_signatures_and_comments():
    source = """
        /** Adds tax. */
        export const gross = (net: number): number => net, other = () => 2
        export function pick(a: string): void
        export function pick(a: unknown) {}
        export enum Size { Small }
        export type Id = string
        export namespace Tools { export function trim() {} }
        export const LIMIT = 3
    """
    symbols = MemoryProject({"a.ts": source}).symbols()
    assert {name[6:]: each.kind for name, each in symbols.items()} == {
        "gross": "function",
        "other": "function",
        "pick": "function",
        "Size": "enum",
        "Id": "type",
        "Tools": "module",
        "Tools.trim": "function",
        "LIMIT": "variable",
    }
    assert symbols["a.ts::gross"].doc == "Adds tax."
    assert symbols["a.ts::gross"].signature == "gross = (net: number): number =>"


@pytest.mark.parametrize("path", ["a.js", "a.ts", "a.tsx"])
def test_a_formatter_leaves_a_fingerprint_alone(path):
    before = "function f(xs) { return xs.map(x => ({'a': x, b: 'it', c: (x + 1) * 2})) }"
    after = (
        'function f(\n  xs,\n) {\n  // each\n  return xs.map((x) => ({ a: x, b: "it", c: (x + 1) * 2, }));\n}'
    )
    assert fingerprint(path, before) == fingerprint(path, after)
    assert fingerprint(path, before) != fingerprint(path, before.replace("(x + 1)", "x + 1"))


def test_this_and_reassigned_receivers_invent_no_call():
    source = """
        class Base { save() {} chain() { return this } }
        class Heir extends Base {
            save() {}
            outer() { function plain() { this.save() } }
        }
        function chained() { new Heir().chain().save() }
        function replaced(other) { let a = new Base(); a &&= other; a.save() }
    """
    saves = {edge for edge in MemoryProject({"a.js": source}).edges() if edge[1].endswith(".save")}
    assert saves == {("a.js::chained", "a.js::Heir.save")}


def test_a_var_in_a_block_belongs_to_its_whole_function():
    source = "function f() {}\nfunction g() {}\nfunction run(a) { if (a) { var f = a; let g = a } f(); g() }"
    assert MemoryProject({"main.js": source}).edges() == {("main.js::run", "main.js::g")}


def test_a_class_inherits_no_constructor_from_what_it_only_implements():
    source = """
        class Shape { constructor() {} area() {} }
        class Base { constructor() {} }
        class Square implements Shape {}
        class Tile extends Base implements Shape {}
        function square() { new Square() }
        function tile() { new Tile().area() }
    """
    assert MemoryProject({"a.ts": source}).edges() == {
        ("a.ts::square", "a.ts::Square"),
        ("a.ts::tile", "a.ts::Base.constructor"),
        ("a.ts::tile", "a.ts::Shape.area"),
    }


@pytest.mark.parametrize(
    "extends", ['"../../base.json"', '["../../other.json", "../../base"]', '"@shop/config/base.json"']
)
def test_config_dir_is_the_folder_of_the_settings_that_extend(extends):
    base = '{"compilerOptions": {"paths": {"@app/*": ["${configDir}/src/*"]}}}'
    project = MemoryProject(
        {
            "base.json": base,
            "config/base.json": base,
            "config/package.json": '{"name": "@shop/config"}',
            "apps/web/tsconfig.json": f'{{"extends": {extends}}}',
            "apps/web/src/money.ts": "export function cents() {}",
            "apps/web/src/pay.ts": 'import { cents } from "@app/money"; cents()',
        }
    )
    assert project.edges() == {("apps/web/src/pay.ts", "apps/web/src/money.ts::cents")}


def test_a_function_hands_out_its_own_functions_in_an_object():
    source = (
        "function use() { function load() {} return %s }\nfunction run() { const { load } = use(); load() }"
    )
    assert "a.js::use.load" in MemoryProject({"a.js": source % "{ load }"}).targets("a.js::run")
    assert "a.js::use.load" not in MemoryProject({"a.js": source % "{ load: other }"}).targets("a.js::run")
