#include "server/api/reply/terms.h"

#include <ctype.h>
#include <string.h>

static const sl_term daemon_terms[] = {
    {"limits.memory", "--max-memory"},
    {"limits.queue", "--max-queue"},
    {"limits.items", "--max-items"},
    {"limits.sentences", "--max-sentences"},
    {"limits.request_tokens", "--max-request-tokens"},
    {"limits.sequence_tokens", "--max-sequence-tokens"},
    {"limits.beam", "--max-beam"},
    {"limits.candidates", "--max-candidates"},
    {"limits.edits", "--max-edits"},
    {"limits.reply_numbers", "--max-reply-numbers"},
    {"limits.attend_width", "--max-attend-width"},
    {"limits.attend_operations", "--max-attend-operations"},
    {"limits.explain_operations", "--max-explain-operations"},
    {"limits.compute_seconds", "--compute-seconds"},
    {"model_memory", "--model-memory"},
    {"to ignored_settings:", "--ignore-setting"},
    {"ignored_settings", "--ignore-setting"},
    {"SL_TRANSLATE", "/v1/translate"},
    {"SL_ALIGN", "/v1/align"},
    {"SL_INSPECT", "/v1/attention and /v1/context"},
    {"SL_TOKENIZE", "/v1/tokenize"},
    {"SL_EXPLAIN", "/v1/explain"},
    {"SL_HEADS", "/v1/heads"},
    {"sl_model_describe", "/v1/models"},
    {NULL, NULL},
};

/* Only a whole word counts, and none right after a quotation mark, where the caller's own text begins. */
static const sl_term *term_at(const sl_term *terms, const char *detail, const char *at) {
    if (at > detail && at[-1] != ' ' && at[-1] != '(')
        return NULL;
    for (const sl_term *one = terms; one->library; one++) {
        size_t length = strlen(one->library);
        if (!strncmp(at, one->library, length) && !isalnum((unsigned char)at[length]) && at[length] != '_')
            return one;
    }
    return NULL;
}

sl_daemon_message sl_in_terms(const sl_term *terms, const char *detail) {
    sl_daemon_message message = {""};
    size_t used = 0;
    for (const char *at = detail; *at;) {
        const sl_term *found = term_at(terms, detail, at);
        size_t length = found ? strlen(found->daemon) : 1;
        if (used + length >= sizeof message.text)
            break;
        memcpy(message.text + used, found ? found->daemon : at, length);
        used += length;
        at += found ? strlen(found->library) : 1;
    }
    return message;
}

sl_daemon_message sl_in_daemon_terms(const char *detail) {
    return sl_in_terms(daemon_terms, detail);
}
