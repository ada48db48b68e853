# The reference line: a simulated belt that sorts Technic parts into seven trays.
# Copy it to describe your own machine. docs/line-file.md explains every key.
#
# Places are in metres along the belt, from the point under the middle of the picture.
# This camera sees from -0.16 to 0.16.
version: 1

# The file that `brick calibrate` wrote, such as `calibration: calibration.yaml`, or its values.
calibration:
  frame_size: [1280, 720]
  to_belt:  # 0.25 mm a pixel, and the belt runs to the right
    - [0.00025, 0, -0.16]
    - [0, -0.00025, 0.09]
    - [0, 0, 1]

# A part gets its last look here at the latest. The detector has from here to the part's gate to name it.
decision_line_m: 0.08

belt:
  width_m: 0.14
  end_m: 1.46  # what passes every gate falls into the bin `reject` here
  speed_mps: 0.2
  max_speed_mps: 0.4

mechanism:
  kind: gates  # or jets, or chute
  move_s: 0.1  # from the command to fully open, and to fully shut
  reach_m: 0.02  # an open gate takes whatever is in this much belt
  gates:
    - {bin: straight-liftarms, x_m: 0.46}
    - {bin: bent-liftarms, x_m: 0.61}
    - {bin: pins, x_m: 0.76}
    - {bin: axles, x_m: 0.91}
    - {bin: gears, x_m: 1.06}
    - {bin: axle-connectors, x_m: 1.21}
    - {bin: special-connectors, x_m: 1.36}

# The first route that fits a part wins. A route lists `parts`, `categories` or `colours`, or several:
#   - {bin: axles, parts: [3705, 3706], colours: [Black]}
routes:
  - {bin: straight-liftarms, categories: [straight-liftarms]}
  - {bin: bent-liftarms, categories: [bent-liftarms]}
  - {bin: pins, categories: [pins]}
  - {bin: axles, categories: [axles]}
  - {bin: gears, categories: [gears]}
  - {bin: axle-connectors, categories: [axle-connectors]}
  - {bin: special-connectors, categories: [special-connectors]}

# Bins have no limit unless they are listed. A full bin with no `overflow` pauses the line.
#   bins:
#     pins: {capacity: 2000, overflow: reject}
#     gears: {capacity: 300}

driver: sim  # or hardware, with a `hardware` block: see docs/raspberry-pi.md
