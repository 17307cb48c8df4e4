/* Jobs side by side: batching, fairness, the queue, deadlines, cancellation and memory.
 * Where order matters, a stream's callback holds the one worker still, so that nothing depends on timing. */
#include "base/buffer.h"
#include "support/suite.h"
#include "support/toys.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

static const char *const TEXTS[] = {"The red car is parked outside.", "A cow sees the green house!", "Hello.",
                                    "The mouse sleeps. The school likes 42. A blue door is here?",
                                    "Good night"};

typedef struct {
    const sl_toys *toys;
    sl_item item;
    sl_request request;
    sl_job *job;
    sem_t ended, holding, resume;
    bool hold; /* stop the worker at the first news of `awaited_steps` or more */
    atomic_int ends;
    int awaited_steps, first_steps;
    int64_t steps_at_end, rows_at_end; /* the engine's */
    sl_engine_counters at_last_step;
} client;

static void on_news(void *user, sl_job *job, bool done) {
    client *self = user;
    if (!done && sl_job_progress(job).steps && !sl_job_progress(job).sentences)
        self->at_last_step = sl_engine_count(self->toys->engine);
    if (done) {
        sl_engine_counters counters = sl_engine_count(self->toys->engine);
        self->steps_at_end = counters.steps;
        self->rows_at_end = counters.rows;
        self->ends++;
        sem_post(&self->ended);
    } else if (self->hold && sl_job_progress(job).steps >= self->awaited_steps) {
        self->hold = false;
        self->first_steps = sl_job_progress(job).steps;
        sem_post(&self->holding);
        sem_wait(&self->resume);
    }
}

static void prepare(client *self, const sl_toys *toys, int model, sl_task task, const char *text) {
    *self = (client){.toys = toys, .item = sl_toys_item(text)};
    self->request = sl_toys_request(toys, model, task, &self->item);
    self->request.include = task == SL_INSPECT ? sl_toys_captures(toys, model) : 0;
    sem_init(&self->ended, 0, 0);
    sem_init(&self->holding, 0, 0);
    sem_init(&self->resume, 0, 0);
}

static void submit(client *self) {
    sl_error error = {0};
    if (sl_engine_submit(self->toys->engine, &self->request, on_news, self, &self->job, &error) != SL_OK)
        ck_abort_msg("%s", error.detail);
}

static void submit_and_hold(client *self) {
    self->request.stream = self->hold = true;
    submit(self);
    sem_wait(&self->holding);
}

static void hold_the_worker(client *self, const sl_toys *toys) {
    prepare(self, toys, 0, SL_INSPECT, TEXTS[0]);
    submit_and_hold(self);
}

static void expect(client *self, sl_status status) {
    sem_wait(&self->ended);
    ck_assert_msg(sl_job_error(self->job)->status == status, "%d: %s", sl_job_error(self->job)->status,
                  sl_job_error(self->job)->detail);
    ck_assert(sl_job_progress(self->job).done && self->ends == 1);
}

static void finish(client *self, sl_status status) {
    expect(self, status);
    sl_job_free(self->job);
}

static void assert_as_alone(client *self, const sl_toys *alone) {
    sl_request request = self->request;
    request.stream = false;
    sl_job *expected = sl_toys_run(alone, &request);
    sl_toys_assert_same(expected, self->job);
    sl_job_free(expected);
}

static sl_buffer document_of(int sentences) {
    sl_buffer text = {0};
    while (sentences--)
        sl_buffer_printf(&text, "The cow sees %d. ", sentences % 100);
    return text;
}

START_TEST(a_result_does_not_depend_on_its_neighbours_or_the_threads) {
    static client clients[40];
    sl_toys alone = sl_toys_start(1, (sl_limits){0}),
            crowd = sl_toys_start((int[]){1, 2, 9}[_i], (sl_limits){0});
    for (int at = 0; at < 40; at++) {
        prepare(&clients[at], &crowd, at % 2, at % 3 ? SL_TRANSLATE : SL_INSPECT, TEXTS[at % 5]);
        clients[at].request.beam_size = 1 + at % 7;
        clients[at].request.stream = at % 4 == 0;
        submit(&clients[at]);
    }
    for (int at = 0; at < 40; at++) {
        expect(&clients[at], SL_OK);
        assert_as_alone(&clients[at], &alone);
        sl_job_free(clients[at].job);
    }
    sl_toys_stop(&crowd);
    sl_toys_stop(&alone);
}
END_TEST

