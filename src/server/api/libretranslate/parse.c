#include "server/api/libretranslate/parse.h"

#include "base/numbers.h"
#include "base/status.h"
#include "server/api/request/parse.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const sl_libre_fields[] = {"q", "source", "target", "format", "alternatives", "api_key", NULL};

/* Clients send an empty string for a field that they have no value for. */
static sl_place given(const sl_place *body, const char *key) {
    sl_place place = sl_member(body, key);
    if (json_is_string(place.value) ? !json_string_length(place.value)
                                    : json_is_array(place.value) && !json_array_size(place.value))
        place.value = NULL;
    return place;
}

static sl_status read_language(const sl_place *body, const char *key, const char *wanted, const char **code) {
    static const char *const aliases[][2] = {{"pb", "pt-BR"}, {"zt", "zh-Hant"}};
    sl_place place = given(body, key);
    SL_TRY(sl_read_name(&place, code));
    if (!*code)
        return sl_refuse(&place, "is missing; give %s", wanted);
    for (int i = 0; i < SL_COUNT(aliases); i++)
        if (!strcasecmp(*code, aliases[i][0]))
            *code = aliases[i][1];
    return SL_OK;
}

static sl_status read_format(const sl_place *body, sl_format *format) {
    static const char *const formats[] = {"text", "html", NULL};
    sl_place place = given(body, "format");
    int choice = 0;
    SL_TRY(sl_read_choice(&place, formats, &choice));
    *format = choice ? SL_FORMAT_HTML : SL_FORMAT_TEXT;
    return SL_OK;
}

/* A form gives it as a string. */
static sl_status read_alternatives(const sl_place *body, int *count) {
    sl_place place = given(body, "alternatives");
    if (!json_is_string(place.value))
        return sl_read_int(&place, 0, count);
    const char *digits = NULL;
    SL_TRY(sl_read_name(&place, &digits));
    if (digits[strspn(digits, "0123456789")])
        return sl_refuse(&place, "must be a whole number from 0, not \"%.40s\"", digits);
    long number = strtol(digits, NULL, 10);
    *count = (int)SL_MIN(number, INT32_MAX);
    return SL_OK;
}

static sl_status read_texts(const sl_place *body, sl_call *call) {
    sl_place texts = given(body, "q");
    sl_item *items = NULL;
    SL_TRY(sl_count_texts(&texts, &(sl_place){0}, call, &items));
    for (int i = 0; i < call->request.item_count; i++) {
        sl_place text = call->many ? sl_element_at(&texts, (size_t)i) : texts;
        SL_TRY(sl_read_text(&text, &items[i].text));
    }
    return SL_OK;
}

sl_status sl_parse_libre_translation(const sl_place *body, sl_call *call) {
    sl_request *request = &call->request;
    SL_TRY(read_texts(body, call));
    SL_TRY(read_language(body, "source", "a code from /languages, or auto", &request->source_lang));
    SL_TRY(read_language(body, "target", "a code from /languages", &request->target_lang));
    SL_TRY(read_format(body, &request->format));
    SL_TRY(read_alternatives(body, &call->alternatives));
    if (request->format == SL_FORMAT_TEXT && call->alternatives)
        request->n_best = (int)SL_MIN((int64_t)call->alternatives + 1, call->limits->beam);
    request->alignment = request->matrix = SL_OFF;
    request->offsets = SL_UTF8;
    call->detects = !strcasecmp(request->source_lang, "auto");
    call->fails_whole = true;
    return SL_OK;
}

sl_status sl_parse_libre_detection(const sl_place *body, sl_call *call) {
    const sl_served_languages *served = &call->service->languages;
    sl_place place = given(body, "q");
    sl_text text = {0};
    SL_TRY(sl_read_text(&place, &text));
    if (!text.bytes)
        return sl_refuse(&place, "is missing; give a string");
    return sl_detect(text, served->codes, served->count, &call->guesses, body->error);
}
