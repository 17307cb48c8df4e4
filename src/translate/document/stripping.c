/* How much of a text's markup a request has its format take out. */
#include "text/unicode.h"
#include "translate/document/parts.h"

/* A string to keep is matched as it was typed, marks and all. */
static bool keeps_markup(const sl_document *document, sl_text raw) {
    sl_phrases keep = document->options.shared.keep[SL_SOURCE];
    for (int32_t at = 0; keep.count && at < (int32_t)raw.length; sl_char_next(raw, &at)) {
        const sl_phrase *found = sl_phrase_in(keep, raw, (sl_span){at, (int32_t)raw.length});
        for (size_t i = 0; found && i < found->text.length; i++)
            if (sl_is_one_of(found->text.bytes[i], "*_~[]$\\"))
                return true;
    }
    return false;
}

sl_strip_options sl_document_strip_options(const sl_document *document, sl_side_name side, sl_format format,
                                           sl_text raw) {
    const sl_document_options *options = &document->options;
    const sl_item *item = document->item;
    bool whole = options->request->task == SL_TRANSLATE && document->translates && !document->is_forced &&
                 !item->prefix.bytes && !item->prefix_ids.values;
    return (sl_strip_options){.format = format,
                              .whole = whole,
                              .typed = whole && options->guards && !keeps_markup(document, raw),
                              .wrapped = document->split != SL_SPLIT_SENTENCES,
                              .vocabulary = options->model->tokenizers[side],
                              .source_lang = options->frame.source_lang,
                              .target_lang = options->frame.target_lang};
}
