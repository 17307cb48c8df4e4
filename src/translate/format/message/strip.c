#include "translate/format/message/message.h"

#include "base/status.h"
#include "translate/format/message/accelerators.h"
#include "translate/format/message/branches.h"
#include "translate/format/message/label.h"
#include "translate/format/message/put.h"
#include "translate/format/places.h"

/* ICU's parser recurses for each, and knows better than find_too_deep which of them are in quotes. */
enum {
    MOST_BRACES = 1024
};

static bool is_in_name(UChar32 c) {
    return sl_is_wordy(c) || sl_is_one_of(c, "_.-");
}

/* Any other string is no ICU message, so that gettext's apostrophes and braces mean only themselves. */
static bool has_choice(sl_text text) {
    for (int32_t at = 0; at < (int32_t)text.length; at++) {
        if (text.bytes[at] != '{')
            continue;
        int32_t name = sl_skip(text, at + 1, sl_is_space), name_end = sl_skip(text, name, is_in_name);
        int32_t comma = sl_skip(text, name_end, sl_is_space);
        if (name == name_end || sl_char_at(text, comma) != ',')
            continue;
        int32_t type = sl_skip(text, comma + 1, sl_is_space);
        if (sl_is_listed(sl_slice(text, (sl_span){type, sl_skip(text, type, sl_is_wordy)}),
                         " plural select selectordinal "))
            return true;
    }
    return false;
}

/* -1 when no brace is too deep. It also finds the last that is not closed, since ICU does not say. */
static int32_t find_too_deep(sl_text text, int32_t *unclosed) {
    int32_t open[SL_MESSAGE_DEEPEST];
    int depth = 0;
    for (int32_t at = 0, quoted = false; at < (int32_t)text.length; at++) {
        char c = text.bytes[at];
        if (c == '\'' && sl_char_at(text, at + 1) == '\'')
            at++;
        else if (c == '\'')
            quoted = !quoted && sl_is_one_of(sl_char_at(text, at + 1), "{}#|");
        else if (c == '{' && depth == SL_MESSAGE_DEEPEST)
            return at;
        else if (c == '{' && !quoted)
            open[depth++] = at;
        else if (c == '}' && !quoted && depth > 0)
            depth--;
    }
    *unclosed = depth ? open[depth - 1] : 0;
    return -1;
}

static sl_status refuse(const sl_pattern *pattern, sl_text text, int32_t unclosed, sl_error *error) {
    const char *causes[] = {[SL_FAULT_SYNTAX] = "bad syntax in what starts",
                            [SL_FAULT_BRACES] = "nothing closes the brace",
                            [SL_FAULT_NO_OTHER] = "there is no branch \"other\" in the plural or select"};
    sl_line_place place =
        sl_line_place_of(text, pattern->cause == SL_FAULT_BRACES ? unclosed : pattern->fault);
    return sl_fail(error, SL_INVALID, "text is not a well-formed ICU message: %s at line %d, column %d",
                   causes[pattern->cause], place.line, place.column);
}

static sl_part *allocate_parts(void *arena, int count) {
    return SL_NEW(arena, sl_part, count);
}

static sl_status strip_pattern(sl_builder *builder, sl_error *error) {
    sl_text text = builder->markup->raw;
    int32_t unclosed = 0, too_deep = find_too_deep(text, &unclosed);
    sl_line_place place = sl_line_place_of(text, too_deep);
    if (too_deep >= 0)
        return sl_fail(
            error, SL_TOO_LARGE,
            "text has more than the limit of %d levels of braces in a message, at line %d, column %d",
            SL_MESSAGE_DEEPEST, place.line, place.column);
    int braces = 0;
    for (size_t at = 0; at < text.length; at++)
        braces += text.bytes[at] == '{';
    if (braces > MOST_BRACES)
        return sl_fail(error, SL_TOO_LARGE, "text has %d opening braces, and the limit is %d in a message",
                       braces, MOST_BRACES);
    sl_pattern pattern;
    sl_status status = sl_pattern_parse(text, allocate_parts, &builder->scratch, &pattern);
    if (status == SL_NO_MEMORY)
        return sl_no_memory(error);
    return status == SL_OK ? sl_branches_add(builder, &pattern, error)
                           : refuse(&pattern, text, unclosed, error);
}

sl_status sl_message_strip(sl_builder *builder, sl_error *error) {
    sl_text text = builder->markup->raw;
    if (has_choice(text))
        return strip_pattern(builder, error);
    sl_typed_finds finds = builder->options.typed ? sl_typed_scan(builder) : (sl_typed_finds){0};
    sl_span accelerator = sl_accelerator_find(builder, sl_whole(text));
    if (accelerator.start < 0 && !finds.has_markup)
        return SL_OK;
    builder->notation = sl_label_notation(accelerator.start < 0 ? '\0' : text.bytes[accelerator.start]);
    sl_label_add(builder, finds, accelerator, sl_whole(text));
    return SL_OK;
}
