/* The words of a recording, for the code that reads its entries. After an error, which has its
 * place, nothing more is read. */
#ifndef TV_VERIFY_PROBE_RECORDING_READER_H
#define TV_VERIFY_PROBE_RECORDING_READER_H

#include "base/map.h"
#include "verify/probe/planes.h"

typedef struct {
    tv_ctx *cx;
    const struct tv_source *source;
    const char *at;
    tv_map tables; /* see tv_share_table */
} tv_recording_reader;

void tv_recording_expected(tv_recording_reader *r, const char *what);

/* Each first skips spaces. */
bool tv_recording_accept(tv_recording_reader *r, const char *text);
void tv_recording_expect(tv_recording_reader *r, const char *text);

/* `least` if there is none in the range. */
int32_t tv_recording_number(tv_recording_reader *r, int32_t least, int32_t most);

/* Goes on to the next line that is neither empty nor a comment. */
void tv_recording_end_line(tv_recording_reader *r);

/* --- mma/entry.c: what an entry has of an MMA, from its line `lanes` on --- */

void tv_put_recorded_mma(tv_text *out, const tv_observation *seen);
tv_observation tv_read_recorded_mma(tv_recording_reader *r);

#endif
