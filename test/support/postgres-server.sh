#!/usr/bin/env bash
# Runs a private PostgreSQL cluster in a folder: postgres-server.sh start|restart|stop|crash FOLDER
# `start` prints its URL. It listens only on a socket in that folder.
set -euo pipefail
bin="$(ls -d /usr/lib/postgresql/*/bin | sort -V | tail -n 1)"
folder="$2"
as_owner() { if [ "$(id -u)" = 0 ]; then runuser -u postgres -- "$@"; else "$@"; fi; }
cd "$folder"

if [ "$1" = crash ]; then
  as_owner "$bin/pg_ctl" stop --pgdata data --wait --mode immediate >/dev/null
  exit
fi
if [ "$1" = start ]; then
  if [ "$(id -u)" = 0 ]; then chown postgres "$folder"; fi
  as_owner "$bin/initdb" --pgdata data --username postgres --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync >/dev/null
  echo "postgres://postgres@/postgres?host=$folder"
fi
as_owner "$bin/pg_ctl" "$1" --pgdata data --log log --wait --mode fast --options "-k $folder -c listen_addresses= -c max_connections=300 ${3:-}" >/dev/null
