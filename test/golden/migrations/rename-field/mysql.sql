-- 0002_change_item_title.sql
alter table "items" drop column "_mcpgen_unique_name_7fa7f46e";

drop index "items_name_a8ac6401" on "items";

drop index "items_name_id_4bc2a8d0" on "items";

alter table "items" rename column "name" to "title";

alter table "items" add column "_mcpgen_unique_title_70ecff68" binary(32) as (unhex(sha2("title", 256))) virtual invisible unique;

create index "items_title_175308d0" on "items" ("title"(100));

create index "items_title_id_9010ee3d" on "items" ("title"(100), "id");
