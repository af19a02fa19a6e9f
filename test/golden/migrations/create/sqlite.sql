-- 0001_create.sql
create table "customers" (
  "id" text not null,
  "email" text not null,
  "joined_at" text not null,
  primary key ("id")
);

create table "orders" (
  "id" integer primary key autoincrement,
  "customer" text not null references "customers" on delete cascade deferrable initially deferred,
  "status" text not null,
  "total" text not null,
  "weight" real,
  "serial" integer,
  "is_gift" integer not null,
  "due" text not null,
  "tags" text not null,
  "receipt" blob,
  "extra" text,
  "address" text not null
);

create unique index "customers_email_f948df58" on "customers" ("email");

create index "customers_joined_at_id_4cf7cca1" on "customers" ("joined_at", "id");

create index "customers_email_id_955b681e" on "customers" ("email", "id");

create index "orders_status_due_443649d8" on "orders" ("status", "due");

create index "orders_weight_id_c8ae75a6" on "orders" ("weight", "id");

create index "orders_serial_id_8e959eb2" on "orders" ("serial", "id");

create index "orders_due_id_6760f2f6" on "orders" ("due", "id");

create index "orders_customer_id_a5167613" on "orders" ("customer", "id");

create index "orders_addresscity_id_2c46d26b" on "orders" (json_extract("address", '$."city"'), "id");
