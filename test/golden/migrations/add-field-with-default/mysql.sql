-- 0002_add_item_label_and_more.sql
alter table "items" add column "label" longtext not null default (convert(x'69742773206e6577' using utf8mb4));

alter table "items" add column "in_stock" boolean not null default (true);

create index "items_label_id_979fc02d" on "items" ("label"(100), "id");
