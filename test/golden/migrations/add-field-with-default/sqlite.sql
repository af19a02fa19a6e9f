-- 0002_add_item_label_and_more.sql
alter table "items" add column "label" text not null default 'it''s new';

alter table "items" add column "in_stock" integer not null default true;

create index "items_label_id_1b80ca0e" on "items" ("label", "id");
