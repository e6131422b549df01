// SPDX-License-Identifier: Apache-2.0
// Any bytes, to the serial framer or the Ethernet port, with their assertions on. Only what was
// sent whole and undamaged may reach the core, and only once. After a pause, a good request must.
#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include "Vlinks.h"
#include "bytes.h"
#include "input.h"
#include "verilated_top.h"
extern "C" {
#include "ascon.h"
}

namespace {

constexpr size_t kLane = 8, kPauseCycles = 2500, kHeaders = 42;
constexpr uint8_t kPart = 2, kLastPart = 3;
constexpr size_t kStartCycles = 1200;  // until the buffers are wiped, and the traffic key is made
constexpr size_t kGmiiMhz = 125, kCoreMhz[] = {50, 90, 125, 140};
constexpr uint8_t kFrameStart = 0xd5;

Bytes WithCrc(Bytes bytes) {
  bytes.resize(bytes.size() + 4);
  append_crc(bytes.data(), bytes.size() - 4);
  return bytes;
}

class Links {
 public:
  // The serial framer takes a byte in each of the core's cycles.
  explicit Links(bool ethernet, size_t core_mhz = kGmiiMhz) : core_mhz_(core_mhz) {
    top_->ethernet_i = ethernet;
    top_->rst_i = 1;
    Pause(4);
    top_->rst_i = 0;
    Pause(ethernet ? kStartCycles : 8);
    requests.clear(), arriving_.clear();
  }

  void Send(const Bytes &bytes) {
    for (const uint8_t byte : bytes) Tick(true, byte);
  }

  void Gap(size_t bytes) {
    while (bytes-- > 0) Tick(false, 0);
  }

  void Pause(size_t cycles) { Gap(cycles * kGmiiMhz / core_mhz_); }

  void RequireServed(const Bytes &wire, const Bytes &request) {
    requests.clear(), answered_ = false;
    Send(wire);
    Pause(200);
    REQUIRE(requests == std::vector<Bytes>{request} && answered_);
  }

  std::vector<Bytes> requests;

 private:
  // One byte's time.
  void Tick(bool valid, uint8_t byte) {
    top_->valid_i = valid, top_->byte_i = byte;
    if (top_->ethernet_i || top_->rst_i) TickGmii();
    for (core_due_ += core_mhz_; core_due_ >= kGmiiMhz; core_due_ -= kGmiiMhz) TickCore();
  }

  void TickGmii() {
    for (const bool level : {false, true}) {
      top_->gmii_clk_i = level;
      top_->eval();
    }
  }

  void TickCore() {
    top_.Tick();
    answered_ |= top_->answering_o;
    if (!top_->requesting_o) return;
    for (size_t b = 0; b < kLane; b++) arriving_.push_back(uint8_t(top_->lane_o >> 8 * b));
    if (top_->last_o) requests.push_back(arriving_), arriving_.clear();
  }

  static inline VerilatedTop<Vlinks> top_;
  const size_t core_mhz_;
  size_t core_due_ = 0;
  Bytes arriving_;
  bool answered_ = false;
};

void Damage(fuzz_input *in, Bytes &bytes) {
  const size_t how = next_below(in, 8);

  if (how == 5) bytes[next_below(in, std::min(bytes.size(), kHeaders))] ^= next_byte(in);
  if (how == 6) bytes[next_below(in, bytes.size())] ^= next_byte(in);
  if (how == 7) bytes.resize(1 + next_below(in, bytes.size() + 16));
}

size_t Lanes(fuzz_input *in, size_t most) { return next_below(in, next_byte(in) < 240 ? 4 : most); }

Bytes Framed(const Bytes &packet) {
  const size_t lanes = packet.size() / kLane;
  return Bytes{0xc5, 0, uint8_t(lanes), uint8_t(lanes >> 8)} + packet;
}

void FuzzSerial(fuzz_input *in) {
  Links link(false);
  Bytes line;

  for (int n = 0; n < 40 && in->left > 0; n++) {
    Bytes frame = Framed(Bytes(kLane * Lanes(in, 1100), next_byte(in)));
    Damage(in, frame);
    frame = WithCrc(frame);
    Damage(in, frame);
    link.Send(frame);
    link.Pause(next_byte(in) == 255 ? kPauseCycles : next_below(in, 4));
    line = line + frame;
  }
  link.Pause(kPauseCycles);
  auto rest = line.cbegin();
  for (const Bytes &request : link.requests) {
    const Bytes frame = WithCrc(Framed(request));
    REQUIRE((rest = std::search(rest, line.cend(), frame.begin(), frame.end())) != line.cend());
    rest += static_cast<ptrdiff_t>(frame.size());
  }
  link.RequireServed(WithCrc(Framed(Bytes(kLane, 1))), Bytes(kLane, 1));
}

// Each lane of a part names that part, so the core's packets show what they were made of.
struct Part {
  uint8_t kind;
  uint16_t session;
  uint8_t number, lanes;

  Bytes Text() const {
    Bytes text;
    for (uint8_t i = 0; i < lanes; i++)
      text = text + Bytes{kind, uint8_t(session), uint8_t(session >> 8), number, lanes, i, 0, 0};
    return text;
  }

