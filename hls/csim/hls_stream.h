// SPDX-License-Identifier: Apache-2.0
// AMD's open hls::stream, made strict. A read from an empty stream, or data left in one, would hang
// the hardware; AMD's only prints a warning, and this one ends the program.
#ifndef KEMCORE_HLS_STRICT_STREAM_H
#define KEMCORE_HLS_STRICT_STREAM_H

#include <cstdio>
#include <cstdlib>

#define hls amd_hls
#include <ap_types/hls_stream.h>
#undef hls

namespace hls {

// If set, it sees each value as it enters a stream. Tests watch the FIFOs with it.
extern void (*stream_observer)(const char *name, void *value, size_t size);

// With blocking accesses only: co-simulation of a free-running top needs that.
template <typename T>
class stream : private amd_hls::stream<T> {
  typedef amd_hls::stream<T> Base;

 public:
  explicit stream(const char *name) : Base(name) {}

  ~stream() {
    if (!empty()) fail("has data left in it");
  }

  using Base::empty;

  T read() {
    if (empty()) fail("is read while empty");
    return Base::read();
  }

  void write(const T &value) {
    Base::write(value);
    if (stream_observer) stream_observer(this->_name.c_str(), &this->_data.back(), sizeof value);
  }

 private:
  void fail(const char *fault) const {
    std::fprintf(stderr, "the stream '%s' %s\n", this->_name.c_str(), fault);
    std::abort();
  }
};

}  // namespace hls

#endif
