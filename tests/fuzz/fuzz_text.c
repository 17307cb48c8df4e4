/* Takes any text through a document, with a stand-in for the model that echoes, drops and repeats tokens.
 * The first three bytes choose the request; a 0xff byte parts the text from a target, a string to keep or a
 * term. */
#include "text/unicode.h"
#include "translate/document/document.h"
#include "translate/document/shared.h"
#include "translate/guards/facts/facts.h"

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                                   \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                          \
            abort();                                                                                         \
        }                                                                                                    \
    } while (0)

enum {
    MOST_TOKENS = 96
};

static sl_model *model;
static sl_profile profile;
static sl_frame frame;

static void load(void) {
    static sl_arena arena;
    sl_error error;
    REQUIRE(sl_model_load(SL_FIXTURES "/toy-t5", NULL, &model, &error) == SL_OK);
    REQUIRE(sl_profile_find(model, NULL, 0, &arena, &profile, &error) == SL_OK);
    REQUIRE(sl_model_frame(model, "en", "fr", SL_TEXT(""), &frame, &error) == SL_OK);
}

static unsigned roll(unsigned *seed, unsigned sides) {
    *seed = *seed * 1103515245u + 12345u;
    return (*seed >> 16) % sides;
}

static void answer(sl_document *document, int sentence, unsigned *seed, bool *again) {
    static int32_t ids[MOST_TOKENS];
    static float logprobs[MOST_TOKENS], attention[MOST_TOKENS * MOST_TOKENS];
    const sl_sequence_plan *plan = sl_document_plan(document, sentence);
    int width = plan->source.count, count = 0;
    REQUIRE(width <= MOST_TOKENS && plan->forced.count <= MOST_TOKENS);
    memset(attention, 0, sizeof attention);
    for (; count < plan->forced.count; count++) {
        ids[count] = plan->forced.values[count];
        attention[count * width + count % width] = 1;
    }
    for (int at = 0; !plan->whole && at < width && count < MOST_TOKENS; count++) {
        ids[count] = roll(seed, 16) ? plan->source.values[at] : (int32_t)roll(seed, 64);
        attention[count * width + at] = 1;
        at = roll(seed, 8) ? at + 1 : (int)roll(seed, (unsigned)width + 1);
    }
    sl_decoded decoded = {.ids = ids,
                          .logprobs = logprobs,
                          .count = count,
                          .attention = plan->needs_attention ? attention : NULL};
    sl_error error;
    REQUIRE(sl_document_accept(document, sentence, &decoded, 1, again, &error) == SL_OK);
}

static void check_span(sl_text text, sl_span within, sl_span span) {
    REQUIRE(within.start <= span.start && span.start <= span.end && span.end <= within.end);
    REQUIRE(sl_is_utf8(sl_slice(text, span)));
}

static void check_side(sl_text text, const sl_side *side, const sl_word *words, int word_count) {
    check_span(text, sl_whole(text), side->span);
    REQUIRE(sl_text_equal(sl_slice(text, side->span), side->text));
    for (int i = 0; i < side->count; i++)
        if (side->spans[i].start >= 0)
            check_span(text, side->span, side->spans[i]);
    for (int i = 0; i < word_count; i++) {
        check_span(text, side->span, words[i].span);
        REQUIRE(sl_text_equal(sl_slice(text, words[i].span), words[i].text));
    }
}

static void check(const sl_item *item, sl_format format, const sl_result *result) {
    REQUIRE(sl_is_utf8(result->translation));
    for (int i = 0; i < result->sentence_count; i++) {
        const sl_sentence *sentence = &result->sentences[i];
        const sl_alignment *a = sentence->best.alignment ? sentence->best.alignment : &(sl_alignment){0};
        check_side(item->text, &sentence->source, a->source_words, a->source_word_count);
        check_side(result->translation, &sentence->best.target, a->target_words, a->target_word_count);
        /* An attribute lies inside its sentence, and the branches of a plural share words. */
        REQUIRE(i == 0 || format != SL_FORMAT_TEXT ||
                sentence[-1].source.span.end <= sentence->source.span.start);
        for (int link = 0; link < a->link_count; link++)
            REQUIRE(a->links[link].source < a->source_word_count &&
                    a->links[link].target < a->target_word_count);
        for (int warning = 0; warning < sentence->warning_count; warning++) {
            const char *detail = sentence->warnings[warning].detail;
            REQUIRE(sl_is_utf8((sl_text){detail, strlen(detail)}));
        }
    }
}

