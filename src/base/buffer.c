#include "base/buffer.h"

#include "base/numbers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_CEILING = 1 << 30,
    FIRST_CAPACITY = 256
};

char *sl_buffer_reserve(sl_buffer *buffer, size_t bytes) {
    size_t ceiling = buffer->ceiling ? buffer->ceiling : DEFAULT_CEILING;
    buffer->failed |= bytes > ceiling - buffer->length;
    if (buffer->failed)
        return NULL;
    size_t needed = buffer->length + bytes + 1;
    if (needed > buffer->capacity) {
        size_t doubled = SL_MAX(2 * buffer->capacity, (size_t)FIRST_CAPACITY);
        size_t capacity = SL_MAX(needed, SL_MIN(doubled, ceiling + 1));
        if (!sl_budget_take(buffer->budget, capacity - buffer->capacity)) {
            buffer->failed = true;
            buffer->budget->refused = true;
            return NULL;
        }
        char *grown = realloc(buffer->bytes, capacity);
        if (!grown) {
            sl_budget_give(buffer->budget, capacity - buffer->capacity);
            buffer->failed = true;
            return NULL;
        }
        buffer->bytes = grown;
        buffer->capacity = capacity;
    }
    return buffer->bytes + buffer->length;
}

void sl_buffer_commit(sl_buffer *buffer, size_t bytes) {
    buffer->length += bytes;
    buffer->bytes[buffer->length] = '\0';
}

bool sl_buffer_append(sl_buffer *buffer, const void *bytes, size_t length) {
    char *room = sl_buffer_reserve(buffer, length);
    if (!room)
        return false;
    if (length)
        memcpy(room, bytes, length);
    sl_buffer_commit(buffer, length);
    return true;
}

bool sl_buffer_puts(sl_buffer *buffer, const char *text) {
    return sl_buffer_append(buffer, text, strlen(text));
}

bool sl_buffer_printf(sl_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = sl_buffer_reserve(buffer, length);
    if (!room)
        return false;
    va_start(arguments, format);
    vsnprintf(room, length + 1, format, arguments);
    va_end(arguments);
    sl_buffer_commit(buffer, length);
    return true;
}

void sl_buffer_free(sl_buffer *buffer) {
    free(buffer->bytes);
    sl_budget_give(buffer->budget, buffer->capacity);
    *buffer = (sl_buffer){.ceiling = buffer->ceiling, .budget = buffer->budget};
}
