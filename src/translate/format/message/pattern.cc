#include "translate/format/message/pattern.h"

#include <unicode/messagepattern.h>
#include <unicode/utf8.h>

namespace {

/* Turns ICU's UTF-16 indices into bytes. They come nearly in order. */
struct cursor {
    sl_text text;
    int32_t units = 0, bytes = 0;

    int32_t byte_of(int32_t index) {
        while (units > index) {
            U8_BACK_1_UNSAFE(text.bytes, bytes);
            units -= static_cast<unsigned char>(text.bytes[bytes]) >= 0xf0 ? 2 : 1;
        }
        while (units < index && static_cast<size_t>(bytes) < text.length) {
            units += static_cast<unsigned char>(text.bytes[bytes]) >= 0xf0 ? 2 : 1;
            U8_FWD_1_UNSAFE(text.bytes, bytes);
        }
        return bytes;
    }
};

sl_part_kind kind_of(const icu::MessagePattern::Part &part) {
    switch (part.getType()) {
    case UMSGPAT_PART_TYPE_MSG_START:
        return SL_PART_BRANCH;
    case UMSGPAT_PART_TYPE_MSG_LIMIT:
    case UMSGPAT_PART_TYPE_ARG_LIMIT:
        return SL_PART_END;
    case UMSGPAT_PART_TYPE_SKIP_SYNTAX:
        return SL_PART_QUOTE;
    case UMSGPAT_PART_TYPE_REPLACE_NUMBER:
        return SL_PART_COUNT;
    case UMSGPAT_PART_TYPE_ARG_SELECTOR:
        return SL_PART_SELECTOR;
    case UMSGPAT_PART_TYPE_ARG_INT:
    case UMSGPAT_PART_TYPE_ARG_DOUBLE:
        return SL_PART_NUMBER;
    case UMSGPAT_PART_TYPE_ARG_START:
        return part.getArgType() == UMSGPAT_ARG_TYPE_PLURAL          ? SL_PART_PLURAL
               : part.getArgType() == UMSGPAT_ARG_TYPE_SELECTORDINAL ? SL_PART_ORDINAL
               : part.getArgType() == UMSGPAT_ARG_TYPE_SELECT        ? SL_PART_SELECT
                                                                     : SL_PART_ARGUMENT;
    default:
        return SL_PART_OTHER;
    }
}

} // namespace

sl_status sl_pattern_parse(sl_text text, sl_part *(*allocate)(void *user, int count), void *user,
                           sl_pattern *pattern) {
    *pattern = sl_pattern();
    UErrorCode status = U_ZERO_ERROR;
    UParseError place = UParseError();
    icu::UnicodeString wide =
        icu::UnicodeString::fromUTF8(icu::StringPiece(text.bytes, static_cast<int32_t>(text.length)));
    icu::MessagePattern parsed(UMSGPAT_APOS_DOUBLE_OPTIONAL, status);
    if (wide.isBogus() || U_FAILURE(status))
        return SL_NO_MEMORY;
    parsed.parse(wide, &place, status);
    cursor offsets{text};
    if (status == U_MEMORY_ALLOCATION_ERROR || (U_SUCCESS(status) && parsed.getPatternString() != wide))
        return SL_NO_MEMORY;
    if (U_FAILURE(status)) {
        pattern->fault = offsets.byte_of(place.offset);
        pattern->lacks_other = status == U_DEFAULT_KEYWORD_MISSING;
        return status == U_INDEX_OUTOFBOUNDS_ERROR ? SL_TOO_LARGE : SL_INVALID;
    }
    pattern->count = parsed.countParts();
    pattern->parts = allocate(user, pattern->count);
    if (!pattern->parts)
        return SL_NO_MEMORY;
    for (int i = 0; i < pattern->count; i++) {
        const icu::MessagePattern::Part &part = parsed.getPart(i);
        int32_t start = offsets.byte_of(part.getIndex());
        pattern->parts[i] = {kind_of(part),
                             {start, offsets.byte_of(part.getLimit())},
                             parsed.getLimitPartIndex(i),
                             parsed.getNumericValue(part)};
    }
    return SL_OK;
}
