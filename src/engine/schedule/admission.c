#include "engine/schedule/admission.h"

#include "base/numbers.h"
#include "base/status.h"

/* A short request takes as many steps as it has tokens, so its time is set by what shares those steps.
 * These are the rows that one queue may have in a step, for each two threads. */
enum {
    ROWS_BESIDE_OTHERS = 12,
    ROWS_AFTER_SHORT_QUEUE = 32, /* another may come, and would wait for the step under way */
    ROWS_IN_ALL = 128,           /* of all queues together: more would cost memory and gain little */
    ROWS_OVERTAKING = 16,        /* beyond those, since long searches can fill a batch for minutes */
};

enum {
    ENCODER_TOKENS_PER_ROW = 2,
    LONGEST_OVERTAKER = 512, /* its source's tokens and the most that it can write */
    MOST_UNREAD = 64,        /* a queue whose owner is this far behind gets no more */
};

#define LATELY_SECONDS 5.0
#define OVERTAKE_AFTER_SECONDS 0.25

/* What is left to hand out in one turn. */
typedef struct {
    sl_scheduler *scheduler;
    sl_batch *batch;
    int rows, overtaking_rows, tokens;
    int turn_tokens; /* what `tokens` began as */
    double now;
} room;

static int scaled(const sl_batch *batch, int rows) {
    int threads = batch->crew->threads;
    return SL_MIN(rows * SL_DIVIDE_UP(threads, 2), SL_STEP_ROWS) / (batch->apart ? threads : 1);
}

/* A source is encoded whole, however few tokens its queue may have in a turn. While a short request runs
 * here, the queue then goes without until it has made up for that; else each of those steps could wait for
 * one. */
static void allot(room *left) {
    const sl_scheduler *scheduler = left->scheduler;
    const sl_batch *batch = left->batch;
    bool crowded = scheduler->line && scheduler->line->next;
    bool wary = left->now - scheduler->short_queue_seen < LATELY_SECONDS;
    bool has_short = false;
    for (int at = 0; at < batch->count; at++) {
        has_short |= batch->slots[at].queue->is_short;
        left->overtaking_rows -= batch->slots[at].overtook ? batch->slots[at].width : 0;
    }
    for (sl_queue *queue = scheduler->line; queue; queue = queue->next) {
        sl_share *share = &queue->shares[batch->worker];
        int allowance = crowded                    ? ROWS_BESIDE_OTHERS
                        : wary && !queue->is_short ? ROWS_AFTER_SHORT_QUEUE
                                                   : ROWS_IN_ALL;
        int owed = share->step_tokens - ENCODER_TOKENS_PER_ROW * share->allowance;
        *share = (sl_share){.rows = share->rows,
                            .step_tokens = has_short && !queue->is_short ? SL_MAX(owed, 0) : 0,
                            .allowance = scaled(batch, allowance)};
        left->rows -= SL_MIN(share->rows, share->allowance);
    }
}

/* Memory that sequences hold now will come free by itself. */
static bool has_turnover(const sl_scheduler *scheduler) {
    return scheduler->counters.sequences_running || scheduler->unread;
}

/* While others run, a quarter of the budget is left for them to grow in. */
static bool reserve(const room *left, sl_queue *queue, sl_sequence *sequence) {
    const sl_budget *whole = left->scheduler->budget;
    sl_budget *own = queue->owner->budget;
    size_t needed = sl_sequence_bytes(sequence);
    bool busy = queue->running || queue->unread;
    if (needed + (busy ? 0 : own->used) > whole->limit) {
        sl_error error;
        sl_error_set(&error, SL_TOO_LARGE,
                     "text needs %zu bytes of memory, and the limit is %zu (limits.memory); send less at "
                     "once, lower beam_size or max_tokens, or include less",
                     needed + own->used, whole->limit);
        sl_sequence_fail(sequence, &error);
        return false;
    }
    bool cramped = has_turnover(left->scheduler) && whole->used + needed > whole->limit - whole->limit / 4;
    bool taken = !cramped && sl_budget_take(own, needed);
    queue->blocked_since = taken || busy ? 0 : queue->blocked_since ? queue->blocked_since : left->now;
    sequence->reserved = taken ? needed : 0;
    return taken;
}

