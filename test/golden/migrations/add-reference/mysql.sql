-- 0002_add_item_maker.sql
alter table "items" add column "maker" bigint;

create index "items_maker_id_fc0a34cb" on "items" ("maker", "id");

alter table "items" add constraint "items_maker_7ff8ba57" foreign key ("maker") references "makers" ("id") on delete set null;
