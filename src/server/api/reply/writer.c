#include "server/api/reply/writer.h"

#include "server/api/reply/objects.h"

static void draft_sentence(sl_writer *writer, const sl_sentence *sentence) {
    sl_draft_open(&writer->draft, NULL, '{');
    sl_draft_sentence_fields(&writer->draft, sentence, &writer->call->request);
    sl_draft_close(&writer->draft, '}');
}

static bool with_tensors(const sl_writer *writer) {
    return writer->call->media != SL_MEDIA_SAFETENSORS;
}

/* An item up to its list of sentences or steps, if it has one. */
static void open_item(sl_writer *writer, const sl_result *result) {
    sl_draft *draft = &writer->draft;
    const sl_request *request = &writer->call->request;
    sl_draft_open(draft, NULL, '{');
    if (result->error.status != SL_OK) {
        sl_draft_problem(draft, "error", sl_http_status(result->error.status), result->error.detail);
        return;
    }
    sl_draft_identity_fields(draft, result);
    sl_draft_sample_fields(draft, result);
    sl_draft_projected(draft, result);
    switch (request->task) {
    case SL_TRANSLATE:
        sl_draft_text(draft, "translation", result->translation);
        sl_draft_open(draft, "sentences", '[');
        break;
    case SL_INSPECT:
        sl_draft_opening_fields(draft, result->sentences, with_tensors(writer));
        sl_draft_closing_fields(draft, result->sentences);
        sl_draft_open(draft, "steps", '[');
        break;
    case SL_ALIGN:
        sl_draft_sentence_fields(draft, result->sentences, request);
        break;
    case SL_TOKENIZE:
        sl_draft_side(draft, "source", &result->sentences->source, false);
        sl_draft_warnings(draft, result->sentences);
        break;
    case SL_EXPLAIN:
        sl_draft_explanation_fields(draft, result->sentences, with_tensors(writer));
        break;
    case SL_HEADS:
        sl_draft_head_report_fields(draft, result->head_report);
        break;
    }
}

static void continue_item(sl_writer *writer, const sl_result *result) {
    sl_task task = writer->call->request.task;
    bool listing = result->error.status == SL_OK && (task == SL_TRANSLATE || task == SL_INSPECT);
    if (listing && task == SL_TRANSLATE && writer->part < result->sentence_count) {
        draft_sentence(writer, &result->sentences[writer->part++]);
    } else if (listing && task == SL_INSPECT && writer->part < result->sentences->best.target.count) {
        sl_draft_step(&writer->draft, result->sentences->steps[writer->part++], with_tensors(writer));
    } else {
        if (listing)
            sl_draft_close(&writer->draft, ']');
        sl_draft_close(&writer->draft, '}');
        writer->item++;
        writer->part = 0;
        writer->item_open = false;
    }
}

void sl_write_items(sl_writer *writer) {
    const sl_call *call = writer->call;
    if (call->many && writer->item == 0 && !writer->item_open)
        sl_draft_open(&writer->draft, NULL, '[');
    if (writer->item == call->request.item_count) {
        sl_draft_between(&writer->draft, call->many ? "]\n" : "\n");
        writer->last = true;
    } else if (writer->item_open) {
        continue_item(writer, sl_job_result(writer->job, writer->item));
    } else {
        open_item(writer, sl_job_result(writer->job, writer->item));
        writer->item_open = true;
    }
}

void sl_write_heads(sl_writer *writer) {
    open_item(writer, sl_job_result(writer->job, 0));
    sl_draft_close(&writer->draft, '}');
    sl_draft_between(&writer->draft, "\n");
    writer->last = true;
}

void sl_write_attended(sl_writer *writer) {
    sl_draft_attend(&writer->draft, writer->attended);
    sl_draft_between(&writer->draft, "\n");
    writer->last = true;
}

static void begin_event(sl_writer *writer, const char *name) {
    sl_draft_between(&writer->draft, "event: ");
    sl_draft_between(&writer->draft, name);
    sl_draft_between(&writer->draft, "\ndata: ");
}

static void draft_source_event(sl_writer *writer, const sl_result *result) {
    const sl_sentence *sentence = result->sentences;
    sl_draft *draft = &writer->draft;
    begin_event(writer, "source");
    sl_draft_open(draft, NULL, '{');
    sl_draft_identity_fields(draft, result);
    if (writer->call->request.task == SL_INSPECT)
        sl_draft_opening_fields(draft, sentence, true);
    else
        sl_draft_side(draft, "source", &sentence->source, false);
    sl_draft_close(draft, '}');
}

static void draft_done_event(sl_writer *writer, const sl_result *result) {
    sl_draft *draft = &writer->draft;
    sl_task task = writer->call->request.task;
    begin_event(writer, "done");
    sl_draft_open(draft, NULL, '{');
    sl_draft_identity_fields(draft, result);
    sl_draft_sample_fields(draft, result);
    sl_draft_projected(draft, result);
    if (task == SL_TRANSLATE)
        sl_draft_text(draft, "translation", result->translation);
    else if (task == SL_INSPECT)
        sl_draft_closing_fields(draft, result->sentences);
    else if (task == SL_TOKENIZE)
        sl_draft_warnings(draft, result->sentences);
    sl_draft_close(draft, '}');
}

/* All of a result that has succeeded, whether or not it was published on the way. */
static sl_progress everything(sl_task task, const sl_result *result) {
    return (sl_progress){.source = true,
                         .steps = task == SL_INSPECT ? result->sentences->best.target.count : 0,
                         .sentences = result->sentence_count,
                         .done = true};
}

static bool draft_next_event(sl_writer *writer) {
    sl_task task = writer->call->request.task;
    sl_progress progress = sl_job_progress(writer->job);
    const sl_result *result = sl_job_result(writer->job, 0);
    const sl_error *error = progress.done ? sl_job_error(writer->job) : NULL;
    if (error && error->status == SL_OK)
        error = result->error.status != SL_OK ? &result->error : NULL;
    if (progress.done && !error)
        progress = everything(task, result);
    bool by_sentence = task == SL_TRANSLATE || task == SL_ALIGN;
    if (error) {
        begin_event(writer, "error");
        sl_draft_problem(&writer->draft, NULL, sl_http_status(error->status), error->detail);
        writer->ended = error->status;
        writer->last = true;
    } else if (by_sentence && writer->part < progress.sentences) {
        begin_event(writer, "sentence");
        draft_sentence(writer, &result->sentences[writer->part++]);
    } else if (!by_sentence && progress.source && !writer->item_open) {
        draft_source_event(writer, result);
        writer->item_open = true;
    } else if (writer->item_open && writer->part < progress.steps) {
        begin_event(writer, "step");
        sl_draft_step(&writer->draft, result->sentences->steps[writer->part++], true);
    } else if (progress.done) {
        draft_done_event(writer, result);
        writer->last = true;
    } else {
        return false;
    }
    sl_draft_between(&writer->draft, "\n\n");
    return true;
}

sl_writer_state sl_writer_fill(sl_writer *writer, sl_buffer *out, size_t limit) {
    while (sl_draft_print(&writer->draft, out, limit)) {
        if (writer->last || out->failed)
            return SL_WRITER_DONE;
        if (writer->call->media != SL_MEDIA_EVENTS)
            writer->write(writer);
        else if (!draft_next_event(writer))
            return SL_WRITER_WAITING;
    }
    return SL_WRITER_FULL;
}
