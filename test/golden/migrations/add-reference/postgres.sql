-- 0002_add_item_maker.sql
alter table "items" add column "maker" bigint;

create index "items_maker_id_f8911c62" on "items" ("maker", "id");

alter table "items" add constraint "items_maker_b58fdce3" foreign key ("maker") references "makers" on delete set null deferrable initially deferred;
