"""Trying a grammar on a file in another process first. Some crash or never return, where Python cannot step in."""

from __future__ import annotations

import faulthandler
import os
import resource
import signal
import warnings

from memlib.base.watchdog import start_child
from memlib.code.languages import by_name
from memlib.code.languages.detection import language_of, was_always_parsed
from memlib.code.source import as_utf8

CPU_SECONDS = 1.0  # of the processor, so that a busy machine gives the same answer


def is_safe_to_parse(path: str, data: bytes) -> bool:
    """The grammars of the first release have been tried for long enough."""
    if was_always_parsed(path) or not (name := language_of(path, data)):
        return True
    language = by_name()[name]
    if not language.queries:  # it is scanned, with no grammar
        return True
    source = as_utf8(data)
    return survives(language.grammar or name, language.prepare(source) if language.prepare else source)


def survives(grammar: str, data: bytes) -> bool:
    from tree_sitter import Parser

    from memlib.base.grammars import grammar_of

    parser = Parser(grammar_of(grammar))

    def parse() -> None:
        faulthandler.disable()
        os.close(2)  # a failed assertion would be printed
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        parser.parse(data)

    try:
        # The child touches no lock and no database, so other threads do it no harm.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child = start_child(parse)
        return os.waitpid(child, 0)[1] == 0
    except OSError:  # no more processes are allowed, which says nothing of the file
        return True
