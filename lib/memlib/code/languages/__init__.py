"""The languages. Each is `NAME.py`, which has `LANGUAGES: list[Language]`, and a query file beside it.

Modules here are found by listing the folder, so they must be cheap to import. `rules.Language` holds the
import rule and names the nodes that expressions are made of. The query says the rest, by these captures;
any other capture, such as `@_name`, is there for a predicate. A language with no query is read by `code/scan/NAME.py`.

Definitions. Patterns that match one node are merged, and the earliest decides the kind.

    @definition.KIND  with @name. It is a scope too. A function in a type becomes a method. Definitions
                      of one name in one scope, such as overloads, become one symbol.
                      class, interface, struct, enum, trait, object and module have members, as have a mixin
                      (a module that is a type) and an extension (a part of a type that is defined elsewhere).
                      A property is a method that is called by naming it, a constant holds its @result, and a
                      type is an alias of its @type.
                      A variable (as @variable below) or an object is a symbol only outside functions
                      and types.
    @name.unbound     instead of @name, where the name does not enter the scope
    @body             ends the signature
    @detached         it does not share `this` with its surroundings
    @function         a function literal that is the definition itself, and so no scope of its own
    @owner            the type of a method that is declared outside it, as in `A::f`
    @holder           the object literal around it, also for a @variable. Unless that is the @body of a
                      symbol, it is a nameless function, which shares `this` if there is an @arrow.
    @declaration.KIND with @name: a prototype. It is no symbol, and leads to the only definition.
    @internal         a definition that other files' prototypes do not lead to, as with `static` in C
    @chief            of several definitions of one name, the one that gives the kind and the signature
    @parameters       a node for `Language.read_parameters`; a type has them if it is its own initialiser
    @extended         the type to which it adds itself as an extension method
    @partial          a type that says that it has other parts
    @static, @shared  with `Language.sided_methods`: a method of the type, or of both it and its instances

Alone, each of these speaks of the definition around it.

    @doc              its docstring; without one, the comments above it serve
    @base             a type that it inherits from; with @mixin, ahead of the earlier ones, and with @static too, for
                      the type itself
    @returns          its declared result
    @result           an expression that it returns

The last three may also come with the definition.

Scopes.

    @scope            a block
    @scope.closure    an anonymous function that shares `this` with its surroundings
    @scope.function   one that does not
    @scope.owner      with @owner: a block of methods for that type, such as `impl A`

Names. One that is bound to different things in one scope is unknown, unless its type is declared.

    @variable         a local, a parameter or, directly in a type, a field. It may come with @type, and
                      with @value, of which it takes the @member if there is one. `@value.METHOD` is the
                      result of calling that method on the value, and `@item` is instead an item of it.
    @unset            with @variable: it has no value until one is assigned
    @after            with @variable: the name is in scope only after this node, and hides an earlier one
    @generic          with @variable: a type parameter, which the methods of its type see
    @assigned         likewise, for a name that was declared in this scope or an outer one
    @hoisted          a name that a block binds for the whole function around it
    @contracts        the start of the bases that a type only implements
    @remark           a node with a comment inside that the grammar does not mark
    @outer            a name whose bindings in this scope belong to an outer one
    @field            as @variable, for a field of `this`, or of @receiver if that is `this`
    @self, @self.type a parameter that is the instance, or the class, of the type around its function
    @import           a node for `Language.read_import`
    @public           a string: if there are any, a star import takes only these names

Exports, where `Language.explicit_exports` is set.

    @exported, @exported.default   the node of a definition
    @export           a name under which @value is exported
    @export.default   a value
    @export.whole     a value that stands for the module itself

Uses.

    @call             what is called; with @receiver, the name of a method of that
    @arguments        with @call: a node for `Language.read_arguments`
    @reference        an expression or a type that is named without being called
    @type             with either: it is read as a type
"""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module

from memlib.code.languages.rules import Language

FOLDER = os.path.dirname(__file__)
_NONE = Language("", (), ())


@cache
def by_name() -> dict[str, Language]:
    modules = sorted(name[:-3] for name in os.listdir(FOLDER) if name.endswith(".py") and name[0].isalpha())
    return {
        language.name: language
        for module in modules
        for language in getattr(import_module(f"{__name__}.{module}"), "LANGUAGES", ())
    }


@cache
def by_extension() -> dict[str, Language]:
    return {extension: language for language in by_name().values() for extension in language.extensions}


def of_path(path: str) -> Language:
    """By its ending. Any other file has one with no rules."""
    return by_extension().get(os.path.splitext(path)[1].lower(), _NONE)
