/* A hypothesis beside the source that it was made from, and what its attention says of the two. */
#ifndef SL_TRANSLATE_GUARDS_WRITTEN_H
#define SL_TRANSLATE_GUARDS_WRITTEN_H

#include "text/tokenizer.h"

/* Words of the sentence that are to stand in place of written ones. Either may be SL_NO_SPAN. */
typedef struct {
    sl_span source, target;
} sl_patch;

typedef struct {
    sl_text text;
    sl_tokens tokens;            /* spans in `text` */
    int32_t unknown;             /* a token to spell or leave out; -1: none */
    const sl_span *source_spans; /* [source_count], in the sentence; SL_NO_SPAN for an added token */
    int source_count;
    const float *attention; /* [tokens.count][source_count], or NULL */
    const float *totals;    /* [tokens.count]: what each token's shares are shares of */
    const char *language;   /* an ISO code, or NULL */
    bool complete;          /* it is meant to hold all of the source, so what it lacks is put in */
    bool mends_edges;       /* of a made-up list marker, or a lost quotation mark or bracket */
    int32_t forced;         /* bytes of `text` that a prefix fixed; nothing is put in among them */
    const sl_patch *patches;
    int patch_count;
} sl_written;

/* Fills `totals`. False when memory runs out. */
bool sl_written_sum_rows(sl_written *written, sl_arena *arena);

/* The range of `spans`, from number `from` on, that touch `stretch`. They are in order, or SL_NO_SPAN. */
sl_span sl_tokens_touching(const sl_span *spans, int count, int from, sl_span stretch);

/* The range of source tokens that touch a stretch of the sentence. */
static inline sl_span sl_written_columns(const sl_written *written, sl_span stretch) {
    return sl_tokens_touching(written->source_spans, written->source_count, 0, stretch);
}

/* The share of a written token's attention to the sentence that goes to a range of source tokens. */
float sl_written_share(const sl_written *written, int token, sl_span columns);

/* The source token that a written one attends to most, and its share; -1 and 0 when there is none. */
int sl_written_focus(const sl_written *written, int token, float *share);

#endif
