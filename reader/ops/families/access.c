/* A plain assignment. It, and loads and stores in inline PTX, need nothing of their own. */
#include "reader/ops/op_readers.h"

static const tv_named_op names[] = {{"UniversalCopy", "copy"}, {0}};

const tv_op_reader tv_access_reader = {.names = names};
