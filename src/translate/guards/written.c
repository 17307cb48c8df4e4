#include "translate/guards/written.h"

/* A token that hardly looks at the sentence has no large share of any part of it. */
static const float LEAST_TOTAL = 0.05f;

static float sum_row(const sl_written *written, int token, sl_span columns, float sum) {
    const float *row = written->attention + (size_t)token * written->source_count;
    for (int i = columns.start; i < columns.end; i++)
        sum += written->source_spans[i].start >= 0 ? row[i] : 0;
    return sum;
}

bool sl_written_sum_rows(sl_written *written, sl_arena *arena) {
    float *totals = SL_NEW(arena, float, written->tokens.count);
    for (int token = 0; totals && written->attention && token < written->tokens.count; token++)
        totals[token] = sum_row(written, token, (sl_span){0, written->source_count}, LEAST_TOTAL);
    written->totals = totals;
    return totals;
}

sl_span sl_tokens_touching(const sl_span *spans, int count, int from, sl_span stretch) {
    while (from < count && spans[from].end <= stretch.start)
        from++;
    sl_span range = {from, from};
    for (int i = from; i < count && spans[i].start < stretch.end; i++)
        range.end = spans[i].start >= 0 ? i + 1 : range.end;
    return range;
}

float sl_written_share(const sl_written *written, int token, sl_span columns) {
    return sum_row(written, token, columns, 0) / written->totals[token];
}

int sl_written_focus(const sl_written *written, int token, float *share) {
    int best = -1;
    *share = 0;
    for (int i = 0; written->attention && i < written->source_count; i++) {
        float own = sl_written_share(written, token, (sl_span){i, i + 1});
        best = own > *share ? i : best;
        *share = own > *share ? own : *share;
    }
    return best;
}
