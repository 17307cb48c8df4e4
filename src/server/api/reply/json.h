/* JSON written straight into a buffer, with no tree of nodes in between. */
#ifndef SL_SERVER_API_REPLY_JSON_H
#define SL_SERVER_API_REPLY_JSON_H

#include "base/buffer.h"
#include "searchlight/result.h"
#include "server/api/reply/number.h"

/* Quoted and escaped; bytes that are not UTF-8 become U+FFFD. */
void sl_json_string(sl_buffer *out, const char *bytes, size_t length);
void sl_json_integer(sl_buffer *out, int64_t value);

/* A piece of JSON in which tensors and long texts are holes, filled only as it is printed, so that a reply
 * of any size goes out through a small buffer. What the holes stand for is borrowed until then.
 * Commas are put in as needed. Failure sticks, and sl_draft_print passes it on. */
typedef struct {
    sl_buffer text, holes;
    int decimals;
    bool needs_comma;
    size_t text_at, hole_at, inside_at; /* how far printing has come */
} sl_draft;

/* `key` is NULL for an element of an array, or a value on its own. */
void sl_draft_open(sl_draft *draft, const char *key, char bracket);
void sl_draft_close(sl_draft *draft, char bracket);
void sl_draft_literal(sl_draft *draft, const char *key, const char *json);
void sl_draft_bool(sl_draft *draft, const char *key, bool value);
void sl_draft_integer(sl_draft *draft, const char *key, int64_t value);
void sl_draft_number(sl_draft *draft, const char *key, float value);
void sl_draft_string(sl_draft *draft, const char *key, const char *text); /* NULL gives null */
void sl_draft_text(sl_draft *draft, const char *key, sl_text text);
/* More of a string that was opened, and will be closed, with a quotation mark as its bracket. */
void sl_draft_characters(sl_draft *draft, sl_text text);
void sl_draft_tensor(sl_draft *draft, const char *key, const sl_tensor *tensor);
/* Bytes that stand between two JSON values, such as the framing of an event. */
void sl_draft_between(sl_draft *draft, const char *bytes);

enum {
    SL_DRAFT_OVERSHOOT = 256 /* how far past `limit` printing may go */
};

/* Appends to `out` until that holds about `limit` bytes. True when all is printed: the draft is empty again.
 */
bool sl_draft_print(sl_draft *draft, sl_buffer *out, size_t limit);
void sl_draft_free(sl_draft *draft);

#endif
