#include "server/api/libretranslate/reply.h"

#include "server/api/reply/terms.h"
#include "text/unicode.h"

#include <math.h>
#include <stdio.h>

static void draft_error(sl_draft *draft, const char *key, int status, const char *detail) {
    static const sl_term terms[] = {{"source_lang", "source"},
                                    {"target_lang", "target"},
                                    {"sl_model_describe", "/languages"},
                                    {NULL, NULL}};
    (void)status;
    sl_draft_open(draft, key, '{');
    sl_draft_string(draft, "error", sl_in_daemon_terms(sl_in_terms(terms, detail).text).text);
    sl_draft_close(draft, '}');
}

/* Its clients expect 400 for a limit too. */
static int http_status(sl_status status) {
    return sl_http_status(status == SL_TOO_LARGE ? SL_INVALID : status);
}

const sl_error_form sl_libre_error_form = {"application/json", http_status, draft_error};

/* Typed clients want the confidence to look like a float. */
static void draft_guess(sl_draft *draft, const char *key, const char *language, float confidence) {
    sl_plain_code code = sl_plain_code_of(language);
    char percent[16];
    snprintf(percent, sizeof percent, "%d.0", (int)roundf(100 * confidence));
    sl_draft_open(draft, key, '{');
    sl_draft_string(draft, "language", *code.text ? code.text : "en");
    sl_draft_literal(draft, "confidence", percent);
    sl_draft_close(draft, '}');
}

void sl_write_libre_detection(sl_writer *writer) {
    const sl_guesses *guesses = &writer->call->guesses;
    sl_draft_open(&writer->draft, NULL, '[');
    for (int i = 0; i < guesses->count; i++)
        draft_guess(&writer->draft, NULL, guesses->items[i].language, guesses->items[i].confidence);
    if (!guesses->count)
        draft_guess(&writer->draft, NULL, NULL, 0);
    sl_draft_between(&writer->draft, "]\n");
    writer->last = true;
}

/* The text of rank n is the translation with each sentence's n-th alternative, where it has one. */
static sl_text wording(const sl_sentence *sentence, int rank) {
    return (rank && rank <= sentence->alternative_count ? &sentence->alternatives[rank - 1] : &sentence->best)
        ->target.text;
}

static bool is_repeated(const sl_result *result, int rank) {
    for (int earlier = 0; earlier < rank; earlier++) {
        const sl_sentence *sentence = result->sentences, *end = sentence + result->sentence_count;
        while (sentence < end && sl_text_equal(wording(sentence, rank), wording(sentence, earlier)))
            sentence++;
        if (sentence == end)
            return true;
    }
    return false;
}

/* One sentence of the alternative of rank `writer->part`, with what stands before it. True after the last. */
static bool draft_alternative(sl_writer *writer, const sl_result *result) {
    sl_draft *draft = &writer->draft;
    int at = writer->piece++;
    bool ends = at == result->sentence_count;
    sl_span between = {at ? result->sentences[at - 1].best.target.span.end : 0,
                       ends ? (int32_t)result->translation.length
                            : result->sentences[at].best.target.span.start};
    if (!at)
        sl_draft_open(draft, NULL, '"');
    if (between.start < between.end)
        sl_draft_characters(draft, sl_slice(result->translation, between));
    if (ends)
        sl_draft_close(draft, '"');
    else
        sl_draft_characters(draft, wording(&result->sentences[at], writer->part));
    return ends;
}

/* Each of these three drafts some of one text's value, and says whether that is all. */
typedef bool value_writer(sl_writer *writer, const char *key, const sl_result *result);

static bool write_translation(sl_writer *writer, const char *key, const sl_result *result) {
    sl_draft_text(&writer->draft, key, result->translation);
    return true;
}

static bool write_language(sl_writer *writer, const char *key, const sl_result *result) {
    draft_guess(&writer->draft, key, result->source_lang, result->detection);
    return true;
}

