#include "translate/guards/place.h"

#include "base/numbers.h"
#include "text/unicode.h"

#include <strings.h>

/* The written word that attends most to `stretch`, and how much. */
static sl_span most_attentive(const sl_written *written, sl_span stretch, float *most) {
    sl_span best = SL_NO_SPAN, columns = sl_written_columns(written, stretch);
    *most = 0;
    for (int token = 0; written->attention && token < written->tokens.count; token++) {
        sl_span span = written->tokens.spans[token];
        if (span.start >= span.end || !sl_is_wordy(sl_char_at(written->text, span.start)))
            continue;
        float weight = sl_written_share(written, token, columns);
        if (weight > *most) {
            *most = weight;
            best = span;
        }
    }
    if (best.start < 0)
        return best;
    return (sl_span){sl_skip_back(written->text, best.start, sl_is_in_word),
                     sl_skip(written->text, best.end, sl_is_in_word)};
}

/* Outside what is carried. */
static bool is_in_source(const sl_mask *mask, sl_text word) {
    for (int i = 0; i <= mask->count; i++) {
        sl_text stretch = sl_slice(mask->rewrite.origin, sl_mask_stretch(mask, i));
        if (memmem(stretch.bytes, stretch.length, word.bytes, word.length))
            return true;
    }
    return false;
}

/* An ordinary word is never taken for one: to replace it would lose text. */
static bool is_garbled_copy(const sl_mask *mask, const sl_stand_in *stand_in, sl_text word, bool is_first) {
    if (stand_in->folded && word.length >= 2 && strncasecmp(word.bytes, stand_in->text, 2) == 0)
        return !is_in_source(mask, word);
    bool marked = sl_is_upper(sl_char_at(word, 0)) && !is_first;
    for (int32_t at = 0; at < (int32_t)word.length;)
        marked |= sl_is_digit(sl_char_next(word, &at));
    return marked && !is_in_source(mask, word);
}

bool sl_is_debris(const sl_mask *mask, const sl_written *written, int token) {
    sl_span span = written->tokens.spans[token];
    if (!written->attention || span.start >= span.end)
        return false;
    sl_text piece = sl_slice(written->text, span);
    if (sl_skip_set(piece, 0, "X[]0123456789") < (int32_t)piece.length ||
        (piece.bytes[0] == 'X' && sl_is_letter(sl_char_at(written->text, span.end))))
        return false;
    sl_span number = {sl_skip_back(written->text, span.start, sl_is_digit),
                      sl_skip(written->text, span.end, sl_is_digit)};
    float weight = 0;
    sl_span columns = {0, 0};
    for (const sl_stand_in *stand_in = mask->stand_ins; stand_in < mask->stand_ins + mask->count;
         stand_in++) {
        columns = sl_tokens_touching(written->source_spans, written->source_count, columns.start,
                                     stand_in->carried.span);
        weight += stand_in->folded ? 0 : sl_written_share(written, token, columns);
    }
    return weight > 0.5f && !is_in_source(mask, sl_slice(written->text, number));
}

static bool is_not_wordy(UChar32 c) {
    return !sl_is_wordy(c);
}

static bool is_closing(UChar32 c) {
    return sl_is_space(c) || sl_is_one_of(c, ".!?:;,") || c == 0x3002;
}

static int32_t in_proportion(sl_text text, sl_span body, int32_t at) {
    int32_t place = (int32_t)((int64_t)text.length * (at - body.start) / SL_MAX(body.end - body.start, 1));
    while (place > 0 && place < (int32_t)text.length && U8_IS_TRAIL(text.bytes[place]))
        place--;
    return sl_skip(text, sl_skip_back(text, place, sl_is_space), sl_is_in_word);
}

int32_t sl_place_between(const sl_mask *mask, sl_span lost, const sl_written *written) {
    sl_text sentence = mask->rewrite.origin, text = written->text;
    sl_span before = {0, sl_skip_back(sentence, lost.start, is_not_wordy)};
    sl_span after = {sl_skip(sentence, lost.end, is_not_wordy), 0};
    if (before.end <= mask->body.start)
        return 0;
    if (after.start >= mask->body.end)
        return sl_skip_back(text, (int32_t)text.length, is_closing);
    before.start = SL_MIN(sl_skip_back(sentence, before.end, sl_is_in_word), before.end - 1);
    after.end = SL_MAX(sl_skip(sentence, after.start, sl_is_in_word), after.start + 1);
    float left, right;
    sl_span previous = most_attentive(written, before, &left), next = most_attentive(written, after, &right);
    if (previous.start < 0 && next.start < 0)
        return in_proportion(text, mask->body, lost.start);
    if (left >= right / 2)
        return previous.end;
    return sl_skip_back(text, next.start, is_not_wordy);
}

sl_span sl_place_lost(const sl_mask *mask, const sl_stand_in *stand_in, const sl_written *written) {
    float weight;
    sl_span word = most_attentive(written, stand_in->carried.span, &weight);
    if (weight > 0.5f && is_garbled_copy(mask, stand_in, sl_slice(written->text, word), word.start == 0))
        return word;
    int32_t at = sl_place_between(mask, stand_in->carried.span, written);
    return (sl_span){at, at};
}

int sl_find_start_tag(const sl_mask *mask, int closer) {
    sl_text tag = mask->stand_ins[closer].original;
    if (!sl_starts_with(tag, 0, "</"))
        return -1;
    sl_text name = sl_slice(tag, (sl_span){2, sl_skip(tag, 2, sl_is_wordy)});
    for (int i = closer - 1; name.length && i >= 0; i--) {
        sl_text other = mask->stand_ins[i].original;
        if (other.length > name.length + 1 && other.bytes[0] == '<' &&
            memcmp(other.bytes + 1, name.bytes, name.length) == 0 &&
            sl_is_one_of(other.bytes[name.length + 1], "> "))
            return i;
    }
    return -1;
}

sl_span sl_place_pair(const sl_written *written, sl_span inside, const bool *taken) {
    sl_span words = SL_NO_SPAN, columns = sl_written_columns(written, inside);
    for (int token = 0; written->attention && token < written->tokens.count; token++) {
        sl_span span = written->tokens.spans[token];
        if (span.start < written->forced || span.start >= span.end || taken[span.start] ||
            !sl_is_wordy(sl_char_at(written->text, span.start)) ||
            sl_written_share(written, token, columns) <= 0.4f)
            continue;
        words.start = words.start < 0 ? sl_skip_back(written->text, span.start, sl_is_in_word) : words.start;
        words.end = sl_skip(written->text, span.end, sl_is_in_word);
    }
    return words;
}
