// SPDX-License-Identifier: Apache-2.0
// AMD's open headers lack this one. It has only the form without TUSER, TID and TDEST.
#ifndef KEMCORE_HLS_AP_AXI_SDATA_H
#define KEMCORE_HLS_AP_AXI_SDATA_H

#include <ap_int.h>

template <int DataBits, int UserBits, int IdBits, int DestBits>
struct ap_axiu;

template <int DataBits>
struct ap_axiu<DataBits, 0, 0, 0> {
  ap_uint<DataBits> data;
  ap_uint<DataBits / 8> keep, strb;
  ap_uint<1> last;
};

#endif