static bool write_alternatives(sl_writer *writer, const char *key, const sl_result *result) {
    if (!writer->part) {
        sl_draft_open(&writer->draft, key, '[');
        writer->part = 1;
    }
    if (writer->part >= writer->call->request.n_best) {
        sl_draft_close(&writer->draft, ']');
        writer->part = 0;
        return true;
    }
    if ((!writer->piece && is_repeated(result, writer->part)) || draft_alternative(writer, result)) {
        writer->part++;
        writer->piece = 0;
    }
    return false;
}

/* Each field has a value for each text, so the texts are gone through once for each. */
void sl_write_libre_translations(sl_writer *writer) {
    const sl_call *call = writer->call;
    const struct {
        const char *key;
        value_writer *write;
        bool is_wanted;
    } fields[] = {{"translatedText", write_translation, true},
                  {"detectedLanguage", write_language, call->detects},
                  {"alternatives", write_alternatives, call->alternatives > 0}};
    sl_draft *draft = &writer->draft;
    int count = call->request.item_count, field = writer->item / count, item = writer->item % count;
    if (field == sizeof fields / sizeof *fields) {
        sl_draft_between(draft, "}\n");
        writer->last = true;
        return;
    }
    if (!fields[field].is_wanted) {
        writer->item += count;
        return;
    }
    if (!writer->item)
        sl_draft_open(draft, NULL, '{');
    if (call->many && !item && !writer->part)
        sl_draft_open(draft, fields[field].key, '[');
    if (!fields[field].write(writer, call->many ? NULL : fields[field].key, sl_job_result(writer->job, item)))
        return;
    if (call->many && item == count - 1)
        sl_draft_close(draft, ']');
    writer->item++;
}

static void draft_language_fields(sl_draft *draft, const sl_served_languages *served, int index) {
    sl_draft_string(draft, "code", index < served->count ? served->codes[index] : "en");
    sl_draft_string(draft, "name", index < served->count ? served->names[index] : "English");
}

void sl_draft_libre_languages(sl_draft *draft, const sl_service *service) {
    const sl_served_languages *served = &service->languages;
    sl_draft_open(draft, NULL, '[');
    for (int source = 0; source < served->count; source++) {
        sl_draft_open(draft, NULL, '{');
        draft_language_fields(draft, served, source);
        sl_draft_open(draft, "targets", '[');
        for (int target = 0; target < served->count; target++)
            if (served->reaches[source * served->count + target])
                sl_draft_string(draft, NULL, served->codes[target]);
        sl_draft_close(draft, ']');
        sl_draft_close(draft, '}');
    }
    sl_draft_close(draft, ']');
}

/* English if anything translates into it, and else the first language that can be reached. */
static int usual_target(const sl_served_languages *served) {
    int chosen = served->count;
    for (int pair = 0; pair < served->count * served->count; pair++) {
        int target = pair % served->count;
        if (served->reaches[pair] && (chosen == served->count || !strcmp(served->codes[target], "en")))
            chosen = target;
    }
    return chosen;
}

void sl_draft_libre_settings(sl_draft *draft, const sl_service *service) {
    sl_draft_open(draft, NULL, '{');
    sl_draft_integer(draft, "charLimit", -1);
    sl_draft_integer(draft, "frontendTimeout", 500);
    sl_draft_bool(draft, "apiKeys", service->api_key);
    sl_draft_bool(draft, "keyRequired", service->api_key);
    sl_draft_bool(draft, "suggestions", false);
    sl_draft_bool(draft, "filesTranslation", false);
    sl_draft_literal(draft, "supportedFilesFormat", "[]");
    sl_draft_open(draft, "language", '{');
    sl_draft_literal(draft, "source", "{\"code\":\"auto\",\"name\":\"Auto Detect\"}");
    sl_draft_open(draft, "target", '{');
    draft_language_fields(draft, &service->languages, usual_target(&service->languages));
    sl_draft_close(draft, '}');
    sl_draft_close(draft, '}');
    sl_draft_close(draft, '}');
}
