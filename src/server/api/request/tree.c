/* jansson's lexer ignores a failed allocation, and then drops a character or aborts. So it never sees one:
 * the allocator jumps out of the parser, and the arena makes that free of leaks. */
#include "server/api/request/tree.h"

#include "base/json_load.h"
#include "base/numbers.h"
#include "base/status.h"
#include "text/unicode.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAMED_LEVELS = 6, /* of the place of a fault */
    LONGEST_KEY = 40
};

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

/* An array or object that is open where the parser stopped. */
typedef struct {
    bool is_array;
    size_t index;
    sl_text key; /* as typed; not given between two members */
} level;

/* Gives their number, and fills in the outermost. All of `text` but its last token is sound JSON. */
static int find_open_levels(sl_text text, level levels[static NAMED_LEVELS]) {
    int depth = 0;
    sl_text string = {0};
    for (size_t at = 0; at < text.length; at++) {
        level unnamed = {0}, *top = depth > 0 && depth <= NAMED_LEVELS ? &levels[depth - 1] : &unnamed;
        char byte = text.bytes[at];
        if (byte == '"') {
            size_t start = ++at;
            while (at < text.length && text.bytes[at] != '"')
                at += text.bytes[at] == '\\' ? 2 : 1;
            string = (sl_text){text.bytes + start, SL_MIN(at, text.length) - start};
        } else if (byte == ':') {
            top->key = string;
        } else if (byte == ',') {
            *top = (level){.is_array = top->is_array, .index = top->index + 1};
        } else if (byte == ']' || byte == '}') {
            depth -= depth > 0;
        } else if ((byte == '[' || byte == '{') && depth++ < NAMED_LEVELS) {
            levels[depth - 1] = (level){.is_array = byte == '['};
        }
    }
    return SL_MIN(depth, NAMED_LEVELS);
}

typedef struct {
    char text[NAMED_LEVELS * (LONGEST_KEY + 1) + 16];
} location;

/* Such as ", in `keys[1][0]`"; empty outside any field. */
static location locate(sl_text body, const json_error_t *fault) {
    level levels[NAMED_LEVELS];
    int count = find_open_levels((sl_text){body.bytes, SL_MIN((size_t)fault->position, body.length)}, levels);
    char path[NAMED_LEVELS * (LONGEST_KEY + 1) + 1] = "";
    for (const level *one = levels; one < levels + count; one++) {
        size_t used = strlen(path);
        if (one->is_array)
            snprintf(path + used, sizeof path - used, "[%zu]", one->index);
        else if (one->key.bytes)
            snprintf(path + used, sizeof path - used, "%s%.*s", used ? "." : "",
                     (int)SL_MIN(one->key.length, (size_t)LONGEST_KEY), one->key.bytes);
    }
    location where = {""};
    if (*path)
        snprintf(where.text, sizeof where.text, ", in `%s`", path);
    return where;
}

/* Python writes NaN, Infinity and -Infinity, of which the parser quotes only the sign. */
static bool is_about_infinity(const json_error_t *fault) {
    return json_error_code(fault) == json_error_numeric_overflow || strstr(fault->text, "near 'NaN'") ||
           strstr(fault->text, "near 'Infinity'") || strstr(fault->text, "near '-'");
}

static sl_status explain(const char *name, sl_text body, const json_error_t *fault, sl_error *error) {
    location where = locate(body, fault);
    if (json_error_code(fault) == json_error_invalid_utf8)
        return sl_fail(error, SL_INVALID, "%s is not UTF-8 at byte %d%s; encode it as UTF-8", name,
                       fault->position, where.text);
    return sl_fail(error, SL_INVALID, "%s is not valid JSON at line %d, column %d%s: %s%s", name, fault->line,
                   fault->column, where.text, fault->text,
                   is_about_infinity(fault) ? "; give a finite number" : "");
}

static sl_status load(parsing *parse, sl_text body, json_t **root) {
    if (setjmp(parse->escape))
        return parse->error->status;
    json_error_t fault;
    /* JavaScript writes numbers up to 1e21 as integers, which are too big for jansson's own. */
    size_t flags = JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL;
    *root = json_loadb(body.bytes, body.length, flags, &fault);
    return *root ? SL_OK : explain(parse->name, body, &fault, parse->error);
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

static json_t *string_with_plain_lines(sl_text text) {
    if (!memchr(text.bytes, '\r', text.length))
        return json_stringn_nocheck(text.bytes, text.length);
    char *plain = allocate(text.length);
    size_t length = 0;
    for (size_t at = 0; at < text.length; at++)
        if (text.bytes[at] != '\n' || !at || text.bytes[at - 1] != '\r')
            plain[length++] = (char)(text.bytes[at] == '\r' ? '\n' : text.bytes[at]);
    return json_stringn_nocheck(plain, length);
}

static sl_status gather(parsing *parse, const sl_form *form, json_t **root) {
    if (setjmp(parse->escape))
        return parse->error->status;
    *root = json_object();
    for (int i = 0; form->names[i]; i++) {
        if (!form->values[i].bytes)
            continue;
        if (!sl_is_utf8(form->values[i]))
            return sl_fail(parse->error, SL_INVALID, "`%s` is not UTF-8; encode it as UTF-8", form->names[i]);
        json_object_set_new(*root, form->names[i], string_with_plain_lines(form->values[i]));
    }
    return SL_OK;
}

sl_status sl_tree_of_form(const sl_form *form, int64_t max_bytes, sl_arena *arena, sl_account *account,
                          json_t **root, sl_error *error) {
    parsing parse = {.name = "the form",
                     .arena = arena,
                     .account = account,
                     .max_bytes = (size_t)max_bytes,
                     .error = error};
    current = &parse;
    sl_status status = gather(&parse, form, root);
    current = NULL;
    return status;
}
