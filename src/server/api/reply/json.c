#include "server/api/reply/json.h"

#include "base/numbers.h"

#include <string.h>
#include <unicode/utf8.h>

enum {
    LONG_TEXT = 1024,
    LONGEST_ESCAPE = 6,
    LONGEST_ELEMENT = SL_NUMBER_ROOM + 8 /* with the brackets and comma around it */
};

typedef struct {
    size_t offset; /* in the draft's text */
    sl_text text;  /* or, when its bytes are NULL: */
    sl_tensor tensor;
} hole;

static char *escape_ascii(char *out, char byte) {
    const char *special = "\"\\\n\r\t", *found = byte ? strchr(special, byte) : NULL;
    *out++ = '\\';
    if (found) {
        *out++ = "\"\\nrt"[found - special];
        return out;
    }
    const char code[] = {'u', '0', '0', (char)('0' + (byte >> 4)), "0123456789abcdef"[byte & 15]};
    return mempcpy(out, code, sizeof code);
}

/* Escapes the characters that start in [at, until), and gives where the next one starts. */
static size_t escape(sl_buffer *buffer, sl_text text, size_t at, size_t until) {
    char *start = sl_buffer_reserve(buffer, (until - at) * LONGEST_ESCAPE), *out = start;
    if (!start)
        return text.length;
    while (at < until) {
        size_t from = at;
        UChar32 character;
        U8_NEXT(text.bytes, at, text.length, character);
        if (character < 0)
            out = stpcpy(out, "\xef\xbf\xbd");
        else if (character < 0x20 || character == '"' || character == '\\')
            out = escape_ascii(out, (char)character);
        else if (character == 0x85 || character == 0x2028 || character == 0x2029)
            /* Some clients split an event stream into lines at these too. */
            out = stpcpy(out, character == 0x85 ? "\\u0085" : character == 0x2028 ? "\\u2028" : "\\u2029");
        else
            while (from < at)
                *out++ = text.bytes[from++];
    }
    sl_buffer_commit(buffer, (size_t)(out - start));
    return at;
}

static void put(sl_buffer *out, char byte) {
    sl_buffer_append(out, &byte, 1);
}

void sl_json_string(sl_buffer *out, const char *bytes, size_t length) {
    put(out, '"');
    for (size_t at = 0; at < length;)
        at = escape(out, (sl_text){bytes, length}, at, SL_MIN(length, at + LONG_TEXT));
    put(out, '"');
}

void sl_json_integer(sl_buffer *out, int64_t value) {
    char digits[24], *end = digits + sizeof digits, *start = end;
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--start = (char)('0' + size % 10);
    while (size /= 10);
    if (value < 0)
        *--start = '-';
    sl_buffer_append(out, start, (size_t)(end - start));
}

static void begin_value(sl_draft *draft, const char *key) {
    char *start = sl_buffer_reserve(&draft->text, (key ? strlen(key) : 0) + 4), *out = start;
    if (!start)
        return;
    if (draft->needs_comma)
        *out++ = ',';
    if (key)
        out = stpcpy(stpcpy(stpcpy(out, "\""), key), "\":");
    sl_buffer_commit(&draft->text, (size_t)(out - start));
    draft->needs_comma = true;
}

void sl_draft_open(sl_draft *draft, const char *key, char bracket) {
    begin_value(draft, key);
    put(&draft->text, bracket);
    draft->needs_comma = false;
}

void sl_draft_close(sl_draft *draft, char bracket) {
    put(&draft->text, bracket);
    draft->needs_comma = true;
}

void sl_draft_between(sl_draft *draft, const char *bytes) {
    sl_buffer_puts(&draft->text, bytes);
    draft->needs_comma = false;
}

void sl_draft_literal(sl_draft *draft, const char *key, const char *json) {
    begin_value(draft, key);
    sl_buffer_puts(&draft->text, json);
}

void sl_draft_bool(sl_draft *draft, const char *key, bool value) {
    sl_draft_literal(draft, key, value ? "true" : "false");
}

void sl_draft_integer(sl_draft *draft, const char *key, int64_t value) {
    begin_value(draft, key);
    sl_json_integer(&draft->text, value);
}

void sl_draft_number(sl_draft *draft, const char *key, float value) {
    begin_value(draft, key);
    char *room = sl_buffer_reserve(&draft->text, SL_NUMBER_ROOM);
    if (room)
        sl_buffer_commit(&draft->text, (size_t)(sl_print_number(room, value, draft->decimals) - room));
}

