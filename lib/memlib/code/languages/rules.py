"""What a language tells the engine besides its query, and the expressions that they exchange."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

    from memlib.code.facts import Project

# A head, its argument, then steps: `a.b().c` is (NAME, "a", "b", CALL, "c").
Expression = tuple[str, ...]

NAME = "name"  # a name in scope
MODULE = "module"  # a module, as `Language.find_module` takes it
THIS = "this"  # the instance of the type around it; the argument is ""
BARE = "bare"  # a local variable if there is one, and else the result of that method of `this`
LOCALS = "<locals>"  # an object of the definitions in the function around it; also the step to that
UNKNOWN = "unknown"
# Parsing turns names and `this` into these two where it can.
DEFINED = "defined"  # a definition of this file
WITHIN = "within"  # the first step is a member of this type or namespace, or of one around it, or a name

TYPE_NAME = "%"  # before a name that means a type, whatever else is called so

# Any other step is the name of a member.
CALL = "()"
INSTANCE = "{}"  # from a type to a value of that type
SUPER = "^"  # from an instance to what it inherits
TYPE = "<>"  # from an instance to its type
CONTAINER = "[]"  # from a value to a list, option or the like of such values
ITEM = "[0]"  # and back
POINTER = "&"  # from an instance to a smart pointer, whose own members are not the instance's
ARROW = "->"  # and back

# Keys of `ParsedFile.exports`. Any other is a qualified name, whose entry is (kind, value, bases, hidden),
# followed by its overloads and its side where the language has these.
STAR = "*"  # the expressions whose members are all imported
PUBLIC = "<public>"
INTERNAL = "<internal>"  # the definitions to which no other file's prototype leads
EXPORTED = "="  # before a name that is exported explicitly
DEFAULT = "=default"
METHOD = "."  # before a method's own name: the qualified names that end so
EXTENSION = "+"  # before an extension method's own name: qualified names, each with the type that it extends
HEIR = "^"  # before the qualified name of a type that may be in parts, in each part that has bases
PARTIAL = "<partial>"  # the types that say that they have other parts
# Among a type's bases, before those that it only implements.
CONTRACTS: Expression = (UNKNOWN, "<contracts>")

TYPES = frozenset({"class", "interface", "struct", "enum", "trait", "object", "mixin", "extension"})
SHOWN_KINDS = {"object": "variable", "mixin": "module"}

# The side of a method, where a type and its instances have different ones.
OF_INSTANCE, OF_TYPE = 1, 2

ANY_LABEL = "*"  # of an argument that fits any parameter
REQUIRED, OPTIONAL, REPEATED = range(3)
Parameter = tuple[str, int]  # its label, and how many arguments it takes


class Style(NamedTuple):
    """What a formatter may change, for fingerprints. The sets hold types of node."""

    strings: frozenset[str] = frozenset()  # one token each, whichever its quotes
    # These lose their own parentheses, so whatever parentheses can regroup must be in `groups`.
    loose_parentheses: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()  # their extent counts: operations, and blocks without braces
    loose_commas: frozenset[str] = frozenset()  # in these, any comma is optional
    optional_semicolons: bool = False
    docstring_parents: frozenset[str] = frozenset()  # a string directly in one of these is a comment
    # For a type of node, its tokens, given the node and its parent's type; None treats it as usual.
    special: Mapping[str, Callable[[Node, str], list[bytes] | None]] = {}


class Language(NamedTuple):
    name: str
    extensions: tuple[str, ...]  # with the dot
    queries: tuple[str, ...]  # files in this folder, which are joined

    # The names that an @import binds, with their values. STAR takes every member, "" binds nothing,
    # and a name after EXPORTED is exported again.
    read_import: Callable[[Node], Iterable[tuple[str, Expression]]] = lambda node: ()
    # (module, importing file, project) to the module's files.
    find_module: Callable[[str, str, Project], list[str]] = lambda module, path, project: []
    # The text of a type to a value of it, usually (NAME, "a", "B", INSTANCE); None if it names no one type.
    read_type: Callable[[str], Expression | None] = lambda text: None

    grammar: str = ""  # in the language pack, if it is not `name`
    definitions_only: bool = False  # its query finds no uses, so it has no edges

    # The nodes of expressions, by type. A child is given by its field, or its index among named children.
    names: frozenset[str] = frozenset({"identifier"})
    members: Mapping[str, tuple[str | int, str | int]] = {}  # the object, which may be absent, and the name
    # The operand, and the steps that follow it: (CALL,), (INSTANCE,), or none for `(a)` and `await a`.
    operations: Mapping[str, tuple[str | int, Expression]] = {}
    constants: Mapping[str, Expression] = {}  # such as `this`
    # Any other node, read whole; None leaves it to the tables above.
    special: Mapping[str, Callable[[Node], Expression | None]] = {}
    # Methods of a CONTAINER that give its item, and those that give a container of the same items.
    item_methods: frozenset[str] = frozenset()
    container_methods: frozenset[str] = frozenset()
    nulls: frozenset[str] = frozenset()  # values that say nothing of a variable's type

    # Source of the same length that the grammar reads better.
    prepare: Callable[[bytes], bytes] | None = None
    # For a match with a @_refine, its captures, with other nodes where a query cannot reach them; {} drops it.
    refine: Callable[[dict[str, list[Node]]], dict[str, list[Node]]] | None = None
    # How to read a member, or a capture of a name or a type, if not by its text.
    spellings: Mapping[str, Callable[[Node], str]] = {}
    # To tell overloads apart: what a definition's @parameters take, and the labels of a call's @arguments.
    read_parameters: Callable[[Node], Iterable[Parameter]] = lambda node: ()
    read_arguments: Callable[[Node], Iterable[str]] = lambda node: ()

    style: Style = Style()
    # The lines that `prepare` changes count towards fingerprints, but for those that start with one of these.
    idle_lines: tuple[bytes, ...] | None = None
    # Where `prepare` hides part of a file, the tokens of all of it, given its text without comments.
    file_tokens: Callable[[bytes], list[bytes]] | None = None
    wrappers: frozenset[str] = frozenset()  # parents that belong to a definition, as with decorators
    preludes: frozenset[str] = frozenset()  # and siblings before it that do

    initialisers: tuple[str, ...] = ()  # "" stands for the name of the class
    inherits_initialisers: bool = True
    call_method: str = ""  # what calling an instance calls
    empty_bases: frozenset[str] = frozenset()  # outside types that are known to hide no inherited member
    implicit_this: bool = False  # a bare name may be a member of the types and namespaces around it
    members_in_body: bool = True  # directly in a type's body, a bare name may be one of its members
    bare_modules: bool = False  # a name that nothing binds may be a module
    open_types: bool = False  # a type's methods may be in other files
    # (file, qualified name, project) to the file that stands for all the parts of that type.
    home: Callable[[str, str, Project], str] | None = None
    sided_methods: bool = False  # a @static method is not an instance's, nor is any other the type's
    extension_methods: bool = False
    modules_are_types: bool = False  # a module that has a file is the definition of its last name there
    explicit_exports: bool = False
    private_prefix: str = ""  # of names that a star import leaves out
    submodule: Callable[[str, str], str] | None = None  # (module, name) to the module of that name in it
    # (file, qualified name, project) to the other files in which to look for a name that is not imported.
    visible: Callable[[str, str, Project], list[str]] | None = None


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode("utf-8", "replace") if node is not None else ""


def split_outside_brackets(text: str, separator: str) -> list[str]:
    parts, depth, start = [], 0, 0
    for at, character in enumerate(text):
        depth += (character in "[(<{") - (character in "])>}")
        if character == separator and depth == 0:
            parts.append(text[start:at].strip())
            start = at + 1
    return [*parts, text[start:].strip()]
