/* nixpkgs' language pack loads each grammar from a plain library, which only GitHub has. For .ci/sandbox, this
   stands in for all of those, with the grammars that PyPI has as Python modules. `names.h` lists them. */
#include <Python.h>

static const void *grammar_in(const char *name) {
  PyGILState_STATE lock = PyGILState_Ensure();
  PyObject *module = PyImport_ImportModule(name);
  PyObject *capsule = module ? PyObject_CallMethod(module, "language", NULL) : NULL;
  const void *grammar = capsule ? PyCapsule_GetPointer(capsule, "tree_sitter.Language") : NULL;
  PyGILState_Release(lock);
  return grammar;
}

#define GRAMMAR(name, module) \
  const void *tree_sitter_##name(void) { return grammar_in(module); }
#include "names.h"
