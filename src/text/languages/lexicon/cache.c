#include "text/languages/lexicon/cache.h"

#include "text/languages/lexicon/builder.h"

#include <stdatomic.h>
#include <string.h>

static _Atomic(sl_lexicon *) built; /* a list that only grows, at its head */

static sl_lexicon *find_built(sl_lexicon *list, const char *language) {
    while (list && strcmp(list->language, language) != 0)
        list = list->next;
    return list;
}

const sl_lexicon *sl_lexicon_of(const char *language) {
    language = language ? language : "root";
    sl_lexicon *head = atomic_load(&built), *lexicon = find_built(head, language);
    if (lexicon)
        return lexicon;
    sl_lexicon_builder builder = {0};
    sl_builder_find_locales(&builder, language);
    if (!builder.failed && !builder.locale_count && strcmp(language, "root") != 0)
        return sl_lexicon_of(NULL);
    /* No thread waits for another: of two that build the same lexicon, the later throws its own away. */
    sl_lexicon *made = sl_builder_build(&builder, language);
    while (made && !(lexicon = find_built(head, language))) {
        made->next = head;
        if (atomic_compare_exchange_strong(&built, &head, made))
            return made;
    }
    if (made)
        sl_lexicon_free(made);
    return lexicon;
}

void sl_lexicons_forget(void) {
    for (sl_lexicon *lexicon = atomic_exchange(&built, NULL), *next; lexicon; lexicon = next) {
        next = lexicon->next;
        sl_lexicon_free(lexicon);
    }
}
