#include "server/api/request/form.h"

#include "base/status.h"
#include "text/unicode.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum {
    LONGEST_BOUNDARY = 200 /* RFC 2046 allows 70 */
};

/* NULL for a name that is unknown, or has a value already. */
static sl_text *free_slot(sl_form *form, sl_text name) {
    for (int i = 0; form->names[i]; i++)
        if (sl_text_equal(name, (sl_text){form->names[i], strlen(form->names[i])}))
            return form->values[i].bytes ? NULL : &form->values[i];
    return NULL;
}

static void keep(sl_form *form, sl_text name, sl_text value) {
    sl_text *slot = free_slot(form, name);
    if (slot)
        *slot = value;
}

bool sl_form_add(sl_form *form, sl_text name, sl_text value, sl_arena *arena) {
    sl_text *slot = free_slot(form, name);
    if (slot)
        *slot = (sl_text){sl_arena_copy(arena, value.bytes, value.length), value.length};
    return !slot || slot->bytes;
}

/* A % without two hex digits stands for itself, as in the URL standard. */
static sl_text decode(char *start, const char *end) {
    char *out = start;
    for (const char *at = start; at < end; at++) {
        if (*at == '%' && end - at > 2 && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *out++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *out++ = (char)(*at == '+' ? ' ' : *at);
        }
    }
    return (sl_text){start, (size_t)(out - start)};
}

static char *find_byte(char *start, char *end, char byte) {
    char *found = memchr(start, byte, (size_t)(end - start));
    return found ? found : end;
}

static void read_encoded(sl_form *form, char *body, char *end) {
    for (char *at = body; at < end;) {
        char *stop = find_byte(at, end, '&'), *sign = find_byte(at, stop, '=');
        keep(form, decode(at, sign), decode(sign + (sign < stop), stop));
        at = stop + (stop < end);
    }
}

static bool starts_as(sl_text text, const char *start) {
    return text.length >= strlen(start) && !strncasecmp(text.bytes, start, strlen(start));
}

static sl_text after(sl_text text, size_t bytes) {
    return (sl_text){text.bytes + bytes, text.length - bytes};
}

/* Takes from `*rest` up to a byte of `stops` that is outside quotes, and that byte. */
static sl_text take_until(sl_text *rest, const char *stops) {
    size_t at = 0;
    for (bool quoted = false; at < rest->length && (quoted || !sl_is_one_of(rest->bytes[at], stops)); at++)
        quoted ^= rest->bytes[at] == '"';
    sl_text taken = {rest->bytes, at};
    *rest = after(*rest, at + (at < rest->length));
    return taken;
}

static sl_text without(sl_text text, const char *edges) {
    while (text.length && sl_is_one_of(text.bytes[0], edges))
        text = after(text, 1);
    while (text.length && sl_is_one_of(text.bytes[text.length - 1], edges))
        text.length--;
    return text;
}

/* Of a header such as `form-data; name="q"`; `key` ends in its equals sign. Empty when there is none. */
static sl_text parameter(sl_text header, const char *key) {
    while (header.length) {
        sl_text one = without(take_until(&header, ";"), " \t\r");
        if (starts_as(one, key))
            return without(after(one, strlen(key)), "\"");
    }
    return header;
}

/* `part` begins just after its boundary. False when its headers never end. */
static bool read_part(sl_form *form, sl_text part) {
    sl_text name = {0};
    take_until(&part, "\n");
    while (part.length) {
        sl_text line = take_until(&part, "\n");
        if (!without(line, "\r").length) {
            keep(form, name, part);
            return true;
        }
        if (starts_as(line, "Content-Disposition:"))
            name = parameter(line, "name=");
    }
    return false;
}

/* Lines end in CRLF, or in LF alone as in a form that was typed. */
static sl_status read_multipart(sl_form *form, sl_text boundary, sl_text body, sl_error *error) {
    if (!boundary.length || boundary.length > LONGEST_BOUNDARY)
        return sl_fail(error, SL_INVALID,
                       "the Content-Type of a multipart form needs a boundary of 1 to 70 characters");
    char mark[LONGEST_BOUNDARY + 4];
    size_t length = (size_t)snprintf(mark, sizeof mark, "\n--%.*s", (int)boundary.length, boundary.bytes);
    const char *end = body.bytes + body.length;
    bool opens = body.length >= length - 1 && !memcmp(body.bytes, mark + 1, length - 1);
    const char *found = opens ? body.bytes : memmem(body.bytes, body.length, mark, length);
    for (const char *at = found ? found + length - opens : NULL; at; at = found + length) {
        sl_text rest = {at, (size_t)(end - at)};
        if (starts_as(rest, "--"))
            return SL_OK;
        if (!(found = memmem(at, rest.length, mark, length)))
            break;
        bool has_returns = starts_as(rest, "\r") && found > at && found[-1] == '\r';
        if (!read_part(form, (sl_text){at, (size_t)(found - at) - has_returns}))
            return sl_fail(error, SL_INVALID,
                           "a part of the multipart form has no empty line after its headers");
    }
    return sl_fail(error, SL_INVALID,
                   "the multipart form lacks its closing boundary; it may have been cut short");
}

sl_status sl_form_read(sl_form *form, const char *type, char *body, size_t length, sl_error *error) {
    sl_text header = {type, strlen(type)};
    if (!length)
        return SL_OK;
    if (starts_as(header, "multipart/"))
        return read_multipart(form, parameter(header, "boundary="), (sl_text){body, length}, error);
    read_encoded(form, body, body + length);
    return SL_OK;
}
