"""The conveyor stage: tracks and answers in, actuator commands and sort events out."""

from collections.abc import Iterator
from contextlib import contextmanager

from brick_conveyor import claims
from brick_conveyor.bins import Bins
from brick_conveyor.drivers import Driver
from brick_conveyor.feeder import FeederControl
from brick_conveyor.item import Pace
from brick_conveyor.mechanisms import Mechanism, Setting
from brick_conveyor.mechanisms.chute import TurningChute
from brick_conveyor.mechanisms.gates import GateRow
from brick_conveyor.odometer import Odometer
from brick_conveyor.planning import bunches, plan
from brick_conveyor.punctuality import Punctuality
from brick_conveyor.traffic import MAX_ITEMS, Traffic
from brick_conveyor.watchdog import Watchdog
from brick_core.detections import Answer
from brick_core.errors import InputError
from brick_core.line_file import Chute, Line
from brick_core.sorting import ActuatorCommand, BeltPart, BeltState, SortEvent, State
from brick_core.tracks import TrackUpdate

ACCELERATION_MPS2 = 0.1
"""With parts on it the belt gains speed slowly, so that an open gate can still shut in time."""
MIN_SPEED_MPS = 0.005
STANDING_NS = 500_000_000
GATE_TEST_S = 1.0
CLOCK_SLACK_NS = 100_000_000
"""Messages can overtake each other by this much. A time that is further out means a clock has jumped."""
LIVE = (State.RUNNING, State.PAUSED)


def mechanism_of(line: Line) -> Mechanism:
    if isinstance(line.mechanism, Chute):
        return TurningChute(line, line.mechanism)
    return GateRow(line, line.mechanism)


