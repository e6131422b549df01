// SPDX-License-Identifier: Apache-2.0
// A peer is a library that Python has loaded, and may be absent. So nothing here includes its
// headers or links to it: its functions are called through a table, which is filled at run time.
#ifndef KEMCORE_BENCHMARK_LOOKUP_H
#define KEMCORE_BENCHMARK_LOOKUP_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

static inline bool look_up(void *library, const char *name, void *function_pointer) {
  void *const address = dlsym(library, name);

  memcpy(function_pointer, &address, sizeof address);  // ISO C has no cast for this
  return address != NULL;
}

// Sets the table's member to the library's function of the same name. False if there is none.
#define LOOK_UP(library, table, name) look_up(library, #name, &(table)->name)

#endif
