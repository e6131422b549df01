// SPDX-License-Identifier: Apache-2.0
// Reaches what no port shows. The first argument names the job, and its input is on stdin.
#include <cstring>
#include <deque>
#include <iostream>
#include <map>
#include <string>

#include "design.h"
#include "kernel_tops.h"
#include "modular.h"
#include "packets.h"
#include "sample_ntt.h"

// Without Valgrind's headers the probe must still build. The test that needs them then skips.
#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_DEFINED(memory, size) ((void)(memory), (void)(size))
#define VALGRIND_MAKE_MEM_UNDEFINED(memory, size) ((void)(memory), (void)(size))
#define VALGRIND_GET_VBITS(memory, bits, size) 0
#endif

using namespace kemcore;

static std::string from_hex(const std::string &hex) {
  std::string bytes;
  for (size_t i = 0; i < hex.size(); i += 2)
    bytes += char(std::stoi(hex.substr(i, 2), nullptr, 16));
  return bytes;
}

static std::string to_hex(const void *memory, size_t size) {
  std::string hex;
  for (size_t i = 0; i < size; i++) {
    const unsigned byte = static_cast<const uint8_t *>(memory)[i];
    hex += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  }
  return hex;
}

static const uint8_t *ask(const std::string &request) {
  static uint8_t response[4096];
  csim::CoreState state = {};
  csim::exchange(state, reinterpret_cast<const uint8_t *>(request.data()), request.size(), response,
                 sizeof response);
  return response;
}

// Prints how many of the reducer's inputs give the right remainder.
static void reduce_all() {
  unsigned right = 0;
  for (unsigned x = 0; x < 1u << 25; x++) right += reduce(x) == x % kQ;
  std::cout << right << '\n';
}

// Takes XOF output as lanes, and prints the coefficients and then the number of blocks used.
static void parse_xof() {
  hls::stream<word_t> a_hat("a_hat");
  RejectionSampler sampler;
  int blocks = 0;
  for (lane_t state[kStateLanes]; !sampler.done() && std::cin; blocks++) {
    uint64_t lane;
    for (int i = 0; i < kXofBlockLanes && std::cin >> lane; i++) state[i] = lane;
    sampler.parse(state, a_hat);
  }
  while (!a_hat.empty()) {
    const word_t word = a_hat.read();
    for (int i = 0; i < kWidth; i++) std::cout << coefficient_of(word, i).to_uint() << ' ';
  }
  std::cout << blocks << '\n';
}

// Takes a number of words, and gives the NTT that many.
static void feed_ntt() {
  hls::stream<word_t> f("f"), f_hat("f_hat");
  int words;
  for (std::cin >> words; words > 0; words--) f.write(0);
  ntt_top(f, f_hat);
  while (!f_hat.empty()) f_hat.read();
}

// Takes a request, then the name, address and size of each static variable. Prints the status,
// those variables, and what each inner FIFO would still hold if it were 16 deep.
static void print_residue() {
  static std::map<std::string, std::deque<std::string>> fifos;
  hls::stream_observer = [](const char *name, void *value, size_t size) {
    auto &fifo = fifos[name];
    fifo.push_back(to_hex(value, size));
    if (fifo.size() > 16) fifo.pop_front();
  };
  std::string request, name;
  std::cin >> request;
  std::cout << "status " << int(ask(from_hex(request))[0]) << '\n';

  for (uintptr_t address, size; std::cin >> name >> address >> size;) {
    std::cout << name << ' ' << to_hex(reinterpret_cast<void *>(address), size) << '\n';
  }
  fifos.erase("s_axis");
  fifos.erase("m_axis");
  for (const auto &fifo : fifos) {
    std::cout << fifo.first << ' ';
    for (const auto &value : fifo.second) std::cout << value;
    std::cout << '\n';
  }
}

// Takes a request, and the address and size of the memories. Fills them as a reset in mid-operation
// might leave them, and prints them as they are when the first answer begins.
static void print_after_reset() {
  static uintptr_t address, size;
  std::string request;
  std::cin >> request >> address >> size;
  std::memset(reinterpret_cast<void *>(address), 0x25, size);
  hls::stream_observer = [](const char *name, void *, size_t) {
    if (std::string(name) == "m_axis") std::cout << to_hex(reinterpret_cast<void *>(address), size);
  };
  ask(from_hex(request));
}

// rho is made from d, and is public. It shares a stream with s, so its lanes are told by their
// value.
static std::string rho;

static void reveal_rho(const char *stream, void *value, size_t size) {
  if (std::string(stream) != "operand_bytes") return;
  std::string lane(static_cast<const char *>(value), size);
  VALGRIND_MAKE_MEM_DEFINED(&lane[0], size);
  if (rho.find(lane) != std::string::npos) VALGRIND_MAKE_MEM_DEFINED(value, size);
}

// Under Valgrind, takes requests, each with a string that has a 1 for each of its secret bytes, and
// its key's rho. Prints each status, and whether the first byte of the payload came out as a
// secret.
static void follow_secrets() {
  std::string hex, mask, rho_hex;
  hls::stream_observer = reveal_rho;
  while (std::cin >> hex >> mask >> rho_hex) {
    std::string request = from_hex(hex);
    rho = from_hex(rho_hex);
    for (size_t i = 0; i < request.size(); i++) {
      if (mask[i] == '1') VALGRIND_MAKE_MEM_UNDEFINED(&request[i], 1);
    }
    const uint8_t *response = ask(request);
    uint8_t secret_bits = 0;
    (void)VALGRIND_GET_VBITS(response + 8, &secret_bits, 1);
    std::cout << int(response[0]) << ' ' << (secret_bits != 0) << '\n';
  }
}

int main(int, char **argv) {
  const std::map<std::string, void (*)()> jobs = {
      {"reduce-all", reduce_all},
      {"parse-xof", parse_xof},
      {"feed-ntt", feed_ntt},
      {"residue", print_residue},
      {"after-reset", print_after_reset},
      {"follow-secrets", follow_secrets},
  };
  jobs.at(argv[1])();
}
