/* The summary of a campaign, as text. */
#ifndef TV_CLI_REPORTS_CAMPAIGN_H
#define TV_CLI_REPORTS_CAMPAIGN_H

#include "verify/campaign/campaign.h"

void tv_put_campaign_text(tv_text *out, const tv_campaign *campaign,
                          const tv_campaign_options *options, bool colour);

#endif
