-- 0002_add_item_code_and_more.sql
alter table "items" add column "code" uuid;

update "items" set "code" = gen_random_uuid() where "code" is null;

alter table "items" alter column "code" set not null;

alter table "items" add column "created_at" timestamptz;

update "items" set "created_at" = now() where "created_at" is null;

alter table "items" alter column "created_at" set not null;

create index "items_created_at_id_966bda0e" on "items" ("created_at", "id");

create index "items_code_id_8aba83e3" on "items" ("code", "id");
