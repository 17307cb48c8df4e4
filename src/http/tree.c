/* jansson's lexer ignores a failed allocation, and then drops a character or aborts. So it never sees one:
 * the allocator jumps out of the parser, and the arena makes that free of leaks. */
#include "http/tree.h"

#include "base/json_load.h"
#include "base/status.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    sl_arena *arena;
    sl_account *account;
    size_t max_bytes;
    sl_error *error;
    jmp_buf escape;
} parsing;

static _Thread_local parsing *current;

static sl_status allocate_within_limits(const parsing *parse, size_t size, void **block) {
    if (parse->arena->bytes + size > parse->max_bytes)
        return sl_fail(parse->error, SL_TOO_LARGE,
                       "%s takes more than %zu bytes once parsed; send fewer values, or raise "
                       "--max-tree-bytes",
                       parse->name, parse->max_bytes);
    *block = sl_arena_alloc(parse->arena, 1, size);
    if (!*block)
        return sl_no_memory(parse->error);
    return sl_account_hold(parse->account, parse->arena->bytes, parse->error);
}

static void *allocate(size_t size) {
    if (!current)
        return sl_json_allocate(size);
    void *block = NULL;
    if (allocate_within_limits(current, size, &block) != SL_OK)
        longjmp(current->escape, 1);
    return block;
}

static void release(void *block) {
    if (!current)
        free(block);
}

void sl_tree_setup(void) {
    json_set_alloc_funcs(allocate, release);
    json_object_seed(0);
}

static sl_status explain(const char *name, const json_error_t *fault, sl_error *error) {
    if (json_error_code(fault) == json_error_invalid_utf8)
        return sl_fail(error, SL_INVALID, "%s is not UTF-8 at byte %d; encode it as UTF-8", name,
                       fault->position);
    return sl_fail(error, SL_INVALID, "%s is not valid JSON at line %d, column %d: %s", name, fault->line,
                   fault->column, fault->text);
}

static sl_status load(parsing *parse, sl_text body, json_t **root) {
    if (setjmp(parse->escape))
        return parse->error->status;
    json_error_t fault;
    *root = json_loadb(body.bytes, body.length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_ANY,
                       &fault);
    return *root ? SL_OK : explain(parse->name, &fault, parse->error);
}

sl_status sl_tree_parse(sl_text body, const char *name, int64_t max_bytes, sl_arena *arena,
                        sl_account *account, json_t **root, sl_error *error) {
    if (body.length >= 3 && !memcmp(body.bytes, "\xef\xbb\xbf", 3))
        body = (sl_text){body.bytes + 3, body.length - 3};
    if (!body.length)
        return sl_fail(error, SL_INVALID, "%s is empty; it must be a JSON object", name);
    if (memchr(body.bytes, '\0', body.length < 4 ? body.length : 4))
        return sl_fail(error, SL_INVALID, "%s holds NUL bytes, as UTF-16 does; encode it as UTF-8", name);
    parsing parse = {
        .name = name, .arena = arena, .account = account, .max_bytes = (size_t)max_bytes, .error = error};
    current = &parse;
    sl_status status = load(&parse, body, root);
    current = NULL;
    return status;
}
