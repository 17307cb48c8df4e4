/* One item of a request on its way from text to sequences and back. It knows text, guards and
 * alignment; the scheduler knows only ids. One thread at a time. */
#ifndef SL_TRANSLATE_DOCUMENT_DOCUMENT_H
#define SL_TRANSLATE_DOCUMENT_DOCUMENT_H

#include "translate/document/options.h"
#include "translate/document/plan.h"

/* Reads item `item`. The caller frees `*document`, even after a failure of this or any later call. */
sl_status sl_document_create(const sl_document_options *options, int item, sl_result *result,
                             sl_document **document, sl_error *error);
/* Splits, guards and tokenises, a sentence a call, until `*more` is false. Then `result->sentences` is sized,
 * and for SL_INSPECT and SL_TOKENIZE sentences[0].source is final. */
sl_status sl_document_prepare(sl_document *document, bool *more, sl_error *error);
/* Frees all that it put in the result. */
void sl_document_free(sl_document *document);

/* Lends it the reverse model's alignment of its target to its source, before it runs. `reverse` may be NULL.
 */
void sl_document_set_reverse(sl_document *document, const sl_result *reverse);

/* The source and forced tokens of all its sentences. */
int64_t sl_document_tokens(const sl_document *document);
/* About how many bytes of text its result will hold: each alternative and alignment repeats a sentence. */
int64_t sl_document_reply_bytes(const sl_document *document);

const sl_sequence_plan *sl_document_plan(const sl_document *document, int sentence);

/* Hands over a sentence's hypotheses, best first; they are copied. Sentences come in any order, one call
 * at a time. With `*again` set, a guard has changed the plan and the sentence is to be run once more. */
sl_status sl_document_accept(sl_document *document, int sentence, const sl_decoded *hypotheses, int count,
                             bool *again, sl_error *error);

/* Makes the next sentence final if it can be, says whether to call again, and counts those that are. When all
 * are, so is the translation, and `sentence_count` may have grown: a guard can cut a sentence that lost text.
 * It leaves a sentence's layers, heads, steps and tensors to the engine. */
sl_status sl_document_publish(sl_document *document, int *final_count, bool *more, sl_error *error);

/* For SL_EXPLAIN, once a sentence that ran is final: from a matrix over its tokens to one over the words of
 * its explanation. A source word's tokens are added, and a target word's averaged or, with `sums`, added too.
 */
void sl_document_pool(const sl_document *document, const float *matrix, bool sums, float *words);

#endif
