/* Says where a guard changed what the model read or wrote, and where text may have been lost. */
#include "base/status.h"
#include "translate/document/parts.h"

#include "text/spans.h"
#include "text/unicode.h"

typedef struct {
    sl_arena *arena;
    sl_sentence *sentence;
    bool failed;
} warner;

static void warn(warner *w, bool condition, const char *code, const char *detail) {
    if (!condition)
        return;
    sl_warning *warnings =
        sl_grow(w->arena, w->sentence->warnings, w->sentence->warning_count, sizeof *warnings);
    w->failed |= !warnings || !detail;
    if (w->failed)
        return;
    warnings[w->sentence->warning_count++] = (sl_warning){code, detail};
    w->sentence->warnings = warnings;
}

/* Many tokenizers make some of the same changes themselves, and then nothing has changed for the model. */
static sl_status reads_differently(const sl_input *input, sl_span sentence, bool *differs, sl_error *error) {
    sl_text normal = sl_slice(input->normal.text, sentence);
    sl_text plain = sl_slice(input->normal.origin, sl_rewrite_back(&input->normal, sentence));
    if (*differs || sl_text_equal(normal, plain))
        return SL_OK;
    *differs = plain.length > 1 << 16; /* not worth tokenising twice */
    if (*differs)
        return SL_OK;
    sl_arena scratch = {.budget = input->masker.vocabulary.budget};
    sl_tokens before, after;
    sl_status status = sl_tokenizer_encode(input->masker.vocabulary.reader, plain, &scratch, &before, error);
    if (status == SL_OK)
        status = sl_tokenizer_encode(input->masker.vocabulary.reader, normal, &scratch, &after, error);
    if (status == SL_OK)
        *differs =
            before.count != after.count ||
            (after.count && memcmp(before.ids, after.ids, (size_t)after.count * sizeof *after.ids) != 0);
    sl_arena_free(&scratch);
    return status;
}

static bool reads_unknown(const sl_document *document, const sl_attempt *attempt) {
    int32_t unknown = sl_tokenizer_unknown(document->options.model->tokenizers[SL_SOURCE]);
    for (int i = 0; i < attempt->source.count; i++)
        if (attempt->source.ids[i] == unknown && attempt->source.spans[i].start >= 0)
            return true;
    return false;
}

static void warn_of_nesting(warner *w, const sl_mask *mask) {
    bool nested = false;
    for (int i = 0; i < mask->count; i++)
        nested |= mask->stand_ins[i].carried.nested;
    warn(w, nested, "nested_braces",
         "Nested braces were copied whole, so the words inside them are not translated.");
}

static void warn_of_reading(warner *w, const sl_attempt *attempt) {
    const sl_mask *mask = &attempt->mask;
    warn(w, mask->count || attempt->forced_mask.count, "carried",
         "Some text was carried across unchanged; the tokens show the stand-ins that the model read for it.");
    bool reads_names = false;
    for (int i = 0; i < mask->terms.count; i++)
        reads_names |= mask->terms.items[i].is_kept;
    warn(w, reads_names && !mask->count, "carried",
         "The model read a string to keep, and was held to copying it.");
    warn(w, !mask->as_heading && (mask->lead.length || mask->tail.length), "set_aside",
         "A list marker, emoji, rule or escape at the edge was copied, and the model did not read it.");
    warn(w, mask->casing != SL_CASE_KEPT, "recased",
         "The model read the text in ordinary letter case, and the translation has the source's case.");
    warn(w, mask->as_heading, "label", "The model read the label with a colon after it, to keep it short.");
}

static void warn_of_fact(warner *w, const sl_fact_fault *fact, bool was_mended) {
    const char *remedy = !was_mended              ? ""
                         : fact->source.start < 0 ? " It was left out."
                                                  : " The source's own words were put in.";
    warn(w, true,
         was_mended               ? "fact_copied"
         : fact->target.start < 0 ? "number_missing"
                                  : "fact_changed",
         sl_arena_printf(w->arena, "%s%s", fact->detail, remedy));
}

