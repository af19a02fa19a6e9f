create table "rooms" (
  "id" integer primary key autoincrement,
  "number" text not null,
  "beds" integer not null,
  "photo" blob
);

create table "bookings" (
  "id" integer primary key autoincrement,
  "room_id" integer not null references "rooms" deferrable initially deferred,
  "guest" text not null,
  "people" integer not null,
  "check_in" text not null,
  "check_out" text not null,
  "status" text not null,
  "deleted_at" text
);

create unique index "rooms_number_bacbb1d9" on "rooms" ("number");

create index "rooms_beds_id_fa07969a" on "rooms" ("beds", "id");

create index "rooms_number_id_53b81655" on "rooms" ("number", "id");

create index "bookings_room_id_check_out_b214781c" on "bookings" ("room_id", "check_out");

create index "bookings_check_in_id_3bdb449f" on "bookings" ("check_in", "id");

create index "bookings_room_id_check_in_id_23ec3a1e" on "bookings" ("room_id", "check_in", "id");

create index "bookings_check_out_085cbf38" on "bookings" ("check_out");

-- mcpgen: verify and enforce for booking: check_out > check_in
-- mcpgen: verify and enforce for booking: people <= room.beds
-- mcpgen: verify and enforce for booking: no overlap from check_in to check_out per room_id where status ne "cancelled"
-- mcpgen: verify and enforce for booking: transitions of status {"draft":["confirmed","cancelled"],"confirmed":["cancelled"]}
-- mcpgen: verify and enforce for booking: soft delete by deleted_at
