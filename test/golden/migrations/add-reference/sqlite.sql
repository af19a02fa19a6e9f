-- 0002_add_item_maker.sql
alter table "items" add column "maker" integer references "makers" on delete set null deferrable initially deferred;

create index "items_maker_id_f8911c62" on "items" ("maker", "id");
