#!/bin/bash
# run.sh PACKAGE PROGRAM [ARGUMENT...]: as `ros2 run`, without the time that Python takes to start.
IFS=: read -ra prefixes <<<"$AMENT_PREFIX_PATH"
for prefix in "${prefixes[@]}"; do
  [[ -x $prefix/lib/$1/$2 ]] && exec "$prefix/lib/$1/$2" "${@:3}"
done
echo "$2 of the package $1 is not installed, or its workspace is not sourced" >&2
exit 127
