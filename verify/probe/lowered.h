/* Model evidence for an op whose copy() is more than one instruction. It needs no compiler. */
#ifndef TV_VERIFY_PROBE_LOWERED_H
#define TV_VERIFY_PROBE_LOWERED_H

#include "verify/probe/probed_op.h"

/* For a trait whose op has `lowered`. It is what tv_observe sees, or else a placement in a block.
 * Of the trait's layouts only ThrID is looked at, to learn which threads to launch. */
tv_observation tv_observe_lowered(tv_ctx *cx, const tv_trait *trait);

/* The same, as evidence on the trait: see tv_evidence_for_trait. */
tv_observation tv_lowered_evidence(tv_ctx *cx, const tv_trait *trait);

#endif
