#include "translate/format/message/message.h"

#include "base/status.h"
#include "translate/format/message/accelerators.h"
#include "translate/format/message/branches.h"
#include "translate/format/message/label.h"
#include "translate/format/message/put.h"
#include "translate/format/places.h"

/* ICU's parser recurses for each, and knows better than survey_braces which of them are in quotes. */
enum {
    MOST_BRACES = 1024
};

static bool is_in_name(UChar32 c) {
    return sl_is_wordy(c) || sl_is_one_of(c, "_.-");
}

static bool starts_choice(sl_text text, int32_t brace) {
    int32_t name = sl_skip(text, brace + 1, sl_is_space), name_end = sl_skip(text, name, is_in_name);
    int32_t comma = sl_skip(text, name_end, sl_is_space);
    if (name == name_end || sl_char_at(text, comma) != ',')
        return false;
    int32_t type = sl_skip(text, comma + 1, sl_is_space);
    return sl_is_listed(sl_slice(text, (sl_span){type, sl_skip(text, type, sl_is_wordy)}),
                        " plural select selectordinal ");
}

/* Any other string is no ICU message, so that gettext's apostrophes and braces mean only themselves. */
static bool has_choice(sl_text text) {
    for (int32_t at = 0; at < (int32_t)text.length; at++)
        if (text.bytes[at] == '{' && starts_choice(text, at))
            return true;
    return false;
}

/* The places of faults that ICU's parser names without a place, or does not survive. Each is -1 if it is not.
 */
typedef struct {
    int32_t too_deep, unclosed, without_other;
    int braces;
} survey;

static bool follows_other(sl_text text, int32_t brace) {
    int32_t end = sl_skip_back(text, brace, sl_is_space);
    return sl_text_equal(sl_slice(text, (sl_span){sl_skip_back(text, end, is_in_name), end}),
                         SL_TEXT("other"));
}

static survey survey_braces(sl_text text) {
    survey found = {-1, -1, -1, 0};
    struct {
        int32_t at;
        bool lacks_other;
    } open[SL_MESSAGE_DEEPEST + 1] = {{-1, false}};
    int depth = 0;
    for (int32_t at = 0, quoted = false; at < (int32_t)text.length && found.too_deep < 0; at++) {
        char c = text.bytes[at];
        found.braces += c == '{';
        if (c == '\'' && sl_char_at(text, at + 1) == '\'') {
            at++;
        } else if (c == '\'') {
            quoted = !quoted && sl_is_one_of(sl_char_at(text, at + 1), depth ? "{}#" : "{}");
        } else if (c == '{' && !quoted && depth == SL_MESSAGE_DEEPEST) {
            found.too_deep = at;
        } else if (c == '{' && !quoted) {
            open[depth++].lacks_other &= !follows_other(text, at);
            open[depth].at = at;
            open[depth].lacks_other = starts_choice(text, at);
        } else if (c == '}' && !quoted && depth > 0) {
            if (open[depth].lacks_other && found.without_other < 0)
                found.without_other = open[depth].at;
            depth--;
        }
    }
    found.unclosed = open[depth].at;
    return found;
}

static sl_status refuse(const sl_pattern *pattern, sl_text text, survey found, sl_error *error) {
    bool lacks_other = pattern->lacks_other && found.without_other >= 0;
    sl_line_place place = sl_line_place_of(text, found.unclosed >= 0 ? found.unclosed
                                                 : lacks_other       ? found.without_other
                                                                     : pattern->fault);
    return sl_fail(error, SL_INVALID, "text is not a well-formed ICU message: %s at line %d, column %d",
                   found.unclosed >= 0 ? "nothing closes the brace"
                   : lacks_other       ? "there is no branch \"other\" in the plural or select"
                                       : "there is bad syntax in what starts",
                   place.line, place.column);
}

static sl_part *allocate_parts(void *arena, int count) {
    return SL_NEW(arena, sl_part, count);
}

static sl_status strip_pattern(sl_builder *builder, sl_error *error) {
    sl_text text = builder->markup->raw;
    survey found = survey_braces(text);
    sl_line_place place = sl_line_place_of(text, found.too_deep);
    if (found.too_deep >= 0)
        return sl_fail(
            error, SL_TOO_LARGE,
            "text has more than the limit of %d levels of braces in a message, at line %d, column %d",
            SL_MESSAGE_DEEPEST, place.line, place.column);
    if (found.braces > MOST_BRACES)
        return sl_fail(error, SL_TOO_LARGE, "text has %d opening braces, and the limit is %d in a message",
                       found.braces, MOST_BRACES);
    sl_pattern pattern;
    sl_status status = sl_pattern_parse(text, allocate_parts, &builder->scratch, &pattern);
    if (status == SL_NO_MEMORY)
        return sl_no_memory(error);
    return status == SL_OK ? sl_branches_add(builder, &pattern, error) : refuse(&pattern, text, found, error);
}

sl_status sl_message_strip(sl_builder *builder, sl_error *error) {
    sl_text text = builder->markup->raw;
    if (has_choice(text))
        return strip_pattern(builder, error);
    sl_typed_finds finds = sl_typed_scan(builder, sl_whole(builder->markup->raw));
    sl_span accelerator = sl_accelerator_find(builder, sl_whole(text));
    if (accelerator.start < 0 && !finds.has_markup)
        return SL_OK;
    builder->notation = sl_label_notation(accelerator.start < 0 ? '\0' : text.bytes[accelerator.start]);
    sl_label_add(builder, finds, accelerator, sl_whole(text));
    return SL_OK;
}
