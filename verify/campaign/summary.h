/* The summary of a campaign as JSON, and what it shares with the summary as text. */
#ifndef TV_VERIFY_CAMPAIGN_SUMMARY_H
#define TV_VERIFY_CAMPAIGN_SUMMARY_H

#include "verify/campaign/campaign.h"

/* For a campaign with a copy that did not pass: the shell command that runs that copy again. */
const char *tv_campaign_command(tv_ctx *cx, const tv_campaign *c,
                                const tv_campaign_options *options);

/* For the same: why that copy is undecided, or NULL if it is refuted. */
const char *tv_campaign_undecided_reason(tv_ctx *cx, const tv_campaign *c);

void tv_put_campaign_json(tv_text *out, const tv_campaign *c, const tv_campaign_options *options);

#endif
