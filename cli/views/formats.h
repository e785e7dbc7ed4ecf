/* Pictures, in each format. */
#ifndef TV_CLI_VIEWS_FORMATS_H
#define TV_CLI_VIEWS_FORMATS_H

#include "cli/views/sheet.h"

typedef void tv_picture_writer(tv_text *out, const tv_picture *picture, const tv_view *view);

tv_picture_writer tv_put_text_picture;

#endif
