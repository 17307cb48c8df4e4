/* What the files behind facts.h share: a text as the numbers that it mentions. */
#ifndef SL_TRANSLATE_GUARDS_FACTS_MENTION_H
#define SL_TRANSLATE_GUARDS_FACTS_MENTION_H

#include "translate/guards/facts/fault.h"
#include "translate/guards/facts/figure.h"

enum {
    SL_MOST_READINGS = 8,
    SL_MOST_MENTIONS = 512 /* in one text; more than fit a sequence, so past it nothing is compared */
};

/* How sure it is that the other text must have the number too. */
typedef enum {
    SL_HINT,    /* it only accounts for a number of the other text: the start of a word, "XIV", "both" */
    SL_LIKELY,  /* it is at fault when the other text has another number in its place: "three" */
    SL_CERTAIN, /* it is at fault when the other text lacks it: "72" */
} sl_strength;

enum {
    SL_EARLY = 1, /* before noon */
    SL_LATE = 2
};

typedef struct {
    sl_span span; /* with its minutes and period; empty: the mention cannot be a time */
    sl_span hour_span;
    int hour, minute; /* as written; a minute that is not written is -1 */
    int halves;       /* of the day, in which it may lie */
    bool is_sure;     /* that it is a time */
    bool has_period;  /* beside it */
    bool takes_next;  /* mention, as its minutes */
} sl_clock;

typedef struct {
    sl_span span;   /* with its multipliers */
    sl_span figure; /* without the multiplier, if it has just one */
    double scale;   /* that multiplier, or 1 */
    /* The first `plain_count` are what it may say. The rest are what a translator may put for it: 80 for
     * 1980. */
    double readings[SL_MOST_READINGS];
    int reading_count, plain_count;
    double parts[SL_MOST_PARTS]; /* it may be all of these instead */
    int part_count;
    int digits, decimals; /* of the figure; no digits: it is in words */
    bool is_grouped, is_ordinal, is_month, is_negative;
    bool is_guess; /* from the start of a word, or an allusion */
    sl_strength strength;
    sl_lexeme unit, currency;
    bool shares; /* these two with the next mention, as the "5" of "5 to 10 km" does */
    sl_clock clock;
    bool is_settled; /* the other text accounts for it, or it has been reported */
    bool is_guessed; /* and does so only by a guess, or with a number that is taken */
    bool is_repeat;  /* the latter */
} sl_mention;

typedef struct {
    sl_text text;
    const sl_lexicon *lexicon;
    sl_mention *mentions; /* in order */
    int count;
    bool is_source;
} sl_mentions;

#define SL_EACH_MENTION(m, side)                                                                             \
    for (sl_mention * (m) = (side)->mentions; (m) < (side)->mentions + (side)->count; (m)++)

typedef struct {
    sl_mentions source, target;
    sl_arena *arena;
    sl_fact_faults *faults;
    bool failed; /* memory ran out; it sticks */
} sl_comparison;

/* number.c. The number at `at`, in digits, words or both; false when there is none. `*end` is where to look
 * for the next, either way. */
bool sl_number_read(const sl_mentions *side, int32_t at, sl_mention *mention, int32_t *end);
void sl_mention_allow(sl_mention *mention, double reading);
bool sl_is_same_value(double a, double b);
bool sl_mentions_agree(const sl_mention *a, const sl_mention *b);

/* mentions.c. False when memory runs out. */
bool sl_mentions_find(sl_mentions *side, sl_arena *arena);
/* Past one space or hyphen. */
int32_t sl_skip_gap(sl_text text, int32_t at);
/* Whether a word of the text starts with a phrase that passes the test. */
bool sl_side_holds(const sl_mentions *side, const sl_trie *trie,
                   bool (*test)(const sl_meaning *meaning, const void *context), const void *context);

/* clocks.c */
void sl_clocks_read(sl_mentions *side);
void sl_clocks_compare(sl_comparison *comparison);

/* measures.c */
void sl_conversions_settle(sl_mentions *a, sl_mentions *b);
void sl_measures_compare(sl_comparison *comparison);

/* report.c. One of the two mentions may be NULL. */
void sl_report_number(sl_comparison *comparison, const sl_mention *source, const sl_mention *target);
void sl_report_time(sl_comparison *comparison, const sl_mention *source, const sl_mention *target);
void sl_report_unit(sl_comparison *comparison, const sl_mention *source, const sl_mention *target);
void sl_report_currency(sl_comparison *comparison, const sl_mention *source, const sl_mention *target);
/* A range after noon, whose times the target gives as before it. */
void sl_report_late_range(sl_comparison *comparison, sl_span source, const sl_clock *first,
                          const sl_clock *last);

#endif
