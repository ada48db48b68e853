# From the project's root, `. tools/env.sh` puts .venv, its ROS 2 wheels if any, and the workspace in reach.

export VIRTUAL_ENV="$PWD/.venv"
export PATH="$VIRTUAL_ENV/bin:$PATH"
if [ -d "$VIRTUAL_ENV/share/ament_index" ]; then
    export AMENT_PREFIX_PATH="$VIRTUAL_ENV${AMENT_PREFIX_PATH:+:$AMENT_PREFIX_PATH}"
    export CMAKE_PREFIX_PATH="$VIRTUAL_ENV${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
fi
if [ -f install/local_setup.sh ]; then
    COLCON_CURRENT_PREFIX="$PWD/install"
    . install/local_setup.sh
fi