  // `number` is four times the sequence, and the index. The pairing key and the life are zero.
  Bytes Sealed() const {
    const Bytes zeros(16), ones(16, 0xff);
    const Bytes names = {uint8_t(session), uint8_t(session >> 8), uint8_t(number / 4)};
    const Bytes nonce = Bytes{uint8_t(kind << 4 | number % 4)} + names + Bytes(12);
    const Bytes associated = Bytes{names[0], names[1], 0, 0, 0, 0, 0, 0, names[2]} + Bytes(7);
    Bytes key(ASCON_KEY_BYTES), text = Text() + Bytes(ASCON_TAG_BYTES);

    ascon_seal(zeros.data(), zeros.data(), ones.data(), ones.size(), key.data(), 0);
    ascon_seal(key.data(), nonce.data(), associated.data(), associated.size(), text.data(),
               kLane * lanes);
    return nonce + associated + text;
  }
};

Bytes IpFrame(bool ping, const Bytes &payload) {
  const size_t length = 28 + payload.size();
  const uint8_t high = uint8_t(length >> 8), low = uint8_t(length), protocol = ping ? 1 : 17;

  return Bytes{2, 0x6b, 10, 0, 0, 2, 2, 0, 0, 0, 0, 1, 8, 0} +
         Bytes{0x45, 0, high, low, 0, 0, 0, 0, 64, protocol, 0, 0, 10, 0, 0, 1, 10, 0, 0, 2} +
         Bytes{8, 0, 0x6b, 0x63, 0, 0, 0, 0} + payload;
}

Bytes OnTheWire(Bytes frame) {
  uint32_t sum = 0;

  frame.resize(std::max<size_t>(frame.size(), 60));
  for (size_t at = 14; at < 34; at += 2) sum += at == 24 ? 0u : 256u * frame[at] + frame[at + 1];
  frame[24] = uint8_t(~(sum % 0xffff) >> 8), frame[25] = uint8_t(~(sum % 0xffff));
  return Bytes{0x55, kFrameStart} + WithCrc(frame);
}

bool IsForTheBoard(const Bytes &wire) {
  const Bytes good = OnTheWire(IpFrame(false, {}));
  const size_t steering[] = {0, 1, 2, 3, 4, 5, 12, 13, 14, 21, 23, 30, 31, 32, 33, 36, 37};

  return std::all_of(std::begin(steering), std::end(steering),
                     [&](size_t at) { return wire[2 + at] == good[2 + at]; });
}

// The preamble is no part of a frame: a receiver passes over all that comes before kFrameStart.
bool IsSameFrame(const Bytes &wire, const Bytes &other) {
  return std::equal(wire.begin() + 1, wire.end(), other.begin() + 1, other.end());
}

// Frames of no bytes, more often than the slowest core has cycles.
void Babble(Links &link) {
  for (int n = 0; n < 100; n++) {
    link.Send({kFrameStart});
    link.Gap(1);
  }
}

void FuzzEthernet(fuzz_input *in) {
  Links link(true, kCoreMhz[next_below(in, std::size(kCoreMhz))]);
  std::vector<Bytes> sent;
  size_t backlog_cycles = 0;  // at most: a slow core opens datagrams more slowly than they come

  for (int n = 0; n < 40 && in->left > 0; n++) {
    const Part part = {uint8_t(next_below(in, 5)), uint16_t(next_below(in, 1024) & 0x303),
                       next_byte(in), uint8_t(Lanes(in, 180))};
    Bytes frame = part.kind == 0 ? IpFrame(true, Bytes(kLane * part.lanes + part.number % kLane))
                                 : IpFrame(false, part.Sealed());
    Damage(in, frame);
    const Bytes whole = frame = OnTheWire(frame);
    Damage(in, frame);
    link.Send(frame);
    link.Gap(1 + next_below(in, 16));
    const uint8_t sequel = next_byte(in);
    if (sequel == 255) link.Pause(kPauseCycles);
    if (sequel == 254) Babble(link);
    backlog_cycles += frame.size() / 2;
    if (IsSameFrame(frame, whole) && IsForTheBoard(frame)) sent.push_back(frame);
  }
  link.Pause(2 * kPauseCycles + backlog_cycles);

  std::map<std::pair<uint16_t, uint8_t>, int> uses;
  for (const Bytes &request : link.requests) {
    Bytes whole;
    for (uint8_t index = 0; whole.size() < request.size(); index++) {
      const uint8_t *lane = &request[whole.size()];
      const Part part = {lane[0], uint16_t(lane[1] | lane[2] << 8), lane[3], lane[4]};
      const Bytes datagram = part.Sealed();

      whole = whole + part.Text();
      REQUIRE(part.kind == (whole.size() < request.size() ? kPart : kLastPart));
      REQUIRE(std::equal(lane + 1, lane + 3, &request[1]) &&
              part.number == request[3] / 4 * 4 + index);
      REQUIRE(++uses[std::pair(part.session, part.number)] == 1);
      REQUIRE(std::any_of(sent.begin(), sent.end(), [&](const Bytes &frame) {
        return std::search(frame.begin(), frame.end(), datagram.begin(), datagram.end()) !=
               frame.end();
      }));
    }
    REQUIRE(whole == request);
  }
  const Part fresh = {kLastPart, 9, 0, 1};
  link.RequireServed(OnTheWire(IpFrame(false, fresh.Sealed())), fresh.Text());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  fuzz_input in = {bytes, length};

  (next_byte(&in) % 2 ? FuzzEthernet : FuzzSerial)(&in);
  return 0;
}
