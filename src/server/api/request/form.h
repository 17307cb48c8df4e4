/* The fields of a query string, a URL-encoded form or a multipart form. */
#ifndef SL_SERVER_API_REQUEST_FORM_H
#define SL_SERVER_API_REQUEST_FORM_H

#include "base/arena.h"

enum {
    SL_FORM_FIELDS = 8
};

/* It keeps the first value of each name that it is told of, and passes over all else. */
typedef struct {
    const char *const *names;       /* at most SL_FORM_FIELDS, and then NULL */
    sl_text values[SL_FORM_FIELDS]; /* by name; they point into the arena or the body */
} sl_form;

/* Copies a value that is decoded already. False when memory runs out. */
bool sl_form_add(sl_form *form, sl_text name, sl_text value, sl_arena *arena);
/* Decodes in place. `type` is the Content-Type; whatever is not multipart is taken for URL-encoded. */
sl_status sl_form_read(sl_form *form, const char *type, char *body, size_t length, sl_error *error);

#endif
