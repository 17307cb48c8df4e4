#include "translate/guards/facts/figure.h"

#include "text/unicode.h"

#include <math.h>

enum {
    MOST_RUNS = 8,
    EXACT_DIGITS = 15, /* that a double holds */
    GROUP = 3,
    ARABIC_DECIMAL = 0x66b,
    ARABIC_GROUP = 0x66c
};

/* Digits in a row, and the mark that joins them to the next such row; 0: there is none. */
typedef struct {
    sl_span span;
    uint64_t value;
    int digits;
    UChar32 mark;
} run;

static UChar32 as_mark(UChar32 c) {
    switch (c) {
    case ' ':
    case 0xa0:
    case 0x2009:
    case 0x202f:
        return ' ';
    case '\'':
    case 0x2019:
        return '\'';
    case '.':
    case 0xff0e:
        return '.';
    case ',':
    case 0x60c: /* the Arabic and Chinese commas also stand between clauses, with no space */
    case 0xff0c:
    case ARABIC_DECIMAL:
    case ARABIC_GROUP:
        return c;
    default:
        return 0;
    }
}

static run read_run(sl_text text, int32_t at) {
    run r = {.span = {at, at}};
    for (UChar32 c; at < (int32_t)text.length && sl_is_digit(c = sl_char_next(text, &at)); r.span.end = at) {
        r.value = r.value * 10 + (uint64_t)u_charDigitValue(c);
        r.digits++;
    }
    at = r.span.end;
    UChar32 mark = at < (int32_t)text.length ? as_mark(sl_char_next(text, &at)) : 0;
    r.mark = mark && sl_is_digit(sl_char_at(text, at)) ? mark : 0;
    return r;
}

static int read_runs(sl_text text, int32_t at, run runs[MOST_RUNS]) {
    int count = 0;
    for (;;) {
        run r = runs[count++] = read_run(text, at);
        if (!r.mark || count == MOST_RUNS)
            return count;
        at = r.span.end;
        sl_char_next(text, &at);
    }
}

/* How many runs make one whole number in groups: of three, or of two and then three as in India. */
static int count_groups(sl_text text, const run *runs, int count) {
    if (runs[0].digits > GROUP || u_charDigitValue(sl_char_at(text, runs[0].span.start)) == 0 ||
        runs[0].mark == ARABIC_DECIMAL)
        return 1;
    int groups = 1;
    for (int i = 1; i < count && runs[i - 1].mark == runs[0].mark; i++) {
        if (runs[i].digits == GROUP)
            groups = i + 1;
        else if (runs[i].digits != 2 || runs[0].mark != ',' || groups > 1)
            break;
    }
    return groups;
}

static bool may_mark_decimals(UChar32 mark) {
    return mark == '.' || mark == ',' || mark == ARABIC_DECIMAL;
}

/* Past what a double holds, the value only has to differ when a digit does. */
static double join(const run *runs, int count, int decimals) {
    uint64_t value = 0;
    int digits = 0;
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < runs[i].digits && i; k++)
            value *= 10;
        value += runs[i].value;
        digits += runs[i].digits;
    }
    return digits > EXACT_DIGITS && value > 999999999999999 ? 1e14 * M_PI + (double)(value % 99999999999973)
                                                            : (double)value / pow(10, decimals);
}

static sl_mark_use use_of(UChar32 mark, const sl_lexicon *lexicon) {
    return mark == '.'              ? lexicon->full_stop
           : mark == ','            ? lexicon->comma
           : mark == ARABIC_DECIMAL ? SL_MARK_DECIMALS
                                    : SL_MARK_GROUPS;
}

/* "1.2.3" and "1,2,3" are neither decimals nor groups. */
static bool is_in_series(sl_text text, const run *runs, int first, int count) {
    int32_t before = runs[0].span.start;
    bool follows = !first && before && as_mark(sl_char_previous(text, &before)) == runs[0].mark &&
                   sl_is_digit(sl_char_before(text, before));
    return follows || (first + 2 < count && runs[first + 1].mark == runs[first].mark);
}

/* "29¾". */
static void take_fraction(sl_text text, sl_figure *figure) {
    int32_t end = figure->span.end + (sl_char_at(text, figure->span.end) == ' ');
    UChar32 c = end < (int32_t)text.length ? sl_char_next(text, &end) : 0;
    if (c < 0x80 || u_getIntPropertyValue(c, UCHAR_DECOMPOSITION_TYPE) != U_DT_FRACTION)
        return;
    figure->parts[0] = figure->value;
    figure->parts[1] = u_getNumericValue(c);
    figure->part_count = 2;
    figure->value += figure->parts[1];
    figure->span.end = end;
}

sl_figure sl_figure_read(sl_text text, int32_t at, const sl_lexicon *lexicon, bool is_source) {
    run runs[MOST_RUNS];
    int count = read_runs(text, at, runs), groups = count_groups(text, runs, count);
    UChar32 first = runs[0].mark, last = runs[groups - 1].mark;
    bool has_decimals = groups < count && may_mark_decimals(last) && (groups == 1 || last != first) &&
                        !is_in_series(text, runs, groups - 1, count);
    bool is_ambiguous = groups == 2 && !has_decimals && may_mark_decimals(first);
    if (is_ambiguous && use_of(first, lexicon) == SL_MARK_DECIMALS) {
        groups = 1;
        has_decimals = true;
    }
    int taken = groups + has_decimals;
    sl_figure figure = {.span = {at, runs[taken - 1].span.end},
                        .other = NAN,
                        .decimals = has_decimals ? runs[groups].digits : 0,
                        .is_grouped = groups > 1};
    figure.value = join(runs, taken, figure.decimals);
    for (int i = 0; i < groups; i++)
        figure.digits += runs[i].digits;
    if (is_ambiguous && use_of(first, lexicon) == SL_MARK_EITHER)
        figure.other = join(runs, taken, GROUP);
    else if (is_ambiguous && has_decimals && first == ',' && runs[1].value % (is_source ? 10 : 1000) == 0)
        figure.other = join(runs, taken, 0); /* nobody takes "80,000" for eighty */
    bool may_be_list = groups > 1
                           ? first == ' ' || first == 0xff0c || first == 0x60c
                           : use_of(first, lexicon) != SL_MARK_DECIMALS || sl_char_before(text, at) == ':';
    for (int i = 0; may_be_list && taken > 1 && taken <= SL_MOST_PARTS && i < taken; i++)
        figure.parts[figure.part_count++] = (double)runs[i].value;
    if (taken == 1 && sl_char_before(text, at) == '.' && (at == 1 || sl_is_one_of(text.bytes[at - 2], " $(")))
        figure.other = join(runs, 1, runs[0].digits); /* ".5" */
    take_fraction(text, &figure);
    return figure;
}
