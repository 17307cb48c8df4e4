/* Cutting text with SentencePiece. */
#include "text/tokenizer/internal.h"

#include <string.h>
#include <unicode/utf8.h>

/* SentencePiece joins a run of unknown characters into one token in quadratic time, and needs some 300
 * bytes for each token. So a long text is first surveyed window by window: its tokens are counted, and
 * each long run is replaced by one character that no vocabulary holds. */
enum {
    WINDOW = 1024,
    LONG_RUN = 128,
    SURELY_FEW_TOKENS = 32768, /* bytes */
};
#define STAND_IN "\xf4\x8f\xbf\xbd" /* U+10FFFD, private use */

typedef struct {
    int32_t after;   /* the offset in the shortened text just past a stand-in */
    int32_t dropped; /* bytes, up to there */
} gap;

typedef struct {
    sl_text text;
    int32_t window, copied; /* offsets in `text` */
    int tokens;
    sl_buffer shortened, gaps;
} shortening;

static bool shorten_run(void *context, sl_piece piece, sl_span span) {
    shortening *work = context;
    work->tokens++;
    if (piece.role != SL_PIECE_UNKNOWN || span.end - span.start < LONG_RUN)
        return true;
    sl_buffer_append(&work->shortened, work->text.bytes + work->copied,
                     (size_t)(work->window + span.start - work->copied));
    sl_buffer_puts(&work->shortened, STAND_IN);
    work->copied = work->window + span.end;
    gap made = {(int32_t)work->shortened.length, work->copied - (int32_t)work->shortened.length};
    return sl_buffer_append(&work->gaps, &made, sizeof made);
}

static sl_status shorten(const sl_spm *spm, shortening *work) {
    const char *bytes = work->text.bytes;
    int32_t length = (int32_t)work->text.length;
    while (length - work->window > 2 * WINDOW) {
        int32_t end = work->window + WINDOW;
        U8_SET_CP_START((const uint8_t *)bytes, work->window, end);
        sl_text window = {bytes + work->window, (size_t)(end - work->window)};
        if (length > SURELY_FEW_TOKENS || !memchr(window.bytes, ' ', window.length))
            SL_TRY(sl_spm_encode(spm, window, shorten_run, work));
        if (work->tokens > SL_TOKENIZER_MAX_TOKENS)
            return SL_TOO_LARGE;
        work->window = end;
    }
    if (work->copied)
        sl_buffer_append(&work->shortened, bytes + work->copied, (size_t)(length - work->copied));
    return work->shortened.failed ? SL_NO_MEMORY : SL_OK;
}

typedef struct {
    const sl_tokenizer *tokenizer;
    sl_token_list *list;
    int32_t base, shift; /* from an offset that SentencePiece gives to one in the whole text */
    const gap *gaps;
    size_t gaps_left;
} receiving;

static int32_t restore(receiving *work, int32_t offset) {
    for (; work->gaps_left && work->gaps->after <= offset; work->gaps++, work->gaps_left--)
        work->shift = work->gaps->dropped;
    return work->base + work->shift + offset;
}

/* Even an unknown piece is looked up by its text: Marian's vocabulary holds those of both sides. */
static bool receive(void *context, sl_piece piece, sl_span span) {
    receiving *work = context;
    const sl_tokenizer *tokenizer = work->tokenizer;
    int32_t id = sl_vocabulary_find(tokenizer, piece.text);
    span.start = restore(work, span.start);
    span.end = restore(work, span.end);
    return sl_token_list_add(work->list, sl_vocabulary_text_id(tokenizer, id), span);
}

sl_status sl_pieces_encode(const sl_tokenizer *tokenizer, sl_text text, sl_span range, sl_token_list *list) {
    shortening work = {.text = {text.bytes + range.start, (size_t)(range.end - range.start)},
                       .shortened.budget = list->ids.budget,
                       .gaps.budget = list->ids.budget};
    sl_status status = shorten(tokenizer->spm, &work);
    if (status == SL_OK) {
        receiving receiver = {
            tokenizer, list, range.start, 0, (const gap *)work.gaps.bytes, work.gaps.length / sizeof(gap)};
        sl_text input = work.copied ? (sl_text){work.shortened.bytes, work.shortened.length} : work.text;
        status = sl_spm_encode(tokenizer->spm, input, receive, &receiver);
    }
    sl_buffer_free(&work.shortened);
    sl_buffer_free(&work.gaps);
    return status;
}
