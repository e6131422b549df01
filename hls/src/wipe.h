// SPDX-License-Identifier: Apache-2.0
// Destroying intermediate values: FIPS 203, 3.3.
#ifndef KEMCORE_HLS_WIPE_H
#define KEMCORE_HLS_WIPE_H

#include "memories.h"

namespace kemcore {

// Leaves nothing that depends on an earlier request in the memories, or in the units.
void wipe(Memories &m);

}  // namespace kemcore

#endif
