# SPDX-License-Identifier: Apache-2.0
"""Runs real threads that call the library in a Network's simulated time.

Only one runs at any moment, until it sleeps or spends time. To the simulation, each has a
processor of its own.
"""

import ctypes
import math
import threading
from unittest import mock

Hook = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p)


class _Pause:
    """Of one thread: until a time, or until a condition holds."""

    def __init__(self, end_us, until=None):
        self.end_us = end_us
        self.until = until
        self.is_over = threading.Event()


class Scheduler:
    """A thread takes the network's WAKING_US to wake, and WAKE_CALL_US to wake another."""

    WAKE_CALL_US = 2

    def __init__(self, network):
        self._network = network
        self._pauses = []
        self._sleeping = {}  # each pause, and the library's condition that it is on
        self._owed_us = {}  # by thread: spent while it held a mutex, and so could not pause
        self._created = None
        self._is_stuck_at_us = math.inf

    def run(self, functions, most_us):
        """Calls each in a thread of its own. The device must not have its worker yet."""
        hook = Hook(lambda event, subject: getattr(self, f"_{event.decode()}")(subject))
        in_library = ctypes.c_void_p.in_dll(self._network.library, "thread_hook")
        self._is_stuck_at_us = self._network.now_us + most_us
        outcomes = []
        in_library.value = ctypes.cast(hook, ctypes.c_void_p).value
        with mock.patch.object(self._network, "spend", self._spend):
            for function in functions:
                arguments = (self._pause(0), function, outcomes)
                threading.Thread(target=self._perform, args=arguments, daemon=True).start()
            self._spend(math.inf, until=lambda: len(outcomes) == len(functions))
            self._spend(math.inf, until=lambda: len(self._pauses) == len(self._sleeping) + 1)
        in_library.value = None
        for pause in self._pauses:  # the worker's, which then sleeps in earnest
            pause.is_over.set()
        self._network.kept_alive = hook
        assert outcomes == [None] * len(functions), outcomes

    def _perform(self, first_pause, function, outcomes):
        first_pause.is_over.wait()
        try:
            function()
            outcomes.append(None)
        except Exception as error:
            outcomes.append(error)
        self._hand_on()

    def _pause(self, us, until=None):
        pause = _Pause(self._network.now_us + us, until)
        self._pauses.append(pause)
        return pause

    def _hand_on(self):
        """Lets time pass until some thread's pause is over."""
        while True:
            now_us = self._network.now_us
            for pause in self._pauses:
                is_stuck = now_us > self._is_stuck_at_us and pause.until
                if pause.end_us <= now_us or (pause.until and pause.until()) or is_stuck:
                    self._pauses.remove(pause)
                    pause.is_over.set()
                    return
            ends_us = (pause.end_us for pause in self._pauses)
            self._network.step(min(self._is_stuck_at_us + 1, *ends_us))

    def _wait_out(self, pause):
        self._hand_on()
        pause.is_over.wait()

    def _spend(self, us, until=None):
        if owed_us := self._owed_us.pop(threading.get_ident(), 0):
            self._wait_out(self._pause(owed_us))
        self._wait_out(self._pause(us, until))

    # The events of thread_hooks.c.

    def _sleep(self, condition):
        pause = self._pause(math.inf)
        self._sleeping[pause] = condition
        self._wait_out(pause)

    def _wake(self, condition):
        me = threading.get_ident()
        for pause in [pause for pause, its in self._sleeping.items() if its == condition]:
            del self._sleeping[pause]
            self._owed_us[me] = self._owed_us.get(me, 0) + self.WAKE_CALL_US
            pause.end_us = self._network.now_us + self._owed_us[me] + self._network.WAKING_US

    def _create(self, _):
        self._created = self._pause(self._network.WAKING_US)

    def _begin(self, _):
        self._created.is_over.wait()
