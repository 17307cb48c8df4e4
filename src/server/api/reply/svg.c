/* Panels in a grid, above a colour scale. Source labels run along the top of each, target labels down
 * its left side. */
#include "server/api/reply/svg.h"

#include "base/numbers.h"
#include "base/status.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

/* In pixels, but for the first. */
enum {
    LABEL_COLUMNS = 24,
    COLUMN_WIDTH = 7, /* of the monospace font */
    CELL = 18,
    PADDING = 6,
    MARGIN = 16,
    TITLE_HEIGHT = 22,
    LEGEND_HEIGHT = 40,
    LEAST_WIDTH = 130, /* holds a title */
    LEGEND_WIDTH = 390,
};

/* The most that each part takes once written. */
enum {
    FRAME_BYTES = 2048,
    PANEL_BYTES = 512,
    LABEL_BYTES = 64 + LABEL_COLUMNS * sizeof "&#x2400;",
    MARK_BYTES = 96, /* a cell or a link */
};

typedef struct {
    const sl_sentence *sentence;
    const sl_alignment *words; /* NULL: tokens, under one head */
    int index;                 /* of the sentence, or of the head among those reported */
    int rows, columns;
    int left, top; /* room for the labels and the title */
} panel;

static sl_text label_of(const panel *p, bool source, int index) {
    if (p->words)
        return (source ? p->words->source_words : p->words->target_words)[index].text;
    const char *token = (source ? &p->sentence->source : &p->sentence->best.target)->tokens[index];
    return (sl_text){token, strlen(token)};
}

static UChar32 next_character(sl_text text, int32_t *at) {
    UChar32 c;
    U8_NEXT_OR_FFFD(text.bytes, *at, (int32_t)text.length, c);
    return c;
}