START_TEST(requests_join_a_running_batch_and_a_stream_starts_before_the_end) {
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    client first, others[8];
    hold_the_worker(&first, &toys);
    ck_assert_int_eq(first.first_steps, 1);
    ck_assert(sl_job_progress(first.job).source && !sl_job_progress(first.job).done);
    for (int at = 0; at < 8; at++) {
        prepare(&others[at], &toys, 0, SL_TRANSLATE, TEXTS[0]);
        others[at].request.guards = SL_OFF; /* which may run a sentence again */
        submit(&others[at]);
    }
    sem_post(&first.resume);
    expect(&first, SL_OK);
    int length = sl_job_progress(first.job).steps;
    for (int at = 0; at < 8; at++)
        finish(&others[at], SL_OK);
    ck_assert_int_eq(others[7].steps_at_end, length + 1);
    ck_assert_int_eq(others[7].rows_at_end, 9 * length);
    sl_job_free(first.job);
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(a_document_makes_room_for_a_short_request) {
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    sl_buffer text = document_of(4000);
    client document, visitor;
    prepare(&document, &toys, 1, SL_TRANSLATE, text.bytes);
    submit(&document);
    while (sl_engine_count(toys.engine).sequences_running * 4 <= 64)
        ck_assert(!document.ends);
    prepare(&visitor, &toys, 1, SL_INSPECT, TEXTS[0]);
    visitor.request.beam_size = 1;
    submit_and_hold(&visitor);
    sl_engine_counters before = sl_engine_count(toys.engine);
    ck_assert_int_gt(before.sequences_running, 1);
    sem_post(&visitor.resume);
    expect(&visitor, SL_OK);
    /* It is in every step after the one that was held, and those steps are small. */
    int length = sl_job_result(visitor.job, 0)->sentences[0].best.target.count;
    ck_assert_int_eq(visitor.at_last_step.steps - before.steps, length - 1);
    ck_assert_int_le(visitor.at_last_step.rows - before.rows, length * 13);
    sl_job_free(visitor.job);
    sl_job_cancel(document.job);
    sem_wait(&document.ended);
    sl_job_free(document.job);
    sl_buffer_free(&text);
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(a_short_request_does_not_wait_for_a_long_source_in_every_step) {
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    sl_buffer text = {0};
    for (int word = 1; word <= 50 * 40; word++)
        sl_buffer_puts(&text, word % 50 ? "cow " : "cow\n");
    client document, visitor;
    prepare(&visitor, &toys, 1, SL_INSPECT, TEXTS[0]);
    visitor.request.beam_size = 1;
    visitor.request.min_tokens = visitor.request.max_tokens = 20;
    submit_and_hold(&visitor);
    prepare(&document, &toys, 1, SL_TRANSLATE, text.bytes);
    document.request.beam_size = document.request.max_tokens = 1;
    document.request.guards = SL_OFF;
    submit(&document);
    sem_post(&visitor.resume);
    finish(&visitor, SL_OK);
    expect(&document, SL_OK);
    int source = sl_job_result(document.job, 0)->sentences[0].source.count;
    ck_assert_int_gt(source, 2 * 24);
    ck_assert_int_gt(visitor.at_last_step.source_tokens, 4 * source);
    ck_assert_int_le(visitor.at_last_step.source_tokens, 20 * 24 + source);
    sl_job_free(document.job);
    sl_buffer_free(&text);
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(a_short_request_overtakes_long_searches_that_fill_the_batch) {
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    client gate, searches[24], visitor;
    hold_the_worker(&gate, &toys);
    for (int at = 0; at < 24; at++) {
        prepare(&searches[at], &toys, 1, SL_TRANSLATE, TEXTS[0]);
        searches[at].request.beam_size = 16;
        searches[at].request.min_tokens = searches[at].request.max_tokens = 100;
        submit(&searches[at]);
    }
    prepare(&visitor, &toys, 1, SL_INSPECT, TEXTS[0]);
    visitor.request.stream = visitor.hold = true;
    submit(&visitor);
    usleep(300000);
    sem_post(&gate.resume);
    sem_wait(&visitor.holding);
    ck_assert_int_lt(sl_engine_count(toys.engine).steps, 100);
    for (int at = 0; at < 24; at++)
        sl_job_cancel(searches[at].job);
    sem_post(&visitor.resume);
    for (int at = 0; at < 24; at++)
        finish(&searches[at], SL_CANCELLED);
    finish(&visitor, SL_OK);
    finish(&gate, SL_OK);
    sl_toys_stop(&toys);
}
END_TEST

static void start(client *self) {
    sl_error error = {0};
    if (sl_engine_start(self->toys->engine, &self->request, on_news, self, &self->job, &error) != SL_OK)
        ck_abort_msg("%s", error.detail);
}

/* The callback of a large stream that has just been accepted holds the heavy lane's one thread. */
static void hold_the_heavy_lane(client *self, const sl_toys *toys, const char *text) {
    prepare(self, toys, 1, SL_TRANSLATE, text);
    self->request.stream = self->hold = true;
    start(self);
    sem_wait(&self->holding);
    ck_assert(sl_job_progress(self->job).accepted);
}

START_TEST(heavy_text_work_holds_up_neither_a_short_request_nor_a_cancellation) {
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    sl_buffer text = document_of(4000);
    client heavy, behind, visitor;
    hold_the_heavy_lane(&heavy, &toys, text.bytes);
    prepare(&behind, &toys, 1, SL_TRANSLATE, text.bytes);
    start(&behind);
    prepare(&visitor, &toys, 1, SL_TRANSLATE, TEXTS[3]);
    visitor.request.guards = visitor.request.alignment =
        SL_OFF; /* so that it is light under a sanitizer too */
    start(&visitor);
    finish(&visitor, SL_OK);
    sl_job_cancel(heavy.job);
    sl_job_cancel(behind.job);
    sem_post(&heavy.resume);
    finish(&heavy, SL_CANCELLED);
    expect(&behind, SL_CANCELLED);
    ck_assert(!sl_job_progress(behind.job).accepted && sl_job_memory(behind.job) == 0);
    sl_job_free(behind.job);
    sl_buffer_free(&text);
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(a_started_request_is_refused_through_its_job) {
    sl_toys toys = sl_toys_start(1, (sl_limits){.sentences = 2});
    client refused;
    prepare(&refused, &toys, 1, SL_TRANSLATE, TEXTS[3]);
    start(&refused);
    expect(&refused, SL_OK);
    ck_assert_int_eq(sl_job_result(refused.job, 0)->error.status, SL_TOO_LARGE);
    sl_job_free(refused.job);
    prepare(&refused, &toys, 1, SL_TRANSLATE, TEXTS[0]);
    refused.request.beam_size = -1;
    start(&refused);
    expect(&refused, SL_INVALID);
    ck_assert(!sl_job_progress(refused.job).accepted);
    sl_job_free(refused.job);
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(a_full_queue_refuses_and_a_cancelled_job_takes_no_further_step) {
    sl_toys toys = sl_toys_start(1, (sl_limits){.queue = 2});
    client running, waiting[2];
    hold_the_worker(&running, &toys);
    for (int at = 0; at < 2; at++) {
        prepare(&waiting[at], &toys, 1, SL_TRANSLATE, TEXTS[at]);
        submit(&waiting[at]);
    }
    ck_assert_int_eq(sl_engine_count(toys.engine).jobs_waiting, 2);
    sl_toys_refused(&toys, &waiting[0].request, SL_BUSY, "limit of 2");
    sl_job_cancel(waiting[0].job);
    sl_job_cancel(waiting[1].job);
    sl_job_cancel(running.job);
    sem_post(&running.resume);
    finish(&waiting[0], SL_CANCELLED);
    finish(&waiting[1], SL_CANCELLED);
    finish(&running, SL_CANCELLED);
    ck_assert_int_eq(running.steps_at_end, 1);

    sl_job *done = sl_toys_run(&toys, &waiting[0].request);
    sl_job_cancel(done);
    ck_assert_int_eq(sl_job_error(done)->status, SL_OK);
    sl_job_free(done);
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(a_deadline_ends_running_and_waiting_jobs) {
    sl_toys toys = sl_toys_start(1, (sl_limits){.compute_seconds = 2});
    client running, waiting;
    hold_the_worker(&running, &toys);
    prepare(&waiting, &toys, 1, SL_TRANSLATE, TEXTS[1]);
    submit(&waiting);
    usleep(2100000);
    sem_post(&running.resume);
    finish(&running, SL_TIMEOUT);
    finish(&waiting, SL_TIMEOUT);
    sl_toys_stop(&toys);
}
END_TEST

enum {
    MEMORY = 1 << 20,
    ROOM_FOR_A_JOB_ONLY = 40 << 10,
};

START_TEST(a_job_waits_for_memory_but_not_for_ever) {
    sl_toys toys = sl_toys_start(1, (sl_limits){.memory = MEMORY});
    client patient;
    prepare(&patient, &toys, 1, SL_TRANSLATE, TEXTS[0]);
    patient.request.beam_size = 16;
    ck_assert(!sl_engine_reserve(toys.engine, MEMORY + 1));
    ck_assert(sl_engine_reserve(toys.engine, MEMORY - ROOM_FOR_A_JOB_ONLY));
    sl_toys_refused(&toys, &patient.request, SL_BUSY, "memory");
    submit(&patient);
    usleep(50000);
    ck_assert_int_eq(sl_engine_count(toys.engine).steps, 0);
    sl_engine_release(toys.engine, MEMORY - ROOM_FOR_A_JOB_ONLY);
    finish(&patient, SL_OK);
    sl_toys_stop(&toys);
}
END_TEST

START_TEST(every_budget_gives_the_right_result_or_a_refusal) {
    sl_toys alone = sl_toys_start(1, (sl_limits){0});
    int results = 0, too_large = 0;
    for (int64_t memory = 512; memory < 4 * MEMORY; memory += memory / 4) {
        sl_toys toys = sl_toys_start(1, (sl_limits){.memory = memory});
        client tight;
        prepare(&tight, &toys, 1, _i ? SL_INSPECT : SL_TRANSLATE, TEXTS[3]);
        tight.request.stream = _i == 2;
        sl_error error = {0};
        if (sl_engine_run(toys.engine, &tight.request, &tight.job, &error) == SL_OK)
            error = sl_job_result(tight.job, 0)->error;
        /* With nothing else in the engine, trying again would be no use. */
        ck_assert_msg(error.status == SL_OK || error.status == SL_TOO_LARGE, "%s", error.detail);
        if (error.status == SL_OK)
            assert_as_alone(&tight, &alone);
        results += error.status == SL_OK;
        too_large += error.status == SL_TOO_LARGE;
        sl_job_free(tight.job);
        sl_toys_stop(&toys);
    }
    ck_assert(results > 3 && too_large > 3);
    sl_toys_stop(&alone);
}
END_TEST

START_TEST(a_stream_that_cannot_grow_starts_again_and_gives_the_same_steps) {
    sl_toys alone = sl_toys_start(1, (sl_limits){0}), toys = sl_toys_start(1, (sl_limits){.memory = MEMORY});
    client squeezed;
    prepare(&squeezed, &toys, 1, SL_INSPECT, TEXTS[0]);
    submit_and_hold(&squeezed);
    size_t rest = (size_t)(MEMORY - sl_engine_count(toys.engine).memory_used);
    ck_assert(sl_engine_reserve(toys.engine, rest));
    sem_post(&squeezed.resume);
    while (sl_engine_count(toys.engine).sequences_running)
        usleep(1000);
    sl_engine_release(toys.engine, rest);
    expect(&squeezed, SL_OK);
    assert_as_alone(&squeezed, &alone);
    ck_assert_int_ge(sl_engine_count(toys.engine).source_tokens,
                     2 * sl_engine_count(alone.engine).source_tokens);
    sl_job_free(squeezed.job);
    sl_toys_stop(&toys);
    sl_toys_stop(&alone);
}
END_TEST

START_TEST(sequences_that_do_not_fit_together_take_turns) {
    sl_toys alone = sl_toys_start(1, (sl_limits){0}), toys = sl_toys_start(1, (sl_limits){.memory = MEMORY});
    client gate, clients[12];
    hold_the_worker(&gate, &toys);
    for (int at = 0; at < 12; at++) {
        prepare(&clients[at], &toys, 1, SL_TRANSLATE, TEXTS[0]);
        sl_request *request = &clients[at].request;
        request->guards = SL_OFF;
        request->beam_size = 16;
        request->min_tokens = request->max_tokens = 60;
        submit(&clients[at]);
    }
    sem_post(&gate.resume);
    finish(&gate, SL_OK);
    for (int at = 0; at < 12; at++) {
        expect(&clients[at], SL_OK);
        assert_as_alone(&clients[at], &alone);
        sl_job_free(clients[at].job);
    }
    ck_assert_int_gt(sl_engine_count(toys.engine).steps, 2 * 60);
    sl_toys_stop(&toys);
    sl_toys_stop(&alone);
}
END_TEST

START_TEST(a_beam_streams_steps_before_it_ends) {
    sl_toys toys = sl_toys_start(1, (sl_limits){0});
    client reader;
    prepare(&reader, &toys, 1, SL_INSPECT, TEXTS[0]);
    reader.request.min_tokens = 40;
    reader.awaited_steps = 1;
    submit_and_hold(&reader);
    int64_t steps_then = sl_engine_count(toys.engine).steps;
    sem_post(&reader.resume);
    finish(&reader, SL_OK);
    ck_assert_int_lt(steps_then + 1, reader.steps_at_end);
    sl_toys_stop(&toys);
}
END_TEST

/* Two workers, little memory, and every third job cancelled while the others run. */
START_TEST(every_job_ends_once_in_a_scramble) {
    static client clients[60];
    sl_toys alone = sl_toys_start(1, (sl_limits){0}), toys = sl_toys_start(9, (sl_limits){.memory = MEMORY});
    int results = 0;
    for (int at = 0; at < 60 + 10; at++) {
        sl_error error;
        if (at < 60) {
            client *next = &clients[at];
            prepare(next, &toys, at % 2, at % 4 ? SL_TRANSLATE : SL_INSPECT, TEXTS[at % 5]);
            next->request.stream = true;
            sl_status status =
                sl_engine_submit(toys.engine, &next->request, on_news, next, &next->job, &error);
            ck_assert(status == SL_OK || status == SL_BUSY);
        }
        if (at >= 2 && at < 62 && at % 3 == 2 && clients[at - 2].job)
            sl_job_cancel(clients[at - 2].job);
        client *oldest = at >= 10 ? &clients[at - 10] : NULL;
        if (!oldest || !oldest->job)
            continue;
        sem_wait(&oldest->ended);
        sl_status status = sl_job_error(oldest->job)->status;
        ck_assert(status == SL_OK || status == SL_BUSY || (status == SL_CANCELLED && (at - 10) % 3 == 0));
        if (status == SL_OK)
            assert_as_alone(oldest, &alone);
        results += status == SL_OK;
        sl_job_free(oldest->job);
    }
    sl_toys_stop(&toys);
    sl_toys_stop(&alone);
    ck_assert_int_ge(results, 20);
    for (int at = 0; at < 60; at++)
        ck_assert_int_eq(clients[at].ends, clients[at].job != NULL);
}
END_TEST

void sl_test_suite(TCase *tests) {
    sl_toys_add_to(tests);
    tcase_add_test(tests, a_beam_streams_steps_before_it_ends);
    tcase_add_test(tests, every_job_ends_once_in_a_scramble);
    tcase_add_loop_test(tests, a_result_does_not_depend_on_its_neighbours_or_the_threads, 0, 3);
    tcase_add_test(tests, requests_join_a_running_batch_and_a_stream_starts_before_the_end);
    tcase_add_test(tests, a_document_makes_room_for_a_short_request);
    tcase_add_test(tests, a_short_request_does_not_wait_for_a_long_source_in_every_step);
    tcase_add_test(tests, a_short_request_overtakes_long_searches_that_fill_the_batch);
    tcase_add_test(tests, heavy_text_work_holds_up_neither_a_short_request_nor_a_cancellation);
    tcase_add_test(tests, a_started_request_is_refused_through_its_job);
    tcase_add_test(tests, a_full_queue_refuses_and_a_cancelled_job_takes_no_further_step);
    tcase_add_test(tests, a_deadline_ends_running_and_waiting_jobs);
    tcase_add_test(tests, a_job_waits_for_memory_but_not_for_ever);
    tcase_add_loop_test(tests, every_budget_gives_the_right_result_or_a_refusal, 0, 3);
    tcase_add_test(tests, a_stream_that_cannot_grow_starts_again_and_gives_the_same_steps);
    tcase_add_test(tests, sequences_that_do_not_fit_together_take_turns);
}
