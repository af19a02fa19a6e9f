#!/usr/bin/env bash
# Runs PgBouncer in transaction mode: postgres-pooler.sh start|traces|stop FOLDER [CLUSTER_FOLDER [POOL_SIZE]]
# `start` prints its URL. It listens only on a socket in FOLDER, and reaches the cluster by the one in CLUSTER_FOLDER.
# `traces` prints what clients have left in the sessions of the database `postgres`.
set -euo pipefail
folder="$2"
url="postgres://postgres@/postgres?host=$folder"
cd "$folder"

case "$1" in
  start)
    printf '"%s" ""\n' postgres app >users
    cat >pgbouncer.ini <<INI
[databases]
* = host=$3
[pgbouncer]
pool_mode = transaction
default_pool_size = ${4:-20}
max_client_conn = 1000
unix_socket_dir = $folder
listen_port = 5432
auth_type = trust
auth_file = $folder/users
logfile = $folder/log
pidfile = $folder/pid
INI
    owner=()
    if [ "$(id -u)" = 0 ]; then chown -R postgres "$folder" && owner=(--user postgres); fi
    /usr/sbin/pgbouncer --daemon --quiet "${owner[@]}" pgbouncer.ini
    for _ in $(seq 200); do [ -S .s.PGSQL.5432 ] && [ -s pid ] && break || sleep 0.05; done
    echo "$url"
    ;;
  traces)
    # As many clients as there are sessions, all at once, so that each gets another.
    for _ in $(seq "$(sed -n 's/^default_pool_size = //p' pgbouncer.ini)"); do
      psql "$url" --no-psqlrc --tuples-only --no-align --command "
        select name from pg_sleep(1), pg_settings where source = 'session' and setting not in (reset_val, 'psql')
        union all select 'prepared ' || name from pg_prepared_statements
        union all select 'listen ' || channel from pg_listening_channels() as channel
        union all select 'table ' || relname from pg_class where relnamespace = pg_my_temp_schema()
        union all select 'lock ' || objid from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()" ||
        echo "psql failed" &
    done
    wait
    ;;
  stop) kill "$(cat pid)" ;;
esac