static int columns_of(UChar32 c) {
    int width = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
    return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

/* The part of a label that is shown, and how many columns that takes, with any ellipsis. */
static sl_text shorten(sl_text label, int *columns) {
    int32_t at = 0;
    for (*columns = 0; (size_t)at < label.length && *columns < LABEL_COLUMNS;)
        *columns += columns_of(next_character(label, &at));
    *columns += (size_t)at < label.length;
    return (sl_text){label.bytes, (size_t)at};
}

static int label_room(const panel *p, bool source) {
    int most = 0;
    for (int i = 0, columns; i < (source ? p->columns : p->rows); i++) {
        shorten(label_of(p, source, i), &columns);
        most = SL_MAX(most, columns);
    }
    return most * COLUMN_WIDTH + PADDING;
}

static int panel_count(const sl_sentence *sentences, int count) {
    return count == 1 && sentences->steps ? sentences->layers.count * sentences->heads.count : count;
}

static panel make_panel(const sl_sentence *sentences, int index) {
    static const sl_alignment no_words;
    panel p = {sentences, NULL, index, sentences->best.target.count, sentences->source.count, 0, 0};
    if (!sentences->steps) {
        p.sentence = &sentences[index];
        p.words = p.sentence->best.alignment ? p.sentence->best.alignment : &no_words;
        p.rows = p.words->target_word_count, p.columns = p.words->source_word_count;
    }
    p.left = label_room(&p, false);
    p.top = TITLE_HEIGHT + label_room(&p, true);
    return p;
}

static int panel_width(const panel *p) {
    return SL_MAX(p->left + p->columns * CELL, LEAST_WIDTH) + MARGIN;
}

static int panel_height(const panel *p) {
    return p->top + p->rows * CELL + MARGIN;
}

static float cell_value(const panel *p, int row, int column) {
    if (!p->words)
        return p->sentence->steps[row]->tensors[SL_WEIGHTS].values[(size_t)p->index * p->columns + column];
    const float *matrix = p->words->word_matrix.values;
    return matrix ? matrix[(size_t)row * p->columns + column] : (float)(row == column); /* copied */
}

/* XML has no way to write most control characters, so their pictures stand in. */
static void write_escaped(sl_buffer *out, sl_text text) {
    for (int32_t at = 0, start = 0; (size_t)at < text.length; start = at) {
        UChar32 c = next_character(text, &at);
        if (c < ' ')
            sl_buffer_printf(out, "&#x%X;", 0x2400 + c);
        else if (c >= 0xFFFD && c <= 0xFFFF)
            sl_buffer_puts(out, "\uFFFD");
        else if (c == '<' || c == '>' || c == '&')
            sl_buffer_puts(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
        else
            sl_buffer_append(out, text.bytes + start, (size_t)(at - start));
    }
}

static void write_labels(const panel *p, bool source, sl_buffer *out) {
    sl_buffer_puts(out, source ? "<g class=\"source\" transform=\"rotate(-90)\">"
                               : "<g class=\"target\" text-anchor=\"end\">");
    for (int i = 0, columns; i < (source ? p->columns : p->rows); i++) {
        sl_text label = label_of(p, source, i), shown = shorten(label, &columns);
        sl_buffer_printf(out, "<text x=\"%d\" y=\"%d\">", source ? PADDING : -PADDING,
                         i * CELL + CELL * 3 / 4);
        write_escaped(out, shown);
        sl_buffer_puts(out, shown.length < label.length ? "…</text>" : "</text>");
    }
    sl_buffer_puts(out, "</g>\n");
}

/* From white to dark blue, darker at every step, so that it reads in grey too. */
static unsigned colour(float weight) {
    float shade = fminf(fmaxf(weight, 0), 1), light = 1 - shade;
    return (unsigned)(8 + 247 * light * light) << 16 | (unsigned)(48 + 207 * light) << 8 |
           (unsigned)(255 - 148 * shade * shade);
}

static void write_cells(const panel *p, sl_buffer *out) {
    sl_buffer_printf(out, "<g transform=\"scale(%d)\" shape-rendering=\"crispEdges\">\n", CELL);
    for (int row = 0; row < p->rows; row++) {
        for (int column = 0; column < p->columns; column++) {
            float weight = cell_value(p, row, column);
            sl_buffer_printf(
                out,
                "<rect x=\"%d\" y=\"%d\" width=\"1\" height=\"1\" fill=\"#%06x\"><title>%.3f</title></rect>",
                column, row, colour(weight), (double)weight);
        }
        sl_buffer_puts(out, "\n");
    }
    sl_buffer_printf(out, "</g><path d=\"M0 0h%dv%dH0z\" fill=\"none\" stroke=\"#bbb\"/>\n",
                     p->columns * CELL, p->rows * CELL);
}

static void write_dot(sl_buffer *out, int x, int y) {
    sl_buffer_printf(out, "<circle cx=\"%d\" cy=\"%d\" r=\"3\" pointer-events=\"none\" fill=\"#f80\"/>", x,
                     y);
}

static void write_panel(const panel *p, int x, int y, sl_buffer *out) {
    const sl_ints *layers = &p->sentence->layers, *heads = &p->sentence->heads;
    sl_buffer_printf(out, "<text x=\"%d\" y=\"%d\" font-weight=\"bold\">", x, y + TITLE_HEIGHT / 2);
    if (p->words)
        sl_buffer_printf(out, "sentence %d", p->index + 1);
    else
        sl_buffer_printf(out, "layer %d, head %d", layers->values[p->index / heads->count],
                         heads->values[p->index % heads->count]);
    sl_buffer_printf(out, "</text><g class=\"map\" transform=\"translate(%d %d)\">\n", x + p->left,
                     y + p->top);
    write_labels(p, true, out);
    write_labels(p, false, out);
    write_cells(p, out);
    for (int i = 0; p->words && i < p->words->link_count; i++)
        write_dot(out, p->words->links[i].source * CELL + CELL / 2,
                  p->words->links[i].target * CELL + CELL / 2);
    sl_buffer_puts(out, "</g>\n");
}

static void write_legend(int y, bool links, sl_buffer *out) {
    sl_buffer_printf(out,
                     "<g class=\"legend\" transform=\"translate(%d %d)\"><text y=\"11\">attention 0</text>",
                     MARGIN, y);
    for (int step = 0; step <= 10; step++)
        sl_buffer_printf(out, "<path d=\"M%d 0h10v14h-10z\" fill=\"#%06x\"/>", 84 + 10 * step,
                         colour((float)step / 10));
    sl_buffer_puts(
        out, "<path d=\"M84 0h110v14H84z\" fill=\"none\" stroke=\"#bbb\"/><text x=\"200\" y=\"11\">1</text>");
    if (links) {
        write_dot(out, 236, 7);
        sl_buffer_puts(out, "<text x=\"246\" y=\"11\">linked words</text>");
    }
    sl_buffer_puts(out, "</g>\n");
}

/* A row of the grid holds a layer's heads, or one sentence. With a NULL `out` it only measures. */
static void write_grid(const sl_sentence *sentences, int count, int *width, int *height, sl_buffer *out) {
    int across = count > 0 && sentences->steps ? sentences->heads.count : 1;
    *width = LEGEND_WIDTH, *height = MARGIN;
    for (int index = 0; index < panel_count(sentences, count); index++) {
        panel p = make_panel(sentences, index);
        int x = MARGIN + index % across * panel_width(&p);
        if (out)
            write_panel(&p, x, *height, out);
        *width = SL_MAX(*width, x + panel_width(&p));
        if ((index + 1) % across == 0)
            *height += panel_height(&p);
    }
}

sl_status sl_svg_measure(const sl_sentence *sentences, int count, int64_t max_cells, size_t *bytes,
                         sl_error *error) {
    int64_t cells = 0;
    *bytes = FRAME_BYTES;
    for (int index = 0; index < panel_count(sentences, count); index++) {
        panel p = make_panel(sentences, index);
        cells += (int64_t)SL_MAX(p.rows, 1) * SL_MAX(p.columns, 1);
        size_t marks = (size_t)p.rows * p.columns + (p.words ? p.words->link_count : 0);
        *bytes += PANEL_BYTES + ((size_t)p.rows + p.columns) * LABEL_BYTES + marks * MARK_BYTES;
    }
    if (cells <= max_cells)
        return SL_OK;
    return sl_fail(
        error, SL_TOO_LARGE,
        "the picture would have %" PRId64 " cells, and the limit is %" PRId64 " (--max-picture-cells); %s",
        cells, max_cells, sentences->steps ? "choose fewer `layers` or `heads`" : "send less `text`");
}

sl_status sl_svg_write(const sl_sentence *sentences, int count, sl_buffer *out, sl_error *error) {
    int width, height;
    write_grid(sentences, count, &width, &height, NULL);
    sl_buffer_printf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
        "role=\"img\" font-family=\"DejaVu Sans Mono,Menlo,Consolas,monospace\" font-size=\"11.5\" "
        "fill=\"#222\">\n"
        "<title>Attention from the target, in rows, to the source, in columns</title>"
        "<path d=\"M0 0h%dv%dH0z\" fill=\"#fff\"/>\n",
        width, height + LEGEND_HEIGHT, width, height + LEGEND_HEIGHT, width, height + LEGEND_HEIGHT);
    write_grid(sentences, count, &width, &height, out);
    write_legend(height, count > 0 && !sentences->steps, out);
    return sl_buffer_puts(out, "</svg>\n") ? SL_OK : sl_no_memory(error);
}
