# Three air valves that sort by colour, with a DC belt motor and an encoder.
# Measure your own distances, then run `brick check`. docs/line-file.md explains every key.
version: 1
calibration: calibration.yaml  # written by `brick calibrate`
decision_line_m: 0.08

belt: {width_m: 0.1, end_m: 0.7, speed_mps: 0.25, max_speed_mps: 0.4}

mechanism:
  kind: jets
  move_s: 0.015
  reach_m: 0.02
  gates:
    - {bin: black, x_m: 0.4}
    - {bin: grey, x_m: 0.5}
    - {bin: bright, x_m: 0.6}

routes:
  - {bin: black, colours: [Black]}
  - {bin: grey, colours: [Light Bluish Grey, Dark Bluish Grey]}
  - {bin: bright}  # every other part that is known

driver: hardware
hardware:  # pins are BCM numbers
  belt: {kind: motor, forward_pin: 5, backward_pin: 6}
  gates:
    black: {kind: switch, pin: 17}
    grey: {kind: switch, pin: 24}
    bright: {kind: switch, pin: 25}
  encoder: {kind: gpio, a_pin: 20, b_pin: 21, step_m: 0.001}
  emergency_stop_pin: 23
  enable: {pin: 26}
