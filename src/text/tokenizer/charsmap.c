/* A SentencePiece model holds its normalisation rules as a double-array trie, which the library follows
 * without checking. This finds the trie in the protobuf and proves that no text can lead outside it. */
#include "text/tokenizer/internal.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum {
    NORMALIZER_FIELD = 3,
    DENORMALIZER_FIELD = 5,
    CHARSMAP_FIELD = 2,
    MOST_MATCHES = 32, /* the library's room for rules that match at one place */
    DEEPEST = 256,     /* bytes in a rule; it also ends a cycle */
    UNSOUND = MOST_MATCHES + 1,
};

typedef struct {
    const char *units;
    uint32_t count;
    size_t replacements; /* bytes */
    uint8_t *matches;    /* [count]: one more than matches_below(), or 0 before it is known */
} trie;

static uint32_t unit_at(const char *units, uint32_t index) {
    uint32_t unit;
    memcpy(&unit, units + (size_t)index * sizeof unit, sizeof unit);
    return le32toh(unit);
}

static uint32_t children_of(uint32_t index, uint32_t unit) {
    return index ^ ((unit >> 10) << ((unit & 0x200) >> 6));
}

/* The most rules that one text can match from here on. */
static int matches_below(const trie *rules, uint32_t base, int depth) {
    if ((base | 0xff) >= rules->count || depth > DEEPEST)
        return UNSOUND;
    if (rules->matches[base])
        return rules->matches[base] - 1;
    int most = 0;
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t unit = unit_at(rules->units, base ^ byte);
        if ((unit & 0x800000ff) != byte)
            continue;
        uint32_t next = children_of(base ^ byte, unit);
        bool ends_rule = unit & 0x100;
        int matches = matches_below(rules, next, depth + 1) + ends_rule;
        if (matches >= UNSOUND ||
            (ends_rule && (unit_at(rules->units, next) & 0x7fffffff) >= rules->replacements))
            return UNSOUND;
        most = SL_MAX(most, matches);
    }
    rules->matches[base] = (uint8_t)(most + 1);
    return most;
}

/* The trie's size in bytes, the trie, then the replacements. */
static sl_status check_charsmap(sl_text map) {
    if (map.length == 0)
        return SL_OK;
    uint32_t size = map.length > 4 ? unit_at(map.bytes, 0) : 0;
    if (size < 4 || size > map.length - 4)
        return SL_BAD_MODEL;
    trie rules = {map.bytes + 4, size / 4, map.length - 4 - size, calloc(size / 4, 1)};
    if (!rules.matches)
        return SL_NO_MEMORY;
    int matches = matches_below(&rules, children_of(0, unit_at(rules.units, 0)), 0);
    free(rules.matches);
    return matches < UNSOUND ? SL_OK : SL_BAD_MODEL;
}

static bool take_varint(sl_text *rest, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64 && rest->length; shift += 7) {
        uint8_t byte = (uint8_t)*rest->bytes++;
        rest->length--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* `number` is 0 unless the field is a string or a message. */
static bool take_field(sl_text *rest, uint32_t *number, sl_text *contents) {
    uint64_t tag, length = 0;
    if (!take_varint(rest, &tag) || tag > UINT32_MAX)
        return false;
    uint64_t type = tag & 7;
    *number = type == 2 ? (uint32_t)(tag >> 3) : 0;
    if (type == 0)
        return take_varint(rest, &length);
    if (type == 1 || type == 5)
        length = type == 1 ? 8 : 4;
    else if (type != 2 || !take_varint(rest, &length))
        return false;
    if (length > rest->length)
        return false;
    *contents = (sl_text){rest->bytes, length};
    *rest = (sl_text){rest->bytes + length, rest->length - length};
    return true;
}

static sl_status check_normalizer(sl_text message) {
    while (message.length) {
        uint32_t number;
        sl_text contents = {0};
        if (!take_field(&message, &number, &contents))
            return SL_BAD_MODEL;
        if (number == CHARSMAP_FIELD)
            SL_TRY(check_charsmap(contents));
    }
    return SL_OK;
}

/* The normaliser comes after the pieces, so a file without one was cut, though the library would take it. */
sl_status sl_charsmap_check(sl_text model) {
    bool has_normalizer = false;
    while (model.length) {
        uint32_t number;
        sl_text contents = {0};
        if (!take_field(&model, &number, &contents))
            return SL_BAD_MODEL;
        if (number == NORMALIZER_FIELD || number == DENORMALIZER_FIELD)
            SL_TRY(check_normalizer(contents));
        has_normalizer |= number == NORMALIZER_FIELD;
    }
    return has_normalizer ? SL_OK : SL_BAD_MODEL;
}
