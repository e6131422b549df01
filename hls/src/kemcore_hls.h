// SPDX-License-Identifier: Apache-2.0
// The whole KEM, behind the protocol of docs/protocol.md.
#ifndef KEMCORE_HLS_H
#define KEMCORE_HLS_H

#include "packets.h"

// One call answers one request and wipes. As hardware it starts again by itself.
void kemcore_hls(hls::stream<kemcore::beat_t> &s_axis, hls::stream<kemcore::beat_t> &m_axis);

#endif
