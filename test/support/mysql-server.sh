#!/usr/bin/env bash
# Runs a private MySQL or MariaDB server in a folder:
#   mysql-server.sh start FOLDER PROGRAM   PROGRAM is the path of mysqld or mariadbd. Prints the URL.
#   mysql-server.sh stop FOLDER
# It listens only on loopback, and does not wait for the disk. Its clock is far from UTC, so that a
# time which passed through it would show that.
set -euo pipefail
folder="$2"

if [ "$1" = stop ]; then
  [ -f "$folder/pid" ] || exit 0
  pid="$(cat "$folder/pid")"
  kill -9 "$pid"
  rm "$folder/pid"
  exit
fi

program="$3"
options=(--no-defaults --datadir="$folder/data" --user="$(id -un)")
if "$program" --version | grep -q MariaDB; then
  mariadb-install-db "${options[@]}" --auth-root-authentication-method=normal --skip-test-db >"$folder/log" 2>&1
else
  "$program" "${options[@]}" --initialize-insecure >"$folder/log" 2>&1
  options+=(--mysqlx=off --skip-log-bin --performance-schema=off)
fi
port="$(node -e 'const it = net.createServer().listen(0, "127.0.0.1", () => (console.log(String(it.address().port)), it.close()))')"
# As on a hosted server, the user has every privilege on databases and none on the server.
cat >"$folder/init.sql" <<'SQL'
create database test;
create user tester@'%' identified by 'tester';
grant all on `%`.* to tester@'%';
create user reader@'%' identified by 'reader';
grant select on `test%`.* to reader@'%';
delete from mysql.user where user = '';
flush privileges;
SQL
"$program" "${options[@]}" --bind-address=127.0.0.1 --port="$port" --socket="$folder/socket" --pid-file="$folder/pid" \
  --tmpdir="$folder" --init-file="$folder/init.sql" --max-connections=500 --innodb-flush-log-at-trx-commit=0 \
  --innodb-doublewrite=0 --innodb-file-per-table=0 --default-time-zone=+05:45 >"$folder/log" 2>&1 &
for _ in $(seq 600); do
  if grep -q "ready for connections" "$folder/log"; then
    echo "mysql://tester:tester@127.0.0.1:$port/test"
    exit
  fi
  kill -0 $! 2>/dev/null || break
  sleep 0.1
done
cat "$folder/log" >&2
exit 1
