#include "engine/schedule/crew.h"

#include "base/numbers.h"

#include <string.h>

/* For each thread. With fewer rows than these, a worker alone would wait for the weights. */
enum {
    PARTING_LOAD = 20,
    JOINING_LOAD = 8,
    PARTING_SEQUENCES = 2,
};

/* Weights of this size stay in the processor's last cache, so a row of theirs counts for several. */
enum {
    CACHED_BYTES = 24 << 20,
    CACHED_ROW_LOAD = 6
};

int sl_crew_load(const sl_model *model, int rows) {
    return model->info.weight_bytes <= CACHED_BYTES ? rows * CACHED_ROW_LOAD : rows;
}

static void wake_everyone(sl_scheduler *scheduler) {
    pthread_cond_broadcast(&scheduler->work);
    pthread_cond_broadcast(&scheduler->parting);
}

static bool should_be_apart(const sl_crew *crew) {
    if (crew->apart)
        return crew->load >= JOINING_LOAD * crew->threads && crew->sequences >= crew->threads;
    return crew->threads > 1 && crew->load >= PARTING_LOAD * crew->threads &&
           crew->sequences >= PARTING_SEQUENCES * crew->threads;
}

void sl_crew_report(sl_scheduler *scheduler, sl_batch *batch) {
    sl_crew *crew = batch->crew;
    crew->load += batch->next_load - batch->load;
    crew->sequences += batch->count - batch->sequences;
    batch->load = batch->next_load;
    batch->sequences = batch->count;
    batch->next_load = 0;
    if (crew->apart != should_be_apart(crew)) {
        crew->apart = !crew->apart;
        wake_everyone(scheduler);
    }
}

static void count_rows(const sl_batch *batch, const sl_slot *slots, int count, int sign) {
    for (const sl_slot *slot = slots; slot < slots + count; slot++)
        slot->queue->shares[batch->worker].rows += sign * slot->width;
}

/* The newest go. */
static void let_go(sl_scheduler *scheduler, sl_batch *batch, int most) {
    sl_crew *crew = batch->crew;
    int count = SL_MIN(most, SL_STEP_ROWS - crew->loose_count);
    if (!count)
        return;
    batch->count -= count;
    count_rows(batch, batch->slots + batch->count, count, -1);
    memcpy(crew->loose + crew->loose_count, batch->slots + batch->count, (size_t)count * sizeof(sl_slot));
    crew->loose_count += count;
    wake_everyone(scheduler);
}

static void take_over(sl_batch *batch, int most) {
    sl_crew *crew = batch->crew;
    int count = SL_MIN(most, SL_STEP_ROWS - batch->count);
    count_rows(batch, crew->loose, count, 1);
    memcpy(batch->slots + batch->count, crew->loose, (size_t)count * sizeof(sl_slot));
    batch->count += count;
    crew->loose_count -= count;
    memmove(crew->loose, crew->loose + count, (size_t)crew->loose_count * sizeof(sl_slot));
}

bool sl_crew_share_out(sl_scheduler *scheduler, sl_batch *batch) {
    sl_crew *crew = batch->crew;
    int takers = crew->apart ? crew->idle + 1 : 1;
    batch->apart = crew->apart;
    if (!crew->apart && !batch->leads) {
        let_go(scheduler, batch, batch->count);
        return false;
    }
    if (!batch->count || takers == 1)
        take_over(batch, SL_DIVIDE_UP(crew->loose_count, takers));
    else if (!crew->loose_count)
        let_go(scheduler, batch, batch->count - SL_DIVIDE_UP(batch->count, takers));
    return true;
}
