-- 0002_add_item_code_and_more.sql
alter table "items" add column "code" char(36);

update "items" set "code" = concat(left(sha2(concat(uuid(), rand()), 256), 8), '-', left(sha2(concat(uuid(), rand()), 256), 4), '-4', left(sha2(concat(uuid(), rand()), 256), 3), '-8', left(sha2(concat(uuid(), rand()), 256), 3), '-', left(sha2(concat(uuid(), rand()), 256), 12)) where "code" is null;

alter table "items" modify column "code" char(36) not null;

alter table "items" add column "created_at" datetime(6);

update "items" set "created_at" = utc_timestamp(6) where "created_at" is null;

alter table "items" modify column "created_at" datetime(6) not null;

create index "items_created_at_id_d5ebbe32" on "items" ("created_at", "id");

create index "items_code_id_1fb8b526" on "items" ("code", "id");