static bool may_overtake(const room *left, const sl_queue *queue, const sl_sequence *sequence) {
    return queue->is_short && left->overtaking_rows > 0 &&
           left->now - queue->served > OVERTAKE_AFTER_SECONDS &&
           sequence->ids.count + sequence->options.max_tokens * sl_search_width(&sequence->options) / 2 <=
               LONGEST_OVERTAKER;
}

/* Encoding a long source takes many steps' time, so the running sequences get those steps before the next. */
static bool waits_for_encoder(const room *left, const sl_sequence *sequence) {
    return sequence->ids.count > left->turn_tokens / 2 && left->batch->encoder_debt >= left->turn_tokens;
}

static void seat(room *left, sl_slot slot) {
    sl_scheduler *scheduler = left->scheduler;
    sl_queue *queue = slot.queue;
    sl_share *share = &queue->shares[left->batch->worker];
    STAILQ_REMOVE_HEAD(&queue->waiting, link);
    slot.sequence->state = SL_SEQUENCE_RUNNING;
    left->batch->slots[left->batch->count++] = slot;
    share->rows += slot.width;
    share->step_tokens += slot.sequence->ids.count;
    *(slot.overtook ? &left->overtaking_rows : &left->rows) -= slot.width;
    left->tokens -= slot.sequence->ids.count;
    scheduler->counters.sequences_running++;
    scheduler->counters.jobs_running += !queue->started;
    scheduler->counters.jobs_waiting -= !queue->started;
    scheduler->stalled_since = 0;
    queue->started = true;
    queue->served = left->now;
    queue->running++;
}

static bool admit_one(room *left, sl_queue *queue) {
    sl_sequence *sequence = STAILQ_FIRST(&queue->waiting);
    if (!sequence || !sl_sequence_is_wanted(sequence) || queue->unread >= MOST_UNREAD ||
        left->batch->count == SL_STEP_ROWS)
        return false;
    bool overtakes = left->rows <= 0 || left->tokens <= 0;
    if (overtakes ? !may_overtake(left, queue, sequence) : waits_for_encoder(left, sequence))
        return false;
    const sl_share *share = &queue->shares[left->batch->worker];
    const sl_search_options *options = &sequence->options;
    int width = options->whole ? SL_MIN(options->forced.count, share->allowance) : sl_search_width(options);
    if ((share->rows && share->rows + width > share->allowance) ||
        share->step_tokens >= ENCODER_TOKENS_PER_ROW * share->allowance || !reserve(left, queue, sequence))
        return false;
    seat(left, (sl_slot){sequence, queue, width, overtakes});
    return true;
}

/* Offers each queue one place; those that take it go to the back of the line. A queue that memory has long
 * kept waiting lets no one pass until what is running has ended. */
static bool go_round(room *left) {
    sl_queue *served = NULL, **served_end = &served, **link = &left->scheduler->line;
    bool barred = false;
    for (sl_queue *queue; (queue = *link);) {
        if (!barred && admit_one(left, queue)) {
            *link = queue->next;
            *served_end = queue;
            served_end = &queue->next;
            continue;
        }
        barred |= queue->blocked_since && left->now - queue->blocked_since > SL_PATIENCE_SECONDS &&
                  has_turnover(left->scheduler);
        link = &queue->next;
    }
    *served_end = NULL;
    *link = served;
    return served != NULL;
}

void sl_admit_sequences(sl_scheduler *scheduler, sl_batch *batch, bool takes_more, double now) {
    int rows = scaled(batch, ROWS_IN_ALL), tokens = ENCODER_TOKENS_PER_ROW * rows;
    room left = {scheduler, batch, rows, scaled(batch, ROWS_OVERTAKING), tokens, tokens, now};
    if (!batch->count)
        batch->encoder_debt = 0;
    allot(&left);
    while (takes_more && go_round(&left))
        continue;
    batch->encoder_debt = SL_MIN(SL_MAX(batch->encoder_debt - left.tokens, 0), 8 * tokens);
}