class Controller:
    """Call it from one thread. Every `now_ns` is this host's time; a refused request raises `InputError`."""

    def __init__(self, line: Line, driver: Driver, real_time: bool = False) -> None:
        self._line = line
        self._driver = driver
        self._odometer = Odometer(line.belt.speed_tolerance)
        self._traffic = Traffic(line, self._odometer)
        self._watchdog = Watchdog(line, self._odometer)
        self._mechanism = mechanism_of(line)
        self._feeder = FeederControl(line, self._mechanism.first_x_m)
        self._bins = Bins(line)
        self._punctuality, self._real_time = Punctuality(line), real_time
        self._state, self._detail = State.IDLE, ""
        self._set_speed_mps = self._speed_mps = line.belt.speed_mps
        self._command = ActuatorCommand(0)
        self._now_ns = 0
        self._test: tuple[Setting, int] | None = None
        self._picks: list[SortEvent] = []

    @property
    def pending(self) -> int:
        """Parts that are still owed an event."""
        return self._traffic.pending + len(self._picks)

    def on_tracks(self, update: TrackUpdate, now_ns: int) -> None:
        with self._safely(now_ns):
            stamp_ns = update.stamp_ns + round(self._line.timing.stamp_offset_s * 1e9)
            if update.restarted:
                self._interrupt()
            self._watchdog.on_tracks(update, stamp_ns, now_ns)
            self._read_encoder(now_ns)
            # A stamp from the future is refused by the watchdog, and must not block later ones meanwhile.
            stamp_ns = stamp_ns if stamp_ns - now_ns < CLOCK_SLACK_NS else now_ns
            self._odometer.on_tracks(update, stamp_ns, self._command.belt_speed_mps)
            self._traffic.on_tracks(update, stamp_ns)

    def on_answer(self, answer: Answer) -> None:
        with self._safely(self._now_ns):
            self._traffic.on_answer(answer)

    def on_heartbeat(self, source: str, now_ns: int) -> None:
        """`source` is `motion` or `detector`."""
        with self._safely(now_ns):
            self._watchdog.hear(source, now_ns)

    def tick(self, now_ns: int) -> list[SortEvent]:
        """Command the actuators, and return the parts whose ride has ended. Due every `timing.reaction_s`."""
        with self._safely(now_ns):
            now_ns = self._now_ns
            self._read_encoder(now_ns)
            pace = self._pace(now_ns)
            if self._real_time:
                self._odometer.allow_for(pace.top_mps * self._punctuality.on_tick(self._command, now_ns))
            running = pace.moving or self._command.belt_speed_mps > 0
            self._traffic.locate(pace.top_mps * self._odometer.age_s(now_ns) if running else 0.0)
            self._supervise(now_ns)
            late_s = self._punctuality.late_s
            bunched = list(bunches(self._traffic.riding, self._mechanism, pace.top_mps, late_s))
            plan(bunched, self._mechanism, self._bins, pace)
            self._feeder.update(bunched, self._odometer.travel_m)
            self._apply(self._steer(pace))
            return self._account(self._traffic.collect(now_ns))

    def start(self) -> None:
        if self._state is State.STOPPED:
            raise InputError(f"The line is stopped: {self._detail} Reset it first.")
        if problem := self._bins.problem():
            raise InputError(problem)
        if self._test:
            raise InputError("A gate is being tested. Start when it has finished.")
        if self._state is not State.RUNNING:
            self._state, self._detail = State.WAITING, self._watchdog.problem(self._now_ns)

    def pause(self, detail: str = "") -> None:
        """Halt belt and feeder. Gates keep serving the parts that coast up to them."""
        if self._state is State.RUNNING:
            self._state, self._detail = State.PAUSED, detail
        elif self._state is State.WAITING:
            self._state, self._detail = State.IDLE, detail

    def stop(self, detail: str = "Stop was requested.") -> None:
        """Make the outputs safe at once, until `reset`. The first cause is the one that is kept."""
        if self._state is not State.STOPPED:
            self._state, self._detail = State.STOPPED, detail
        self._test = None
        self._apply(ActuatorCommand(self._now_ns))

    def reset(self) -> None:
        """Clear a stop. Nothing moves until `start`."""
        if self._driver.emergency_stop_pressed():
            raise InputError("The emergency stop is still pressed, or its wire is broken.")
        if self._state is State.STOPPED:
            self._state, self._detail = State.IDLE, ""

    def set_belt_speed(self, speed_mps: float) -> None:
        top_mps = self._line.belt.max_speed_mps
        if not MIN_SPEED_MPS <= speed_mps <= top_mps:
            raise InputError(f"The belt runs at {MIN_SPEED_MPS:g} to {top_mps:g} m/s, not {speed_mps:g}.")
        self._set_speed_mps = speed_mps

    def bin_emptied(self, name: str) -> None:
        self._bins.empty(name)
        if self._state is State.PAUSED:
            self._detail = self._bins.problem()

    def test_gate(self, bin_name: str) -> None:
        """Serve one bin for `GATE_TEST_S` over the next ticks, while the belt stands."""
        if bin_name not in self._line.mechanism.bins:
            raise InputError(f"No gate serves '{bin_name}'. Bins: {', '.join(self._line.mechanism.bins)}.")
        if self._state in (State.RUNNING, State.WAITING):
            raise InputError("Gates can be tested only while the line stands. Stop or pause it first.")
        if self._driver.emergency_stop_pressed():
            raise InputError("The emergency stop is pressed, or its wire is broken.")
        if self._mechanism.in_the_way(self._traffic.riding, bin_name):
            raise InputError(f"A part lies in the way of '{bin_name}'. Run the belt clear first.")
        self._test = self._mechanism.test_setting(bin_name), 0

    def claim_part(self, detection_id: int, claimant: str, hold_s: float) -> None:
        """Reserve a part, or renew the reservation. After `hold_s` it returns to the line."""
        claims.claim(self._traffic, detection_id, claimant, hold_s, self._now_ns)

    def finish_claim(self, detection_id: int, claimant: str, picked: bool, bin: str = "") -> None:
        """A picked part is reported in `bin`, or under the claimant's name. Any other rides on."""
        self._picks += claims.finish(self._traffic, detection_id, claimant, picked, bin, self._now_ns)

    def state(self) -> BeltState:
        return BeltState(
            stamp_ns=self._now_ns,
            state=self._state,
            detail=self._detail,
            speed_mps=self._odometer.speed_mps,
            set_speed_mps=self._set_speed_mps,
            travel_m=self._odometer.travel_at(self._now_ns),
            feeder=self._command.feeder,
            backlog=self._feeder.backlog,
            bins=self._bins.levels(),
        )

    def parts(self) -> list[BeltPart]:
        return self._traffic.parts(self._now_ns)

    def close(self) -> list[SortEvent]:
        """Make the outputs safe, release the driver, and report the parts that are left on the belt."""
        self._state, self._detail = State.STOPPED, "The controller has shut down."
        self._driver.close()
        return self._account(self._traffic.collect(self._now_ns, keep=0))

    @contextmanager
    def _safely(self, now_ns: int) -> Iterator[None]:
        try:
            jumped_back = now_ns < self._now_ns - CLOCK_SLACK_NS
            self._now_ns = now_ns if jumped_back else max(now_ns, self._now_ns)
            if jumped_back:
                self._watchdog.on_clock_jump()
                self._odometer.restart()
                self._interrupt()
            yield
        except BaseException as error:
            self.stop(f"The controller failed: {error!r}.")
            raise

    def _interrupt(self) -> None:
        self._traffic.interrupt(self._now_ns)
        self._mechanism.rest((), self._now_ns)
        self._test = None
        if not self._odometer.has_encoder:
            self._odometer.restart()
        if self._state is State.RUNNING:
            self._state = State.WAITING

    def _read_encoder(self, now_ns: int) -> None:
        reading = self._driver.read_encoder(now_ns)
        # After the clock jumps back, the driver may still hold a reading from before.
        if reading and reading.stamp_ns - now_ns < CLOCK_SLACK_NS and not self._odometer.on_encoder(reading):
            self._interrupt()

    def _pace(self, now_ns: int) -> Pace:
        gain_mps = ACCELERATION_MPS2 * max(0, now_ns - self._command.stamp_ns) / 1e9
        limit_mps = self._speed_mps + gain_mps if self._traffic.riding else self._set_speed_mps
        self._speed_mps = min(self._set_speed_mps, limit_mps)
        top_mps = self._speed_mps * self._odometer.speed_ratio * (1 + self._line.belt.speed_tolerance)
        measured_ns = now_ns - round(self._odometer.age_s(now_ns) * 1e9)
        moved_m = self._odometer.travel_m - self._odometer.travel_at(measured_ns - STANDING_NS)
        return Pace(now_ns, max(top_mps, self._odometer.speed_mps), moved_m > 0.001)

    def _supervise(self, now_ns: int) -> None:
        encoder_problem = self._watchdog.encoder_problem(self._traffic.riding)
        if self._driver.emergency_stop_pressed():
            self.stop("The emergency stop was pressed.")
        elif len(self._traffic) > MAX_ITEMS:
            self.stop(f"More than {MAX_ITEMS} objects are on the belt.")
        elif self._state is State.WAITING:
            self._detail = self._watchdog.problem(now_ns)
            self._state = State.WAITING if self._detail else State.RUNNING
        elif self._state in LIVE and (problem := self._watchdog.problem(now_ns)):
            self.stop(problem)
        elif self._state is State.RUNNING and encoder_problem:
            self.stop(encoder_problem)

    def _steer(self, pace: Pace) -> ActuatorCommand:
        now_ns, riding = pace.now_ns, self._traffic.riding
        if self._test:
            setting, began_ns = self._test[0], self._test[1] or now_ns
            self._test = (setting, began_ns) if now_ns - began_ns < GATE_TEST_S * 1e9 else None
        if self._test or self._state not in LIVE:
            self._mechanism.rest(riding, now_ns)
            if self._test:
                return ActuatorCommand(now_ns, True, open_gates=setting.open_gates, chute=setting.chute)
            return ActuatorCommand(now_ns)
        setting = self._mechanism.steer(riding, pace)
        if self._state is State.PAUSED or setting.hold_belt or self._punctuality.settling:
            return ActuatorCommand(now_ns, True, 0.0, 0.0, setting.open_gates, setting.chute)
        return ActuatorCommand(
            now_ns, True, self._speed_mps, self._feeder.rate, setting.open_gates, setting.chute
        )

    def _apply(self, command: ActuatorCommand) -> None:
        self._command = command
        self._driver.apply(command)

    def _account(self, events: list[SortEvent]) -> list[SortEvent]:
        events, self._picks = self._picks + events, []
        for event in events:
            if event.bin in self._bins.counts:
                self._bins.counts[event.bin] += 1
        if events and (problem := self._bins.problem()):
            self.pause(problem)
        return events
