# Leaves out the parts of llama.cpp that mem never loads; docs/install.md says how to use it.
# llama-cpp-python forces the first on, so a plain -D cannot turn it off.
set(LLAMA_BUILD_COMMON OFF)
set(LLAVA_BUILD OFF CACHE BOOL "" FORCE)
