#include "translate/pivot/unchanged.h"

#include "base/status.h"
#include "text/offsets.h"
#include "text/spans.h"
#include "text/unicode.h"
#include "translate/review/risks.h"

#include <math.h>

enum {
    PART_BYTES = 8 << 10
};

/* It ends between words where it can. */
static sl_text first_part(sl_text text) {
    if (text.length <= PART_BYTES)
        return text;
    int32_t end = PART_BYTES;
    while (end && !sl_is_one_of(text.bytes[end - 1], " \t\r\n"))
        end--;
    if (!end) {
        end = PART_BYTES;
        U8_SET_CP_START((const uint8_t *)text.bytes, 0, end);
    }
    return sl_slice(text, (sl_span){0, end});
}

/* Both sides have the same words, and share one list. */
static bool add_words(sl_review *whole, const sl_review *part, const sl_ruler *ruler, sl_arena *arena) {
    for (int at = 0; at < part->source_word_count; at++) {
        sl_word_risk word = part->source_words[at];
        sl_word_risk *words = sl_grow(arena, whole->source_words, whole->source_word_count, sizeof word);
        if (!words)
            return false;
        words[whole->source_word_count++] = (sl_word_risk){sl_ruler_measure(ruler, word.span), word.risk};
        whole->source_words = whole->target_words = words;
    }
    whole->target_word_count = whole->source_word_count;
    whole->risk = fmaxf(whole->risk, part->risk);
    return true;
}

sl_status sl_unchanged_review_some(sl_unchanged_review *unchanged, sl_arena *arena, int *words,
                                   sl_error *error) {
    sl_text text = first_part(unchanged->rest);
    sl_arena scratch = {.budget = arena->budget};
    sl_review part = {0};
    sl_ruler ruler;
    sl_status status = sl_risks_of_copy(text, &scratch, &part, error);
    if (status == SL_OK && !(sl_ruler_create(text, unchanged->unit, unchanged->offset, &scratch, &ruler) &&
                             add_words(unchanged->review, &part, &ruler, arena)))
        status = sl_no_memory(error);
    sl_arena_free(&scratch);
    *words = part.source_word_count;
    unchanged->rest = (sl_text){text.bytes + text.length, unchanged->rest.length - text.length};
    unchanged->offset += sl_length_in(unchanged->unit, text);
    return status;
}

sl_status sl_leave_unchanged(const sl_request *request, const sl_item *item, sl_arena *arena,
                             sl_result *result, sl_unchanged_review *unchanged, sl_error *error) {
    if (!sl_is_utf8(item->text))
        return sl_fail(error, SL_INVALID, "text is not valid UTF-8");
    sl_sentence *sentence = SL_NEW(arena, sl_sentence, 1);
    sl_warning *warning = SL_NEW(arena, sl_warning, 1);
    float *no_logprobs = SL_NEW(arena, float, 0);
    sl_text text = {sl_arena_copy(arena, item->text.bytes, item->text.length), item->text.length};
    if (!sentence || !warning || !no_logprobs || !text.bytes)
        return sl_no_memory(error);
    *warning =
        (sl_warning){"same_language", "the text is in the target language already, and was left as it is"};
    sl_side side = {.text = text, .span = {0, sl_length_in(request->offsets, text)}};
    *sentence = (sl_sentence){.source = side,
                              .best = {.target = side, .finish = SL_FINISH_COPIED},
                              .warnings = warning,
                              .warning_count = 1};
    sentence->best.target.logprobs = no_logprobs;
    if (item->spans.values) {
        size_t bytes = sizeof(sl_span) * (size_t)item->spans.count;
        result->projected =
            (sl_span_list){(sl_span *)sl_arena_copy(arena, item->spans.values, bytes), item->spans.count};
        if (!result->projected.values)
            return sl_no_memory(error);
    }
    result->translation = text;
    result->sentences = sentence;
    result->sentence_count = 1;
    if (!request->review)
        return SL_OK;
    if (!(sentence->review = SL_NEW(arena, sl_review, 1)))
        return sl_no_memory(error);
    *unchanged = (sl_unchanged_review){sentence->review, text, request->offsets, 0};
    return SL_OK;
}