static void run(const sl_request *request, bool guards, unsigned seed, sl_arena *arena) {
    sl_limits limits = SL_DEFAULT_LIMITS;
    limits.sequence_tokens = MOST_TOKENS;
    limits.request_tokens = request->task == SL_TOKENIZE ? MOST_TOKENS : limits.request_tokens;
    sl_document_options options = {.request = request,
                                   .limits = &limits,
                                   .model = model,
                                   .frame = frame,
                                   .guards = guards,
                                   .beam = 1,
                                   .profile = &profile,
                                   .own_profile = &profile};
    sl_result result = {0};
    sl_document *document = NULL;
    sl_error error;
    sl_status status = sl_shared_prepare(&options, arena, &error);
    if (status == SL_OK)
        status = sl_document_create(&options, 0, &result, &document, &error);
    for (bool more = true; status == SL_OK && more;)
        status = sl_document_prepare(document, &more, &error);
    REQUIRE(status == SL_OK || status == SL_INVALID || status == SL_TOO_LARGE);
    if (status != SL_OK) {
        sl_document_free(document);
        return;
    }
    for (int i = result.sentence_count - 1; i >= 0; i--)
        for (bool again = sl_document_plan(document, i)->source.values; again;)
            answer(document, i, &seed, &again);
    int final_count = 0;
    for (bool more = true; more;)
        REQUIRE(sl_document_publish(document, &final_count, &more, &error) == SL_OK);
    REQUIRE(final_count == result.sentence_count);
    if (request->task != SL_TOKENIZE)
        check(request->items, request->format, &result);
    sl_document_free(document);
}

static void compare_facts(sl_text source, sl_text target, unsigned choice, sl_arena *arena) {
    static const char *const languages[] = {"en", "fr", "de", "zh", "ar", "th", "sw", NULL};
    sl_fact_faults faults;
    REQUIRE(sl_facts_compare((sl_passage){source, languages[choice % 8]},
                             (sl_passage){target, languages[choice / 8 % 8]}, arena, &faults));
    for (const sl_fact_fault *fault = faults.items; faults.count--; fault++) {
        REQUIRE(fault->source.start >= 0 || fault->target.start >= 0);
        if (fault->source.start >= 0)
            check_span(source, sl_whole(source), fault->source);
        if (fault->target.start >= 0)
            check_span(target, sl_whole(target), fault->target);
        for (int i = 0; i < fault->wording_count; i++)
            REQUIRE(sl_is_utf8(fault->wordings[i]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 3)
        return 0;
    if (!model)
        load();
    sl_item item = {.text = {(const char *)data + 3, size - 3}};
    sl_text second = SL_TEXT("");
    const char *parting = memchr(item.text.bytes, 0xff, item.text.length);
    if (parting) {
        second = (sl_text){parting + 1, item.text.length - (size_t)(parting + 1 - item.text.bytes)};
        item.text.length -= second.length + 1;
    }
    int kind = data[0] % 8;
    sl_request request = {.task = kind < 4 ? (sl_task)kind : SL_TRANSLATE,
                          .items = &item,
                          .item_count = 1,
                          .offsets = SL_UTF8,
                          .split = (sl_split)(data[0] / 8 % 4),
                          .format = data[1] % 4 == 3 ? (sl_format)(SL_FORMAT_HTML + data[1] / 32 % 4)
                                                     : SL_FORMAT_TEXT,
                          .keep = &second,
                          .keep_count = kind > 4 && second.length};
    sl_glossary_entry entries[] = {{second, SL_TEXT("la vache")}, {SL_TEXT("a"), second}};
    if (kind == 7 || (kind == SL_ALIGN && data[2] % 2)) {
        request.keep_count = 0;
        request.glossary = entries;
        request.glossary_count = 2;
    }
    if (kind == SL_ALIGN)
        item.target = second;
    else if (kind == 4)
        item.prefix = second;
    sl_arena arena = {0};
    if (sl_is_utf8(item.text) && sl_is_utf8(second))
        compare_facts(item.text, second, data[2], &arena);
    run(&request, data[1] / 4 % 8 != 7, data[2], &arena);
    sl_arena_free(&arena);
    return 0;
}
