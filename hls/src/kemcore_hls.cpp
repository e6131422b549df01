// SPDX-License-Identifier: Apache-2.0
#include "kemcore_hls.h"

#include "commands.h"
#include "units.h"
#include "wipe.h"

using namespace kemcore;

// Static, so that the tool has to keep the stores that wipe them.
static Memories memories;
static Counters counters = {0, 0, 0};
static bool just_reset = true;

void kemcore_hls(hls::stream<beat_t> &s_axis, hls::stream<beat_t> &m_axis) {
#pragma HLS INTERFACE axis register_mode = off port = s_axis
#pragma HLS INTERFACE axis register_mode = off port = m_axis
#pragma HLS INTERFACE ap_ctrl_none port = return
#pragma HLS RESET variable = counters
#pragma HLS RESET variable = just_reset
  // The algorithms are inlined here, and share the units. The wipe relies on that: a second
  // instance of a unit would not be flushed.
#ifdef __VITIS_HLS__
#pragma HLS ALLOCATION function instances = hash_unit limit = 1
#pragma HLS ALLOCATION function instances = digest_unit limit = 1
#pragma HLS ALLOCATION function instances = ntt_unit limit = 1
#pragma HLS ALLOCATION function instances = term_unit limit = 1
#pragma HLS ALLOCATION function instances = product_unit limit = 1
#pragma HLS ALLOCATION function instances = key_unit limit = 1
#pragma HLS ALLOCATION function instances = inverse_ntt_unit limit = 1
#pragma HLS ALLOCATION function instances = rejection_unit limit = 1
#else
#pragma HLS ALLOCATION instances = hash_unit limit = 1 function
#pragma HLS ALLOCATION instances = digest_unit limit = 1 function
#pragma HLS ALLOCATION instances = ntt_unit limit = 1 function
#pragma HLS ALLOCATION instances = term_unit limit = 1 function
#pragma HLS ALLOCATION instances = product_unit limit = 1 function
#pragma HLS ALLOCATION instances = key_unit limit = 1 function
#pragma HLS ALLOCATION instances = inverse_ntt_unit limit = 1 function
#pragma HLS ALLOCATION instances = rejection_unit limit = 1 function
#endif

  // Reset does not clear a RAM, and may have come in the middle of an operation.
  if (just_reset) wipe(memories);
  just_reset = false;

  Request request;
  receive(s_axis, request, memories.lanes);
  Payload answer = payload();
  Status status = request.status;
  if (status == kStatusOk) status = execute(request, counters, memories, answer);
  send(status, request.tag, answer, memories.lanes, m_axis);
  wipe(memories);
}
