/* A model whose vocabulary lacks a letter of its own target language writes the unknown token for it, as
 * T5 does in "c<unk>ur" and "<unk>nderung". The letters around it tell which one it meant. */
#ifndef SL_TEXT_LANGUAGES_LETTERS_H
#define SL_TEXT_LANGUAGES_LETTERS_H

#include "text/unicode.h"

/* The letter that belongs at `gap`, or 0. `language` is an ISO code, or NULL. */
UChar32 sl_missing_letter(const char *language, sl_text text, sl_span gap);

#endif
