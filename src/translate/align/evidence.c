#include "translate/align/evidence.h"

#include "base/numbers.h"
#include "text/unicode.h"

#include <math.h>
#include <unicode/unorm2.h>

static const float FLOOR = 1e-4f;   /* added to attention, so that its logarithm exists */
static const float POWER = 1.5f;    /* of attention, before it is shared out; see sharpen() */
static const float WEAKEST = 0.01f; /* strength of a link */
static const float TWIN_LIKENESS = 0.4f;

enum {
    SHORT_WORD = 3 /* characters */,
    PAIR_WORDS = 4
};

typedef struct sl_word_evidence {
    uint64_t pairs[PAIR_WORDS]; /* a hashed set of its pairs of letters, without case or accents */
    int pair_count, length;
    bool mark, number, short_word;
    /* Over its row or column. */
    float total, log_total, sharp_total, sharp_root, strength_total;
    float share_derivative, total_derivative;
} word_evidence;

static UChar32 fold(UChar32 c) {
    if (c < 0x80)
        return c | 0x20;
    UErrorCode code = U_ZERO_ERROR;
    UChar parts[32];
    const UNormalizer2 *decomposer = unorm2_getNFDInstance(&code);
    if (decomposer && unorm2_getDecomposition(decomposer, c, parts, SL_COUNT(parts), &code) > 0)
        c = parts[0];
    return u_foldCase(c, U_FOLD_CASE_DEFAULT);
}

static void describe_word(sl_text text, word_evidence *word) {
    uint32_t previous = 0;
    for (int32_t at = 0; (size_t)at < text.length;) {
        UChar32 c = sl_char_next(text, &at);
        if (word->length > 0 && c >= 0x80 && u_charType(c) == U_NON_SPACING_MARK)
            continue;
        uint32_t letter = (uint32_t)fold(c), bit = (previous * 0x9E3779B1u + letter) * 0x85EBCA6Bu >> 24;
        word->pair_count += !(word->pairs[bit / 64] >> bit % 64 & 1);
        word->pairs[bit / 64] |= (uint64_t)1 << bit % 64;
        word->length++;
        previous = letter;
    }
    word->mark = !sl_is_wordy(sl_char_at(text, 0));
    word->number = sl_is_digit(sl_char_at(text, 0));
    word->short_word = !word->mark && word->length <= SHORT_WORD;
}

static word_evidence *describe_words(const sl_axis *axis, sl_arena *arena) {
    word_evidence *words = SL_NEW(arena, word_evidence, axis->words.count);
    for (int i = 0; words && i < axis->words.count; i++)
        describe_word(sl_slice(axis->spelled.text, axis->words.spans[i]), &words[i]);
    return words;
}

bool sl_evidence_create(const sl_grid *grid, sl_arena *arena, sl_evidence *evidence) {
    int rows = grid->target.words.count, columns = grid->source.words.count;
    *evidence = (sl_evidence){rows,
                              columns,
                              SL_NEW(arena, float, (size_t)rows *columns),
                              SL_NEW(arena, float, (size_t)rows *columns),
                              describe_words(&grid->target, arena),
                              describe_words(&grid->source, arena)};
    return evidence->attention && evidence->strength && evidence->target && evidence->source;
}

static float sharpen(float attention) {
    return attention * sqrtf(attention);
}

static void clear_totals(word_evidence *words, int count) {
    for (word_evidence *word = words; word < words + count; word++)
        word->total = word->sharp_total = word->strength_total = word->share_derivative =
            word->total_derivative = 0;
}

static void finish_totals(word_evidence *words, int count) {
    for (word_evidence *word = words; word < words + count; word++) {
        word->log_total = logf(word->total);
        word->sharp_root = 1 / sqrtf(word->sharp_total);
    }
}

