-- 0001_create.sql
create table "customers" (
  "id" char(36) not null,
  "email" longtext not null,
  "joined_at" datetime(6) not null,
  primary key ("id")
) engine InnoDB row_format dynamic collate utf8mb4_0900_bin;

create table "orders" (
  "id" bigint not null auto_increment,
  "customer" char(36) not null,
  "status" longtext not null,
  "total" decimal(57, 30) not null,
  "weight" double,
  "serial" bigint,
  "is_gift" boolean not null,
  "due" date not null,
  "tags" longtext not null,
  "receipt" longblob,
  "extra" longtext,
  "address" longtext not null,
  primary key ("id")
) engine InnoDB row_format dynamic collate utf8mb4_0900_bin;

alter table "customers" add column "_mcpgen_unique_email_59fffae3" binary(32) as (unhex(sha2("email", 256))) virtual invisible unique;

create index "customers_email_a70c9450" on "customers" ("email"(100));

create index "customers_joined_at_id_dfc90427" on "customers" ("joined_at", "id");

create index "customers_email_id_ad3b5f38" on "customers" ("email"(100), "id");

create index "orders_status_due_7cdf061c" on "orders" ("status"(100), "due");

create index "orders_total_id_f3a46123" on "orders" ("total", "id");

create index "orders_weight_id_3ceb0590" on "orders" ("weight", "id");

create index "orders_serial_id_c6fad9a3" on "orders" ("serial", "id");

create index "orders_due_id_8bd908f6" on "orders" ("due", "id");

create index "orders_customer_id_d2b3110d" on "orders" ("customer", "id");

alter table "orders" add constraint "orders_customer_0d3d6b0c" foreign key ("customer") references "customers" ("id") on delete cascade;
