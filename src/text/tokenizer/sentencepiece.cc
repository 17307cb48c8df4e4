#include "text/tokenizer/sentencepiece.h"

#include <memory>
#include <new>
#include <sentencepiece_processor.h>

struct sl_spm {
    sentencepiece::SentencePieceProcessor processor;
};

namespace {

template <typename Work> sl_status guarded(Work work) noexcept {
    try {
        return work();
    } catch (const std::bad_alloc &) {
        return SL_NO_MEMORY;
    } catch (...) {
        return SL_BAD_MODEL;
    }
}

sl_piece describe(const sl_spm *model, int index, const std::string &text) {
    const auto &processor = model->processor;
    sl_piece_role role = processor.IsUnknown(index)   ? SL_PIECE_UNKNOWN
                         : processor.IsControl(index) ? SL_PIECE_SPECIAL
                         : processor.IsByte(index)    ? SL_PIECE_BYTE
                                                      : SL_PIECE_TEXT;
    return {{text.c_str(), text.size()}, role};
}

} // namespace

sl_status sl_spm_load(sl_text serialized, sl_spm **model) {
    return guarded([&] {
        auto loaded = std::make_unique<sl_spm>();
        if (!loaded->processor.LoadFromSerializedProto({serialized.bytes, serialized.length}).ok())
            return SL_BAD_MODEL;
        *model = loaded.release();
        return SL_OK;
    });
}

void sl_spm_free(sl_spm *model) {
    delete model;
}

int sl_spm_size(const sl_spm *model) {
    return model->processor.GetPieceSize();
}

sl_piece sl_spm_piece(const sl_spm *model, int index) {
    return describe(model, index, model->processor.IdToPiece(index));
}

sl_status sl_spm_encode(const sl_spm *model, sl_text text, sl_spm_receiver receive, void *context) {
    return guarded([&] {
        sentencepiece::ImmutableSentencePieceText encoded;
        if (!model->processor.Encode({text.bytes, text.length}, encoded.mutable_proto()).ok())
            return SL_BAD_MODEL;
        for (size_t i = 0; i < encoded.pieces_size(); i++) {
            auto piece = encoded.pieces(static_cast<int>(i));
            sl_span span = {static_cast<int32_t>(piece.begin()), static_cast<int32_t>(piece.end())};
            if (!receive(context, describe(model, static_cast<int>(piece.id()), piece.piece()), span))
                return SL_NO_MEMORY;
        }
        return SL_OK;
    });
}
