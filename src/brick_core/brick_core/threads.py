"""The environment under which NumPy and OpenCV keep to the calling thread. Both read it on import."""

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
"""Threads that spin while they wait would cost more than the small arrays here take to compute."""
