/* The first allocation that fails gets a spare block instead, and the input ends there. */
#include "base/json_load.h"

#include "base/status.h"

#include <stdlib.h>

typedef struct {
    sl_text rest;
    void *spare;
    size_t spare_size;
    bool failed;
} loading;

static _Thread_local loading *current;

void *sl_json_allocate(size_t size) {
    void *block = malloc(size);
    if (block || !current)
        return block;
    current->failed = true;
    if (size <= current->spare_size) {
        block = current->spare;
        current->spare = NULL;
    }
    return block;
}

/* One at a time, so that the lexer has nothing left to store after a failure. */
static size_t next_byte(void *byte, size_t room, void *user) {
    (void)room;
    loading *load = user;
    if (load->failed || !load->rest.length)
        return 0;
    *(char *)byte = *load->rest.bytes++;
    load->rest.length--;
    return 1;
}

sl_status sl_json_load(sl_text text, size_t flags, json_t **root, json_error_t *fault, sl_error *error) {
    /* The lexer's buffer doubles until it holds the longest token. */
    loading load = {.rest = text, .spare_size = 2 * text.length + 64};
    load.spare = malloc(load.spare_size);
    load.failed = !load.spare;
    current = &load;
    *root = json_load_callback(next_byte, &load, flags, fault);
    current = NULL;
    free(load.spare);
    if (!load.failed)
        return SL_OK;
    json_decref(*root);
    *root = NULL;
    return sl_no_memory(error);
}
