// Opening, closing and asking about a device.
#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "secret.h"

static kemcore_status open_link(transport **link, const char *name) {
  if (strcmp(name, "cpu") == 0) return transport_open_cpu(link);
  if (strcmp(name, "sim") == 0) return transport_open_sim(link, "libkemcore-sim-fast.so");
  if (strcmp(name, "sim:compact") == 0)
    return transport_open_sim(link, "libkemcore-sim-compact.so");
  if (strncmp(name, "uart:", 5) == 0) return transport_open_uart(link, name + 5);
  return KEMCORE_ERROR_UNKNOWN_DEVICE;
}

static kemcore_status check_device(kemcore_device *device) {
  kemcore_info info;
  const kemcore_status status = kemcore_get_info(device, &info);

  if (status != KEMCORE_OK) return status;
  if (strcmp(info.identity, PROTOCOL_IDENTITY) != 0) return KEMCORE_ERROR_BAD_ANSWER;
  if (info.protocol_version != PROTOCOL_VERSION) return KEMCORE_ERROR_VERSION;
  if (info.slots > PROTOCOL_MAX_SLOTS) return KEMCORE_ERROR_BAD_ANSWER;
  device->slots = info.slots;
  return kemcore_selftest(device);
}

kemcore_status kemcore_open(kemcore_device **out, const char *name) {
  if (!out) return KEMCORE_ERROR_NULL_ARGUMENT;
  *out = NULL;
  if (!name) name = getenv("KEMCORE_DEVICE");
  if (!name || !*name) return KEMCORE_ERROR_NO_DEVICE_NAMED;

  kemcore_device *device = calloc(1, sizeof *device);
  if (!device) return KEMCORE_ERROR_MEMORY;
  snprintf(device->name, sizeof device->name, "%s", name);

  pthread_mutexattr_t recursive;
  pthread_mutexattr_init(&recursive);
  pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&device->lock, &recursive);
  pthread_mutexattr_destroy(&recursive);

  kemcore_status status = request_random((uint8_t *)&device->next_tag, sizeof device->next_tag);
  if (status == KEMCORE_OK) status = open_link(&device->link, name);
  if (status == KEMCORE_OK) status = check_device(device);
  if (status == KEMCORE_OK) {
    *out = device;
  } else {
    kemcore_close(device);
  }
  return status;
}

void kemcore_close(kemcore_device *device) {
  if (!device) return;
  for (unsigned slot = 0; slot < device->slots; slot++) {
    // A forked child inherits the handles, but the keys stay its parent's.
    if (device->loaded[slot].owner != getpid()) continue;
    const kemcore_status status = kemcore_erase(device, &device->loaded[slot].key);
    if (status == KEMCORE_ERROR_NO_ANSWER || status == KEMCORE_ERROR_NOISE) break;
  }
  if (device->link) device->link->close(device->link);
  pthread_mutex_destroy(&device->lock);
  secret_wipe(device, sizeof *device);
  free(device);
}

static uint64_t little_endian(const uint8_t bytes[8]) {
  uint64_t value = 0;

  for (unsigned b = 0; b < 8; b++) value |= (uint64_t)bytes[b] << 8 * b;
  return value;
}

kemcore_status kemcore_get_info(kemcore_device *device, kemcore_info *info) {
  protocol_info raw;

  if (!device || !info) return KEMCORE_ERROR_NULL_ARGUMENT;
  const kemcore_status status =
      request_send(device, &(request){OP_INFO, .out = {{&raw, sizeof raw}}});

  *info = (kemcore_info){
      .protocol_version = raw.version,
      .width = raw.width,
      .slots = raw.slots,
      .keygens = little_endian(raw.counters[0]),
      .encapsulations = little_endian(raw.counters[1]),
      .decapsulations = little_endian(raw.counters[2]),
  };
  for (unsigned slot = 0; slot < PROTOCOL_MAX_SLOTS; slot++)
    info->slots_in_use += raw.slots_in_use >> slot & 1u;
  memcpy(info->name, device->name, sizeof info->name);
  memcpy(info->identity, raw.identity, sizeof info->identity - 1);
  return status;
}

kemcore_status kemcore_last_cycles(kemcore_device *device, uint64_t *cycles) {
  if (!device || !cycles) return KEMCORE_ERROR_NULL_ARGUMENT;
  pthread_mutex_lock(&device->lock);
  *cycles = device->link->cycles;
  pthread_mutex_unlock(&device->lock);
  return *cycles > 0 ? KEMCORE_OK : KEMCORE_ERROR_NO_CYCLE_COUNT;
}