void sl_evidence_update(sl_evidence *evidence) {
    word_evidence *rows = evidence->target, *columns = evidence->source;
    clear_totals(rows, evidence->rows);
    clear_totals(columns, evidence->columns);
    for (int row = 0, cell = 0; row < evidence->rows; row++)
        for (int column = 0; column < evidence->columns; column++, cell++) {
            float attention = evidence->attention[cell] + FLOOR, sharp = sharpen(attention);
            evidence->strength[cell] = sharp;
            rows[row].total += attention, rows[row].sharp_total += sharp;
            columns[column].total += attention, columns[column].sharp_total += sharp;
        }
    finish_totals(rows, evidence->rows);
    finish_totals(columns, evidence->columns);
    for (int row = 0, cell = 0; row < evidence->rows; row++)
        for (int column = 0; column < evidence->columns; column++, cell++) {
            evidence->strength[cell] *= rows[row].sharp_root * columns[column].sharp_root;
            rows[row].strength_total += evidence->strength[cell];
            columns[column].strength_total += evidence->strength[cell];
        }
}

/* The places before both sentences and after both count as linked. */
static float strength_at(const sl_evidence *evidence, int row, int column) {
    if (row >= 0 && row < evidence->rows && column >= 0 && column < evidence->columns)
        return evidence->strength[row * evidence->columns + column];
    return (row == -1 && column == -1) || (row == evidence->rows && column == evidence->columns);
}

static float at_most(float value, float limit) {
    return value < limit ? value : limit;
}

static float spelling_likeness(const word_evidence *a, const word_evidence *b) {
    int shared = 0;
    for (int i = 0; i < PAIR_WORDS; i++)
        for (uint64_t both = a->pairs[i] & b->pairs[i]; both; both &= both - 1)
            shared++;
    float dice = 2.0f * (float)shared / (float)(a->pair_count + b->pair_count);
    return a->mark ? 0 : dice * dice;
}

static int only_twin(const word_evidence *word, const word_evidence *others, int count) {
    int found = -1;
    for (int i = 0; i < count; i++) {
        if (spelling_likeness(word, &others[i]) < TWIN_LIKENESS)
            continue;
        if (found >= 0)
            return -1;
        found = i;
    }
    return found;
}

int sl_evidence_twin(const sl_evidence *evidence, int row) {
    const word_evidence *target = &evidence->target[row];
    int column =
        target->short_word && !target->number ? -1 : only_twin(target, evidence->source, evidence->columns);
    return column >= 0 && only_twin(&evidence->source[column], evidence->target, evidence->rows) == row
               ? column
               : -1;
}

static float nearby_strength(const sl_evidence *evidence, int row, int column) {
    float total = 0;
    for (int r = SL_MAX(row - 2, 0); r <= SL_MIN(row + 2, evidence->rows - 1); r++)
        for (int c = SL_MAX(column - 2, 0); r != row && c <= SL_MIN(column + 2, evidence->columns - 1); c++)
            total += c != column ? evidence->strength[r * evidence->columns + c] : 0;
    return at_most(total, 2);
}

static void describe_neighbours(const sl_evidence *evidence, int row, int column, float *features) {
    const word_evidence *target = &evidence->target[row], *source = &evidence->source[column];
    float own = strength_at(evidence, row, column);
    float next_source = strength_at(evidence, row, column + 1),
          next_target = strength_at(evidence, row + 1, column);
    float in_row = strength_at(evidence, row, column - 1) + next_source;
    float in_column = strength_at(evidence, row - 1, column) + next_target;
    features[SL_DIAGONAL_BEFORE] = strength_at(evidence, row - 1, column - 1);
    features[SL_DIAGONAL_AFTER] = strength_at(evidence, row + 1, column + 1);
    features[SL_NEARBY] = nearby_strength(evidence, row, column);
    features[SL_ROW_RIVALS] = at_most(target->strength_total - own - in_row, 1);
    features[SL_COLUMN_RIVALS] = at_most(source->strength_total - own - in_column, 1);
    features[SL_ROW_NEIGHBOURS] = in_row;
    features[SL_COLUMN_NEIGHBOURS] = in_column;
    features[SL_SOURCE_JOINS] = in_row * (1 - at_most(source->strength_total - own, 1));
    features[SL_TARGET_JOINS] = in_column * (1 - at_most(target->strength_total - own, 1));
    features[SL_SOURCE_LEANS] = source->short_word ? next_source : 0;
    features[SL_TARGET_LEANS] = target->short_word ? next_target : 0;
    features[SL_COMPOUND] = at_most((float)SL_MAX(target->length - source->length - SHORT_WORD, 0) / 5, 1) *
                            features[SL_SOURCE_JOINS];
}

