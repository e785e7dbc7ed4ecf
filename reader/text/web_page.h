/* A header that was copied from a web page brings some of the page's own text with it. */
#ifndef TV_READER_TEXT_WEB_PAGE_H
#define TV_READER_TEXT_WEB_PAGE_H

#include "base/source.h"

/* Overwrites that text with spaces, and returns whether there was any. */
bool tv_blank_page_text(tv_source *source);

/* Overwrites text with spaces, but for its line breaks. */
void tv_blank(char *text, size_t length);

#endif
