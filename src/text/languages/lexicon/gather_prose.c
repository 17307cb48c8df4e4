/* What finding sentences needs: abbreviations, the words for "and" and "or", and how ordinals are written. */
#include "text/languages/lexicon/builder.h"
#include "text/languages/word_lists.h"
#include "text/unicode.h"

static void learn_abbreviation(void *context, const sl_cldr_string *word) {
    sl_lexicon_builder *builder = context;
    sl_meaning meaning = {
        .kind = SL_ABBREVIATION, .is_short = true, .value = sl_is_upper(sl_char_at(word->text, 0))};
    sl_builder_add(builder, &builder->lexicon->prose, word->text, meaning);
}

/* "{0} und {1}". */
static void learn_conjunction(void *context, const sl_cldr_string *pattern) {
    sl_lexicon_builder *builder = context;
    const char *start = strstr(pattern->text.bytes, "{0}"), *end = strstr(pattern->text.bytes, "{1}");
    if (start && end > start)
        sl_builder_add(builder, &builder->lexicon->prose, (sl_text){start + 3, (size_t)(end - start - 3)},
                       (sl_meaning){.kind = SL_CONJUNCTION, .is_short = true});
}

static void learn_day_of_month(void *context, const sl_cldr_string *pattern) {
    ((sl_lexicon *)context)->ordinals_take_stop |= strstr(pattern->text.bytes, "d.") != NULL;
}

void sl_gather_prose(sl_lexicon_builder *builder) {
    sl_lexicon *lexicon = builder->lexicon;
    if (strcmp(lexicon->language, "en") != 0) /* whose list in CLDR has "Act.", "Go." and "Job." */
        sl_builder_walk(builder, learn_abbreviation, builder, "brkitr:", "exceptions/SentenceBreak");
    sl_builder_walk(builder, learn_conjunction, builder, "", "listPattern/standard/2");
    sl_builder_walk(builder, learn_conjunction, builder, "", "listPattern/or/2");
    lexicon->ordinals_take_stop = sl_only_dates_lack_stop(lexicon->language);
    for (int i = 0; i < builder->locale_count; i++)
        if (!strchr(builder->locales[i], '_') &&
            !sl_cldr_walk(learn_day_of_month, lexicon, "%s/calendar/gregorian/availableFormats/MMMd",
                          builder->locales[i]))
            builder->failed = true;
}
