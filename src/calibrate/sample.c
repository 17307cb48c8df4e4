#include "calibrate/sample.h"

#include "base/numbers.h"
#include "base/status.h"
#include "searchlight/engine.h"
#include "translate/align/heads.h"

#include <stdio.h>

enum {
    BATCH = 16,
    MOST_PAIRS = 1000 /* of a corpus */,
    MOST_BYTES = 1 << 30 /* of all examples */
};

typedef struct {
    sl_engine *engine;
    const sl_corpus *corpus;
    const char *language; /* the corpus's target, as the daemon will name it to the network */
    int set;
    sl_arena *arena;
    sl_sample *sample;
} collector;

static bool copy_side(const sl_side *side, sl_text text, sl_arena *arena, sl_spelled *spelled) {
    sl_span *spans = SL_NEW(arena, sl_span, side->count);
    *spelled = (sl_spelled){.text = {sl_arena_copy(arena, text.bytes, text.length), text.length},
                            .spans = spans,
                            .count = side->count};
    for (int i = 0; spans && i < side->count; i++)
        spans[i] = side->spans[i];
    return spans && spelled->text.bytes;
}

static bool observe(const collector *c, const sl_sentence *sentence, sl_observed *observed) {
    int heads = sentence->layers.count * sentence->heads.count;
    int steps = sentence->best.target.count, length = sentence->source.count;
    float *logprobs = SL_NEW(c->arena, float, steps);
    *observed =
        (sl_observed){.heads = {SL_NEW(c->arena, uint8_t, sl_all_heads_bytes(heads, steps, length)), heads},
                      .logprobs = logprobs,
                      .language = c->language};
    if (!logprobs || !observed->heads.roots)
        return false;
    for (int step = 0; step < steps; step++) {
        logprobs[step] = sentence->best.target.logprobs[step];
        const float *weights = sentence->steps[step]->tensors[SL_WEIGHTS].values;
        for (int head = 0; head < heads; head++)
            sl_all_heads_put(observed->heads, step, head, weights + (size_t)head * length, length);
    }
    return true;
}

static sl_status add_example(collector *c, const sl_corpus_pair *pair, const sl_result *result,
                             sl_error *error) {
    if (result->error.status != SL_OK)
        return sl_fail(error, result->error.status, "%s, line %d: %s", c->corpus->text_path, pair->line,
                       result->error.detail);
    const sl_sentence *sentence = result->sentences;
    sl_example *example = SL_NEW(c->arena, sl_example, 1);
    sl_spelled source, target;
    sl_observed observed;
    if (!example || !copy_side(&sentence->source, pair->source, c->arena, &source) ||
        !copy_side(&sentence->best.target, pair->target.bytes ? pair->target : sentence->best.target.text,
                   c->arena, &target) ||
        !observe(c, sentence, &observed))
        return sl_no_memory(error);
    SL_TRY(sl_example_create(source, target, observed, pair->gold, c->arena, example, error));
    if (!sl_example_pool(example, c->arena))
        return sl_no_memory(error);
    example->set = c->set;
    c->sample->examples[c->sample->count++] = example;
    return SL_OK;
}

static sl_status run_batch(collector *c, const sl_corpus_pair *pairs, int count, sl_error *error) {
    sl_item items[BATCH] = {0};
    for (int i = 0; i < count; i++)
        items[i] = (sl_item){.text = pairs[i].source, .target = pairs[i].target};
    sl_request request = {.task = SL_INSPECT,
                          .items = items,
                          .item_count = count,
                          .source_lang = c->corpus->source_lang,
                          .target_lang = c->corpus->target_lang,
                          .offsets = SL_UTF8,
                          .include = SL_INCLUDE(SL_WEIGHTS)};
    sl_job *job;
    sl_status status = sl_engine_run(c->engine, &request, &job, error);
    if (status != SL_OK)
        return sl_fail(error, status, "%s: %s", c->corpus->text_path, error->detail);
    for (int i = 0; i < count && status == SL_OK; i++)
        status = add_example(c, &pairs[i], sl_job_result(job, i), error);
    sl_job_free(job);
    return status;
}

static sl_status run_corpus(collector *c, sl_error *error) {
    const sl_corpus_pair *pairs = c->corpus->pairs;
    size_t ceiling = c->arena->bytes + MOST_BYTES / c->sample->sets;
    int done = 0, wanted = SL_MIN(c->corpus->count, MOST_PAIRS);
    while (done < wanted && c->arena->bytes < ceiling) {
        int count = 1; /* a request forces the targets of all its texts or of none */
        while (count < BATCH && done + count < wanted &&
               !pairs[done + count].target.bytes == !pairs[done].target.bytes)
            count++;
        SL_TRY(run_batch(c, pairs + done, count, error));
        done += count;
    }
    if (done < c->corpus->count)
        printf("%s: using the first %d of %d sentences\n", c->corpus->text_path, done, c->corpus->count);
    return SL_OK;
}

sl_status sl_sample_collect(sl_model *model, int threads, const sl_corpus *corpora, int count,
                            sl_arena *arena, sl_sample *sample, sl_error *error) {
    *sample = (sl_sample){.examples = SL_NEW(arena, sl_example *, count * MOST_PAIRS), .sets = count};
    if (!sample->examples)
        return sl_no_memory(error);
    sl_engine_options options = {.threads = threads, .limits = SL_DEFAULT_LIMITS};
    options.limits.reply_numbers = MOST_BYTES / sizeof(float);
    collector c = {.arena = arena, .sample = sample};
    SL_TRY(sl_engine_create(&model, 1, &options, &c.engine, error));
    sl_status status = SL_OK;
    for (; c.set < count && status == SL_OK; c.set++) {
        c.corpus = &corpora[c.set];
        sl_frame frame;
        sl_error unsettled; /* the run refuses it in its own words, or detects what was left open */
        bool framed = sl_model_frame(model, c.corpus->source_lang, c.corpus->target_lang, (sl_text){0},
                                     &frame, &unsettled) == SL_OK;
        c.language = framed ? frame.target_lang : NULL;
        status = run_corpus(&c, error);
    }
    sl_engine_free(c.engine);
    return status;
}
