#include "translate/format/html/elements.h"

unsigned sl_element_traits(GumboTag tag) {
    switch (tag) {
    case GUMBO_TAG_HTML:
    case GUMBO_TAG_HEAD:
    case GUMBO_TAG_BODY:
    case GUMBO_TAG_P:
    case GUMBO_TAG_LI:
    case GUMBO_TAG_DT:
    case GUMBO_TAG_DD:
    case GUMBO_TAG_CAPTION:
    case GUMBO_TAG_COLGROUP:
    case GUMBO_TAG_TBODY:
    case GUMBO_TAG_THEAD:
    case GUMBO_TAG_TFOOT:
    case GUMBO_TAG_TR:
    case GUMBO_TAG_TD:
    case GUMBO_TAG_TH:
    case GUMBO_TAG_OPTGROUP:
    case GUMBO_TAG_OPTION:
        return SL_ELEMENT_BLOCK | SL_ELEMENT_OPTIONAL_END;
    case GUMBO_TAG_TITLE:
    case GUMBO_TAG_ARTICLE:
    case GUMBO_TAG_SECTION:
    case GUMBO_TAG_NAV:
    case GUMBO_TAG_ASIDE:
    case GUMBO_TAG_H1:
    case GUMBO_TAG_H2:
    case GUMBO_TAG_H3:
    case GUMBO_TAG_H4:
    case GUMBO_TAG_H5:
    case GUMBO_TAG_H6:
    case GUMBO_TAG_HGROUP:
    case GUMBO_TAG_HEADER:
    case GUMBO_TAG_FOOTER:
    case GUMBO_TAG_ADDRESS:
    case GUMBO_TAG_BLOCKQUOTE:
    case GUMBO_TAG_OL:
    case GUMBO_TAG_UL:
    case GUMBO_TAG_DL:
    case GUMBO_TAG_FIGURE:
    case GUMBO_TAG_FIGCAPTION:
    case GUMBO_TAG_MAIN:
    case GUMBO_TAG_DIV:
    case GUMBO_TAG_TABLE:
    case GUMBO_TAG_FORM:
    case GUMBO_TAG_FIELDSET:
    case GUMBO_TAG_LEGEND:
    case GUMBO_TAG_BUTTON:
    case GUMBO_TAG_SELECT:
    case GUMBO_TAG_DATALIST:
    case GUMBO_TAG_DETAILS:
    case GUMBO_TAG_SUMMARY:
    case GUMBO_TAG_MENU:
    case GUMBO_TAG_CENTER:
    case GUMBO_TAG_DIR:
    case GUMBO_TAG_FRAMESET:
    case GUMBO_TAG_NOSCRIPT:
    case GUMBO_TAG_LABEL:
    case GUMBO_TAG_TEXTAREA:
        return SL_ELEMENT_BLOCK;
    case GUMBO_TAG_PRE:
    case GUMBO_TAG_LISTING:
        return SL_ELEMENT_BLOCK | SL_ELEMENT_PREFORMATTED;
    case GUMBO_TAG_B:
    case GUMBO_TAG_STRONG:
    case GUMBO_TAG_I:
    case GUMBO_TAG_EM:
    case GUMBO_TAG_U:
    case GUMBO_TAG_MARK:
    case GUMBO_TAG_FONT:
    case GUMBO_TAG_SUB:
    case GUMBO_TAG_SUP:
        return SL_ELEMENT_STYLE;
    case GUMBO_TAG_HR:
    case GUMBO_TAG_BR:
    case GUMBO_TAG_COL:
    case GUMBO_TAG_FRAME:
    case GUMBO_TAG_META:
    case GUMBO_TAG_LINK:
    case GUMBO_TAG_BASE:
        return SL_ELEMENT_BLOCK | SL_ELEMENT_VOID;
    case GUMBO_TAG_AREA:
    case GUMBO_TAG_KEYGEN:
    case GUMBO_TAG_PARAM:
    case GUMBO_TAG_SOURCE:
    case GUMBO_TAG_TRACK:
    case GUMBO_TAG_WBR:
        return SL_ELEMENT_VOID;
    case GUMBO_TAG_EMBED:
    case GUMBO_TAG_IMG:
    case GUMBO_TAG_INPUT:
        return SL_ELEMENT_VOID | SL_ELEMENT_DRAWN;
    case GUMBO_TAG_RT:
    case GUMBO_TAG_RP:
        return SL_ELEMENT_OPTIONAL_END | SL_ELEMENT_HIDDEN;
    case GUMBO_TAG_CODE:
    case GUMBO_TAG_KBD:
    case GUMBO_TAG_SAMP:
    case GUMBO_TAG_VAR:
    case GUMBO_TAG_TT:
    case GUMBO_TAG_MATH:
        return SL_ELEMENT_CODE;
    case GUMBO_TAG_SVG:
    case GUMBO_TAG_TEMPLATE:
        return SL_ELEMENT_HIDDEN;
    default:
        return 0;
    }
}

static bool is_table_section(GumboTag tag) {
    return tag == GUMBO_TAG_TBODY || tag == GUMBO_TAG_THEAD || tag == GUMBO_TAG_TFOOT;
}

static bool is_table_cell(GumboTag tag) {
    return tag == GUMBO_TAG_TD || tag == GUMBO_TAG_TH;
}

static bool may_stand_in_paragraph(GumboTag tag) {
    return !(sl_element_traits(tag) & SL_ELEMENT_BLOCK) || tag == GUMBO_TAG_BR || tag == GUMBO_TAG_BUTTON ||
           tag == GUMBO_TAG_SELECT || tag == GUMBO_TAG_META || tag == GUMBO_TAG_LINK ||
           tag == GUMBO_TAG_NOSCRIPT || tag == GUMBO_TAG_LABEL || tag == GUMBO_TAG_TEXTAREA ||
           tag == GUMBO_TAG_DATALIST;
}

bool sl_element_ends(GumboTag open, GumboTag next) {
    switch (open) {
    case GUMBO_TAG_P:
        return !may_stand_in_paragraph(next);
    case GUMBO_TAG_HEAD:
        return next == GUMBO_TAG_BODY;
    case GUMBO_TAG_LI:
        return next == GUMBO_TAG_LI;
    case GUMBO_TAG_DT:
    case GUMBO_TAG_DD:
        return next == GUMBO_TAG_DT || next == GUMBO_TAG_DD;
    case GUMBO_TAG_RT:
    case GUMBO_TAG_RP:
        return next == GUMBO_TAG_RT || next == GUMBO_TAG_RP;
    case GUMBO_TAG_OPTION:
    case GUMBO_TAG_OPTGROUP:
        return next == open || next == GUMBO_TAG_OPTGROUP;
    case GUMBO_TAG_TD:
    case GUMBO_TAG_TH:
        return is_table_cell(next) || next == GUMBO_TAG_TR || is_table_section(next);
    case GUMBO_TAG_TR:
    case GUMBO_TAG_CAPTION:
    case GUMBO_TAG_COLGROUP:
        return next == GUMBO_TAG_TR || is_table_section(next);
    default:
        return is_table_section(open) && is_table_section(next);
    }
}
