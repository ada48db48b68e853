"""For `torchrun -m brick_training`."""

from brick_training.cli import main

if __name__ == "__main__":
    main()
