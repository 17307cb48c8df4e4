/* Parsing JSON onto the heap. jansson's lexer ignores a failed allocation, and then drops a character,
 * overruns its buffer or aborts; this keeps the failure from it. */
#ifndef SL_BASE_JSON_LOAD_H
#define SL_BASE_JSON_LOAD_H

#include "searchlight/types.h"

#include <jansson.h>

/* As json_loadb. `*root` is NULL for bad JSON, which `fault` explains. Only SL_NO_MEMORY is a failure. */
sl_status sl_json_load(sl_text text, size_t flags, json_t **root, json_error_t *fault, sl_error *error);

/* The guard works once jansson allocates through this. That is a program's choice, not the library's. */
void *sl_json_allocate(size_t size);

#endif