static void add_hole(sl_draft *draft, hole gap) {
    gap.offset = draft->text.length;
    sl_buffer_append(&draft->holes, &gap, sizeof gap);
}

void sl_draft_characters(sl_draft *draft, sl_text text) {
    if (text.length >= LONG_TEXT)
        add_hole(draft, (hole){.text = text});
    else if (text.length)
        escape(&draft->text, text, 0, text.length);
}

void sl_draft_text(sl_draft *draft, const char *key, sl_text text) {
    sl_draft_open(draft, key, '"');
    sl_draft_characters(draft, text);
    sl_draft_close(draft, '"');
}

void sl_draft_string(sl_draft *draft, const char *key, const char *text) {
    if (text)
        sl_draft_text(draft, key, (sl_text){text, strlen(text)});
    else
        sl_draft_literal(draft, key, "null");
}

void sl_draft_tensor(sl_draft *draft, const char *key, const sl_tensor *tensor) {
    begin_value(draft, key);
    add_hole(draft, (hole){.tensor = *tensor});
}

/* How many of the innermost lists start at element `index`; as many end just before it. */
static int lists_starting(const int *shape, int rank, size_t index) {
    int count = 0;
    for (; count < rank && index % (size_t)shape[rank - 1 - count] == 0; count++)
        index /= (size_t)shape[rank - 1 - count];
    return count;
}

static char *repeat(char *out, char byte, int count) {
    while (count-- > 0)
        *out++ = byte;
    return out;
}

/* Prints at most one row, from element `*at` on. An axis of length 0 makes the elements empty lists. */
static bool print_row(sl_buffer *buffer, const sl_tensor *tensor, int decimals, size_t *at, size_t room) {
    int rank = 0;
    size_t total = 1;
    for (; rank < tensor->rank && tensor->shape[rank] > 0; rank++)
        total *= (size_t)tensor->shape[rank];
    size_t row = rank ? (size_t)tensor->shape[rank - 1] : 1;
    size_t count = SL_MIN(row - *at % row, room / LONGEST_ELEMENT + 1), end = *at + count;
    char *start = sl_buffer_reserve(buffer, count * LONGEST_ELEMENT), *out = start;
    if (!start)
        return true;
    out = repeat(out, '[', lists_starting(tensor->shape, rank, *at));
    bool hollow = rank < tensor->rank || !tensor->values;
    for (size_t index = 0; hollow && index < count; index++)
        out = stpcpy(out, "[],");
    if (!hollow)
        out = sl_print_numbers(out, tensor->values + *at, count, decimals);
    out = repeat(out - 1, ']', lists_starting(tensor->shape, rank, end));
    if (end < total)
        *out++ = ',';
    sl_buffer_commit(buffer, (size_t)(out - start));
    *at = end;
    return end == total;
}

static bool fill_some(sl_draft *draft, const hole *gap, sl_buffer *out, size_t room) {
    if (!gap->text.bytes)
        return print_row(out, &gap->tensor, draft->decimals, &draft->inside_at, room);
    size_t until = SL_MIN(gap->text.length, draft->inside_at + room / LONGEST_ESCAPE + 1);
    draft->inside_at = escape(out, gap->text, draft->inside_at, until);
    return draft->inside_at == gap->text.length;
}

bool sl_draft_print(sl_draft *draft, sl_buffer *out, size_t limit) {
    out->failed |= draft->text.failed || draft->holes.failed;
    while (!out->failed) {
        bool has_hole = draft->hole_at < draft->holes.length;
        if (!has_hole && draft->text_at == draft->text.length)
            break;
        if (out->length >= limit)
            return false;
        const hole *gap = has_hole ? (const hole *)(draft->holes.bytes + draft->hole_at) : NULL;
        size_t room = limit - out->length, plain = (gap ? gap->offset : draft->text.length) - draft->text_at;
        if (plain) {
            sl_buffer_append(out, draft->text.bytes + draft->text_at, SL_MIN(plain, room));
            draft->text_at += SL_MIN(plain, room);
        } else if (gap && fill_some(draft, gap, out, room)) {
            draft->hole_at += sizeof *gap;
            draft->inside_at = 0;
        }
    }
    draft->text.length = draft->holes.length = draft->text_at = draft->hole_at = 0;
    return true;
}

void sl_draft_free(sl_draft *draft) {
    sl_buffer_free(&draft->text);
    sl_buffer_free(&draft->holes);
    *draft = (sl_draft){.decimals = draft->decimals};
}
