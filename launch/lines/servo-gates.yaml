# Three servo flaps on a PCA9685, with a DC belt motor, a vibrating feeder, an encoder and an emergency stop.
# Measure your own distances and pulses, then run `brick check`. docs/line-file.md explains every key.
version: 1
calibration: calibration.yaml  # written by `brick calibrate`
decision_line_m: 0.08

belt: {width_m: 0.14, end_m: 0.9, speed_mps: 0.15, max_speed_mps: 0.3}

mechanism:
  kind: gates
  move_s: 0.15
  reach_m: 0.04
  gates:
    - {bin: beams, x_m: 0.45}
    - {bin: pins, x_m: 0.6}
    - {bin: axles, x_m: 0.75}

routes:
  - {bin: beams, categories: [straight-liftarms, bent-liftarms]}
  - {bin: pins, categories: [pins]}
  - {bin: axles, categories: [axles]}

bins:
  beams: {capacity: 300}  # the line pauses when it is full
  pins: {capacity: 2000, overflow: reject}

feeder: {rate: 0.7, min_rate: 0.2}

driver: hardware
hardware:  # pins are BCM numbers
  belt: {kind: motor, forward_pin: 5, backward_pin: 6}
  feeder: {kind: motor, forward_pin: 16, backward_pin: 17}
  gates:
    beams: {kind: pca9685, channel: 0, rest_us: 1000, full_us: 1600}
    pins: {kind: pca9685, channel: 1, rest_us: 1000, full_us: 1600}
    axles: {kind: pca9685, channel: 2, rest_us: 1000, full_us: 1600}
  encoder: {kind: gpio, a_pin: 20, b_pin: 21, step_m: 0.001}
  emergency_stop_pin: 23
  enable: {pin: 26}  # to the relay that powers motors and servos
  watchdog_pin: 27  # to a timer that drops that relay when the pulses end
