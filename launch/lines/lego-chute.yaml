# A machine of LEGO motors on a Build HAT: a belt, a feeder, and a chute that turns to seven Technic trays.
# Measure your own distances and angles, then run `brick check`. docs/line-file.md explains every key.
version: 1
calibration: calibration.yaml  # written by `brick calibrate`
decision_line_m: 0.02

belt: {width_m: 0.08, end_m: 0.25, speed_mps: 0.05, max_speed_mps: 0.1}

mechanism:
  kind: chute
  step_s: 0.15
  fall_s: 0.3
  bins:  # evenly spaced from rest_deg to full_deg; with reject in the middle, turns are shortest
    - straight-liftarms
    - bent-liftarms
    - pins
    - reject
    - axles
    - axle-connectors
    - special-connectors
    - gears

routes:
  - {bin: straight-liftarms, categories: [straight-liftarms]}
  - {bin: bent-liftarms, categories: [bent-liftarms]}
  - {bin: pins, categories: [pins]}
  - {bin: axles, categories: [axles]}
  - {bin: gears, categories: [gears]}
  - {bin: axle-connectors, categories: [axle-connectors]}
  - {bin: special-connectors, categories: [special-connectors]}

feeder: {rate: 0.5, min_rate: 0.1}

driver: hardware
hardware:
  belt: {kind: buildhat, port: A, full_speed: 80}
  feeder: {kind: buildhat, port: B}
  chute: {kind: buildhat_angle, port: C, rest_deg: -140, full_deg: 140}
  encoder: {kind: buildhat, turn_m: 0.075}
  emergency_stop_pin: 23
