#include "text/languages/lexicon/lexicon.h"

#include <stdlib.h>

void sl_lexicon_free(sl_lexicon *lexicon) {
    sl_trie_free(&lexicon->numbers);
    sl_trie_free(&lexicon->units);
    sl_trie_free(&lexicon->currencies);
    sl_trie_free(&lexicon->periods);
    sl_trie_free(&lexicon->prose);
    sl_arena_free(&lexicon->arena);
    free(lexicon);
}

const char *sl_lexicon_currency_noun(const sl_lexicon *lexicon, uint32_t family) {
    for (int i = 0; i < lexicon->noun_count; i++)
        if (lexicon->nouns[i].family == family)
            return lexicon->nouns[i].noun;
    return NULL;
}
