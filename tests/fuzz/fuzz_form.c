/* A form, whose first line is its Content-Type; and the detection of the language in the same bytes. */
#include "server/api/request/form.h"
#include "text/detect.h"

#include <stdlib.h>
#include <string.h>

static void read_form(const uint8_t *data, size_t size) {
    const uint8_t *line_end = memchr(data, '\n', size);
    if (!line_end)
        return;
    size_t length = size - (size_t)(line_end + 1 - data);
    char *type = strndup((const char *)data, (size_t)(line_end - data)), *body = malloc(length ? length : 1);
    if (!type || !body)
        abort();
    memcpy(body, line_end + 1, length);
    sl_form form = {.names = (const char *const[]){"q", "target", NULL}};
    sl_error error = {0};
    if (sl_form_read(&form, type, body, length, &error) != SL_OK && !*error.detail)
        abort();
    for (const sl_text *value = form.values; value < form.values + SL_FORM_FIELDS; value++)
        if (value->bytes && (value->bytes < body || value->length > (size_t)(body + length - value->bytes)))
            abort();
    free(type);
    free(body);
}

static void detect(sl_text text) {
    sl_guesses guesses;
    sl_error error;
    if (sl_detect(text, (const char *const[]){"en", "zh", "ru"}, 3, &guesses, &error) != SL_OK)
        abort();
    for (int i = 0; i < guesses.count; i++)
        if (!*guesses.items[i].language || guesses.items[i].confidence <= 0 ||
            guesses.items[i].confidence > (i ? guesses.items[i - 1].confidence : 1))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_form(data, size);
    if (size % 16 == 0) /* it is far slower */
        detect((sl_text){(const char *)data, size});
    return 0;
}