static void warn_of_writing(warner *w, const sl_document *document, const sl_attempt *attempt) {
    const sl_rendering *first = &attempt->renderings[0];
    const sl_restored *restored = &first->restored;
    bool bounded = first->decoded.finish == SL_FINISH_LENGTH && !document->options.request->max_tokens &&
                   first->decoded.count == attempt->plan.max_tokens;
    warn(w, restored->spelled, "spelled",
         "The model wrote its unknown token for a letter, which was filled in from the word around it.");
    warn(w, first->decoded.diverted || restored->unknown, "unknown_token",
         "The model wanted a character that its vocabulary lacks, and had to do without it.");
    warn(w, attempt->reading.bans_unknown && !first->decoded.diverted && !restored->unknown, "unknown_token",
         "The sentence was translated again, without the unknown token.");
    warn(w, first->decoded.looped, "loop", "The model was kept from repeating itself.");
    warn(w, first->shortened || bounded, "shortened",
         "The translation grew out of proportion and was cut short.");
    warn(w, first->faults.overgrown && !first->shortened && !bounded, "overgrown",
         "The translation is much longer than its source, and may hold invented text.");
    warn(w, restored->lost, "placed",
         "The model dropped or misplaced a stand-in; its text was put where attention points.");
    warn(w, restored->doubled, "doubled",
         "The model repeated or altered a stand-in; its text was put in once, unchanged.");
    warn(w, restored->reordered, "reordered",
         "Placeholders that are filled by position have changed places; number them, as in %1$s.");
    warn(w, restored->mark, "placed", "The model dropped a quotation mark or bracket, which was put back.");
    warn(w, restored->marker, "marker", "The model began with a list marker of its own, which was left out.");
    warn(w, attempt->repair.widened, "searched_again",
         "Attention suggested that words were left out or made up, and a wider search did better.");
    warn(w, attempt->repair.count > __builtin_popcountll(attempt->repair.terms), "steered",
         "The search was steered to keep a number, unit, currency, time or carried string.");
    warn(w, first->faults.terms, "term_missing", "A term of the glossary could not be put in.");
    for (int i = 0; i < first->faults.facts.count; i++)
        warn_of_fact(w, &first->faults.facts.items[i], first->written.patch_count);
    warn(w, first->faults.echoed, "untranslated", "The model repeated the source word for word.");
}

static void warn_of_omission(warner *w, const sl_document *document, const sl_segment *segment) {
    sl_span missed = sl_segment_omission(document, segment);
    if (missed.start < 0 && sl_attempt_is_doubtful(segment->best))
        missed = segment->best->renderings[0].faults.coverage.neglected;
    if (missed.start < 0)
        return;
    const char *words = segment->best->mask.rewrite.origin.bytes + missed.start;
    warn(w, true, "untranslated",
         missed.start == missed.end
             ? "The model wrote as many tokens as it can, so the end may be missing."
             : sl_arena_printf(w->arena, "Attention suggests that this was not translated: \"%.*s\"",
                               missed.end - missed.start, words));
}

sl_status sl_segment_warn(sl_document *document, const sl_segment *segment, sl_sentence *sentence,
                          sl_error *error) {
    warner w = {&document->arena, sentence, false};
    const sl_attempt *attempt = segment->best ? segment->best : segment->next;
    sl_task task = document->options.request->task;
    bool copied = !attempt->plan.source.values && task != SL_TOKENIZE;
    bool abandoned = sl_segment_is_abandoned(document, segment), was_read = !copied && !abandoned;
    bool normalised = false;
    if (was_read && document->options.guards) {
        SL_TRY(reads_differently(&document->source, segment->span, &normalised, error));
        if (document->forced.raw.bytes)
            SL_TRY(reads_differently(&document->forced, document->forced_span, &normalised, error));
    }
    warn(&w, segment->is_piece, "cut",
         "This is a piece of a sentence that the model could not translate whole.");
    warn(&w, normalised, "normalised",
         "Quotes, accents, spaces or invisible characters were normalised for the model.");
    warn_of_nesting(&w, &attempt->mask);
    warn(&w, abandoned, "untranslated", "The model gave no plausible translation, so the source was copied.");
    warn(&w, segment->is_foreign, "wrong_language",
         "This is not in the language that the model reads, so it was copied.");
    warn(&w,
         copied && !segment->is_foreign && !attempt->mask.terms.count &&
             sl_has_letter(sl_slice(document->source.normal.text, segment->span)),
         "carried", "All of this text was carried across unchanged, and the model did not read it.");
    warn(&w, copied && sl_task_looks_inside(task), "copied",
         "There is nothing to translate, so the model did not run; set \"guards\": false to run it.");
    if (was_read)
        warn_of_reading(&w, attempt);
    warn(&w, was_read && document->options.guards && reads_unknown(document, attempt), "unknown_token",
         "The vocabulary lacks a character of the source, so the model had to guess at it.");
    if (was_read && segment->best && !document->item->target.bytes) {
        warn_of_writing(&w, document, attempt);
        warn_of_omission(&w, document, segment);
    }
    return w.failed ? sl_no_memory(error) : SL_OK;
}
