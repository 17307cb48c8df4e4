#include "neural/nn/pick.h"

#include "base/numbers.h"
#include "neural/nn/head.h"
#include "neural/nn/packed.h"
#include "neural/nn/screen.h"

#include <math.h>

enum {
    SEGMENT = SL_VOCABULARY_SEGMENT,
    BLOCK_ROWS = 96,
    JOINED_TOGETHER = 8
};

typedef struct {
    sl_prepared prepared;
    int rows, segments, members, vocabulary;
    sl_pick **picks;          /* [rows]: those that want anything */
    bool *answered;           /* [the caller's rows]: by the screen */
    size_t *best_at;          /* [rows + 1]: where a row's list starts among a member's */
    sl_choice *best;          /* [members][best_at[rows]], holding logits */
    sl_partial_sum *partials; /* [segments][rows] */
    float *logits;            /* [members][BLOCK_ROWS][SEGMENT] */
} picking;

static sl_choice *best_of(const picking *work, int member, int row) {
    return work->best + (size_t)member * work->best_at[work->rows] + work->best_at[row];
}

static void read_segment(const picking *work, int member, int row, int segment, const float *logits) {
    int first = segment * SEGMENT, count = SL_MIN(SEGMENT, work->vocabulary - first);
    const sl_pick *pick = work->picks[row];
    sl_partial_sum *part = &work->partials[(size_t)segment * (size_t)work->rows + (size_t)row];
    part->sum = work->prepared.kernels->sum_exp(logits, count, &part->largest);
    for (int i = 0; i < pick->wanted_count; i++)
        if (pick->wanted[i] >= first && pick->wanted[i] < first + count)
            pick->wanted_logprobs[i] = logits[pick->wanted[i] - first];
    if (pick->logprobs)
        memcpy(pick->logprobs + first, logits, (size_t)count * sizeof *logits);
    sl_choice *best = best_of(work, member, row);
    if (!pick->top_count || part->largest < best[pick->top_count - 1].logprob)
        return;
    for (int i = 0; i < count; i++)
        if (logits[i] >= best[pick->top_count - 1].logprob)
            sl_choice_offer(best, pick->top_count, (sl_choice){first + i, logits[i]});
}

static void sweep_segments(void *context, int first, int end, int member) {
    const picking *work = context;
    float *logits = work->logits + (size_t)member * BLOCK_ROWS * SEGMENT;
    int blocks = SL_DIVIDE_UP(work->rows, BLOCK_ROWS), block_rows = SL_DIVIDE_UP(work->rows, blocks);
    for (int segment = first; segment < end; segment++) {
        int column = segment * SEGMENT;
        for (int row = 0; row < work->rows; row += block_rows) {
            int rows = SL_MIN(block_rows, work->rows - row);
            sl_linear_block(&work->prepared, row, rows, column, SL_MIN(column + SEGMENT, work->vocabulary),
                            logits, SEGMENT);
            for (int r = 0; r < rows; r++)
                read_segment(work, member, row + r, segment, logits + r * SEGMENT);
        }
    }
}

static void join_row(const picking *work, int row) {
    sl_pick *pick = work->picks[row];
    float largest;
    float log_sum =
        (float)log(sl_partial_sums_join(work->partials + row, (size_t)work->rows, work->segments, &largest));
    pick->normaliser += largest + log_sum;

    sl_choice *best = best_of(work, 0, row);
    for (int member = 1; member < work->members; member++)
        for (int i = 0; i < pick->top_count; i++)
            sl_choice_offer(best, pick->top_count, best_of(work, member, row)[i]);
    /* Logits that are not numbers leave places unfilled; the id is still one that exists. */
    for (int i = 0; i < pick->top_count; i++)
        pick->top[i] =
            (sl_choice){SL_MIN(best[i].id, work->vocabulary - 1), best[i].logprob - largest - log_sum};
    for (int i = 0; i < pick->wanted_count; i++)
        pick->wanted_logprobs[i] = pick->wanted_logprobs[i] - largest - log_sum;
    for (int i = 0; pick->logprobs && i < work->vocabulary; i++)
        pick->logprobs[i] = pick->logprobs[i] - largest - log_sum;
}

static void join_rows(void *context, int first, int end, int member) {
    (void)member;
    for (int row = first; row < end; row++)
        join_row(context, row);
}

static void lay_out(picking *work, sl_layout *layout, size_t rows, size_t choices) {
    work->picks = sl_layout_take(layout, rows, sizeof(sl_pick *));
    work->answered = sl_layout_take(layout, rows, sizeof(bool));
    work->best_at = sl_layout_take(layout, rows + 1, sizeof(size_t));
    work->best = sl_layout_take(layout, (size_t)work->members * choices, sizeof(sl_choice));
    work->partials = sl_layout_take(layout, (size_t)work->segments * rows, sizeof(sl_partial_sum));
    work->logits = sl_layout_take(layout, (size_t)work->members * BLOCK_ROWS * SEGMENT, sizeof(float));
}

/* Moves the rows that still want anything to the front. */
static void gather_rows(picking *work, const sl_matrix *head, float *in, sl_pick *const *picks, int rows) {
    size_t width = (size_t)head->inputs;
    work->best_at[0] = 0;
    for (int row = 0; row < rows; row++) {
        if (work->answered[row] || (!picks[row]->top_count && !picks[row]->wanted_count))
            continue;
        int kept = work->rows++;
        float *state = in + (size_t)kept * width;
        if (kept != row)
            memcpy(state, in + (size_t)row * width, width * sizeof *in);
        picks[row]->normaliser = head->balanced ? sl_head_balance(head, state, state) : 0;
        picks[row]->deviation = 0;
        work->picks[kept] = picks[row];
        work->best_at[kept + 1] = work->best_at[kept] + (size_t)picks[row]->top_count;
    }
}

bool sl_pick_tokens(sl_workspace *workspace, const sl_linear *head, float *in, sl_pick *const *picks,
                    int rows) {
    int width = head->weights->inputs, vocabulary = head->weights->outputs;
    picking work = {.segments = SL_DIVIDE_UP(vocabulary, SEGMENT),
                    .members = sl_team_size(workspace->team),
                    .vocabulary = vocabulary};
    size_t choices = 0;
    for (int row = 0; row < rows; row++)
        choices += (size_t)picks[row]->top_count;
    sl_layout layout = {0};
    lay_out(&work, &layout, (size_t)rows, choices);
    if (!sl_layout_place(&layout, &workspace->picks))
        return false;
    lay_out(&work, &layout, (size_t)rows, choices);
    memset(work.answered, 0, (size_t)rows * sizeof(bool));
    if (head->weights->screen && !sl_screen_rows(workspace, head, in, picks, rows, work.answered))
        return false;
    gather_rows(&work, head->weights, in, picks, rows);
    if (!work.rows)
        return true;
    sl_choices_clear(work.best, (size_t)work.members * choices);
    if (!sl_linear_prepare(workspace, head, (sl_product){.in = in, .rows = work.rows, .in_stride = width},
                           &work.prepared))
        return false;
    sl_team_split(workspace->team, sweep_segments, &work, work.segments, 1);
    sl_team_split(workspace->team, join_rows, &work, work.rows, JOINED_TOGETHER);
    return true;
}
