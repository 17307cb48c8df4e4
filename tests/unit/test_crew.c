/* Workers that part under load and join again, with no threads: each turn is taken by hand. */
#include "engine/schedule/crew.h"
#include "engine/schedule/scheduler.h"
#include "support/suite.h"

enum {
    THREADS = 3,
    SEQUENCES = 90,
    WIDTH = 2
};

static sl_scheduler scheduler;
static sl_crew crew;
static sl_batch batches[THREADS];
static sl_share shares[THREADS];
static sl_queue queue = {.shares = shares};
static sl_sequence sequences[SEQUENCES];

static void seat_with_the_leader(int count) {
    sl_scheduler_init(&scheduler, NULL, NULL);
    crew = (sl_crew){.threads = THREADS, .idle = THREADS - 1};
    for (int at = 0; at < THREADS; at++) {
        batches[at] = (sl_batch){.worker = at, .crew = &crew, .leads = at == 0};
        shares[at] = (sl_share){0};
    }
    for (; batches[0].count < count; shares[0].rows += WIDTH, batches[0].count++)
        batches[0].slots[batches[0].count] = (sl_slot){&sequences[batches[0].count], &queue, WIDTH, false};
}

static bool take_turn(int worker, int load) {
    sl_batch *batch = &batches[worker];
    crew.idle -= !batch->count;
    batch->next_load = load;
    sl_crew_report(&scheduler, batch);
    bool may_take = sl_crew_share_out(&scheduler, batch);
    ck_assert_int_eq(shares[worker].rows, WIDTH * batch->count);
    if (!batch->count) {
        sl_crew_report(&scheduler, batch);
        crew.idle++;
    }
    return may_take;
}

START_TEST(a_full_crew_parts_evenly_and_joins_again_with_every_sequence) {
    seat_with_the_leader(SEQUENCES);
    for (int worker = 0; worker < THREADS; worker++) {
        ck_assert(take_turn(worker, worker ? 0 : SEQUENCES * WIDTH));
        ck_assert(batches[worker].apart);
        ck_assert_int_eq(batches[worker].count, SEQUENCES / THREADS);
    }
    /* Most are paused, as a document's are beside a short request. */
    for (int worker = 0; worker < THREADS; worker++)
        ck_assert_int_eq(take_turn(worker, 4), worker == 0);
    ck_assert(take_turn(0, 4) && !batches[0].apart);
    ck_assert_int_eq(batches[0].count, SEQUENCES);
    for (int at = 0; at < SEQUENCES; at++)
        ck_assert_ptr_eq(batches[0].slots[at].sequence, &sequences[at]);
}
END_TEST

START_TEST(few_rows_or_few_sequences_keep_the_team) {
    seat_with_the_leader(_i ? THREADS : 12);
    ck_assert(take_turn(0, _i ? SL_STEP_ROWS : 12 * WIDTH) && !batches[0].apart);
    ck_assert(!take_turn(1, 0));
    ck_assert_int_eq(batches[1].count + crew.loose_count, 0);
}
END_TEST

void sl_test_suite(TCase *tests) {
    tcase_add_test(tests, a_full_crew_parts_evenly_and_joins_again_with_every_sequence);
    tcase_add_loop_test(tests, few_rows_or_few_sequences_keep_the_team, 0, 2);
}
