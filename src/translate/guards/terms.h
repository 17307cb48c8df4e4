/* Which of a sentence's glossary terms a translation holds, and where. */
#ifndef SL_TRANSLATE_GUARDS_TERMS_H
#define SL_TRANSLATE_GUARDS_TERMS_H

#include "translate/guards/glossary.h"
#include "translate/guards/written.h"

/* A set of a sentence's terms. Past 64, several share a bit. */
typedef uint64_t sl_term_set;

static inline sl_term_set sl_term_bit(int index) {
    return (sl_term_set)1 << index % 64;
}

/* Fills `places`, [terms.count], with spans of `text`, and overwrites them there with underscores. A term
 * that is absent or behind a stand-in gets SL_NO_SPAN. `text` is as long as the written one. The term
 * written for some other word of the source does not count, unless the search was `steered` to it. */
void sl_terms_locate(sl_matches terms, const sl_written *written, sl_term_set steered, char *text,
                     sl_span *places);

#endif