void sl_evidence_describe(const sl_evidence *evidence, int row, int column, float *features) {
    int cell = row * evidence->columns + column;
    const word_evidence *target = &evidence->target[row], *source = &evidence->source[column];
    float attention = evidence->attention[cell] + FLOOR, sharp = sharpen(attention);
    float distance =
        ((float)row + 0.5f) / (float)evidence->rows - ((float)column + 0.5f) / (float)evidence->columns;
    features[SL_BIAS] = 1;
    features[SL_LOG_STRENGTH] = logf(evidence->strength[cell]);
    features[SL_LOG_ATTENTION] = logf(attention);
    features[SL_LOG_ROW_TOTAL] = target->log_total;
    features[SL_LOG_COLUMN_TOTAL] = source->log_total;
    features[SL_ROW_SHARE] = sharp / target->sharp_total;
    features[SL_COLUMN_SHARE] = sharp / source->sharp_total;
    features[SL_SPELLING] = spelling_likeness(source, target);
    features[SL_MARK_AND_WORD] = source->mark != target->mark;
    features[SL_SHORT_TARGET] = target->short_word;
    /* Only for small words: a German verb may stand as far from its English one as it likes. */
    features[SL_SHORT_DISTANCE] = target->length <= SHORT_WORD ? fabsf(distance) : 0;
    describe_neighbours(evidence, row, column, features);
}

bool sl_evidence_features(const sl_evidence *evidence, int row, int column, float *features) {
    if (!(evidence->strength[row * evidence->columns + column] >= WEAKEST))
        return false;
    sl_evidence_describe(evidence, row, column, features);
    return true;
}

float sl_link_chance(const float *weights, const float *features) {
    float logit = 0;
    for (int i = 0; i < SL_FEATURES; i++)
        logit += weights[i] * features[i];
    return 1 / (1 + expf(-logit));
}

float sl_evidence_chance(const sl_evidence *evidence, const float *weights, int row, int column) {
    float features[SL_FEATURES];
    return sl_evidence_features(evidence, row, column, features) ? sl_link_chance(weights, features) : 0;
}

void sl_evidence_backward(sl_evidence *evidence, const float *weights, float *derivatives) {
    word_evidence *rows = evidence->target, *columns = evidence->source;
    for (int row = 0, cell = 0; row < evidence->rows; row++)
        for (int column = 0; column < evidence->columns; column++, cell++) {
            float attention = evidence->attention[cell] + FLOOR, sharp = sharpen(attention);
            float by_logit = derivatives[cell], half = weights[SL_LOG_STRENGTH] / 2;
            /* By the logarithms of the two shares. */
            float by_row = by_logit * (half + weights[SL_ROW_SHARE] * sharp / rows[row].sharp_total);
            float by_column =
                by_logit * (half + weights[SL_COLUMN_SHARE] * sharp / columns[column].sharp_total);
            rows[row].share_derivative += by_row / rows[row].sharp_total;
            columns[column].share_derivative += by_column / columns[column].sharp_total;
            rows[row].total_derivative += by_logit * weights[SL_LOG_ROW_TOTAL] / rows[row].total;
            columns[column].total_derivative +=
                by_logit * weights[SL_LOG_COLUMN_TOTAL] / columns[column].total;
            derivatives[cell] =
                (POWER * (by_row + by_column) + by_logit * weights[SL_LOG_ATTENTION]) / attention;
        }
    for (int row = 0, cell = 0; row < evidence->rows; row++)
        for (int column = 0; column < evidence->columns; column++, cell++)
            derivatives[cell] += rows[row].total_derivative + columns[column].total_derivative -
                                 POWER * sqrtf(evidence->attention[cell] + FLOOR) *
                                     (rows[row].share_derivative + columns[column].share_derivative);
}
